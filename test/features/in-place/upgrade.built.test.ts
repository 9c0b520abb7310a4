import { databases, estateOf, PAIR, replicasOf, WITH_TASKS } from '../../support/estates';
import { callsOf, changes, rollout, runOn, stageOf, versionsIn } from '../../support/workflow';

const MINOR = { database: 'app', targetVersion: '16.15' };
const withReplica = (behaviour) => estateOf(PAIR, { databases: { read: behaviour } });
const upgradesIn = (stage) => stage.model.activity().filter(({ kind }) => kind === 'upgrade');
const mostAtOnce = (upgrades) =>
  Math.max(
    ...upgrades.map(({ start }) => upgrades.filter((other) => other.start <= start && start < other.end).length),
  );

test('the main job: the replica, the primary, a last look 10 s later, then each task', async () => {
  const { stage, result } = await rollout(estateOf(PAIR), { ...MINOR, ...WITH_TASKS });

  expect(stage.model.activity().map(({ name, start, end }) => [name, start, end])).toEqual([
    ['read', 0, 20],
    ['app', 20, 40],
    ['bootstrap', 50, 60],
    ['migrate', 60, 70],
  ]);
  expect(result).toMatchObject({
    outcome: 'changed',
    engineVersion: '16.15',
    databases: [
      {
        id: 'app',
        from: '16.13',
        to: '16.15',
        startedAt: '2026-03-02T10:00:20.000Z',
        finishedAt: '2026-03-02T10:00:40.000Z',
      },
      { id: 'read', from: '16.13', to: '16.15', status: 'upgraded' },
    ],
    tasks: [
      { name: 'bootstrap', status: 'succeeded', why: 'it has never succeeded' },
      { name: 'migrate', status: 'succeeded', finishedAt: '2026-03-02T10:01:10.000Z' },
    ],
  });
});

test.each([
  [undefined, 3],
  [2, 2],
  ['all', 5],
])('with replicasAtOnce %s, %i of 5 replicas are down together', async (replicasAtOnce, most) => {
  const { stage } = await rollout(estateOf({ id: 'app', replicas: replicasOf(5) }), { ...MINOR, replicasAtOnce });

  expect(mostAtOnce(upgradesIn(stage))).toBe(most);
});

test('asking again changes nothing', async () => {
  const { stage } = await rollout(estateOf(PAIR), MINOR);

  expect(await runOn(stage, MINOR)).toMatchObject({ result: { outcome: 'unchanged' }, seconds: 0 });
  expect(changes(stage)).toHaveLength(2);
});

describe('discovery', () => {
  test('finds a database by ARN or resource id, in any letter case', async () => {
    for (const database of ['APP', 'arn:aws:rds:us-east-2:111122223333:db:App', 'db-APPUSEAST2']) {
      expect((await rollout(estateOf(PAIR), { ...MINOR, database, dryRun: true })).result.database).toBe('app');
    }
  });

  test('allows a minute for a new database or replica', async () => {
    const estate = estateOf(PAIR, { databases: { app: { invisibleSeconds: 55 }, read: { invisibleSeconds: 100 } } });

    expect(changes((await rollout(estate, MINOR)).stage)).toEqual(['read@16.15', 'app@16.15']);
  });

  test('is not put off by a describe that misses the database once, whichever it is', async () => {
    const calm = await rollout(estateOf(PAIR), MINOR);
    for (const index of callsOf(calm.stage, 'rds:DescribeDBInstances').keys()) {
      const faults = [{ action: 'rds:DescribeDBInstances', nth: index + 1, error: 'DBInstanceNotFound' }];
      const { stage, cause } = await rollout(estateOf(PAIR, { faults }), MINOR);

      expect([index, cause, changes(stage)]).toEqual([index, undefined, changes(calm.stage)]);
    }
  });

  test('waits for an unseen replica even when the primary is on the target', async () => {
    const tree = { id: 'app', version: '16.15', replicas: [{ id: 'read', version: '16.13' }] };
    const { stage } = await rollout(estateOf(tree, { databases: { read: { invisibleSeconds: 30 } } }), MINOR);

    expect(changes(stage)).toEqual(['read@16.15']);
  });

  test('refuses to go on without a replica that RDS lists', async () => {
    const { cause, seconds } = await rollout(withReplica({ invisibleSeconds: 9999 }), MINOR);

    expect(cause).toContain('RDS lists read in the replica tree, but cannot describe it');
    expect(seconds).toBe(60);
  });

  test('says where it looked for a missing database, unless told to skip', async () => {
    const stage = await stageOf(estateOf(PAIR));

    expect(await runOn(stage, { database: 'prod' })).toMatchObject({
      error: 'DatabaseNotFound',
      cause: expect.stringContaining('prod in us-east-2 of account 111122223333'),
    });
    expect((await runOn(stage, { database: 'prod', ifMissing: 'skip' })).result.outcome).toBe('skipped');
  });

  test('asks for the ARN when a name fits two kinds', async () => {
    const both = databases({ id: 'app' }, { id: 'app', members: 1 });

    expect((await rollout(estateOf(PAIR, {}, both), MINOR)).cause).toContain(
      'an instance and a cluster. Set database to the ARN',
    );
  });

  test('names the whole for a member of a global database', async () => {
    const estate = estateOf({ id: 'us', engine: 'aurora-postgresql', members: 1, global: 'world' });

    for (const database of ['us', 'us-1'])
      expect((await rollout(estate, { database })).cause).toContain('Set database to "world"');
  });
});

