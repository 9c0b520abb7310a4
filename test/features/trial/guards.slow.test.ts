import { ECS, taskDefinition } from '../../support/estates';
import { callsOf, changes, endingOf, rollout, runOn, stageOf } from '../../support/workflow';
import { AURORA, AURORA_MAJOR, hostOf, INSTANCE, MAJOR, MIGRATE, rdsIn, trialEstate, untilIdle } from './estates';

const MINOR = { database: 'app', targetVersion: '16.15', trial: true };
const MIGRATION = { database: 'app', trial: true, ...MIGRATE };
const HOST = { name: 'HOST', value: hostOf('app') };
const withContainer = (fields, simulate = {}) =>
  trialEstate(INSTANCE, simulate, {
    taskDefinitions: [taskDefinition('migrate:1', {}, { environment: [HOST], ...fields })],
  });

/** Runs a trial until nothing is left to happen, by when nothing of its copy may remain. */
async function trial(estate, request, abortWhen = undefined) {
  const stage = await stageOf(estate);
  const before = rdsIn(stage);
  const execution = stage.start(request);
  if (abortWhen) {
    await stage.time.runUntil(() => callsOf(stage, abortWhen).length > 0);
    stage.engine.stop(execution);
  }
  await untilIdle(stage);
  expect(rdsIn(stage)).toEqual(before);
  return { stage, ...endingOf(execution) };
}

function underReading(root, reading, simulate = {}) {
  const estate = trialEstate(root, { aws: [reading], ...simulate });
  estate.DBEngineVersions[0].Status = 'deprecated';
  return estate;
}

test('a task with an environment file is refused until other-hosts is accepted', async () => {
  const stage = await stageOf(withContainer({ environmentFiles: [{ type: 's3', value: 'arn:aws:s3:::a/b.env' }] }));

  expect([(await runOn(stage, MIGRATION)).cause, changes(stage)]).toEqual([expect.stringContaining('other-hosts'), []]);
  expect((await runOn(stage, { ...MIGRATION, accept: ['other-hosts'] })).status).toBe('SUCCEEDED');
});

test("overrides that only the copy's longer name makes too long are refused before there is a copy", async () => {
  const environment = [HOST, { name: 'SHARDS', value: Array(140).fill(hostOf('app')).join(' ') }];
  const { stage, cause } = await trial(withContainer({ environment }), MIGRATION);

  expect(cause).toMatch(/characters of overrides.*SHARDS/);
  expect(callsOf(stage, 'rds:RestoreDBInstanceToPointInTime')).toEqual([]);
});

test('a group that the copy gets only with its upgrade is checked for jobs too', async () => {
  const estate = trialEstate(INSTANCE);
  estate.DBParameterGroups.find(({ DBParameterGroupName }) => DBParameterGroupName === 'app-17').Parameters = [
    { ParameterName: 'shared_preload_libraries', ParameterValue: 'pg_cron', Source: 'user' },
  ];
  const stage = await stageOf(estate);
  const dryRun = (fields) => runOn(stage, { ...MAJOR, dryRun: true, ...fields });

  expect((await dryRun({})).cause).toMatch(/app-17 preloads pg_cron.*copy-runs-jobs/);
  expect((await dryRun({ accept: ['copy-runs-jobs'] })).status).toBe('SUCCEEDED');
  expect((await dryRun({ trial: { securityGroups: ['sg-0fff'] } })).status).toBe('SUCCEEDED');
  stage.model.intercept = ({ action }) =>
    action === 'rds:DescribeDBParameters' ? { error: 'AccessDenied' } : undefined;
  expect(await dryRun({ targetVersion: '16.15' })).toMatchObject({
    cause: expect.stringContaining('DescribeDBParameters'),
  });
});

test("a task on the copy is told the request's strategy, and a timeout promises no adoption", async () => {
  const tasks = [{ ...MIGRATE.tasks[0], when: 'before-switchover', timeoutMinutes: 1 }];
  const estate = withContainer({}, { tasks: { migrate: [{ seconds: 600 }] } });
  const { stage, error, cause } = await trial(estate, { ...MINOR, strategy: 'blue-green', ecs: ECS, tasks });

  expect(callsOf(stage, 'ecs:RunTask')[0].input.overrides.containerOverrides[0].environment).toContainEqual({
    name: 'ROLLOUT_STRATEGY',
    value: 'blue-green',
  });
  expect([error, /adopts/.test(cause)]).toEqual(['TaskTimedOut', false]);
});

