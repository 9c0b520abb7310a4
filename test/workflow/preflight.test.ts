import { estateOf, groups, PAIR, rdsArn, WITH_TASKS } from '../support/estates';
import { callsOf, changes, rollout } from '../support/workflow';

const MINOR = { database: 'app', targetVersion: '16.15' };
const pair = (app, read) => ({ id: 'app', fields: app, replicas: [{ id: 'read', fields: read }] });
const broken = {
  StatusInfos: [{ StatusType: 'read replication', Normal: false, Status: 'error', Message: 'duplicate key' }],
};

async function refusalOf(estate, request) {
  const { stage, error, cause } = await rollout(estate, request);
  expect([error, changes(stage)]).toEqual(['PreflightFailed', []]);
  return cause;
}

test('every finding is reported at once, each with its fix', async () => {
  const tree = pair(
    { PendingModifiedValues: { AllocatedStorage: 500, EngineVersion: '17.11' } },
    { DBInstanceStatus: 'storage-full', ...broken },
  );
  const extra = {
    OrderableDBInstanceOptions: [{ Engine: 'postgres', EngineVersion: '16.15', DBInstanceClass: 'db.m7g.large' }],
    BlueGreenDeployments: [
      {
        BlueGreenDeploymentIdentifier: 'bgd-1',
        BlueGreenDeploymentName: 'trial',
        Status: 'AVAILABLE',
        Source: rdsArn('db', 'app'),
      },
    ],
  };

  const cause = await refusalOf(estateOf(tree, {}, extra), {
    ...MINOR,
    ...WITH_TASKS,
    tasks: [{ name: 'migrate', taskDefinition: 'migrate:9' }],
  });

  expect(cause.split('\n')).toEqual([
    'Refused, for 9 reasons:',
    '- read is storage-full, which does not clear by itself. Add storage, then try again.',
    '- read has replication status "error" (duplicate key). Repair its replication, or delete it, first.',
    expect.stringMatching(/app has a change of AllocatedStorage queued.*"pending-changes"/),
    expect.stringMatching(/app has an upgrade to 17.11 queued/),
    expect.stringMatching(/The blue\/green deployment trial is open \(AVAILABLE\). Switch it over or delete it first/),
    expect.stringMatching(/app is a db.m6g.large/),
    expect.stringMatching(/read is a db.m6g.large, which us-east-2 does not offer for postgres 16.15/),
    expect.stringMatching(/migrate:9, which does not exist/),
    expect.stringMatching(/trial replicates this database logically/),
    'Versions now: app and read on 16.13.',
    'This execution changed nothing.',
  ]);
});

test.each([
  ['the target is what is queued', { EngineVersion: '16.15' }, []],
  ['the queued change is accepted', { AllocatedStorage: 500 }, ['pending-changes']],
  ['the queue holds only empty lists', { PendingCloudwatchLogsExports: { LogTypesToEnable: [] } }, []],
  [
    'RDS is applying values by itself',
    {
      MasterUserPassword: '****',
      BackupRetentionPeriod: 14,
      PendingCloudwatchLogsExports: { LogTypesToEnable: ['upgrade'] },
    },
    [],
  ],
])('it goes ahead when %s', async (_name, PendingModifiedValues, accept) => {
  const { stage } = await rollout(estateOf(pair({ PendingModifiedValues })), { ...MINOR, accept });

  expect(changes(stage)).toEqual(['read@16.15', 'app@16.15']);
});

test('switching backups off is a queued change, and a new password beside it is not', async () => {
  const PendingModifiedValues = { MasterUserPassword: '****', BackupRetentionPeriod: 0 };

  expect(await refusalOf(estateOf(pair({ PendingModifiedValues })), MINOR)).toContain(
    'app has a change of BackupRetentionPeriod queued',
  );
});

test("a rollout's snapshot has the database's tags", async () => {
  const team = { Key: 'team', Value: 'shop' };
  const estate = estateOf({ id: 'app', fields: { CopyTagsToSnapshot: true, TagList: [team] } });
  const { stage } = await rollout(estate, { ...MINOR, snapshot: true });

  expect(stage.model.describeEstate().DBSnapshots[0].TagList).toContainEqual(team);
});

test('a passing status is waited out, up to the deadline', async () => {
  const estate = estateOf(pair({}, { DBInstanceStatus: 'backing-up' }), { databases: { read: { busySeconds: 900 } } });

  expect(callsOf((await rollout(estate, MINOR)).stage, 'rds:ModifyDBInstance')[0].at).toBeGreaterThanOrEqual(900);
  expect(await refusalOf(estate, { ...MINOR, upgradeTimeoutMinutes: 10 })).toContain(
    'After 10m 00s, read is backing-up',
  );
});

test('a stopped replica does not block a migration', async () => {
  const { stage, result } = await rollout(estateOf(pair({}, { DBInstanceStatus: 'stopped' })), {
    ...MINOR,
    targetVersion: '16',
    ...WITH_TASKS,
  });

  expect(changes(stage)).toEqual(['run bootstrap:1', 'run migrate:1']);
  expect(result.warnings).toEqual([expect.stringContaining('16.15 was passed over'), 'read is stopped.']);
});

test('only terminated replication counts as a loss that can be accepted', async () => {
  const request = { database: 'app', targetVersion: '17', allowMajor: true, accept: ['replica-loss'] };
  const ended = { StatusInfos: [{ ...broken.StatusInfos[0], Status: 'terminated' }] };

  expect(await refusalOf(estateOf(pair({}, broken)), request)).toContain('read has replication status "error"');
  expect((await rollout(estateOf(pair({}, ended)), request)).result.databases[1].status).toBe('given-up');
});

