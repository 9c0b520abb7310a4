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
  const members = [{ id: 'app-1', parameterGroup: 'i' }];
  const original = { region: 'r', kind: 'cluster', id: 'app', parameterGroup: 'c', members };
  const to = (name) => ({ parameter: { byMajor: { 17: name } } });
  const groups = groupsOfCopy(
    { original },
    { 'r/cluster/app': to('c-next'), 'r/instance/app-1': to('default.aurora'), 'r/instance/app-2': to('not-copied') },
  );

  expect(groups.map(({ type, name }) => `${type} ${name}`)).toEqual([
    'cluster parameter c',
    'cluster parameter c-next',
    'parameter i',
  ]);
});
