// The after-outage tasks are owed on every ending, and by whichever request comes next.
import { blueGreenCase } from '../../support/blue-green';
import { ECS, estateOf, groups, PAIR, TASKS, versions } from '../../support/estates';
import { AROUND_OUTAGE, PAUSE, RESUME, withOutageTasks } from '../../support/outage';
import { abortedAt, callsOf, changes, endingOf, putItem, rollout, runOn, stageOf } from '../../support/workflow';

const MINOR = { database: 'app', targetVersion: '16.15', ...AROUND_OUTAGE };
const ONE_PAIR = ['run pause:1', 'app@16.15', 'run resume:1'];
const FAILS = { seconds: 12, exitCodes: { app: 1 } };

const alone = ({ app = {}, ...simulate } = {}, more = []) =>
  withOutageTasks(estateOf({ id: 'app' }, { databases: { app: { upgradeSeconds: 60, ...app } }, ...simulate }), more);
const activityOf = (stage, name) => stage.model.activity().findLast((found) => found.name === name);
const messagesOf = (stage) => callsOf(stage, 'sns:Publish').map(({ input }) => input);
const eventsOf = (stage) => messagesOf(stage).map(({ MessageAttributes }) => MessageAttributes.event.StringValue);

test('an upgrade and the reboot for its group share one pair, and one pair of messages', async () => {
  const simulate = { databases: { app: { upgradeSeconds: 60, groupEndsPendingReboot: true } } };
  const families = groups({ 'app-16': 'postgres16', 'app-17': 'postgres17' });
  const major = { targetVersion: '17', allowMajor: true, snapshot: false, parameterGroups: { 'app-16': 'app-17' } };
  const estate = withOutageTasks(estateOf({ id: 'app', group: 'app-16' }, simulate, families));
  const { stage, result } = await rollout(estate, { ...MINOR, ...major });
  await stage.time.runFor(60);

  expect(changes(stage)).toEqual(['run pause:1', expect.stringMatching(/^app@17/), 'reboot app', 'run resume:1']);
  expect(result.tasks.map(({ status }) => status)).toEqual(['succeeded', 'succeeded']);
  expect(result.outages).toHaveLength(1);
  expect(eventsOf(stage)).toEqual(['writer-going-down', 'writer-back', 'succeeded']);
});

describe('two versions on a path', () => {
  const path = versions('postgres', { '16.13': ['17.11'], '17.11': ['18.1'] });
  const estate = () => ({ ...alone(), ...path });
  const request = { ...MINOR, targetVersion: '18.1', allowMajor: true, snapshot: false };
  const [PAUSED, RESUMED] = ['run pause:1', 'run resume:1'];

  test('share one pair if nothing comes between them', async () => {
    const { stage } = await rollout(estate(), request);
    expect(changes(stage)).toEqual([PAUSED, 'app@17.11', 'app@18.1', RESUMED]);
  });

  test('have a pair each if the second no longer fits in the window', async () => {
    const window = { weekly: 'mon:09:00-mon:10:11', timeZone: 'UTC' };
    const { stage } = await rollout(estate(), { ...request, window });
    expect(changes(stage)).toEqual([PAUSED, 'app@17.11', RESUMED, PAUSED, 'app@18.1', RESUMED]);
    expect(callsOf(stage, 'ecs:RunTask')[1].at).toBeLessThan(120);
  });
});

test('the writer is resumed while RDS still takes its backup', async () => {
  const { stage, status } = await rollout(
    alone({ app: { statusAfterUpgrade: 'backing-up', busySeconds: 300 } }),
    MINOR,
  );
  expect(status).toBe('SUCCEEDED');
  expect(activityOf(stage, 'resume').start - activityOf(stage, 'app').end).toBeLessThanOrEqual(10);
});

test('a failed before-outage task is followed by the after-outage tasks, and by no upgrade', async () => {
  const { stage, error, cause } = await rollout(alone({ tasks: { pause: [FAILS] } }), MINOR);
  expect(changes(stage)).toEqual(['run pause:1', 'run resume:1']);
  expect({ error, cause }).toEqual({ error: 'TaskFailed', cause: expect.stringMatching(/^Task pause.*Resumed/s) });
});

test('a timeout keeps its name', async () => {
  const { stage, error, cause } = await rollout(alone({ app: { outcome: 'hangs' } }), {
    ...MINOR,
    upgradeTimeoutMinutes: 2,
  });
  expect(changes(stage)).toEqual(ONE_PAIR);
  expect({ error, cause }).toEqual({ error: 'UpgradeTimedOut', cause: expect.stringContaining('not seen to serve') });
});

test('a redrive after a failed upgrade pauses anew, and does not repeat the kept error', async () => {
  const stage = await stageOf(alone({ app: { outcomes: ['reverts', 'succeeds'] } }));
  const execution = await stage.finish(stage.start(MINOR));
  expect(endingOf(execution).error).toBe('UpgradeFailed');
  stage.engine.redrive(execution);
  expect(endingOf(await stage.finish(execution)).status).toBe('SUCCEEDED');
  expect(changes(stage)).toEqual([...ONE_PAIR, ...ONE_PAIR]);
});

