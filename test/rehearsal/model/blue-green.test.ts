import { CloudWatch } from '@aws-sdk/client-cloudwatch';
import { AWAY, arn, cluster, inGroup, inOptionGroup, instance, pair, replicaOf, versions } from './builders';
import { START, start } from './harness';

const set = (values) =>
  Object.entries(values).map(([ParameterName, ParameterValue]) => ({ ParameterName, ParameterValue, Source: 'user' }));
const group = (name, family, values = {}) => ({
  DBParameterGroups: [{ DBParameterGroupName: name, DBParameterGroupFamily: family, Parameters: set(values) }],
});
const clusterGroup = (name, values) => ({
  DBClusterParameterGroups: [{ DBClusterParameterGroupName: name, Parameters: set(values) }],
});
const simulating = (blueGreen) => ({ simulate: { blueGreen } });
const LOGICAL = { 'rds.logical_replication': '1' };
const HOST = 'app.c1a2b3c4d5e6.us-east-2.rds.amazonaws.com';
const postgres = (fields = {}) => [
  pair('postgres', '16.13', { ...inGroup('app-16'), Endpoint: { Address: HOST, Port: 5432 }, ...fields }),
  group('app-16', 'postgres16', LOGICAL),
  group('app-17', 'postgres17'),
  versions('postgres', '16.13', '16.15', '17.11'),
];
const mysql = (source?, replica?) => [pair('mysql', '8.0.36', source, replica), versions('mysql', '8.0.36', '8.4.3')];
const aurora = (engine, from, to, values) => [
  cluster('app', engine, from, { DBClusterParameterGroup: 'own' }),
  clusterGroup('own', values),
  versions(engine, from, to),
];

const create = (aws, TargetEngineVersion, more = {}) =>
  aws.rds.createBlueGreenDeployment({
    BlueGreenDeploymentName: 'next',
    Source: arn('db', 'app'),
    TargetEngineVersion,
    ...more,
  });
const CLUSTER = { Source: arn('cluster', 'app') };

async function created(estate, version, more = {}) {
  const aws = await start(...estate);
  const { BlueGreenDeployment: reply } = await create(aws, version, more);
  const id = { BlueGreenDeploymentIdentifier: reply.BlueGreenDeploymentIdentifier };
  const describeAt = async (time) => {
    aws.at(time);
    return (await aws.rds.describeBlueGreenDeployments(id)).BlueGreenDeployments[0];
  };
  const name = (member) =>
    member
      ?.split(':')
      .pop()
      .replace(/green-\w{6}$/, 'green');
  return {
    aws,
    reply,
    describeAt,
    switchOver: (input = {}) => aws.rds.switchoverBlueGreenDeployment({ ...id, ...input }),
    remove: (DeleteTarget) => aws.rds.deleteBlueGreenDeployment({ ...id, DeleteTarget }),
    greenAt: async (time) => aws.find((await describeAt(time)).Target.split(':').pop()),
    async rowsAt(time) {
      const { Status, SwitchoverDetails } = await describeAt(time);
      return [
        Status,
        ...SwitchoverDetails.map((row) => `${name(row.SourceMember)} ${name(row.TargetMember)} ${row.Status}`),
      ];
    },
    async lagAt(time, MetricName, Value) {
      aws.at(time);
      const Metric = { Namespace: 'AWS/RDS', MetricName, Dimensions: [{ Name: 'DBInstanceIdentifier', Value }] };
      const { MetricDataResults } = await aws.client(CloudWatch).getMetricData({
        StartTime: new Date(START + (time - 300) * 1000),
        EndTime: new Date(START + time * 1000),
        MetricDataQueries: [{ Id: 'lag', MetricStat: { Metric, Period: 60, Stat: 'Maximum' } }],
      });
      return MetricDataResults[0].Values[0];
    },
  };
}

