// A rollback together with each other capability.
import { treeIn } from '../../simulation/rollback-invariants';
import { story, withAccess } from '../../support/database-access';
import { ACCOUNT, ECS, REGION } from '../../support/estates';
import { alarmArn } from '../../support/fleets';
import { AROUND_OUTAGE, withOutageTasks } from '../../support/outage';
import { templateOf } from '../../support/synth';
import { callsOf, endingOf } from '../../support/workflow';
import { AURORA, DEPLOY, IN_PLACE, PAIR, ROLL_BACK, renames, upgraded } from './stage';

const PAUSING = { ...ROLL_BACK, ...AROUND_OUTAGE };
const launches = (stage, family) =>
  callsOf(stage, 'ecs:RunTask').filter(({ input }) => input.taskDefinition.includes(`/${family}:`));

function expectOnePairAroundTheRenames(stage) {
  const [pauses, resumes] = [launches(stage, 'pause'), launches(stage, 'resume')];
  expect([pauses.length, resumes.length]).toEqual([1, 1]);
  expect(pauses[0].at).toBeLessThan(renames(stage)[0].at);
  expect(resumes[0].at).toBeGreaterThanOrEqual(renames(stage).at(-1).at + 20);
}

describe('the tasks around the outage', () => {
  test.each([
    ['old blue', PAIR, {}],
    ['a restore of Aurora', AURORA, IN_PLACE],
  ])('enclose the renames to %s', async (_, root, fields) => {
    const { stage, run, wrongs } = await upgraded(root, fields, { adapt: withOutageTasks });

    expect([(await run(PAUSING)).cause, wrongs()]).toEqual([undefined, []]);
    expectOnePairAroundTheRenames(stage);
  });

  test.each([
    ['a deploy', (_, run) => run(DEPLOY)],
    [
      'a redrive',
      async (stage, _, execution) => {
        stage.engine.redrive(execution);
        return endingOf(await stage.finish(execution));
      },
    ],
  ])('are finished by %s, after an abort when no database had the name', async (_, goOn) => {
    const { stage, run, wrongs } = await upgraded(PAIR, {}, { adapt: withOutageTasks });
    const execution = stage.start(PAUSING);
    await stage.time.runUntil(() => renames(stage).length > 0);
    stage.engine.stop(execution);
    await stage.time.runFor(3600);

    expect([(await goOn(stage, run, execution)).cause, wrongs()]).toEqual([undefined, []]);
    expectOnePairAroundTheRenames(stage);
  });

  test('resume without waiting for a replica whose replication is broken', async () => {
    const { stage } = await upgraded(PAIR, {}, { adapt: withOutageTasks });
    const execution = stage.start(PAUSING);
    await stage.time.runUntil(() => renames(stage).length > 0);
    const twin = stage.model.state.rds.instances.all.find(({ name }) => name === 'read-old1');
    twin.data.StatusInfos = [{ StatusType: 'read replication', Normal: false, Status: 'error' }];

    expect(endingOf(await stage.finish(execution)).error).toBe('RollbackFailed');
    expect(launches(stage, 'resume')[0].at - renames(stage).at(-1).at).toBeLessThan(90);
  });
});

test("a raised alarm holds only a rollback that names it, and the upgrade's failed bake is forgotten", async () => {
  const watched = { alarms: ['errors'], alarmTimeoutMinutes: 1 };
  const { stage, upgrade, run, wrongs } = await upgraded(
    { id: 'app' },
    { ...IN_PLACE, ...watched, bakeMinutes: 60 },
    { simulate: { alarms: { errors: { raisedAt: 900 } } }, more: { MetricAlarms: [{ AlarmArn: alarmArn('errors') }] } },
  );
  const held = await run({ ...ROLL_BACK, ...watched });
  expect([upgrade.error, held.error, renames(stage)]).toEqual(['AlarmRaised', 'AlarmRaised', []]);

  expect([(await run()).cause, wrongs()]).toEqual([undefined, []]);
  expect((await run(DEPLOY)).result.warnings.join()).not.toContain('bake');
});

