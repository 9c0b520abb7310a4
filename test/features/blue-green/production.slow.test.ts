// What production must not lose in a switchover, and what can change while green waits.
import { blueGreenCase, GREEN_TASKS } from '../../support/blue-green';
import { proxyOf } from '../../support/proxies';
import { abortedAt, callsOf, endingOf, rollout, runOn, stageOf } from '../../support/workflow';
import { byHand, DEPLOY, done, PAIR, setUp, switchovers } from './stage';

const WINDOW = { window: { weekly: 'mon:14:00-mon:17:00', timeZone: 'UTC' } };
const instanceIn = (stage, pattern) =>
  stage.model.describeEstate().DBInstances.find(({ DBInstanceIdentifier }) => pattern.test(DBInstanceIdentifier));
const optionIn = (text, name) => new RegExp(`--${name} ([\\w.-]+)`).exec(text)[1];

test('blue that is scaled up during the wait is not switched until the printed change is made to green', async () => {
  const { stage, request, run } = await setUp(PAIR, {}, WINDOW);
  const execution = stage.start(request);
  await stage.time.runFor(3600);
  const change = {
    DBInstanceClass: 'db.r6g.8xlarge',
    MultiAZ: true,
    'VpcSecurityGroupIds.VpcSecurityGroupId.1': 'sg-9',
    ApplyImmediately: true,
  };
  await byHand(stage, 'ModifyDBInstance', { DBInstanceIdentifier: 'app', ...change });

  const { cause } = endingOf(await stage.finish(execution));
  expect(cause).toMatch(/--db-instance-class db.r6g.8xlarge --multi-az --vpc-security-group-ids sg-9 .*billed/s);
  expect((await run({ ...request, dryRun: true })).cause).toMatch(/db.m6g.large on green/);
  expect(switchovers(stage)).toEqual([]);

  await byHand(stage, 'ModifyDBInstance', {
    DBInstanceIdentifier: optionIn(cause, 'db-instance-identifier'),
    ...change,
  });
  expect((await run()).cause).toBeUndefined();
  expect(instanceIn(stage, /^app$/)).toMatchObject({ EngineVersion: '17.11', DBInstanceClass: 'db.r6g.8xlarge' });
});

test('a change to blue between the last checks stops the switchover', async () => {
  const { stage, request, until } = await setUp(PAIR);
  const execution = stage.start(request);
  await until(() => callsOf(stage, 'cloudwatch:GetMetricData').length >= 2);
  await byHand(stage, 'ModifyDBInstance', {
    DBInstanceIdentifier: 'read',
    'VpcSecurityGroupIds.VpcSecurityGroupId.1': 'sg-9',
  });

  expect(endingOf(await stage.finish(execution))).toMatchObject({
    error: 'BlueGreenFailed',
    cause: expect.stringMatching(/match read in security groups/),
  });
  expect(switchovers(stage)).toEqual([]);
});

test('a reader that auto scaling keeps holds the switchover until green has as many', async () => {
  const { stage, request, run } = await setUp({ id: 'app', engine: 'aurora-mysql', members: 1 }, {}, WINDOW);
  const addReader = (DBClusterIdentifier, DBInstanceIdentifier) =>
    byHand(stage, 'CreateDBInstance', {
      DBClusterIdentifier,
      DBInstanceIdentifier,
      Engine: 'aurora-mysql',
      DBInstanceClass: 'db.m6g.large',
    });
  const execution = stage.start(request);
  await stage.time.runFor(3600);
  await addReader('app', 'application-autoscaling-1');

  const { cause } = endingOf(await stage.finish(execution));
  expect(cause).toMatch(/auto scaling has brought app to 2 instances, and green has 1/);
  await addReader(optionIn(cause, 'db-cluster-identifier'), optionIn(cause, 'db-instance-identifier'));
  await stage.time.runFor(900);
  expect((await run()).cause).toBeUndefined();
});

test("with consent, green's resource id is shown while IAM policies can still be changed", async () => {
  const root = { id: 'app', fields: { IAMDatabaseAuthenticationEnabled: true } };
  const { stage, request, run } = await setUp(root, {}, WINDOW);
  expect([(await run()).cause, done(stage)]).toEqual([expect.stringMatching(/rds-db:connect.*iam-not-carried/), []]);

  const execution = stage.start({ ...request, accept: [...request.accept, 'iam-not-carried'] });
  await stage.time.runFor(3600);
  const advice = `Allow ${instanceIn(stage, /green/).DbiResourceId} beside`;
  expect([JSON.stringify(execution.history), switchovers(stage)]).toEqual([expect.stringContaining(advice), []]);
  expect(endingOf(await stage.finish(execution)).status).toBe('SUCCEEDED');
});