test('a stop during the pause resumes, and sends no upgrade', async () => {
  const stage = await stageOf(alone({ tasks: { pause: [{ seconds: 60 }] } }));
  const execution = stage.start(MINOR);
  await stage.time.runFor(20);
  const item = { pk: { S: `stop#${execution.arn}` }, sk: { S: '0' }, body: { S: 'ana' }, format: { N: '1' } };
  await stage.time.hold(putItem(stage, item));
  expect(endingOf(await stage.finish(execution)).error).toBe('RolloutStopped');
  expect(changes(stage)).toEqual(['run pause:1', 'run resume:1']);
});

test('a switchover follows the pause at once, and is resumed when RDS rolls it back', async () => {
  const { estate, request } = blueGreenCase(
    { id: 'app' },
    { createSeconds: 20, switchovers: [{ outcome: 'rolls-back' }] },
  );
  const { stage, error } = await rollout(withOutageTasks(estate), { ...request, ...AROUND_OUTAGE });
  expect(error).toBe('SwitchoverFailed');
  expect(changes(stage).slice(-3)).toEqual(['run pause:1', 'switchover green', 'run resume:1']);
  const [{ at }] = callsOf(stage, 'rds:SwitchoverBlueGreenDeployment');
  expect(at - activityOf(stage, 'pause').end).toBeLessThanOrEqual(10);
});

test('an alarm that is raised during the pause is waited out with everything resumed', async () => {
  const alarms = { errors: { raisedAt: 8, clearedAt: 120 } };
  const AlarmArn = 'arn:aws:cloudwatch:us-east-2:111122223333:alarm:errors';
  const estate = {
    ...alone({ alarms }),
    MetricAlarms: [{ AlarmName: 'errors', AlarmArn, StateValue: 'OK', ActionsEnabled: true }],
  };
  const { stage, status } = await rollout(estate, { ...MINOR, alarms: ['errors'] });
  expect([status, ...changes(stage)]).toEqual(['SUCCEEDED', 'run pause:1', 'run resume:1', ...ONE_PAIR]);
  expect(activityOf(stage, 'pause').start).toBeGreaterThanOrEqual(120);
});

describe('after an abort', () => {
  const MIGRATE = { database: 'app', ecs: ECS, tasks: [TASKS[1]] };

  test('the message says what is paused, and a deploy resumes it once the writer serves', async () => {
    const stage = await abortedAt(40, alone(), MINOR);
    await stage.time.runFor(5);
    expect(messagesOf(stage).at(-1).Message).toMatch(/task pause paused is still paused.*runs task resume/);
    const { result: planned } = await runOn(stage, { ...MIGRATE, dryRun: true });
    expect(planned.warnings).toContainEqual(expect.stringContaining('first runs its task resume'));

    const { result } = await runOn(stage, MIGRATE);
    expect(changes(stage)).toEqual([...ONE_PAIR, 'run migrate:1']);
    expect(activityOf(stage, 'resume').start).toBeGreaterThanOrEqual(activityOf(stage, 'app').end);
    expect(result.warnings).toContainEqual(expect.stringContaining('ran its task resume'));
  });

  test('a before-outage task that is still running is waited for', async () => {
    const stage = await abortedAt(20, alone({ tasks: { pause: [{ seconds: 90 }] } }), MINOR);
    await runOn(stage, MIGRATE);
    expect(changes(stage)).toEqual(['run pause:1', 'run resume:1', 'run migrate:1']);
    expect(activityOf(stage, 'resume').start).toBeGreaterThanOrEqual(activityOf(stage, 'pause').end);
  });
});

test('a before-outage task that outlasts its timeout leaves the after-outage tasks owed once more', async () => {
  const request = { ...MINOR, tasks: [{ ...PAUSE, timeoutMinutes: 1 }, RESUME] };
  const { stage, error, cause } = await rollout(alone({ tasks: { pause: [{ seconds: 200 }] } }), request);
  expect({ error, cause }).toEqual({ error: 'TaskTimedOut', cause: expect.stringContaining('first runs task resume') });
  await stage.time.runFor(200);
  expect((await runOn(stage, { database: 'app' })).status).toBe('SUCCEEDED');
  expect(changes(stage)).toEqual(['run pause:1', 'run resume:1', 'run resume:1']);
});

test('an after-outage task that fails holds up no other, and stays owed until one of its name succeeds', async () => {
  const unmute = { ...RESUME, name: 'unmute', taskDefinition: 'unmute:1' };
  const estate = alone({ tasks: { resume: [FAILS] } }, ['unmute:1', 'mended:1']);
  const { stage, error } = await rollout(estate, { ...MINOR, tasks: [PAUSE, RESUME, unmute] });
  expect(error).toBe('TaskFailed');
  expect((await runOn(stage, { database: 'app' })).error).toBe('TaskFailed');
  const mended = { ...RESUME, taskDefinition: 'mended:1' };
  expect((await runOn(stage, { ...MINOR, tasks: [PAUSE, mended] })).status).toBe('SUCCEEDED');
  expect(changes(stage)).toEqual([...ONE_PAIR, 'run unmute:1', 'run resume:1', 'run mended:1']);
});