test('statistics that the abandoned side owed are not gathered, and the next major gets its own', async () => {
  const simulate = { scripts: { analyze: [{ exitCode: 1 }, {}] } };
  const { stage, upgrade, request, run } = await upgraded({ id: 'app' }, IN_PLACE, {
    simulate,
    options: withAccess('app'),
  });
  const major = story(stage);
  const later = [await run(), await run(DEPLOY)];
  await run({ ...request, accept: ['rolled-back-version'] });

  expect([upgrade.error, major]).toEqual(['TaskFailed', ['precheck on app', 'upgrade to 17.11', 'analyze on app']]);
  expect(later.flatMap(({ result }) => result.warnings).join()).not.toContain('statistics');
  expect(story(stage)).toEqual([...major, 'restore', 'task migrate:1', ...major]);
});

test.each([
  ['old blue', {}],
  ['a restore', IN_PLACE],
])('through a target role in another account and region, an aborted rollback to %s is finished', async (_, fields) => {
  const reach = { roleArn: `arn:aws:iam::${ACCOUNT}:role/target`, region: REGION };
  const home = { account: '444455556666', region: 'eu-west-1' };
  const allowed = { databases: ['app', 'read'], blueGreen: true, rollbacks: true };
  const target = templateOf({ ...allowed, targetRole: { trustedAccount: home.account, roleName: 'target' } });
  const options = {
    template: templateOf({ ...allowed, roles: [{ roleArn: reach.roleArn }] }),
    home,
    permissions: { targetRoles: [{ template: target, account: ACCOUNT, region: REGION }] },
  };
  const { stage, run, wrongs } = await upgraded(PAIR, { ...fields, ...reach }, { options });
  const execution = stage.start({ ...ROLL_BACK, ...reach });
  await stage.time.runUntil(() => renames(stage).length > 0 || execution.status !== 'RUNNING');
  expect(endingOf(execution).cause).toBeUndefined();
  stage.engine.stop(execution);
  await stage.time.runFor(600);

  expect([(await run({ ...ROLL_BACK, ...reach })).cause, wrongs()]).toEqual([undefined, []]);
  expect(stage.model.notes.filter((note) => note.includes('Denied'))).toEqual([]);
});

test.each([
  ['blue/green', {}],
  ['an upgrade in place', IN_PLACE],
])(
  'after %s, a fleet is refused before its first tree, and with consent there is a second way back',
  async (_, fields) => {
    const { stage, request, run } = await upgraded(PAIR, fields);
    await run();
    const fleet = { ...request, database: undefined, rings: [{ name: 'prod', databases: ['app'] }] };
    const refused = await run(fleet);
    expect([refused.error, refused.cause]).toEqual(['PreflightFailed', expect.stringContaining('rolled-back-version')]);
    expect(callsOf(stage, 'states:StartExecution')).toEqual([]);

    expect((await run({ ...fleet, accept: [...request.accept, 'rolled-back-version'] })).cause).toBeUndefined();
    expect(treeIn(stage, 'app').app.version).toBe('17.11');
    expect((await run()).cause).toBeUndefined();
    expect(treeIn(stage, 'app')).toMatchObject({ app: { version: '16.13' }, read: { version: '16.13' } });
  },
);

test('a trial of the abandoned version needs no consent', async () => {
  const { request, run } = await upgraded({ id: 'app' }, IN_PLACE);
  await run();

  expect((await run({ ...request, trial: true })).cause).toBeUndefined();
});

test("a rollback's own tasks run on the database that has returned, and only once", async () => {
  const { stage, run } = await upgraded({ id: 'app' }, { ...IN_PLACE, ecs: ECS, tasks: DEPLOY.tasks });
  await run({ ...DEPLOY, ...ROLL_BACK });
  await run(DEPLOY);

  expect(launches(stage, 'migrate').map(({ at }) => at > renames(stage).at(-1).at)).toEqual([false, true]);
});