describe('deletion protection that a switchover lost', () => {
  const PROTECTED = { id: 'app', fields: { DeletionProtection: true } };
  const LOSES = { losesDeletionProtection: true };
  const refused = (error, times) => ({ faults: [{ action: 'rds:ModifyDBInstance', error, times }] });
  const isProtected = (stage) => instanceIn(stage, /^app$/).DeletionProtection;

  test('fails the rollout while RDS refuses it, holds up no deploy, and is turned on by a later request', async () => {
    const { stage, run } = await setUp(PROTECTED, LOSES, GREEN_TASKS, refused('AccessDenied', 2));

    expect(await run()).toMatchObject({
      error: 'SwitchoverFailed',
      cause: expect.stringMatching(/has switched over.*lost its deletion protection.*--deletion-protection.*app-old1/s),
    });
    expect((await run(DEPLOY)).result.warnings).toEqual([
      expect.stringMatching(/lost its deletion protection.*AccessDenied/),
    ]);
    expect((await run({ database: 'app', targetVersion: '17.11' })).cause).toBeUndefined();
    expect(isProtected(stage)).toBe(true);
  });

  test('is turned on by a deploy that follows an abort', async () => {
    const { stage, request, run, until } = await setUp(PROTECTED, LOSES, {}, refused('InvalidDBInstanceState', 1));
    const execution = stage.start(request);
    await until(() => callsOf(stage, 'rds:ModifyDBInstance').length > 0);
    stage.engine.stop(execution);
    await stage.time.runFor(3600);

    expect([isProtected(stage), (await run(DEPLOY)).cause, isProtected(stage)]).toEqual([false, undefined, true]);
  });

  test('is turned on after a partial switchover too', async () => {
    const { stage, run } = await setUp({ ...PAIR, ...PROTECTED }, { ...LOSES, switchovers: [{ outcome: 'partial' }] });

    expect([(await run()).cause, isProtected(stage)]).toEqual([expect.stringMatching(/was partial/), true]);
  });
});

describe('a proxy', () => {
  function behindProxy(blueGreen, health) {
    const { estate, request } = blueGreenCase(PAIR, blueGreen);
    return [
      { ...estate, ...proxyOf('pool', ['app'], { health }) },
      { ...request, ...GREEN_TASKS },
    ];
  }

  test('that does not reach blue refuses the rollout before green is made', async () => {
    const { stage, cause } = await rollout(...behindProxy({}, { State: 'UNAVAILABLE', Reason: 'AUTH_FAILURE' }));

    expect([cause, done(stage)]).toEqual([expect.stringMatching(/pool does not reach app .*AUTH_FAILURE/), []]);
  });

  test('that has stopped reaching blue since then holds the switchover', async () => {
    const [estate, request] = behindProxy();
    const earlier = await abortedAt(20, estate, request);
    await earlier.time.runFor(600);
    const unhealthy = proxyOf('pool', ['app'], { health: { State: 'UNAVAILABLE' } });
    const { stage, cause } = await rollout({ ...estate, ...earlier.model.describeEstate(), ...unhealthy }, request);

    expect([cause, switchovers(stage)]).toEqual([expect.stringMatching(/pool does not reach app.*still on blue/), []]);
  });

  test('that does not reach green fails every start until it does, and the tasks wait for that', async () => {
    const [estate, request] = behindProxy({ proxyUnavailableSeconds: 1500 });
    const stage = await stageOf(estate);

    for (const { cause } of [await runOn(stage, request), await runOn(stage, request)])
      expect(cause).toMatch(/has switched over.*pool does not reach app/);
    expect(done(stage)).not.toContain('run migrate:1');
    expect([(await runOn(stage, request)).cause, done(stage).at(-1)]).toEqual([undefined, 'run migrate:1']);
  });
});

test('a delayed replica rules out a major, and in a minor its twin may lag by the delay', async () => {
  const { stage, request, run } = await setUp(PAIR, {}, {}, {}, { recovery_min_apply_delay: '3600000' });

  expect([(await run()).cause, done(stage)]).toEqual([expect.stringMatching(/read is a delayed replica/), []]);
  expect(await run({ ...request, targetVersion: '16.15' })).toMatchObject({ status: 'SUCCEEDED' });
});

test.each(['blue-green', 'in-place'])(
  'a green that blue has overtaken is named as billed, for the strategy %s',
  async (strategy) => {
    const { estate, request } = blueGreenCase({ id: 'app' });
    const minor = { ...request, targetVersion: '16.15' };
    const stage = await abortedAt(20, estate, minor);
    await stage.time.runFor(600);
    await byHand(stage, 'ModifyDBInstance', {
      DBInstanceIdentifier: 'app',
      EngineVersion: '16.15',
      ApplyImmediately: true,
    });
    await stage.time.runFor(900);

    const { result, cause } = await runOn(stage, { ...minor, strategy });
    expect(cause ?? result.warnings.join()).toMatch(/billed.*rds-rollout cleanup/);
  },
);