test.each(
  [
    ['Oracle', [pair('oracle-ee', '19.1')], undefined, /SourceDatabaseNotSupportedFault.*oracle-ee/],
    ['no backups', mysql({ BackupRetentionPeriod: 0 }), '8.4.3', /automated backups/],
    ['a managed password', mysql({ MasterUserSecret: { SecretArn: 'x' } }), '8.4.3', /Secrets Manager/],
    ['a replica in another region', mysql({}, { region: AWAY }), '8.4.3', /cross-Region/],
    [
      'a cascade',
      [...mysql(), { DBInstances: [instance('deep', 'mysql', '8.0.36', replicaOf('read'))] }],
      '8.4.3',
      /cascading/,
    ],
    ['a busy replica', mysql({}, { DBInstanceStatus: 'rebooting' }), '8.4.3', /InvalidDBInstanceState/],
    [
      'a major with an option group',
      mysql(inOptionGroup('audit')),
      '8.4.3',
      /InvalidParameterCombination.*option groups/,
    ],
    [
      'a change of table name case',
      [...mysql(inGroup('a')), group('a', 'mysql8.0', { lower_case_table_names: '1' })],
      '8.4.3',
      /lower_case/,
    ],
    ['no logical replication', postgres(inGroup('default.postgres16')), '17.11', /rds.logical_replication/],
    [
      'a pending reboot',
      postgres({ DBParameterGroups: [{ DBParameterGroupName: 'app-16', ParameterApplyStatus: 'pending-reboot' }] }),
      '17.11',
      /in sync/,
    ],
    ['too old a minor', [pair('postgres', '15.3'), versions('postgres', '15.3', '16.4')], '16.4', /from postgres 15.3/],
    [
      'a group of the old family',
      postgres(),
      '17.11',
      /InvalidParameterCombination.*postgres17/,
      { TargetDBParameterGroupName: 'app-16' },
    ],
    ['a bad name', postgres(), '17.11', /InvalidParameterValue/, { BlueGreenDeploymentName: 'a--b' }],
    [
      'Aurora without a binary log',
      aurora('aurora-mysql', '8.0.1', '8.0.2', {}),
      '8.0.2',
      /SourceClusterNotSupportedFault.*binlog/,
      CLUSTER,
    ],
    [
      'an Aurora PostgreSQL minor without logical replication',
      aurora('aurora-postgresql', '16.4', '16.6', {}),
      '16.6',
      /logical/,
      CLUSTER,
    ],
  ].map((row) => [...row, {}].slice(0, 5)),
)('a create is refused for %s', async (_, estate, version, reason, more) => {
  const aws = await start(...estate);
  expect(await aws.refusal(() => create(aws, version, more))).toMatch(reason);
});

test('green is made, and takes over the names, endpoints and tags, but not the resource ids', async () => {
  const { aws, reply, rowsAt, greenAt, switchOver, remove } = await created(postgres(), '17.11', {
    TargetDBParameterGroupName: 'app-17',
  });
  expect(reply.Target).toBeUndefined();
  expect(await aws.refusal(() => create(aws, '17.11'))).toMatch(/AlreadyExistsFault/);
  expect(await rowsAt(1799)).toEqual(['PROVISIONING', 'app app-green PROVISIONING', 'read read-green PROVISIONING']);
  expect(await aws.refusal(switchOver)).toMatch(/InvalidBlueGreenDeploymentStateFault/);

  const [green, blue] = [await greenAt(1800), aws.find('app')];
  expect(green).toMatchObject({ EngineVersion: '17.11', ...inGroup('app-17'), ...replicaOf('app') });
  expect(green.Endpoint.Address).toBe(HOST.replace('app', green.DBInstanceIdentifier));
  expect(blue.ReadReplicaDBInstanceIdentifiers).toEqual(['read', green.DBInstanceIdentifier]);
  const Tags = [{ Key: 'team', Value: 'shop' }];
  await aws.rds.addTagsToResource({ ResourceName: arn('db', 'app'), Tags });
  expect((await switchOver()).BlueGreenDeployment).toMatchObject({
    Status: 'SWITCHOVER_IN_PROGRESS',
    SwitchoverDetails: [{ Status: 'AVAILABLE' }, {}],
  });
  expect(await aws.refusal(() => aws.upgrade('read', '16.15'))).toMatch(/InvalidDBInstanceState/);

  expect(await rowsAt(1835)).toEqual([
    'SWITCHOVER_COMPLETED',
    'app-old1 app SWITCHOVER_COMPLETED',
    'read-old1 read SWITCHOVER_COMPLETED',
  ]);
  expect(aws.find('app')).toMatchObject({
    DbiResourceId: green.DbiResourceId,
    Endpoint: { Address: HOST },
    TagList: Tags,
    ReadReplicaDBInstanceIdentifiers: ['read'],
  });
  expect(aws.find('app').ReadReplicaSourceDBInstanceIdentifier).toBeUndefined();
  expect(aws.find('app-old1')).toMatchObject({
    DbiResourceId: blue.DbiResourceId,
    ReadReplicaDBInstanceIdentifiers: ['read-old1'],
  });
  expect(aws.model.activity().at(-1)).toMatchObject({
    kind: 'switchover',
    downAt: 1800,
    end: 1835,
    outcome: 'succeeded',
  });
  expect(await aws.refusal(switchOver)).toMatch(/SWITCHOVER_COMPLETED/);
  expect(await aws.refusal(() => remove(true))).toMatch(/DeleteTarget/);
});

