import { answerQuestion, questions } from '../../support/approvals';
import { GREEN_TASKS, IN_OPTION_GROUP } from '../../support/blue-green';
import { endingOf, groupsIn } from '../../support/workflow';
import { byHand, DEPLOY, deploymentId, done, PAIR, setUp, switchovers } from './stage';

test.each([
  [
    'degraded replication',
    PAIR,
    { outcome: 'replication-degraded', message: 'DDL seen' },
    {},
    {},
    'BlueGreenFailed',
    /degraded.*DDL seen/,
  ],
  ['lag that lasts', PAIR, { lagForSeconds: 9999 }, { replicaLagTimeoutMinutes: 2 }, {}, 'ReplicaLagging', /MiB/],
  [
    'a failed task',
    PAIR,
    {},
    GREEN_TASKS,
    { tasks: { analyze: [{ exitCodes: { app: 1 } }] } },
    'TaskFailed',
    /analyze/,
  ],
  [
    'an upgrade that reverts',
    { id: 'app', engine: 'mysql', fields: IN_OPTION_GROUP },
    {},
    {},
    { databases: { app: { outcome: 'reverts' } } },
    'BlueGreenFailed',
    /did not carry it out/,
  ],
])(
  '%s on green stops the switchover, and the cause says that green is billed',
  async (_, root, blueGreen, fields, simulate, error, cause) => {
    const { stage, run } = await setUp(root, blueGreen, fields, simulate);
    const ending = await run();

    expect(ending).toMatchObject({ error, cause: expect.stringMatching(cause) });
    expect(ending.cause).toMatch(/billed.*fill its disk.*rds-rollout cleanup/);
    expect(switchovers(stage)).toEqual([]);
  },
);

test('approval is asked for once green has passed its tasks, and meanwhile deploys and other targets are refused', async () => {
  const { stage, request, run, until } = await setUp(PAIR, {}, { ...GREEN_TASKS, approval: { before: 'switchover' } });
  const execution = stage.start(request);
  await until(() => questions(stage).length > 0);

  expect((await run(DEPLOY)).cause).toMatch(/replicates this database logically/);
  expect((await run({ ...request, targetVersion: '16.15' })).cause).toMatch(/has a green for 17.11/);
  expect((await run({ database: 'app', targetVersion: '16.15' })).cause).toMatch(/is open \(AVAILABLE\)/);
  expect(done(stage)).toEqual(['create green', 'run analyze:1']);
  answerQuestion(stage, { approved: true, by: 'an operator' }, 0);
  expect(endingOf(await stage.finish(execution)).status).toBe('SUCCEEDED');
  expect(done(stage).slice(2)).toEqual(['switchover green', 'run migrate:1']);
});

test('green gets the group that carryParameters makes', async () => {
  const { stage, run } = await setUp(PAIR, {}, { parameterGroups: undefined, carryParameters: true });

  expect((await run()).cause).toBeUndefined();
  const { app, read } = groupsIn(stage);
  expect([app, read]).toEqual([expect.stringMatching(/^rds-rollout-.* in-sync$/), app]);
});

test('a deploy that queues for the lock goes on with the new database', async () => {
  const { stage, request, run } = await setUp(PAIR);
  stage.start(request);
  await stage.time.runFor(10);

  expect((await run({ ...DEPLOY, lockTimeoutMinutes: 30 })).cause).toBeUndefined();
  expect(done(stage)).toEqual(['create green', 'switchover green', 'run bootstrap:1']);
});

test.each([
  [
    'switches it over',
    'SwitchoverBlueGreenDeployment',
    {},
    { status: 'SUCCEEDED', result: { blueGreen: { phase: 'switched' } } },
  ],
  [
    'deletes it',
    'DeleteBlueGreenDeployment',
    { DeleteTarget: true },
    { cause: expect.stringMatching(/deleted while this rollout waited/) },
  ],
])('when someone %s during the wait for the window, there is no second one', async (_, action, fields, ending) => {
  const { stage, request } = await setUp(PAIR, {}, { window: { weekly: 'mon:14:00-mon:15:00', timeZone: 'UTC' } });
  const execution = stage.start(request);
  await stage.time.runFor(3600);
  await byHand(stage, action, { ...(await deploymentId(stage)), ...fields });

  expect(endingOf(await stage.finish(execution))).toMatchObject(ending);
  expect(done(stage)).toHaveLength(2);
});

test('a rollback that nobody saw is reported before there is another try', async () => {
  const { stage, request, run, until } = await setUp(PAIR, {
    switchovers: [{ outcome: 'rolls-back', message: 'a long write' }, {}],
  });
  const execution = stage.start(request);
  await until(() => switchovers(stage).length > 0);
  stage.engine.stop(execution);
  await stage.time.runFor(3600);

  expect(await run()).toMatchObject({
    error: 'SwitchoverFailed',
    cause: expect.stringMatching(/rolled back.*due to a long write/s),
  });
  expect(switchovers(stage)).toHaveLength(1);
  expect((await run()).status).toBe('SUCCEEDED');
});

test('a partial switchover fails every upgrade, and the dry run, until the names are mended', async () => {
  const { stage, request, run } = await setUp(PAIR, { switchovers: [{ outcome: 'partial' }] }, GREEN_TASKS);
  const { cause } = await run();
  const [, twin] = /read \(its twin is (\S+)\) stayed on old blue/.exec(cause);
  await stage.time.runFor(3600);
  for (const other of [request, { ...request, dryRun: true }, { database: 'app', targetVersion: '17.11' }])
    expect((await run(other)).cause).toMatch(/read .* stayed on old blue/);
  expect((await run(DEPLOY)).result.warnings).toEqual([expect.stringMatching(/was partial/)]);

  for (const [DBInstanceIdentifier, NewDBInstanceIdentifier] of [
    ['read', 'read-old1'],
    [twin, 'read'],
  ]) {
    expect((await run()).error).toBe('SwitchoverFailed');
    await byHand(stage, 'ModifyDBInstance', { DBInstanceIdentifier, NewDBInstanceIdentifier, ApplyImmediately: true });
    await stage.time.runFor(600);
  }
  expect((await run()).result.tasks.at(-1)).toMatchObject({ name: 'migrate', status: 'succeeded' });
});

test('a global database is refused by name', async () => {
  const root = { id: 'app', engine: 'aurora-postgresql', members: 1, global: 'world' };
  const { stage, run } = await setUp(root, {}, { database: 'world', targetVersion: '15.8' });

  expect([(await run()).cause, done(stage)]).toEqual([expect.stringMatching(/world is a global database/), []]);
});

test('a dry run lists the phases and compares the downtime, and a refusal has every reason at once', async () => {
  const { stage, request, run } = await setUp(PAIR, {}, GREEN_TASKS);
  const { result } = await run({ ...request, dryRun: true });
  expect(result.plan.map(({ action }) => action)).toEqual(['create-green', 'run-task', 'switchover', 'run-task']);
  expect((await run({ ...request, dryRun: true, strategy: 'in-place' })).result.downtime).toEqual(result.downtime);
  expect(result.downtime.blueGreen).toMatch(/5 s or less according to AWS/);

  const tasks = [{ name: 'analyze', taskDefinition: 'analyze:1', when: 'before-switchover' }];
  const { cause } = await run({ ...request, targetVersion: '18.6', accept: [], tasks });
  for (const reason of [/"17.11" and "18.6"/, /"logical-replication"/, /no hostVariable/])
    expect(cause).toMatch(reason);
  expect(done(stage)).toEqual([]);
});