test('a replica in another account is refused', async () => {
  const foreign = 'arn:aws:rds:us-east-2:444455556666:db:theirs';

  expect(
    await refusalOf(estateOf({ id: 'app', fields: { ReadReplicaDBInstanceIdentifiers: [foreign] } }), MINOR),
  ).toContain(foreign);
});

describe('Aurora', () => {
  const cluster = (more) => ({ id: 'app', engine: 'aurora-postgresql', members: 2, ...more });
  const withParameter = (name, family, ParameterName, ParameterValue) => {
    const [group] = groups({ [name]: family }, 'cluster-pg').DBClusterParameterGroups;
    return { DBClusterParameterGroups: [{ ...group, Parameters: [{ ParameterName, ParameterValue }] }] };
  };

  test('needs a writer', async () => {
    expect(await refusalOf(estateOf(cluster({ members: 0 })), { database: 'app', targetVersion: '15.8' })).toContain(
      'has no writer instance',
    );
  });

  test("is blocked by a member's queued class change, even if that is accepted", async () => {
    const estate = estateOf(cluster({ memberFields: { PendingModifiedValues: { DBInstanceClass: 'db.r7g.large' } } }));

    expect(await refusalOf(estate, { database: 'app', targetVersion: '15.8', accept: ['pending-changes'] })).toContain(
      'app-2 has a change of DBInstanceClass',
    );
  });

  test('takes no global major with a recovery point objective set', async () => {
    const estate = estateOf(
      cluster({ global: 'world', group: 'rpo' }),
      {},
      withParameter('rpo', 'aurora-postgresql15', 'rds.global_db_rpo', '60'),
    );
    const request = { database: 'world', targetVersion: '16.4', allowMajor: true, accept: ['default-parameters'] };

    expect(await refusalOf(estate, request)).toContain('rds.global_db_rpo set to 60');
  });

  test('takes no major that would turn off the binary log of a source', async () => {
    const tree = cluster({
      engine: 'aurora-mysql',
      group: 'old',
      replicas: [{ id: 'read', members: 1, region: 'eu-west-1' }],
    });
    const estate = estateOf(tree, {}, withParameter('new', 'aurora-mysql8.0', 'binlog_format', 'OFF'));
    const request = {
      database: 'app',
      targetVersion: '8.0',
      allowMajor: true,
      accept: ['writes-stopped'],
      parameterGroups: { old: 'new' },
    };

    expect(await refusalOf(estate, request)).toContain('binlog_format is off');
    const toDefault = { ...request, parameterGroups: {}, accept: ['writes-stopped', 'default-parameters'] };
    expect(await refusalOf(estate, toDefault)).toContain('default.aurora-mysql8.0, where binlog_format is off');
  });
});

describe('a dry run', () => {
  test('returns the plan as data, with no lock, wait or write', async () => {
    const estate = estateOf(pair({}, { DBInstanceStatus: 'backing-up' }));
    const { stage, result, seconds } = await rollout(estate, { ...MINOR, dryRun: true, snapshot: true, ...WITH_TASKS });

    expect(result.plan).toEqual([
      { action: 'snapshot', name: 'app' },
      {
        action: 'upgrade',
        name: 'read',
        from: '16.13',
        to: '16.15',
        isMajor: false,
        downtime: 'reads from this replica',
      },
      {
        action: 'upgrade',
        name: 'app',
        from: '16.13',
        to: '16.15',
        isMajor: false,
        downtime: 'reads and writes on this database',
      },
      { action: 'run-task', name: 'bootstrap', why: 'it has never succeeded' },
      { action: 'run-task', name: 'migrate', why: 'it has never succeeded' },
    ]);
    expect([result.outcome, result.warnings, seconds]).toEqual([
      'planned',
      [expect.stringContaining('read is backing-up')],
      0,
    ]);
    expect(stage.model.calls.filter(({ action }) => !/:(Describe|Get|Query)/.test(action))).toEqual([]);
  });

  test('fails where the real run would be refused', async () => {
    expect(await refusalOf(estateOf(PAIR), { database: 'app', targetVersion: '17', dryRun: true })).toContain(
      '"allowMajor": true',
    );
  });
});

test.each([
  [{ account: '444455556666' }],
  [{ database: 'arn:aws:rds:us-east-2:444455556666:db:app' }],
  [{ ...WITH_TASKS, ecs: { cluster: 'arn:aws:ecs:us-east-2:444455556666:cluster/app' } }],
])('another account is refused before any call: %j', async (fields) => {
  const { stage, error, cause } = await rollout(estateOf(PAIR), { ...MINOR, ...fields });

  expect([error, cause]).toEqual(['WrongAccount', expect.stringMatching(/444455556666.*111122223333/)]);
  expect(stage.model.calls.filter(({ action }) => /^(rds|ecs|dynamodb)/.test(action))).toEqual([]);
});

test.each([
  [{ account: '111122223333', region: 'us-east-2' }, undefined],
  [{ account: '444455556666', region: 'us-east-2' }, 'WrongAccount'],
  [{ account: '111122223333', region: 'eu-west-1' }, 'WrongAccount'],
])('a request runs only in the deployment that it names: %j', async (deployment, expected) => {
  const { stage, error } = await rollout(estateOf(PAIR), { ...MINOR, deployment });

  expect([error, changes(stage).length]).toEqual([expected, expected ? 0 : 2]);
});
