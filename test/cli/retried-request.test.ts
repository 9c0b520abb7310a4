import { retriedRequest } from '../../lib/cli/rollout/retried-request';

const schedule = { arn: 'arn', time: '2026-03-02T10:00:00Z' };
const LONG_AGO = '1970-01-01T00:00:00.000Z';

test.each([
  ['a schedule’s, which ran no tasks', { preset: 'p', schedule }, { preset: 'p', tasks: [], force: [] }, LONG_AGO],
  ['a schedule’s, with tasks', { preset: 'p', schedule: { ...schedule, runTasks: true } }, { preset: 'p' }, LONG_AGO],
  ['a retry’s', { preset: 'p', origin: { by: 'x', writtenAt: schedule.time } }, { preset: 'p' }, schedule.time],
  ['a fleet’s tree', { database: 'd', fleetExecution: 'arn' }, { database: 'd' }, undefined],
])('%s request loses what belongs to its first start', (_, input, request, writtenAt) => {
  expect(retriedRequest(input, undefined, { p: {} })).toEqual({ request, writtenAt, changes: expect.any(Array) });
});

test('the version is the one that was chosen, and only tasks that did not succeed stay forced', () => {
  const tasks = [
    { name: 'a', status: 'succeeded' },
    { name: 'b', status: 'running' },
  ];
  const { request, changes } = retriedRequest(
    { targetVersion: '17', force: ['a', 'b'] },
    { targetVersion: '17.2', tasks },
  );
  expect([request, changes.length]).toEqual([{ targetVersion: '17.2', force: ['b'] }, 2]);
});

test("a schedule's retry keeps the preset's tasks that guard the upgrade, and leaves out its migration", () => {
  const guards = [
    { name: 'precheck', when: 'before-upgrade' },
    { name: 'smoke', when: 'before-switchover' },
  ];
  const presets = { p: { database: 'app', tasks: [...guards, { name: 'migrate' }], force: ['smoke', 'migrate'] } };
  const input = { preset: 'p', targetVersion: '17' };

  expect(retriedRequest({ ...input, schedule }, undefined, presets).request).toEqual({
    ...input,
    tasks: guards,
    force: ['smoke'],
  });
});