describe('restore-upgrades-itself', () => {
  test('a trial with nothing left to try fails', async () => {
    const { error, cause } = await trial(underReading(INSTANCE, 'restore-upgrades-itself'), MINOR);
    expect([error, cause]).toEqual(['RestoreFailed', expect.stringContaining('up on 16.15, and not on 16.13')]);
  });

  test.each([
    ['an upgrade', MAJOR, [{ from: '16.15', to: '17.11' }]],
    ['a task', { ...MINOR, ...MIGRATE }, []],
  ])('a trial with %s left says what it tried', async (_, request, upgrades) => {
    const { result } = await trial(underReading(INSTANCE, 'restore-upgrades-itself'), request);
    expect(result.trial).toMatchObject({ sourceVersion: '16.13', restoredVersion: '16.15', upgrades });
    expect(result.summary).toContain('nothing was tried on or from 16.13');
  });
});

test('restore-fails-to-upgrade: the trial names the cause, and the snapshot that Aurora left is deleted', async () => {
  const { stage, cause } = await trial(underReading(AURORA, 'restore-fails-to-upgrade'), AURORA_MAJOR);

  expect(cause).toContain('upgrade-failed: RDS upgrades a deprecated version');
  expect(callsOf(stage, 'rds:DeleteDBClusterSnapshot')[0].input.DBClusterSnapshotIdentifier).toMatch(/^rds-final/);
});

test.each([
  [[], [undefined]],
  [['small-gp3-restore-needs-iops'], [undefined, 3000]],
])('under %j, a small gp3 volume is restored with the IOPS %j', async (aws, iops) => {
  const storage = { StorageType: 'gp3', AllocatedStorage: 20, Iops: 3000, StorageThroughput: 125 };
  const { stage, status } = await trial(
    trialEstate({ ...INSTANCE, fields: { ...INSTANCE.fields, ...storage } }, { aws }),
    MINOR,
  );

  expect(callsOf(stage, 'rds:RestoreDBInstanceToPointInTime').map(({ input }) => input.Iops)).toEqual(iops);
  expect(status).toBe('SUCCEEDED');
});

test.each([
  [INSTANCE, { ...MINOR, ecs: ECS, tasks: [{ ...MIGRATE.tasks[0], when: 'before-upgrade' }] }],
  [AURORA, AURORA_MAJOR],
])('copy-is-backed-up-after-available: trial %# waits, and passes', async (root, request) => {
  const databases = { '*': { restoreSeconds: 12, snapshotSeconds: 300 } };
  const { result, seconds } = await trial(
    underReading(root, 'copy-is-backed-up-after-available', { databases, tasks: { migrate: [{ seconds: 30 }] } }),
    request,
  );

  expect([result.trial.upgrades.length, seconds > 300]).toEqual([1, true]);
});

test.each([
  ['rds:RestoreDBInstanceToPointInTime', INSTANCE, MINOR],
  ['rds:ModifyDBInstance', INSTANCE, MINOR],
  ['rds:CreateDBInstance', AURORA, AURORA_MAJOR],
])(
  'busy-database-cannot-be-deleted: after an abort at %s, the deletion waits and succeeds',
  async (action, root, request) => {
    const databases = { '*': { restoreSeconds: 600, upgradeSeconds: 600 } };
    const { stage } = await trial(
      underReading(root, 'busy-database-cannot-be-deleted', { databases }),
      request,
      action,
    );

    expect(callsOf(stage, 'rds:DeleteDBInstance').map(({ error }) => Boolean(error))).toEqual(
      expect.arrayContaining([true, false]),
    );
  },
);

describe('the readings of ECS and its logs', () => {
  const run = (reading, scripts, faults = []) =>
    rollout(withContainer({}, { aws: [reading], tasks: { migrate: scripts }, faults }), {
      database: 'app',
      ...MIGRATE,
    });
  const started = ({ model }) => model.describeEstate().tasks.length;

  test('refused-launch-keeps-its-token-free: a refusal whose reply is lost starts one task', async () => {
    const faults = [{ action: 'ecs:RunTask', loseReply: true }];
    const { stage, status } = await run(
      'refused-launch-keeps-its-token-free',
      [{ failure: 'RESOURCE:CPU' }, {}],
      faults,
    );
    const tokens = callsOf(stage, 'ecs:RunTask').map(({ input }) => input.clientToken);

    expect([status, started(stage), new Set(tokens).size]).toEqual(['SUCCEEDED', 1, 1]);
  });

  test('new-task-is-missing: the task is waited for, and not launched again', async () => {
    const { stage, status, seconds } = await run('new-task-is-missing', [{ seconds: 10 }]);
    expect([status, started(stage), seconds >= 300]).toEqual(['SUCCEEDED', 1, true]);
  });

  test('last-log-pages-are-empty: the log is still quoted, without its password', async () => {
    const log = ['ERROR: no route to postgres://app:hunter2@db/shop'];
    const { cause } = await run('last-log-pages-are-empty', [{ exitCodes: { app: 1 }, log }]);
    expect(cause).toContain('no route to postgres://app:****@db/shop');
  });
});