describe('telling a slow start from a failure', () => {
  test.each([
    ['nine minutes with no sign of life', { startLagSeconds: 540, showsPending: false }],
    ['an hour with the version pending', { startLagSeconds: 3600 }],
  ])('%s is not a failure, and the call is not repeated', async (_name, behaviour) => {
    const { stage, status } = await rollout(withReplica(behaviour), MINOR);

    expect(status).toBe('SUCCEEDED');
    expect(changes(stage)).toEqual(['read@16.15', 'app@16.15']);
  });

  test('a precheck event keeps a major alive past the grace period', async () => {
    const estate = estateOf({ id: 'app' }, { databases: { app: { startLagSeconds: 2400, showsPending: false } } });

    expect((await rollout(estate, { database: 'app', targetVersion: '17', allowMajor: true })).status).toBe(
      'SUCCEEDED',
    );
  });

  test('ten minutes with no sign of life is a failure', async () => {
    const { error, cause, seconds } = await rollout(withReplica({ startLagSeconds: 5000, showsPending: false }), MINOR);

    expect([error, cause]).toEqual(['UpgradeFailed', expect.stringContaining('no sign of the upgrade for 10m')]);
    expect(seconds).toBeGreaterThanOrEqual(600);
  });

  test('a return to the old version fails with no event to say so', async () => {
    const { cause, seconds } = await rollout(withReplica({ outcome: 'reverts' }), MINOR);

    expect(cause).toContain('read came back on 16.13, not 16.15');
    expect(seconds).toBeLessThan(60);
  });

  test('an event from an earlier failure does not fail the next try', async () => {
    const { stage } = await rollout(
      withReplica({ outcome: 'reverts', message: 'The DB engine version upgrade failed.' }),
      MINOR,
    );

    expect((await runOn(stage, MINOR)).seconds).toBe(20);
  });

  test('replication that ends with the upgrade stops the primary', async () => {
    const { stage, cause } = await rollout(withReplica({ outcome: 'breaks-replication' }), MINOR);

    expect(cause).toContain('"terminated"');
    expect(changes(stage)).toEqual(['read@16.15']);
  });
});

test('after a failure nothing more starts, the rest are followed, and the cause says where things stand', async () => {
  const behaviour = {
    'read-1': { outcome: 'reverts', message: 'Out of space' },
    'read-2': { upgradeSeconds: 300 },
  };
  const estate = estateOf({ id: 'app', replicas: replicasOf(3) }, { databases: behaviour });

  const { stage, error, cause } = await rollout(estate, { ...MINOR, snapshot: true, ...WITH_TASKS });

  expect(error).toBe('UpgradeFailed');
  expect(changes(stage)).toEqual(['snapshot app', 'read-1@16.15', 'read-2@16.15']);
  expect(versionsIn(stage)['read-2']).toBe('16.15');
  expect(cause).toContain('RDS said of read-1: Out of space');
  expect(cause).toContain('Versions now: app, read-1 and read-3 on 16.13; read-2 on 16.15.');
  expect(cause).toMatch(/Snapshot from before the upgrade: rollout-app-16-13-/);
});