test('an Aurora cluster is mirrored with its members, and an old name that is taken is passed over', async () => {
  const estate = [
    ...aurora('aurora-postgresql', '16.4', '17.4', LOGICAL),
    { DBInstances: [instance('app-2-old1', 'mysql', '8.0.36')] },
  ];
  const { aws, rowsAt, lagAt, switchOver } = await created(estate, '17.4', CLUSTER);
  expect(await lagAt(1900, 'OldestReplicationSlotLag', 'app-1')).toBe(20 * 2 ** 20);
  await switchOver();
  expect((await rowsAt(2000)).slice(1)).toEqual(
    ['app', 'app-1', 'app-2'].map((name) => `${name}-old2 ${name} SWITCHOVER_COMPLETED`),
  );
  expect(aws.find('app').DBClusterMembers).toMatchObject([
    { DBInstanceIdentifier: 'app-1', IsClusterWriter: true },
    { DBInstanceIdentifier: 'app-2' },
  ]);
  expect(aws.statesAt(2000, 'app-2', 'app-2-old2')).toEqual(['available 17.4', 'available 16.4']);
});

test('a rollback and a partial switchover show only in the rows and the events', async () => {
  const { aws, rowsAt, switchOver } = await created(
    [...mysql(), simulating({ switchovers: [{ outcome: 'rolls-back' }, { outcome: 'partial' }] })],
    '8.4.3',
  );
  aws.at(1800);
  await switchOver();
  expect(await rowsAt(1900)).toEqual([
    'AVAILABLE',
    'app app-green SWITCHOVER_FAILED',
    'read read-green SWITCHOVER_FAILED',
  ]);
  const { Events } = await aws.rds.describeEvents({ SourceType: 'blue-green-deployment' });
  expect(Events.at(-1).Message).toMatch(/canceled/);
  await switchOver();
  expect(await rowsAt(2000)).toEqual([
    'SWITCHOVER_COMPLETED',
    'app-old1 app SWITCHOVER_COMPLETED',
    'read read-green SWITCHOVER_FAILED',
  ]);
  expect(aws.find('read')).toMatchObject({
    EngineVersion: '8.0.36',
    ReadReplicaSourceDBInstanceIdentifier: 'app-old1',
  });
});

test('AVAILABLE does not mean switchable: a busy green is refused, and one that is behind times out', async () => {
  const { aws, greenAt, rowsAt, lagAt, switchOver } = await created(
    [...mysql(), simulating({ greenBusySeconds: 100, lagForSeconds: 600 })],
    '8.4.3',
  );
  const { DBInstanceIdentifier: green } = await greenAt(1800);
  expect(await aws.refusal(switchOver)).toMatch(/not in available state/);
  expect(await lagAt(1900, 'ReplicaLag', green)).toBe(3600);
  await switchOver({ SwitchoverTimeout: 60 });
  expect(await rowsAt(1960)).toContain('app app-green SWITCHOVER_FAILED');
  expect(await lagAt(2500, 'ReplicaLag', green)).toBe(0);
});

