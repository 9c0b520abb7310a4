import { databases, estateOf, PAIR } from '../support/estates';
import { changes, endingOf } from '../support/workflow';
import { QUICKLY, served } from './harness';

const MINOR = { database: 'app', targetVersion: '16.15' };
const GATED = { ...MINOR, approval: {} };
const CALLER = 'arn:aws:iam::111122223333:user/rehearsal';

/** A served estate with the requests under way. */
async function underWay(...requests) {
  const world = await served(estateOf(PAIR, {}, databases(PAIR, { id: 'other' })));
  for (const request of requests) world.stage.start(request);
  await world.stage.time.runFor(1);
  return { ...world, ending: async () => endingOf(await world.stage.finish(world.executions()[0])) };
}

test('approve finds the only one that waits, asks first, and records who it was', async () => {
  const { run, ending } = await underWay(GATED, { ...MINOR, database: 'other' });
  expect(await run(['approve'])).toMatchObject({ code: 2, stderr: expect.stringContaining('Nothing was approved') });
  expect(await run(['approve', 'rehearsal-2'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not awaiting'),
  });
  expect((await run(['approve', '--yes', '--comment', 'CHG-1'])).code).toBe(0);
  expect((await ending()).result.approval).toMatchObject({ by: CALLER, comment: 'CHG-1' });
  expect(await run(['approve', 'rehearsal-1'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('SUCCEEDED'),
  });
});

test('reject wants a name where several wait, and ends only that one', async () => {
  const { stage, run, ending, executions } = await underWay(GATED, { ...GATED, database: 'other' });
  expect(await run(['reject'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('rehearsal-2 and rehearsal-1'),
  });
  expect(await run(['reject', 'nope'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no execution nope'),
  });
  expect((await run(['reject', 'rehearsal-1', '--comment', 'Not today'])).code).toBe(0);
  expect((await ending()).cause).toContain(`Rejected by ${CALLER}: Not today`);
  expect([executions()[1].status, changes(stage)]).toEqual(['RUNNING', []]);
});

test('stop lets the replica finish, and leaves the primary alone', async () => {
  const { stage, json, ending } = await underWay(MINOR);
  expect(await json(['stop'])).toMatchObject({ code: 0, outcome: 'stopping' });
  expect(await ending()).toMatchObject({ error: 'RolloutStopped', cause: expect.stringContaining('read on 16.15') });
  expect(changes(stage)).toEqual(['read@16.15']);
  expect(await json(['stop', 'rehearsal-1'])).toMatchObject({ code: 0, outcome: 'already-ended' });
});

test('stop reaches an execution that has been redriven', async () => {
  const { stage, json, ending, executions } = await underWay(MINOR);
  stage.engine.stop(executions()[0]);
  stage.engine.redrive(executions()[0]);
  await json(['stop']);
  expect((await ending()).error).toBe('RolloutStopped');
});

test.each([
  ['approval', GATED],
  ['its window', { ...MINOR, window: { weekly: 'sun:02:00-sun:05:00', timeZone: 'UTC' } }],
])('stop ends a rollout at once while it waits for %s', async (_, request) => {
  const { json, executions } = await underWay(request);
  expect(await json(['stop'])).toMatchObject({ code: 0, outcome: 'stopped' });
  expect(executions()[0]).toMatchObject({ status: 'ABORTED', cause: expect.stringContaining(CALLER) });
});

test('watch sits out a fault, and on expired credentials says that the rollout goes on', async () => {
  const { open, deny } = await underWay(GATED);
  const { shows, ended } = open(['watch', ...QUICKLY], { env: { AWS_MAX_ATTEMPTS: '1' } });
  await shows(/rds-rollout approve rehearsal-1/);
  deny(/^states:/, 'ThrottlingException');
  await shows(/Trying again/);
  deny(/^states:/, 'ExpiredTokenException');
  expect(await ended).toMatchObject({ code: 3, stderr: expect.stringMatching(/rollout carries on.*have expired/s) });
});

test.each([
  ['', true],
  ['1', false],
])('on a terminal, watch redraws a row for each database (NO_COLOR=%s)', async (NO_COLOR, hasColour) => {
  const { open, ending } = await underWay(MINOR);
  const { child, shows, ended } = open(['watch', ...QUICKLY], { terminal: true, env: { NO_COLOR } });
  await shows(/app +16\.13 -> 16\.15 +waiting.*└─ read +16\.13 -> 16\.15 +upgrading +\d/s);
  child.stdin.end();
  await ending();
  const { code, stdout } = await ended;
  expect(code).toBe(0);
  expect(stdout).toContain('\u001b[2K\u001b[1A'.repeat(4));
  expect(stdout.includes('\u001b[39m')).toBe(hasColour);
});