test('an upgrade that hangs fails at its deadline', async () => {
  expect(await rollout(withReplica({ outcome: 'hangs' }), { ...MINOR, upgradeTimeoutMinutes: 90 })).toMatchObject({
    error: 'UpgradeTimedOut',
    seconds: 5400,
  });
});

test('a dry run names the status that a real run would wait for', async () => {
  const estate = estateOf({ id: 'app', fields: { DBInstanceStatus: 'backing-up' } });
  const { result } = await rollout(estate, { ...MINOR, dryRun: true });
  expect(result.warnings).toContain('A real run would wait while app is backing-up.');
});

test('a refused call is not retried, and a busy answer is', async () => {
  const faulty = (error) => estateOf(PAIR, { faults: [{ action: 'rds:ModifyDBInstance', error }] });

  const denied = await rollout(faulty('AccessDenied'), MINOR);
  expect([denied.error, callsOf(denied.stage, 'rds:ModifyDBInstance').length]).toEqual(['UpgradeFailed', 1]);
  expect((await rollout(faulty('InvalidDBInstanceState'), MINOR)).status).toBe('SUCCEEDED');
});

test('a busy answer that never passes is a refusal', async () => {
  const faults = [{ action: 'rds:ModifyDBInstance', error: 'InvalidDBInstanceState', times: 9999 }];
  const { error, seconds } = await rollout(estateOf(PAIR, { faults }), MINOR);

  expect([error, seconds < 2000]).toEqual(['UpgradeFailed', true]);
});

test('a region without global databases is no obstacle', async () => {
  const faults = [{ action: 'rds:DescribeGlobalClusters', error: 'InvalidParameterValue' }];

  expect((await rollout(estateOf(PAIR, { faults }), MINOR)).status).toBe('SUCCEEDED');
});

describe('the lag gate', () => {
  const request = { ...MINOR, maxReplicaLagSeconds: 30, replicaLagTimeoutMinutes: 20 };

  test.each([
    ['lag', { lagSeconds: 31, lagForSeconds: 600 }],
    ['-1', { lagSeconds: -1, lagForSeconds: 600 }],
    ['no data', { lagMissingSeconds: 600 }],
  ])('holds the primary while a replica reports %s', async (_name, behaviour) => {
    const { stage, status } = await rollout(withReplica(behaviour), request);

    expect(status).toBe('SUCCEEDED');
    expect(upgradesIn(stage)[1].start).toBeGreaterThanOrEqual(620);
  });

  test('still holds the tasks when the request is started again', async () => {
    const estate = withReplica({ lagSeconds: 9000 });
    const carried = { ...request, targetVersion: '17', allowMajor: true, ...WITH_TASKS };
    const { stage, error } = await rollout(estate, carried);

    expect([error, (await runOn(stage, carried)).error]).toEqual(['ReplicaLagging', 'ReplicaLagging']);
  });

  test('fails at its deadline, before the primary', async () => {
    const { stage, error, cause } = await rollout(withReplica({ lagSeconds: 31 }), request);

    expect([error, cause]).toEqual(['ReplicaLagging', expect.stringContaining('read is 31 s behind')]);
    expect(changes(stage)).toEqual(['read@16.15']);
  });

  test.each([
    [20, undefined],
    [40, 'ReplicaLagging'],
  ])('reads a global secondary in milliseconds: %i s', async (lagSeconds, expected) => {
    const tree = {
      id: 'us',
      engine: 'aurora-postgresql',
      members: 2,
      global: 'world',
      replicas: [{ id: 'eu', members: 1, region: 'eu-west-1' }],
    };
    const estate = estateOf(tree, { databases: { eu: { lagSeconds } } });

    expect((await rollout(estate, { ...request, database: 'world', targetVersion: '15.8' })).error).toBe(expected);
  });
});
