import { groupsOfCopy, jobFindings } from '../../../lib/features/trial/jobs';

test.each([
  ['shared_preload_libraries', 'pg_stat_statements, pg_cron', ['preloads pg_cron']],
  ['shared_preload_libraries', "'PGLOGICAL'", ['preloads pglogical']],
  ['shared_preload_libraries', 'pg_stat_statements,pgaudit', []],
  ['event_scheduler', 'ON', ['event_scheduler on']],
  ['event_scheduler', '1', ['event_scheduler on']],
  ['event_scheduler', 'DISABLED', []],
])('%s = %s gives the findings %j', (name, value, words) => {
  const findings = [...jobFindings({ type: 'parameter', name: 'own' }, new Map([[name, { value }]]))];

  expect(findings.map(({ problem }) => problem)).toEqual(words.map((word) => expect.stringContaining(word)));
});

test("a clone has its cluster's and its writer's groups, and then those that its upgrade sends", () => {
  const original = { region: 'r', kind: 'cluster', id: 'app', parameterGroup: 'c', members: [{ parameterGroup: 'i' }] };
  const operations = [
    { database: 'r/cluster/app', carries: [], groups: { parameter: 'c-next', memberParameter: 'default.aurora' } },
    { database: 'r/cluster/other', carries: [], groups: { parameter: 'not-copied' } },
  ];
  const groups = groupsOfCopy({ original }, { upgradePath: { versionSteps: [{ operations }] } });

  expect(groups.map(({ type, name }) => `${type} ${name}`)).toEqual([
    'cluster parameter c',
    'cluster parameter c-next',
    'parameter i',
  ]);
});
