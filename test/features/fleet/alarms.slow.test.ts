import { devThenProd, fleetEstate, tagged } from '../../support/fleets';
import { callsOf, changes, endingOf, rollout, runOn, stageOf } from '../../support/workflow';

const oneRing = (fields = {}, ring = {}) => ({
  targetVersion: '16.15',
  alarms: ['errors'],
  rings: [{ name: 'dev', tags: { env: 'dev' }, atOnce: 1, ...ring }],
  ...fields,
});
const estateWith = (errors, roots = [tagged('dev-a'), tagged('dev-b')]) => fleetEstate(roots, { alarms: { errors } });

test("the request's alarm holds the next tree until it clears", async () => {
  const { stage, status } = await rollout(estateWith({ raisedAt: 10, clearedAt: 300 }), oneRing());
  const starts = callsOf(stage, 'states:StartExecution').map(({ at }) => at);

  expect([status, starts[0] < 10, starts[1] >= 300, starts[1] < 340]).toEqual(['SUCCEEDED', true, true, true]);
});

test('an alarm holds the primary of a tree in flight, and stops the fleet whatever maxFailures is', async () => {
  const roots = [tagged('dev-a', { replicas: [{ id: 'dev-a-read' }] }), tagged('dev-b')];
  const estate = estateWith({ raisedAt: 10, clearedAt: 400, reason: '9 errors > 5' }, roots);
  const request = oneRing({ alarmTimeoutMinutes: 2 }, { maxFailures: 5 });
  const { stage, error, cause } = await rollout(estate, request);

  expect([error, changes(stage)]).toEqual(['AlarmRaised', ['dev-a-read@16.15']]);
  expect(cause).toMatch(/dev-a was held back.*9 errors > 5.*dev-a-read on 16.15/s);
  await stage.time.runFor(400);
  expect((await runOn(stage, request)).result.rings[0].counts).toMatchObject({ upgraded: 2, failed: 0 });
});

test('the last ring bakes once its own downtime has passed, and owes a bake that an alarm cut short', async () => {
  const request = oneRing({ bakeMinutes: 10 }, { atOnce: 2 });
  const own = await rollout(estateWith({ raisedAt: 10, clearedAt: 200 }), request);
  expect([own.status, own.seconds >= 800]).toEqual(['SUCCEEDED', true]);

  const { stage, error } = await rollout(estateWith({ raisedAt: 300, clearedAt: 301 }), request);
  expect(error).toBe('AlarmRaised');
  expect((await runOn(stage, request)).seconds).toBeGreaterThanOrEqual(600);
  expect((await runOn(stage, request)).seconds).toBeLessThan(60);
});

test("a redrive during the last ring's bake bakes again in full", async () => {
  const stage = await stageOf(estateWith({ raisedAt: 300, clearedAt: 301 }));
  const execution = await stage.finish(stage.start(oneRing({ bakeMinutes: 10 })));
  stage.engine.redrive(execution);

  expect(endingOf(await stage.finish(execution)).seconds).toBeGreaterThan(900);
  expect(execution.status).toBe('SUCCEEDED');
});

test("a ring's bake counts for nothing once one of its trees has been rolled back", async () => {
  const stage = await stageOf(estateWith({}, [tagged('dev-a'), tagged('prod-a')]));
  const fleet = stage.start(devThenProd({ bakeMinutes: 120 }));
  await stage.time.runFor(900);
  expect((await runOn(stage, { database: 'dev-a', rollBack: true, accept: ['lose-writes'] })).cause).toBeUndefined();

  expect(endingOf(await stage.finish(fleet))).toMatchObject({
    error: 'BakeInterrupted',
    cause: expect.stringContaining('dev-a went from 16.15 back to 16.13'),
  });
  expect(changes(stage)).not.toContain('prod-a@16.15');
});

describe("an alarm that an earlier ring's own downtime raised", () => {
  const twoRings = (errors) => estateWith(errors, [tagged('dev-a'), tagged('prod-a')]);

  test.each([10, 0])('is waited out, and a bake of %i minutes follows in full', async (bakeMinutes) => {
    const { stage, error } = await rollout(twoRings({ raisedAt: 10, clearedAt: 400 }), devThenProd({ bakeMinutes }));
    const late = callsOf(stage, 'rds:ModifyDBInstance')[1].at - (400 + bakeMinutes * 60);

    expect([error, late >= 0, late < 90]).toEqual([undefined, true, true]);
  });

  test('stops the fleet after alarmTimeoutMinutes', async () => {
    const request = devThenProd({}, {}, { alarmTimeoutMinutes: 3 });
    const { stage, error, seconds } = await rollout(twoRings({ raisedAt: 10, clearedAt: 400 }), request);

    expect([error, changes(stage), seconds > 180]).toEqual(['AlarmRaised', ['dev-a@16.15'], true]);
  });
});

test('a history that the bake could not read refuses the fleet, and is not needed without a bake', async () => {
  const faults = [{ action: 'cloudwatch:DescribeAlarmHistory', error: 'AccessDenied', times: 99 }];
  const stage = await stageOf(fleetEstate([tagged('dev-a'), tagged('prod-a')], { faults }));

  expect((await runOn(stage, devThenProd())).cause).toContain('Allow cloudwatch:DescribeAlarmHistory');
  expect(changes(stage)).toEqual([]);
  expect((await runOn(stage, oneRing())).status).toBe('SUCCEEDED');
});
