import { answerQuestion } from '../support/approvals';
import { estateOf, PAIR, replicasOf, WITH_TASKS } from '../support/estates';
import { callsOf, changes, endingOf, putItem, runOn, stageOf } from '../support/workflow';

const MINOR = { database: 'app', targetVersion: '16.15' };
const HOUR = 3600;
// The rehearsals begin on a Monday at 10:00 UTC.
const window = (weekly, timeZone = 'UTC') => ({ window: { weekly, timeZone } });
const upgradeTimes = (stage) => callsOf(stage, 'rds:ModifyDBInstance').map(({ at }) => at);

async function begin(request, estate = estateOf(PAIR), seconds = 100) {
  const stage = await stageOf(estate);
  const execution = stage.start(request);
  await stage.time.runFor(seconds);
  return { stage, execution, ending: async () => endingOf(await stage.finish(execution)) };
}

async function answer(stage, decision) {
  answerQuestion(stage, decision);
  await stage.time.settle();
}

const askToStop = (stage, { arn }) =>
  putItem(stage, { pk: { S: `stop#${arn}` }, sk: { S: '0' }, format: { N: '1' }, body: { S: 'an operator' } });

describe('a window', () => {
  test('holds the snapshot and the upgrade, in its own time zone, while deploys go on', async () => {
    const { stage, ending } = await begin({
      ...MINOR,
      snapshot: true,
      ...window('tue:02:00-tue:04:00', 'Europe/Berlin'),
    });

    expect((await runOn(stage, { database: 'app', ...WITH_TASKS })).status).toBe('SUCCEEDED');
    expect((await ending()).status).toBe('SUCCEEDED');
    expect(callsOf(stage, 'rds:CreateDBSnapshot')[0].at).toBe(15 * HOUR);
  });

  test("can be the database's own", async () => {
    const estate = estateOf({ id: 'app', fields: { PreferredMaintenanceWindow: 'mon:12:00-mon:12:30' } });
    const { stage, ending } = await begin({ ...MINOR, window: 'maintenance' }, estate);
    await ending();

    expect(upgradeTimes(stage)).toEqual([2 * HOUR]);
  });

  test('that shuts midway holds the primary for a week, and a new snapshot is taken', async () => {
    const estate = estateOf(PAIR, { databases: { read: { upgradeSeconds: HOUR } } });
    const { stage, ending } = await begin(
      { ...MINOR, snapshot: true, ...window('mon:10:00-mon:10:30') },
      estate,
      2 * HOUR,
    );

    expect((await runOn(stage, MINOR)).error).toBe('RolloutInProgress');
    expect((await ending()).result.snapshots).toHaveLength(2);
    expect(changes(stage)).toEqual(['snapshot app', 'read@16.15', 'snapshot app', 'app@16.15']);
    expect(upgradeTimes(stage)[1]).toBe(7 * 24 * HOUR + 10);
  });

  test('that a snapshot always outlasts is given up', async () => {
    const estate = estateOf(PAIR, { databases: { app: { snapshotSeconds: HOUR } } });
    const { stage, ending } = await begin({ ...MINOR, snapshot: true, ...window('mon:11:00-mon:11:30') }, estate);

    expect((await ending()).error).toBe('WindowMissed');
    expect(upgradeTimes(stage)).toEqual([]);
  });

  test('waits for a deploy that holds the lock when it opens', async () => {
    const estate = estateOf(PAIR, { tasks: { migrate: [{ seconds: 4000 }] } });
    const { stage, ending } = await begin({ ...MINOR, ...window('mon:11:00-mon:13:00') }, estate);
    stage.start({ database: 'app', ...WITH_TASKS });

    expect((await ending()).status).toBe('SUCCEEDED');
    expect(upgradeTimes(stage)[0]).toBeGreaterThan(4100);
  });

  test('does not end in an old migration after a deploy ran a newer one', async () => {
    const { stage, ending } = await begin({ ...MINOR, ...WITH_TASKS, ...window('mon:11:00-mon:13:00') });
    await runOn(stage, { database: 'app', ...WITH_TASKS, tasks: [{ name: 'migrate', taskDefinition: 'migrate:2' }] });

    expect((await ending()).cause).toContain('would run migrate:1, but migrate:2 has run since');
    expect(changes(stage)).toEqual(['run migrate:2']);
  });

  test('holds a reboot that an earlier run left to do', async () => {
    const request = {
      database: 'app',
      targetVersion: '17',
      allowMajor: true,
      snapshot: false,
      parameterGroups: { old: 'new' },
      ...window('mon:10:00-mon:11:00'),
    };
    const { stage, execution } = await begin(request, estateOf({ id: 'app', group: 'old' }), 10);
    stage.engine.stop(execution);
    await stage.time.runFor(5 * HOUR);

    await runOn(stage, request);

    expect(callsOf(stage, 'rds:RebootDBInstance').map(({ at }) => at)).toEqual([7 * 24 * HOUR]);
  });

  test('is not waited for when there is nothing to do', async () => {
    const { ending } = await begin({
      database: 'app',
      targetVersion: '16',
      approval: {},
      ...window('sun:02:00-sun:04:00'),
    });

    expect(await ending()).toMatchObject({ seconds: 0, result: { outcome: 'unchanged' } });
  });
});

