// Alarms, windows and the tasks around an outage hold for every kind of change, however the request arrives.
import { optionalRequest } from '../../../lib/cli/input/request-options';
import { WEEKLY } from '../../cdk/stacks';
import { estateOf, NOW, taskDefinition } from '../../support/estates';
import { alarmArn } from '../../support/fleets';
import { AROUND_OUTAGE, withOutageTasks } from '../../support/outage';
import { estateWithActions } from '../../support/pending';
import { ALLOW_ALL, templateOf } from '../../support/synth';
import { callsOf, changes, rollout } from '../../support/workflow';
import { IN_PLACE, ROLL_BACK, renames, upgraded } from '../rollback/stage';

const ALARM = { MetricAlarms: [{ AlarmArn: alarmArn('errors') }] };
const GUARDED = { alarms: ['errors'], ...AROUND_OUTAGE };
const raisedUntil = (clearedAt) => ({ alarms: { errors: { raisedAt: 0, clearedAt } } });

test.each([
  ['resize', { instanceClass: 'db.r6g.xlarge' }],
  ['patch', { applyPending: ['os'] }],
])('a %s waits for the alarm, and then lies between the tasks', async (kind, change) => {
  const simulate = { ...raisedUntil(300), databases: { '*': { resizeSeconds: 30 } } };
  const estate = withOutageTasks({
    ...estateWithActions({ id: 'app' }, { app: ['system-update'] }, simulate),
    ...ALARM,
  });
  const { stage, cause } = await rollout(estate, { database: 'app', ...change, ...GUARDED });
  const [pause, outage, resume] = stage.model.activity();

  expect([cause, pause?.name, outage?.kind, resume?.name]).toEqual([undefined, 'pause', kind, 'resume']);
  expect([pause.start >= 300, outage.start >= pause.end, resume.start >= outage.end]).toEqual([true, true, true]);
});

test('a rollback moves no name under a raised alarm, and moves them all between the tasks', async () => {
  const more = { ...ALARM, taskDefinitions: ['pause:1', 'resume:1'].map((name) => taskDefinition(name)) };
  const { stage, run } = await upgraded({ id: 'app' }, IN_PLACE, { simulate: raisedUntil(1500), more });
  expect((await run({ ...ROLL_BACK, ...GUARDED })).cause).toBeUndefined();
  const [pause, resume] = stage.model.activity().filter(({ kind }) => kind === 'task');

  expect([pause.name, pause.start >= 1500, resume.name]).toEqual(['pause', true, 'resume']);
  expect(renames(stage).map(({ at }) => pause.end <= at && at < resume.start)).toEqual([true, true]);
});

describe("a preset's window, alarms and ticket", () => {
  const window = { weekly: 'mon:10:30-mon:12:00', timeZone: 'UTC' };
  const prod = { database: 'app', targetVersion: '16.15', window, ticket: 'CHG-1', ...GUARDED };
  const run = (request, simulate = {}) => {
    const schedules = { patch: { ...WEEKLY, request: { preset: 'prod' } } };
    const template = templateOf({ ...ALLOW_ALL, presets: { prod }, schedules });
    return rollout(withOutageTasks(estateOf({ id: 'app' }, simulate, ALARM)), request, { template });
  };
  const upgradeAt = (stage) => callsOf(stage, 'rds:ModifyDBInstance')[0].at;
  const ticketsIn = (stage) => [...new Set(stage.model.published.map(({ Message }) => /CHG-\d/.exec(Message)?.[0]))];

  test('hold for a schedule', async () => {
    const schedule = { arn: 'weekly', time: NOW };
    const { stage, cause } = await run({ preset: 'prod', schedule }, raisedUntil(2400));
    expect(cause).toBeUndefined();

    expect(changes(stage)).toEqual(['run pause:1', 'app@16.15', 'run resume:1']);
    expect([upgradeAt(stage) > 2400, ticketsIn(stage)]).toEqual([true, ['CHG-1']]);
  });

  test('hold with flags for a freeze, a bake and another ticket', async () => {
    const flags = { preset: 'prod', freeze: ['2026-03-02T10:20Z/2026-03-02T11:00Z'], bake: 5, ticket: 'CHG-2' };
    const { stage, result } = await run(await optionalRequest(flags));

    expect([upgradeAt(stage) > 3600, ticketsIn(stage)]).toEqual([true, ['CHG-2']]);
    expect(result).toMatchObject({ alarms: ['errors'], bake: { minutes: 5, passedAt: expect.any(String) } });
  });
});
