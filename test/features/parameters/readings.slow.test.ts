import { estateOf } from '../../support/estates';
import { proxyOf } from '../../support/proxies';
import { callsOf, groupsIn, rollout } from '../../support/workflow';
import { carrying, familyWith, groupWith, POSTGRES_GROUPS } from './estates';

const sent = (stage, action = 'rds:ModifyDBParameterGroup') =>
  Object.fromEntries(
    callsOf(stage, action).flatMap(({ input }) =>
      input.Parameters.map((row) => [row.ParameterName, row.ParameterValue]),
    ),
  );

/** A PostgreSQL 14 that RDS has retired, and a 17 that requires TLS. */
function retired(group, aws) {
  const offer = (EngineVersion, Status, targets) => ({
    Engine: 'postgres',
    EngineVersion,
    Status,
    DBParameterGroupFamily: `postgres${EngineVersion.slice(0, 2)}`,
    ValidUpgradeTarget: targets.map((target) => ({ EngineVersion: target, IsMajorVersionUpgrade: true })),
  });
  const next = familyWith('postgres17', { 'rds.force_ssl': '1', work_mem: '4096' });
  next.Parameters[1].AllowedValues = '64-2147483647';
  const extra = {
    DBEngineVersions: [offer('14.9', 'deprecated', ['17.11']), offer('17.11', 'available', [])],
    DBParameterGroups: [groupWith('own', 'postgres14', { work_mem: '4096' })],
    EngineDefaults: [familyWith('postgres14', { 'rds.force_ssl': '0', work_mem: null }), next],
  };
  const blueGreen = { createSeconds: 60 };
  return estateOf(
    { id: 'app', version: '14.9', group, replicas: [{ id: 'read', version: '14.9', group }] },
    { aws, blueGreen },
    extra,
  );
}

test.each([
  'allowed-values-in-words',
  'default-value-counts-as-set',
  'defaults-omit-force-ssl',
  'retired-family-has-no-defaults',
])('under %s, the settings and the old rds.force_ssl are carried', async (reading) => {
  const { stage, status } = await rollout(retired('own', [reading]), carrying('17'));
  expect([status, sent(stage)['rds.force_ssl']]).toEqual(['SUCCEEDED', '0']);
  expect(groupsIn(stage).app).toMatch(/^rds-rollout-own-postgres17-\w+ in-sync/);
});

test('a tree on default groups ends on a group that still lets clients in without TLS', async () => {
  const { stage, result } = await rollout(retired(undefined, []), carrying('17'));
  const attached = `${result.parameterGroups[0].name} in-sync`;
  expect([sent(stage), groupsIn(stage)]).toEqual([{ 'rds.force_ssl': '0' }, { app: attached, read: attached }]);
  expect(result.parameterGroups[0].oldDefaults).toEqual(['rds.force_ssl']);
});

test('a Multi-AZ DB cluster is carried although RDS lists cluster defaults only for Aurora', async () => {
  const DBClusterParameterGroups = [groupWith('own', 'postgres16', { work_mem: '64' }, 'cluster-pg')];
  const extra = { EngineDefaults: POSTGRES_GROUPS.EngineDefaults, DBClusterParameterGroups };
  const estate = estateOf(
    { id: 'app', members: 3, group: 'own' },
    { aws: ['cluster-defaults-only-for-aurora'] },
    extra,
  );
  const { stage, status } = await rollout(estate, carrying('17'));
  expect([status, sent(stage, 'rds:ModifyDBClusterParameterGroup').work_mem]).toEqual(['SUCCEEDED', '64']);
});

test('an Aurora cluster group keeps its instance parameters, and one at its default need not show', async () => {
  const settings = { slow_query_log: '1', long_query_time: '10' };
  const extra = {
    DBClusterParameterGroups: [groupWith('own', 'aurora-mysql5.7', settings, 'cluster-pg')],
    EngineDefaults: [
      familyWith('aurora-mysql8.0', { slow_query_log: null, long_query_time: '10' }),
      { ...familyWith('aurora-mysql8.0', { binlog_format: null }), Cluster: true },
    ],
  };
  const estate = estateOf({ id: 'app', engine: 'aurora-mysql', members: 1, group: 'own' }, {}, extra);
  const { stage, status } = await rollout(estate, carrying('8.0'));
  expect([status, sent(stage, 'rds:ModifyDBClusterParameterGroup')]).toEqual(['SUCCEEDED', { slow_query_log: '1' }]);
});

describe.each([{}, { strategy: 'blue-green' }, { trial: true }])('a MySQL major with %j', (how) => {
  const request = { database: 'app', targetVersion: '8.0', allowMajor: true, ...how };
  const tree = { id: 'app', engine: 'mysql', replicas: [{ id: 'read' }] };

  test("is refused for the query of a replica's proxy", async () => {
    const proxy = proxyOf('pool', ['read'], { family: 'MYSQL', initQuery: 'SET query_cache_type = 0' });
    expect((await rollout(estateOf(tree, {}, proxy), request)).cause).toMatch(/proxy pool .* has query_cache_type/);
  });

  test('is refused if its proxies may not be read', async () => {
    const faults = [{ action: 'rds:DescribeDBProxies', error: 'AccessDenied', times: 9 }];
    expect((await rollout(estateOf(tree, { faults }), request)).cause).toMatch(/Allow rds:DescribeDBProxies/);
  });
});