test('an after-outage task that could not be launched refuses the request before anything is paused', async () => {
  const tasks = [PAUSE, { ...RESUME, container: 'absent' }];
  const { stage, error } = await rollout(withOutageTasks(estateOf(PAIR)), { ...MINOR, tasks });
  expect([error, changes(stage)]).toEqual(['PreflightFailed', []]);
});

test('a trial pauses nothing, and tells nobody of an outage', async () => {
  const estate = alone();
  estate.DBInstances[0].VpcSecurityGroups = [{ VpcSecurityGroupId: 'sg-0d1e', Status: 'active' }];
  const { stage, result } = await rollout(estate, { ...MINOR, trial: true });
  expect(result.tasks.map(({ status }) => status)).toEqual(['skipped', 'skipped']);
  expect(callsOf(stage, 'ecs:RunTask')).toEqual([]);
  expect(eventsOf(stage)).not.toContain('writer-going-down');
});

describe('messages', () => {
  const window = { weekly: 'tue:02:00-tue:05:00', timeZone: 'UTC' };
  const request = { database: 'app', targetVersion: '16.15', window, ticket: 'CHG-1234' };

  test('come once each and show the ticket, although every step runs twice', async () => {
    const stage = await stageOf(alone());
    stage.functions.around = async ({ code }, invoke) => {
      if (code !== 'notify') await invoke();
      return invoke();
    };
    await runOn(stage, request);
    await stage.time.runFor(60);
    expect(eventsOf(stage)).toEqual(['scheduled', 'writer-going-down', 'writer-back', 'succeeded']);
    for (const { Message, MessageAttributes } of messagesOf(stage)) {
      expect(Message).toContain('Ticket: CHG-1234');
      expect(MessageAttributes.database.StringValue).toBe('app');
    }
  });

  test("give the window's date, and not the date on which green is begun", async () => {
    const { estate, request: byBlueGreen } = blueGreenCase({ id: 'app' });
    const { stage } = await rollout(estate, { ...byBlueGreen, window, greenLeadHours: 2 });
    expect(eventsOf(stage)).toEqual(['scheduled', 'writer-going-down', 'writer-back', 'succeeded']);
    expect(messagesOf(stage)[0].Message).toContain('opens at 2026-03-03 02:00:00');
  });

  test('that cannot be sent hold nothing up', async () => {
    const stage = await stageOf(alone());
    stage.model.intercept = ({ action }) => (action === 'sns:Publish' ? { error: 'InternalFailure' } : undefined);
    const { result } = await runOn(stage, MINOR);
    expect(changes(stage)).toEqual(ONE_PAIR);
    expect(result.warnings).toContainEqual(expect.stringContaining('could not be sent'));
  });
});

test.each([
  ['ECS has forgotten', {}, 2 * 3600],
  ['failed after an abort', FAILS, 600],
])('an after-outage task that %s is run again', async (_, run, laterSeconds) => {
  const stage = await abortedAt(120, alone({ tasks: { resume: [{ ...run, seconds: 200 }, { seconds: 12 }] } }), MINOR);
  await stage.time.runFor(laterSeconds);

  expect((await runOn(stage, { database: 'app' })).cause).toBeUndefined();
  expect(changes(stage)).toEqual([...ONE_PAIR, 'run resume:1']);
});

test('an after-outage task that was left running is followed before one that failed is run again', async () => {
  const estate = alone({ tasks: { resume: [FAILS, { seconds: 12 }], open: [{ seconds: 300 }] } }, ['open:1']);
  const tasks = [PAUSE, RESUME, { ...RESUME, name: 'open', taskDefinition: 'open:1' }];
  const stage = await abortedAt(180, estate, { ...MINOR, tasks });

  expect((await runOn(stage, { database: 'app' })).cause).toBeUndefined();
  expect(changes(stage)).toEqual([...ONE_PAIR, 'run open:1', 'run resume:1']);
});

test('a stop that follows an unanswered call resumes only once that upgrade has ended', async () => {
  const stage = await stageOf(alone({ app: { startLagSeconds: 90, showsPending: false } }));
  const execution = stage.start(MINOR);
  const signal = { pk: { S: `stop#${execution.arn}` }, sk: { S: '0' }, format: { N: '1' }, body: { S: 'ana' } };
  stage.model.intercept = ({ action }) => {
    if (action !== 'rds:ModifyDBInstance') return undefined;
    void stage.time.hold(putItem(stage, signal));
    return { loseReply: true };
  };
  await stage.finish(execution);

  expect(activityOf(stage, 'resume').start).toBeGreaterThanOrEqual(activityOf(stage, 'app').end);
});
