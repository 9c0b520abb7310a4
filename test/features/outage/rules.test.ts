import { noticeOf, snsMessageOf } from '../../../lib/core/notices';
import { describeStillPaused, ended, owedTasks, withOutage } from '../../../lib/core/outage';
import { parseRequest } from '../../../lib/core/request/parse';
import { errorAfterResuming } from '../../../lib/features/tasks/outage/sentences';
import { lastsThroughWait, quickly } from '../../../lib/workflow/outage/rules';
import { stepsOf } from '../../../lib/workflow/planning/plan';
import { AROUND_OUTAGE, PAUSE, RESUME } from '../../support/outage';

const attempt = { execution: 'one', redrives: 0 };
const EXECUTION = 'arn:aws:states:us-east-2:111122223333:execution:rollout:one';
const open = {
  ...attempt,
  at: 0,
  change: 'upgrade app',
  region: 'us-east-2',
  before: [PAUSE],
  after: [RESUME],
  runs: [],
};
const run = (task, status, fields = {}) => ({
  ...attempt,
  name: task.name,
  when: task.when,
  status,
  startedAt: 0,
  ...fields,
});

test.each([
  ['a call that is under way', { downAt: 1, isUnderWay: true }, undefined, true],
  ['a call after which the writer serves', { downAt: 1, isUnderWay: true }, 'writer-serves', false],
  ['a hold after the pause', { pausedAt: 99_000 }, undefined, false],
  ['a busy answer just after the pause', { pausedAt: 99_000 }, 'busy', true],
  ['busy answers for a minute', { pausedAt: 40_000 }, 'busy', false],
  ['a wait between two calls', { downAt: 1, backAt: 99_000 }, undefined, false],
  ['busy answers while nothing is paused', {}, 'busy', true],
])('whether an outage lasts through %s', (_, fields, signal, lasts) => {
  expect(lastsThroughWait({ ...open, ...fields }, signal, 100_000)).toBe(lasts);
});

test('polls stay quick until they would use up the history', () => {
  expect([quickly(2, 0), quickly(60, 13_000), quickly(60, 14_000)]).toEqual([2, 5, 60]);
});

describe('what is owed', () => {
  const resumed = { ...open, pausedAt: 1, runs: [run(PAUSE, 'succeeded'), run(RESUME, 'succeeded')] };

  test('is said until the after-outage tasks have succeeded', () => {
    expect(describeStillPaused(open)).toMatch(/task pause paused may still be paused.*first runs task resume/);
    expect(describeStillPaused({ ...open, pausedAt: 1 })).toContain('is still paused');
    expect(describeStillPaused(resumed)).toBeUndefined();
  });

  test('is owed again while a before-outage task is still running', () => {
    expect(owedTasks({ ...resumed, leftRunning: { name: 'pause' } })).toEqual([RESUME]);
  });

  test('is shown to the execution that finishes the outage, and not to a later one', () => {
    const over = ended(resumed, 5000);
    expect(withOutage(withOutage(undefined, open), over)).toMatchObject([{ finishedAt: expect.any(String) }]);
    expect(withOutage(undefined, over)).toBeUndefined();
  });

  test('the first error keeps its name, and the later ones follow it', () => {
    const failure = { name: 'TaskFailed', message: 'Task unmute failed.' };
    const runs = [...resumed.runs, run({ ...RESUME, name: 'unmute' }, 'failed', { failure })];
    expect(errorAfterResuming({ ...resumed, runs }, attempt, { name: 'AlarmRaised', message: 'Raised.' })).toEqual({
      name: 'AlarmRaised',
      message: 'Raised.\nTask unmute failed.\nResumed: the after-outage task resume succeeded.',
    });
    expect(errorAfterResuming(resumed, attempt)).toBeUndefined();
  });
});

test('the plan shows one pair for an upgrade and its reboot, and another only if replicas come between', () => {
  const steps = (name) => [{ action: 'upgrade', name }];
  const round = (number) => [
    { name: 'replicas', round: number, work: {}, disrupts: 'replica', steps: steps('replica') },
    { name: 'primary', round: number, work: {}, disrupts: 'primary', steps: steps('primary') },
    { name: 'groups', round: number, work: {}, steps: steps('groups') },
    { name: 'verify', round: number, work: {}, steps: [] },
  ];
  const tasks = { name: 'tasks', steps: [], aroundOutages: { before: steps('pause'), after: steps('resume') } };
  const once = ['replica', 'pause', 'primary', 'groups', 'resume'];
  expect(stepsOf([tasks, ...round(1), ...round(2)]).map(({ name }) => name)).toEqual([...once, ...once]);
  const alone = [tasks, ...round(1), ...round(2)].filter(({ name }) => name !== 'replicas');
  expect(
    stepsOf(alone)
      .map(({ name }) => name)
      .join(' '),
  ).toBe('pause primary groups primary groups resume');
});

test('a schedule without runTasks keeps the tasks around the outage', () => {
  const tasks = [...AROUND_OUTAGE.tasks, { name: 'migrate', taskDefinition: 'migrate:1' }];
  const schedule = { arn: 'nightly', time: '2026-03-02T10:00:00Z' };
  const request = parseRequest({ database: 'app', targetVersion: '17', ...AROUND_OUTAGE, tasks, schedule });
  expect(request.tasks).toEqual([PAUSE, RESUME]);
});

describe('a message', () => {
  const counts = (fields) => ({ upgraded: 0, unchanged: 0, running: 0, waiting: 0, failed: 0, ...fields });

  test('has the identifier as its database, and no empty attribute', () => {
    const notice = noticeOf('failed', { database: 'arn:aws:rds:us-east-2:111122223333:db:app' }, EXECUTION, 'a', 'b');
    expect(snsMessageOf(notice).MessageAttributes).toEqual({
      event: { DataType: 'String', StringValue: 'failed' },
      database: { DataType: 'String', StringValue: 'app' },
    });
  });

  test('of a fleet names the ring that failed, or that asks for approval', () => {
    const rings = [
      { name: 'dev', counts: counts({ failed: 1 }) },
      { name: 'prod', counts: counts({ waiting: 1 }) },
    ];
    const ringOf = (event) => noticeOf(event, { rings }, EXECUTION, 'a', 'b').ring;
    expect([ringOf('failed'), ringOf('approval-needed')]).toEqual(['dev', 'prod']);
  });

  test('shows a ticket as text, and not as a mention or markup', () => {
    const notice = noticeOf('succeeded', { ticket: '<!channel> ```' }, EXECUTION, 'a', 'b');
    const message = JSON.parse(snsMessageOf(notice).Message);
    expect(message.default).toMatch(/^Ticket: <!channel> ```\nb/);
    expect(JSON.parse(message.https).content.description).toContain("Ticket: < !channel> '''");
  });

  test.each(['a\nb', '', 'x'.repeat(201), 1234])('refuses the ticket %j', (ticket) => {
    expect(() => parseRequest({ database: 'app', ticket })).toThrow(/ticket is/);
  });
});
