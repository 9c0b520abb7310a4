import { vcpusOf } from '../../lib/features/inventory/cost';
import { scratch } from '../files/scratch';
import { databases, NOW, REGION, versions } from '../support/estates';
import { major } from '../support/support-dates';
import { cli, served } from './harness';

const FAR = 'eu-west-1';
const serverless = {
  fields: { ServerlessV2ScalingConfiguration: { MinCapacity: 0.5, MaxCapacity: 8 } },
  memberFields: { DBInstanceClass: 'db.serverless' },
};
const ESTATE = {
  ...databases(
    { id: 'current', version: '17.11', fields: { TagList: [{ Key: 'env', Value: 'dev' }] } },
    { id: 'old', version: '13.20', fields: { MultiAZ: true }, replicas: [{ id: 'old-far', region: FAR }] },
    { id: 'ancient', version: '11.22', fields: { DBInstanceClass: 'db.r6g.4xlarge' } },
    {
      id: 'opted-out',
      version: '13.20',
      fields: { EngineLifecycleSupport: 'open-source-rds-extended-support-disabled' },
    },
    { id: 'metal', version: '13.20', fields: { DBInstanceClass: 'db.r6i.metal' } },
    {
      id: 'aurora2',
      engine: 'aurora-mysql',
      version: '5.7.mysql_aurora.2.12.0',
      members: 2,
      memberFields: { MultiAZ: true },
    },
    { id: 'scaling', engine: 'aurora-postgresql', version: '13.20', members: 2, global: 'world', ...serverless },
    { id: 'maria', engine: 'mariadb', version: '10.4.30' },
    { id: 'oracle', engine: 'oracle-ee', version: '19.0.0.0.ru-2024-01.rur-2024-01.r1' },
  ),
  ...versions('postgres', { '11.22': ['13.21'], '13.20': ['13.21'], '13.21': ['17.11'] }),
  DBMajorEngineVersions: [
    major('postgres', '11', '2024-02-29', '2027-03-31'),
    major('postgres', '13', '2026-02-28', '2029-02-28'),
    major('postgres', '17', '2030-02-28', '2033-02-28'),
    major('aurora-postgresql', '13', '2026-02-28', '2029-02-28'),
    major('aurora-mysql', '5.7', '2024-01-31', '2027-02-28'),
    major('mariadb', '10.4', '2025-02-28'),
    major('oracle-ee', '19'),
  ],
  MetricAlarms: [{ AlarmArn: `arn:aws:cloudwatch:${REGION}:111122223333:alarm:errors`, StateValue: 'ALARM' }],
  simulate: { now: NOW },
};
const offline = (estate, ...args) =>
  cli(['inventory', '--estate', `${scratch({ 'e.json': JSON.stringify(estate) })}/e.json`, ...args]);

test.each([
  ['db.t2.micro', 1],
  ['db.t4g.micro', 2],
  ['db.m6g.xlarge', 4],
  ['db.r5.12xlarge.tpc2.mem2x', 48],
  ['db.m7i.metal-24xl', 96],
  ['db.r6i.metal', undefined],
])('%s has %s vCPUs', (instanceClass, vcpus) => expect(vcpusOf(instanceClass)).toBe(vcpus));

test('each database gets its versions, dates and cost, the most urgent tree first', async () => {
  const { code, stdout, stderr } = await offline(ESTATE, '--json');
  expect(stderr).toContain('no DBEngineVersions for aurora-mysql, aurora-postgresql, mariadb and oracle-ee');
  const { databases: rows, total } = JSON.parse(stdout);
  expect(code).toBe(0);
  expect(
    rows.map((row) => [row.id, row.latestMinor, row.support, row.daysOfStandardSupport, row.extendedSupportMonthlyUsd]),
  ).toEqual([
    ['aurora2', null, 'extended', -761, 292],
    ['ancient', '11.22', 'extended', -732, 1168],
    ['maria', null, 'ended', -367, 0],
    ['old', '13.21', 'extended', -2, 292],
    ['old-far', '13.21', 'extended', -2, 146],
    ['scaling', null, 'extended', -2, 62.05],
    ['metal', '13.21', 'extended', -2, null],
    ['opted-out', '13.21', 'ended', -2, 0],
    ['current', '17.11', 'standard', 1459, 0],
    ['oracle', null, 'unknown', null, 0],
  ]);
  expect(rows[4]).toMatchObject({ tree: 'old', depth: 1, latestMajor: '17.11', standardSupportEnds: '2026-02-28' });
  expect(rows[5].extendedSupportMaxMonthlyUsd).toBe(992.8);
  expect(total).toMatchObject({ pastStandardSupport: 8, extendedSupportMonthlyUsd: 1960.05, laterMonthlyUsd: 146 });
});

