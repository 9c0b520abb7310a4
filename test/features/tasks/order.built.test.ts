import { ECS, estateOf, PAIR, TASKS, taskDefinition } from '../../support/estates';
import { abortedAt, callsOf, changes, rollout, runOn } from '../../support/workflow';

const HOUR = 3600;
const MINOR = { database: 'app', targetVersion: '16.15' };

describe('a task before the upgrade', () => {
  const precheck = { name: 'precheck', taskDefinition: 'precheck:1', when: 'before-upgrade' };
  const request = { ...MINOR, snapshot: true, ecs: ECS, tasks: [TASKS[1], precheck] };
  const estate = (runs = [{ seconds: 100 }], simulate = {}) =>
    estateOf(
      PAIR,
      { ...simulate, tasks: { precheck: runs } },
      { taskDefinitions: ['precheck:1', 'migrate:1'].map((name) => taskDefinition(name)) },
    );
  const UPGRADE = ['snapshot app', 'read@16.15', 'app@16.15', 'run migrate:1'];

  test('a failure says which side of the upgrade it is on', async () => {
    const once = [{ exitCodes: { app: 1 } }, {}];
    const failing = estateOf(
      PAIR,
      { tasks: { precheck: once, migrate: once } },
      { taskDefinitions: ['precheck:1', 'migrate:1'].map((name) => taskDefinition(name)) },
    );

    const before = await rollout(failing, request);
    const after = await runOn(before.stage, request);

    expect(before.cause).toContain('This rollout has started no upgrade.');
    expect(after.cause).toContain('The upgrade itself succeeded.');
  });

  test('comes before every change, is told the versions, and does not run with nothing to upgrade', async () => {
    const { stage, result } = await rollout(estate(), request);
    const again = await runOn(stage, request);

    expect(changes(stage)).toEqual(['run precheck:1', ...UPGRADE]);
    expect(
      callsOf(stage, 'ecs:RunTask').map(({ input }) => input.overrides?.containerOverrides[0].environment),
    ).toEqual([
      [
        { name: 'ROLLOUT_FROM_VERSION', value: '16.13' },
        { name: 'ROLLOUT_STRATEGY', value: 'in-place' },
        { name: 'ROLLOUT_TO_VERSION', value: '16.15' },
      ],
      undefined,
    ]);
    expect([result, again.result].map(({ tasks }) => tasks.map(({ status }) => status))).toEqual([
      ['succeeded', 'succeeded'],
      ['skipped', 'skipped'],
    ]);
  });

  test('that fails leaves the database untouched, and runs again whatever the ledger says', async () => {
    const { stage, error } = await rollout(estate([{ seconds: 5, exitCodes: { app: 1 } }, { seconds: 5 }]), request);

    expect([error, changes(stage)]).toEqual(['TaskFailed', ['run precheck:1']]);
    await runOn(stage, request);
    expect(changes(stage)).toEqual(['run precheck:1', 'run precheck:1', ...UPGRADE]);
  });

  test.each([
    ['adopted while it runs', 0, 1],
    ['run again an hour after it passed', HOUR, 2],
  ])('of an aborted rollout is %s', async (_, delay, runs) => {
    const stage = await abortedAt(20, estate(), request);
    await stage.time.runFor(delay);
    await runOn(stage, request);

    expect(changes(stage)).toEqual([...Array(runs).fill('run precheck:1'), ...UPGRADE]);
  });

  test('runs again if the window shuts before the first upgrade', async () => {
    const window = { weekly: 'mon:09:31-mon:10:01', timeZone: 'UTC' };
    const { stage } = await rollout(estate(), { ...request, window });

    expect(changes(stage)).toEqual(['run precheck:1', 'run precheck:1', ...UPGRADE]);
  });
});

test('a task for before the switchover runs, in place, ahead of the other later tasks', async () => {
  const { stage } = await rollout(estateOf({ id: 'app' }), {
    ...MINOR,
    ecs: ECS,
    tasks: [TASKS[0], { ...TASKS[1], when: 'before-switchover' }],
  });

  expect(changes(stage)).toEqual(['app@16.15', 'run migrate:1', 'run bootstrap:1']);
});