describe('approval', () => {
  test('comes before the first change, holds no lock, and is in the result', async () => {
    const { stage, ending } = await begin({ ...MINOR, approval: {} });
    expect(changes(stage)).toEqual([]);
    expect((await runOn(stage, { database: 'app' })).status).toBe('SUCCEEDED');

    await answer(stage, { approved: true, by: 'on-call', comment: 'go' });

    expect((await ending()).result.approval).toEqual({ by: 'on-call', at: '2026-03-02T10:01:40.000Z', comment: 'go' });
    expect(changes(stage)).toEqual(['read@16.15', 'app@16.15']);
  });

  test.each([
    [600, 1],
    [2 * HOUR, 2],
  ])('before the primary, given after %i s, leaves %i snapshots', async (seconds, count) => {
    const { stage, ending } = await begin(
      { ...MINOR, snapshot: true, approval: { before: 'primary' } },
      estateOf(PAIR),
      seconds,
    );
    expect(changes(stage)).toEqual(['snapshot app', 'read@16.15']);

    await answer(stage, { approved: true, by: 'on-call' });

    expect((await ending()).result.snapshots).toHaveLength(count);
  });

  test.each([[{ approved: false, by: 'on-call' }], [{ approved: 'yes' }], [null]])(
    'is refused by the answer %j',
    async (decision) => {
      const { stage, ending } = await begin({ ...MINOR, approval: {} });
      await answer(stage, decision);

      expect([(await ending()).error, changes(stage)]).toEqual(['ApprovalRejected', []]);
    },
  );

  test('has a deadline, and a redrive asks again', async () => {
    const { stage, execution, ending } = await begin({ ...MINOR, approval: { timeoutMinutes: 30 } });
    expect(await ending()).toMatchObject({ error: 'ApprovalTimedOut', seconds: 1800 });

    stage.engine.redrive(execution);
    await stage.time.runFor(60);
    await answer(stage, { approved: true, by: 'on-call' });

    expect((await ending()).status).toBe('SUCCEEDED');
  });

  test('is asked for again if the plan has grown meanwhile', async () => {
    const { stage, execution } = await begin({ database: 'app', ...WITH_TASKS, tasks: WITH_TASKS.tasks.slice(0, 1) });
    const waiting = stage.start({ database: 'app', ...WITH_TASKS, approval: {} });
    await stage.time.runFor(1);
    await runOn(stage, MINOR);

    await answer(stage, { approved: true, by: 'on-call' });

    expect([execution.status, waiting.current.state]).toEqual(['SUCCEEDED', 'Ask for approval']);
    expect(changes(stage)).toEqual(['run bootstrap:1', 'read@16.15', 'app@16.15']);
  });
});

test('a stop lets what is in flight finish and starts nothing more, until a redrive', async () => {
  const { stage, execution, ending } = await begin(
    { ...MINOR, replicasAtOnce: 1 },
    estateOf({ id: 'app', replicas: replicasOf(2) }),
    7,
  );
  await askToStop(stage, execution);

  expect(await ending()).toMatchObject({
    error: 'RolloutStopped',
    seconds: 20,
    cause: expect.stringContaining('read-1 on 16.15'),
  });
  expect(changes(stage)).toEqual(['read-1@16.15']);
  stage.engine.redrive(execution);
  expect((await ending()).status).toBe('SUCCEEDED');
});
