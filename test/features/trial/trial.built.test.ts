import { ACCOUNT, ECS, rdsArn } from '../../support/estates';
import { callsOf, endingOf, runOn, stageOf, versionsIn } from '../../support/workflow';
import {
  AURORA,
  AURORA_MAJOR,
  callsOnProduction,
  INSTANCE,
  MAJOR,
  MIGRATE,
  MULTI_AZ,
  rdsIn,
  trialEstate,
  untilIdle,
} from './estates';

/** Runs a trial until its copy has gone too, and holds it to what every trial promises. */
async function trial(estate, request, during = undefined) {
  const stage = await stageOf(estate);
  const before = rdsIn(stage);
  const execution = stage.start(request);
  await during?.(stage, execution);
  await untilIdle(stage);
  expect(rdsIn(stage)).toEqual(before);
  expect(callsOnProduction(stage)).toEqual([]);
  return { stage, ...endingOf(execution) };
}

const inputOf = (stage, action) => callsOf(stage, action)[0].input;
const copiesIn = (stage) => Object.keys(versionsIn(stage)).filter((id) => id.startsWith('rds-rollout-trial-'));
const deletionIn = (stage) =>
  [...stage.engine.executions.values()].find(({ name }) => name.startsWith('rds-rollout-trial-'));

test('a trial takes a private copy along the real path, and later plans quote its time', async () => {
  const request = {
    ...MAJOR,
    targetVersion: '18',
    parameterGroups: { 'app-16': ['app-17', 'default.postgres18'] },
    trial: { securityGroups: ['sg-0fff'] },
    approval: {},
    window: { weekly: 'sun:02:00-sun:05:00', timeZone: 'UTC' },
    ecs: ECS,
    tasks: [{ name: 'bootstrap', taskDefinition: 'bootstrap:1' }, ...MIGRATE.tasks],
  };
  const { stage, result } = await trial(
    trialEstate(INSTANCE, { databases: { app: { upgradeSeconds: 100 } } }),
    request,
  );

  expect(inputOf(stage, 'rds:RestoreDBInstanceToPointInTime')).toMatchObject({
    DBSubnetGroupName: 'private',
    VpcSecurityGroupIds: ['sg-0fff'],
    Port: 6432,
    PubliclyAccessible: false,
    DeletionProtection: false,
    Tags: [{ Key: 'rds-rollout:trial-of', Value: 'app' }, { Key: 'rds-rollout:execution' }],
  });
  expect(result).toMatchObject({ outcome: 'trial', database: 'app', engineVersion: '16.13', snapshots: [] });
  expect(result.trial.upgrades.map(({ to, seconds }) => [to, seconds >= 105 && seconds < 130])).toEqual([
    ['17.11', true],
    ['18.6', true],
  ]);
  expect(result.summary).toMatch(/to 17\.11 in \dm.* Ran migrate in .* Left out: bootstrap\. .* being deleted/);
  const planned = await trial(trialEstate(INSTANCE), { ...request, dryRun: true });
  expect(planned.result.warnings.join()).toMatch(
    /production's data.*does not wait for the request's approval and window/,
  );
  expect(result.warnings.join()).not.toMatch(/production's data|ANALYZE/);
  expect(inputOf(stage, 'ecs:RunTask').overrides.containerOverrides[0].environment).toContainEqual({
    name: 'REPORTS',
    value: `postgres://${result.trial.endpoint}/reports`,
  });
  expect(JSON.stringify(stage.model.published)).toContain('Trial succeeded: app');

  const estimateFor = async (changes) =>
    (await runOn(stage, { ...MAJOR, trial: false, dryRun: true, ...changes })).result.estimate;
  expect(await estimateFor({})).toMatchObject({ basis: 'trial', text: expect.stringContaining('trial of 2026-03-02') });
  expect(await estimateFor({ targetVersion: '16.15' })).toMatchObject({ basis: 'typical' });
  await runOn(stage, { database: 'app', targetVersion: '16.15' });
  expect((await estimateFor({})).text).toContain('The versions differ');
});

test.each([
  [
    'an Aurora cluster, and the snapshot that Aurora takes of it',
    AURORA,
    AURORA_MAJOR,
    { RestoreType: 'copy-on-write' },
  ],
  [
    'a global database',
    { ...AURORA, global: 'world', replicas: [{ id: 'eu', members: 1, region: 'eu-west-1' }] },
    { ...AURORA_MAJOR, database: 'world' },
    { SourceDBClusterIdentifier: 'app' },
  ],
  [
    'a Multi-AZ DB cluster',
    MULTI_AZ,
    { database: 'app', targetVersion: '16.15', trial: true },
    { PubliclyAccessible: false },
  ],
])('a trial copies and deletes %s', async (_, root, request, input) => {
  const { stage, result, cause } = await trial(trialEstate(root), { ...request, ...MIGRATE });
  expect(cause).toBeUndefined();
  expect(result.trial.upgrades).toMatchObject([{ to: request.targetVersion }]);
  expect(inputOf(stage, 'rds:RestoreDBClusterToPointInTime')).toMatchObject({ DBSubnetGroupName: 'private', ...input });
});

test('a blue/green request is tried in place, with no deployment', async () => {
  const request = { database: 'app', targetVersion: '16.15', strategy: 'blue-green', trial: true };
  const { result } = await trial(trialEstate(INSTANCE), request);
  expect([result.trial.upgrades.length, result.warnings.join()]).toEqual([1, expect.stringContaining('in place')]);
});

test('with backups off, the newest snapshot of the present version is restored', async () => {
  const snapshot = (name, EngineVersion, day) => ({
    DBSnapshotArn: rdsArn('snapshot', name),
    DBInstanceIdentifier: 'app',
    EngineVersion,
    SnapshotCreateTime: `2026-02-${day}T00:00:00Z`,
  });
  const DBSnapshots = [snapshot('old', '16.13', 10), snapshot('new', '16.13', 20), snapshot('other', '16.9', 25)];
  const root = { id: 'app', fields: { ...INSTANCE.fields, BackupRetentionPeriod: 0 } };
  const { result } = await trial(trialEstate(root, {}, { DBSnapshots }), { database: 'app', trial: true, ...MIGRATE });
  expect(result.trial.restoredFrom).toBe('the snapshot new of 2026-02-20');
});

test.each([
  ['what would refuse the real run', { ...MAJOR, allowMajor: false }, 'FAILED', /allowMajor/],
  [
    'tasks that cannot be aimed',
    { database: 'app', trial: true, ecs: ECS, tasks: [{ name: 'a', taskDefinition: 'migrate:1' }] },
    'FAILED',
    /would try nothing/,
  ],
  ['what would refuse blue/green', { ...MAJOR, strategy: 'blue-green' }, 'FAILED', /logical.replication/],
  ['no database', { trial: true, ...MIGRATE }, 'FAILED', /trial is set, but database is missing/],
  ['a target that is reached', { ...MAJOR, targetVersion: '16.13' }, 'SUCCEEDED', /"unchanged"/],
  ['a dry run', { ...MAJOR, dryRun: true }, 'SUCCEEDED', /restore-copy.*"the copy".*delete-copy/],
])('nothing is restored for %s', async (_, request, expectedStatus, says) => {
  const { stage, status, cause, result } = await trial(trialEstate(INSTANCE), request);
  expect([status, cause ?? JSON.stringify(result), deletionIn(stage)]).toEqual([
    expectedStatus,
    expect.stringMatching(says),
    undefined,
  ]);
});

test.each([
  [
    'a quota',
    { faults: [{ action: 'rds:RestoreDBInstanceToPointInTime', error: 'InstanceQuotaExceeded' }] },
    'RestoreFailed',
  ],
  ['a restore that never ends', { databases: { app: { restoreSeconds: 9000 } } }, 'RestoreFailed'],
  ['an upgrade that never ends', { databases: { app: { outcome: 'hangs' } } }, 'UpgradeTimedOut'],
  ['a migration that fails', { tasks: { migrate: [{ seconds: 5, exitCodes: { app: 1 } }] } }, 'TaskFailed'],
])('the copy goes after %s', async (_, simulate, expectedError) => {
  const { error, cause } = await trial(trialEstate(INSTANCE, simulate), {
    ...MAJOR,
    ...MIGRATE,
    upgradeTimeoutMinutes: 1,
  });
  expect([error, cause]).toEqual([
    expectedError,
    expect.stringContaining('This was a trial, and app was not changed.'),
  ]);
});

test('a rollout of production goes ahead beside a trial, whose copy is kept for as long as was asked', async () => {
  const stage = await stageOf(trialEstate(INSTANCE));
  const execution = stage.start({ ...MAJOR, trial: { keepHours: 3 } });
  expect(await runOn(stage, { database: 'app', targetVersion: '16.15' })).toMatchObject({ status: 'SUCCEEDED' });
  expect(endingOf(await stage.finish(execution)).result.summary).toContain('is kept for 3 hours');
  await untilIdle(stage);

  const [{ at }] = callsOf(stage, 'rds:DeleteDBInstance');
  expect(at - stage.time.secondsAt(execution.stoppedAt)).toBeCloseTo(3 * 3600, -1);
  expect(versionsIn(stage)).toEqual({ app: '16.15', read: '16.15' });
});

test('a redrive, after the first deletion has given up looking, gets a deletion of its own', async () => {
  const faults = [{ action: 'rds:RestoreDBInstanceToPointInTime', error: 'InstanceQuotaExceeded' }];
  const { result } = await trial(trialEstate(INSTANCE, { faults }), MAJOR, async (stage, execution) => {
    await untilIdle(stage);
    stage.engine.redrive(execution);
  });
  expect(result.outcome).toBe('trial');
});

test('a redrive that finds its copy deleted says to start a new trial, and nothing of work left on the copy', async () => {
  const stage = await stageOf(trialEstate(INSTANCE));
  const execution = stage.start(MAJOR);
  await stage.time.runUntil(() => callsOf(stage, 'rds:ModifyDBInstance').length > 0);
  stage.engine.stop(execution);
  await untilIdle(stage);
  stage.engine.redrive(execution);
  const { error, cause } = endingOf(await stage.finish(execution));

  expect([error, cause]).toEqual(['DatabaseNotFound', expect.stringContaining('start a new trial')]);
  expect(cause).not.toMatch(/ifMissing|parameter group/);
});

test('a clone is given no instance once its deletion has been stopped', async () => {
  const stage = await stageOf(trialEstate(AURORA));
  const execution = stage.start(AURORA_MAJOR);
  await stage.time.runFor(1);
  stage.engine.stop(deletionIn(stage));
  expect(endingOf(await stage.finish(execution))).toMatchObject({
    error: 'RestoreFailed',
    cause: expect.stringContaining('cleanup'),
  });
  expect(callsOf(stage, 'rds:CreateDBInstance')).toEqual([]);
});

test('a copy that cannot be deleted makes the function fail after two hours, and is still deleted once it can be', async () => {
  const stage = await stageOf(trialEstate(INSTANCE));
  stage.model.intercept = ({ action }) => (action === 'rds:DeleteDBInstance' ? { error: 'AccessDenied' } : undefined);
  const failures = () => deletionIn(stage).history.filter(({ type }) => type.endsWith('Failed')).length;
  await runOn(stage, MAJOR);
  await stage.time.runFor(7000);
  expect(failures()).toBe(0);
  await stage.time.runFor(400);
  expect([failures(), copiesIn(stage).length]).toEqual([1, 1]);

  stage.model.intercept = undefined;
  await untilIdle(stage);
  expect([deletionIn(stage).status, copiesIn(stage)]).toEqual(['SUCCEEDED', []]);
});

test("a schedule's trial runs once, and production's lock and ledger stay empty", async () => {
  const schedule = {
    arn: `arn:aws:scheduler:us-east-2:${ACCOUNT}:schedule/default/weekly`,
    time: '2026-03-02T10:00:00Z',
    runTasks: true,
  };
  const request = { database: 'app', targetVersion: 'latest-minor', trial: true, schedule, ...MIGRATE };
  const { stage, result } = await trial(trialEstate(INSTANCE), request);
  expect([result.outcome, (await runOn(stage, request)).result.outcome]).toEqual(['trial', 'skipped']);
  const ledgerWrites = callsOf(stage, 'dynamodb:PutItem').filter(({ input }) => input.Item.pk.S.startsWith('ledger#'));
  expect(ledgerWrites.map(({ input }) => 'expiresAt' in input.Item)).toEqual([true]);
});
