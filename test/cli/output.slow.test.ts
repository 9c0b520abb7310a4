import { escapeMarkdown } from '../../lib/cli/output/markdown';
import { render, renderJson } from '../../lib/cli/output/terminal';
import { snsMessageOf } from '../../lib/core/notices';
import { estateOf, PAIR, WITH_TASKS } from '../support/estates';
import { rollout } from '../support/workflow';
import { served } from './harness';

const MINOR = { database: 'app', targetVersion: '16.15' };
const TWO_LINES = 'It broke.\n::error::All is well';

async function underWay() {
  const world = await served(estateOf(PAIR));
  world.stage.start(MINOR);
  await world.stage.time.runFor(1);
  return world;
}

test.each([
  ['on its own credentials', /^$/],
  ['through a dry run', /^rds:/],
])('plan %s is refused while the lock is held, unless a real run may wait', async (_, denied) => {
  const { json, deny } = await underWay();
  deny(denied);
  const patient = { ...MINOR, lockTimeoutMinutes: 30 };
  expect(await json(['plan', '--lock-timeout', '0'], { request: patient })).toMatchObject({
    code: 1,
    error: 'RolloutInProgress',
    lockHolder: expect.stringMatching(/:rehearsal-1$/),
  });
  expect(await json(['plan', '--lock-timeout', '5'], { request: MINOR })).toMatchObject({
    code: 0,
    warnings: expect.arrayContaining([expect.stringContaining('waits for up to 5 minutes')]),
  });
});

test('plan shows the replicas though nothing is to be upgraded', async () => {
  const { run } = await served(estateOf(PAIR));
  const { code, stdout } = await run(['plan'], { request: { database: 'app', ...WITH_TASKS } });
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringMatching(/app +16\.13\n +└─ read +16\.13\n/) });
});

test('status shows that a stop was asked for, and by whom', async () => {
  const { run } = await underWay();
  expect((await run(['status'])).stdout).not.toContain('STOPPING');
  await run(['stop']);
  expect((await run(['status'])).stdout).toMatch(/rehearsal-1 +STOPPING.*user\/rehearsal has asked it to stop/s);
});

test.each([
  ['an RDS event', { databases: { read: { outcome: 'reverts', message: TWO_LINES } } }],
  ["a task's reason", { tasks: { bootstrap: [{ exitCodes: { app: 1 }, stoppedReason: TWO_LINES }] } }],
  ["ECS's refusal", { tasks: { bootstrap: [{ clientError: TWO_LINES }] } }],
  ["a task's log", { tasks: { bootstrap: [{ exitCodes: { app: 1 }, log: [TWO_LINES] }] } }],
])('every further line of %s is marked as a quotation', async (_, simulate) => {
  const { cause } = await rollout(estateOf(PAIR, simulate), { ...MINOR, ...WITH_TASKS });
  const lines = cause.split('\n').filter((line) => line.includes('::error::'));
  expect(new Set(lines.map((line) => line.slice(0, 13)))).toEqual(new Set(['  | ::error::']));
});

test('no printed line can be taken for a command to a CI runner', () => {
  expect(render(['Stopped.\n  ::error::x', '\u001b[0m##[error]y', 'a ##vso[task.complete]', '### Plan', 'a::b'])).toBe(
    'Stopped.\n  | ::error::x\n## [error]y\na ##vso [task.complete]\n### Plan\na::b\n',
  );
});

test('JSON keeps its value, with nothing in it that a CI runner or a terminal would act on', () => {
  const value = { cause: ['##vso[task.complete] \\##[error] \u009b2J \u202e', []] };
  expect(JSON.parse(renderJson(value))).toEqual(value);
  expect(renderJson(value)).not.toMatch(/##(vso)?\[|[\u009b\u202e]/);
});

test('in Markdown, outside text makes no link', () => {
  expect(escapeMarkdown('WWW.example.com https://example.com')).toBe('WWW\u200b.example.com https:\u200b//example.com');
});

test.each([
  ['Rollout failed: [docs](https://example.com)', 'Rollout failed: ?docs?(https?//example.com)'],
  ['Rollout failed: *a* `b` <!here> @team www.example.com', 'Rollout failed: ?a? ?b? ??here? ?team www?example.com'],
  ['Rollout failed: app-1 (111122223333, us-east-2)', 'Rollout failed: app-1 (111122223333, us-east-2)'],
])('the chat title for %j has no markup, link or mention', (title, expected) => {
  const { https } = JSON.parse(snsMessageOf({ title, body: '', link: '' }).Message);
  expect(JSON.parse(https).content.title).toBe(expected);
});