test("PostgreSQL 11's price doubles two years after its free first month", async () => {
  const { stdout } = await offline({ ...ESTATE, simulate: { now: '2026-04-01T00:00:00Z' } }, '--json');
  expect(JSON.parse(stdout).databases.find(({ id }) => id === 'ancient').extendedSupportMonthlyUsd).toBe(2336);
});

test('a pipeline can fail on it, prices can be replaced, and a name is never a formula or markup', async () => {
  const estate = { ...ESTATE, ...databases({ id: '=cmd|x', version: '13.20' }) };
  const csv = await offline(estate, '--format', 'csv', '--vcpu-price', '0.5', '--fail-within', '0');
  expect(csv).toMatchObject({ code: 1, stderr: 'Standard support has ended for =cmd|x.\n' });
  expect(csv.stdout).toMatch(/^'=cmd\|x,.*,2026-02-28,-2,2029-02-28,730,/m);
  const earlier = { ...estate, simulate: { now: '2026-02-20T00:00:00Z' } };
  const markdown = await offline(earlier, '--format', 'markdown', '--fail-within', '8');
  expect(markdown).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^\| =cmd\\\|x .*in 8 days \| \\\$146 then/m),
  });
});

test('a pipeline cannot pass on an estate that has no support dates', async () => {
  expect(await offline({ ...ESTATE, DBMajorEngineVersions: [] }, '--fail-within', '0')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('describe-db-major-engine-versions'),
  });
});

test('it reads regions and roles with read calls alone, and reports a region that it cannot read', async () => {
  const { stage, run } = await served(ESTATE);
  stage.model.intercept = ({ region, action }) =>
    region === FAR && action.startsWith('rds:') ? { error: 'AccessDenied' } : undefined;
  const role = 'arn:aws:iam::444455556666:role/reader';
  const { code, stdout } = await run(
    `inventory --region ${REGION} --region ${FAR} --role-arn self --role-arn ${role}`.split(' '),
  );
  expect(code).toBe(3);
  expect(stdout).toMatch(/^old +111122223333 +us-east-2 +postgres +13.20 +13.21 +17.11 +ended 2026-02-28/m);
  expect(stdout.match(/Not read in full: \S+ of account \d+/g)).toEqual([
    'Not read in full: eu-west-1 of account 111122223333',
    'Not read in full: eu-west-1 of account 444455556666',
  ]);
  expect(stage.model.calls.filter(({ action }) => !/^(rds:Describe|sts:)/.test(action))).toEqual([]);
});

test('what capture records gives the same inventory, and has the tags and alarms', async () => {
  const captured = JSON.parse((await (await served(ESTATE)).run(['capture'])).stdout);
  const rowsOf = async (estate) => JSON.parse((await offline(estate, '--json')).stdout).databases;
  const costs = (rows) => rows.map(({ latestMinor, latestMajor, ...row }) => row);
  expect(costs(await rowsOf({ ...captured, simulate: ESTATE.simulate }))).toEqual(costs(await rowsOf(ESTATE)));
  expect(captured.DBInstances[0].TagList).toEqual([{ Key: 'env', Value: 'dev' }]);
  expect(captured.MetricAlarms).toEqual([{ ...ESTATE.MetricAlarms[0], AlarmName: 'errors' }]);
});

test('tags choose rows and split the totals, and a replica without one counts with its root', async () => {
  const team = (Value) => ({ TagList: [{ Key: 'team', Value }] });
  const estate = {
    ...ESTATE,
    ...databases(
      { id: 'pay', version: '13.20', fields: team('pay'), replicas: [{ id: 'pay-read' }] },
      { id: 'shop', version: '17.11', fields: team('shop') },
      { id: 'stray', version: '13.20' },
    ),
  };
  const { groups, total } = JSON.parse((await offline(estate, '--group-by', 'team', '--json')).stdout);
  expect(groups.map(({ value, databases: count }) => `${value} ${count}`)).toEqual(['pay 2', 'shop 1', 'null 1']);
  expect(groups[0].extendedSupportMonthlyUsd + groups[2].extendedSupportMonthlyUsd).toBe(
    total.extendedSupportMonthlyUsd,
  );

  const { stdout } = await offline(estate, '--tag', 'team=pay', '--group-by', 'team');
  expect(stdout).toMatch(/^pay .*2029-02-28 +team=pay\n.*pay-read.*\n\n/m);
  expect(stdout).toMatch(/^pay +2 +2 /m);
  expect((await offline(estate, '--tag', 'team=py')).stderr).toContain('No database has team=py');
});