test.each([
  ['provisioning-fails', { Status: 'INVALID_CONFIGURATION', StatusDetails: 'why' }, /INVALID_CONFIGURATION/],
  ['replication-degraded', { Status: 'AVAILABLE' }, /not healthy/],
])('after %s there is no switchover, and green stays until it is deleted', async (outcome, ending, reason) => {
  const { aws, describeAt, switchOver, remove } = await created(
    [...postgres(), simulating({ outcome, message: 'why' })],
    '17.11',
  );
  expect(await describeAt(1800)).toMatchObject(ending);
  expect(await aws.refusal(switchOver)).toMatch(reason);
  expect(aws.model.describeEstate().DBInstances).toHaveLength(4);
  await remove(true);
  await expect(describeAt(2000)).rejects.toThrow(/not found/);
  expect(aws.model.describeEstate().DBInstances).toMatchObject([{ ReadReplicaDBInstanceIdentifiers: ['read'] }, {}]);
});

test('a protected green cannot be deleted with its deployment, and a PostgreSQL one that is kept is promoted', async () => {
  const { aws, greenAt, remove } = await created(postgres({ DeletionProtection: true }), '16.15');
  const { DBInstanceIdentifier: green } = await greenAt(1800);
  expect(await aws.refusal(() => remove(true))).toMatch(/deletion protection/);
  await remove(false);
  expect(aws.find(green).ReadReplicaSourceDBInstanceIdentifier).toBeUndefined();
});

describe('under another reading', () => {
  const reading = (name, blueGreen = {}) => ({ simulate: { aws: [name], blueGreen } });
  const TAGGED = { Tags: [{ Key: 'a', Value: 'b' }] };

  test.each([
    ['green-reports-no-replication', async (made) => (await made.greenAt(1800)).StatusInfos?.length, 1, undefined],
    ['deployment-lists-no-tags', async (made) => (await made.describeAt(0)).TagList.length, 1, 0],
    ['slot-lag-trails', async (made) => (await made.lagAt(2400, 'OldestReplicationSlotLag', 'app')) / 2 ** 20, 20, 192],
    ['slot-lag-trails', (made) => made.lagAt(2400, 'TransactionLogsGeneration', 'app'), 1e5, 13e6],
    [
      'logical-green-is-no-replica',
      async (made) => (await made.greenAt(1800)).ReadReplicaSourceDBInstanceIdentifier,
      'app',
      undefined,
    ],
  ])('%s changes what is described', async (name, read, first, second) => {
    const both = [
      await created(postgres(), '17.11', TAGGED),
      await created([...postgres(), reading(name)], '17.11', TAGGED),
    ];
    expect([await read(both[0]), await read(both[1])]).toEqual([first, second]);
  });

  test('an unused default group, and a deployment as the source of events, are refused', async () => {
    const aws = await start(...postgres(), {
      simulate: { aws: ['unused-default-group-is-missing', 'events-refuse-deployment-id'] },
    });
    const named = { TargetDBParameterGroupName: 'default.postgres17' };
    expect(await aws.refusal(() => create(aws, '17.11', named))).toMatch(/^DBParameterGroupNotFound/);
    const source = { SourceType: 'blue-green-deployment', SourceIdentifier: 'bgd-1' };
    expect(await aws.refusal(() => aws.rds.describeEvents(source))).toMatch(/^InvalidParameterCombination/);
  });

  test('a prerequisite fails the creation, and not the call', async () => {
    const made = await created(
      [...postgres(inGroup('default.postgres16')), reading('prerequisites-fail-late')],
      '17.11',
    );
    expect(await made.describeAt(1800)).toMatchObject({
      Status: 'INVALID_CONFIGURATION',
      StatusDetails: expect.stringMatching(/rds.logical_replication/),
    });
  });

  test('a degraded green that no describe shows is still refused a switchover', async () => {
    const made = await created(
      [...postgres(), reading('degraded-only-in-events', { outcome: 'replication-degraded' })],
      '17.11',
    );
    expect((await made.greenAt(1800)).StatusInfos).toBeUndefined();
    expect(await made.aws.refusal(made.switchOver)).toMatch(/not healthy/);
  });
});

test('a switchover is refused while a proxy does not reach blue', async () => {
  const Targets = [{ RdsResourceId: 'app', TargetHealth: { State: 'UNAVAILABLE' } }];
  const made = await created([...postgres(), { TargetGroups: [{ DBProxyName: 'pool', Targets }] }], '16.15');
  await made.describeAt(1800);
  expect(await made.aws.refusal(made.switchOver)).toMatch(/proxy pool cannot reach/);
});
