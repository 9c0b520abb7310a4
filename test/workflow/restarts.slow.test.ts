// What an execution left unproved is proved by the next one, whenever that starts.
import { ECS, estateOf, groups, PAIR, TASKS, WITH_TASKS } from '../support/estates';
import { abortedAt, callsOf, changes, endingOf, rollout, runOn, stageOf } from '../support/workflow';

const HOUR = 3600;
const MINOR = { database: 'app', targetVersion: '16.15' };
const MIGRATE = { database: 'app', ecs: ECS, tasks: [TASKS[1]] };
const MAJOR = {
  database: 'app',
  targetVersion: '17',
  allowMajor: true,
  snapshot: false,
  parameterGroups: { 'app-16': 'app-17' },
};
const withGroup = (simulate) =>
  estateOf({ id: 'app', group: 'app-16' }, simulate, groups({ 'app-16': 'postgres16', 'app-17': 'postgres17' }));

describe("a replica that the primary's upgrade terminated while nobody watched", () => {
  const request = { ...MINOR, ...WITH_TASKS };
  async function anHourLater() {
    const stage = await abortedAt(
      25,
      estateOf(PAIR, { databases: { app: { outcome: 'breaks-replication' } } }),
      request,
    );
    await stage.time.runFor(HOUR);
    return stage;
  }

  test('fails every restart, until its loss is accepted', async () => {
    const stage = await anHourLater();
    for (const again of [request, request, { ...request, targetVersion: 'latest-minor' }])
      expect(await runOn(stage, again)).toMatchObject({
        error: 'UpgradeFailed',
        cause: expect.stringContaining('terminated'),
      });
    expect(changes(stage)).toEqual(['read@16.15', 'app@16.15']);

    const { result } = await runOn(stage, { ...request, accept: ['replica-loss'] });

    expect(result.databases.map(({ status }) => status)).toEqual(['unchanged', 'given-up']);
    expect(result).toMatchObject({
      summary: 'Ran bootstrap and migrate.',
      warnings: [expect.stringMatching(/Left behind.*: read\./)],
    });
    const said = [...stage.engine.executions.values()].at(-1).reports.map(({ summary }) => summary);
    expect(said).toContain('Verified: every database but read, left behind, is on 16.15.');
  });

  test('is still to be verified after a deploy, which is warned of it', async () => {
    const stage = await anHourLater();

    expect((await runOn(stage, MIGRATE)).result.warnings).toContainEqual(expect.stringContaining('never verified'));
    expect((await runOn(stage, request)).error).toBe('UpgradeFailed');
  });
});

describe('a lag gate that failed', () => {
  const gate = { maxReplicaLagSeconds: 300, replicaLagTimeoutMinutes: 2, snapshot: false, allowMajor: true };
  const lagging = (lag) => estateOf(PAIR, { databases: { read: { lagSeconds: 9000, ...lag } } });

  test('holds the next major until the replica has caught up', async () => {
    const request = { database: 'app', targetVersion: '18', ...gate };
    const { stage, error } = await rollout(lagging({ lagForSeconds: HOUR }), request);

    expect([error, (await runOn(stage, request)).error]).toEqual(['ReplicaLagging', 'ReplicaLagging']);
    expect(changes(stage)).toEqual(['app@17.11']);
    await stage.time.runFor(HOUR);
    await runOn(stage, request);
    expect(changes(stage)).toEqual(['app@17.11', 'app@18.6']);
  });

  test('is not cleared by a request that sets no limit', async () => {
    const request = { database: 'app', targetVersion: '17', ...gate, ...WITH_TASKS };
    const { stage } = await rollout(lagging(), request);

    expect((await runOn(stage, { database: 'app', targetVersion: 'latest-minor' })).status).toBe('SUCCEEDED');
    expect((await runOn(stage, request)).error).toBe('ReplicaLagging');
  });
});

describe('a reboot that is still due', () => {
  test('is not sent under a running migration, and every ending says that it is due', async () => {
    const stage = await abortedAt(3, withGroup({ tasks: { migrate: [{ seconds: HOUR }] } }), MAJOR);
    const deploy = await runOn(stage, { ...MIGRATE, tasks: [{ ...TASKS[1], timeoutMinutes: 1 }] });
    const patch = await runOn(stage, { database: 'app', targetVersion: 'latest-minor' });

    expect([deploy.error, patch.error]).toEqual(['TaskTimedOut', 'PreflightFailed']);
    expect(patch.cause).toMatch(
      /migrate, from an earlier rollout, is still running.*put in force by a reboot, on app/s,
    );
    expect(changes(stage)).toEqual(['app@17.11', 'run migrate:1']);
  });

  test('is named in the summary of the rollout that sends it', async () => {
    const stage = await abortedAt(3, withGroup(), MAJOR);
    await stage.time.runFor(HOUR);
    const { result } = await runOn(stage, { ...MAJOR, ...MIGRATE });

    expect(result.summary).toBe('Rebooted app, which an earlier upgrade had left to do. Ran migrate.');
  });

  test('waits for the window, like an upgrade', async () => {
    // At 10:00 a major's typical ten minutes fit, but this upgrade lasts beyond the window's end.
    const window = { weekly: 'mon:09:31-mon:10:11', timeZone: 'UTC' };
    const { stage, status } = await rollout(withGroup({ databases: { app: { upgradeSeconds: 700 } } }), {
      ...MAJOR,
      window,
    });

    expect(callsOf(stage, 'rds:ModifyDBInstance')[0].at).toBeLessThan(60);
    expect([status, callsOf(stage, 'rds:RebootDBInstance')[0].at]).toEqual(['SUCCEEDED', 7 * 24 * HOUR - 29 * 60]);
  });

  test("needs the approval that the primary's upgrade would", async () => {
    const stage = await abortedAt(3, withGroup(), MAJOR);

    expect((await runOn(stage, { ...MAJOR, approval: { before: 'primary', timeoutMinutes: 1 } })).error).toBe(
      'ApprovalTimedOut',
    );
    expect(changes(stage)).toEqual(['app@17.11']);
  });
});

describe('an upgrade that RDS took, and begins only much later', () => {
  const slow = estateOf(
    { id: 'app' },
    { databases: { app: { startLagSeconds: 3000, showsPending: false, upgradeSeconds: 100 } } },
  );

  test.each([
    ['a deploy', MIGRATE],
    ['a restart', { ...MINOR, ...MIGRATE }],
  ])('is waited for by %s, and not sent again', async (_, next) => {
    const { stage, cause } = await rollout(slow, MINOR);
    const { result } = await runOn(stage, next);

    expect(cause).toContain('may yet begin');
    expect(cause).not.toMatch(/recreate/i);
    expect(result.summary).toBe(
      'Saw the upgrade of app to 16.15 through, which an earlier rollout began. Ran migrate.',
    );
    expect(changes(stage)).toEqual(['app@16.15', 'run migrate:1']);
    expect(callsOf(stage, 'ecs:RunTask')[0].at).toBeGreaterThanOrEqual(3100);
  });

  test('is waited for even if its reply was lost', async () => {
    const stage = await stageOf(slow);
    const first = stage.start(MINOR);
    stage.model.intercept = ({ action }) => (action === 'rds:ModifyDBInstance' ? { loseReply: true } : undefined);
    await stage.time.runUntil(() => callsOf(stage, 'rds:ModifyDBInstance').length > 0);
    stage.engine.stop(first);
    await runOn(stage, MIGRATE);

    expect(callsOf(stage, 'ecs:RunTask')[0].at).toBeGreaterThanOrEqual(3100);
  });
});

test('a global primary stays up once its secondary is out of sync, on a restart too', async () => {
  const world = {
    id: 'app',
    engine: 'aurora-mysql',
    global: 'world',
    members: 1,
    replicas: [{ id: 'app-eu', region: 'eu-west-1', members: 1 }],
  };
  const request = { database: 'world', targetVersion: 'latest-minor' };
  const { stage, error } = await rollout(
    estateOf(world, { databases: { 'app-eu': { outcome: 'breaks-replication' } } }),
    request,
  );

  expect([error, (await runOn(stage, request)).error]).toEqual(['UpgradeFailed', 'PreflightFailed']);
  expect(changes(stage)).toEqual(['app-eu@5.7.mysql_aurora.2.12.4']);
});

describe('requests with no database that share a task, but not their first cluster', () => {
  const estate = estateOf({ id: 'app' }, { tasks: { migrate: [{ seconds: 600 }] } });
  const both = { ecs: ECS, tasks: [{ ...TASKS[0], cluster: 'ops' }, TASKS[1]] };
  const one = { ecs: ECS, tasks: [TASKS[1]] };

  test('exclude each other', async () => {
    const stage = await stageOf(estate);
    stage.start(both);
    await stage.time.runFor(60);

    expect((await runOn(stage, one)).error).toBe('RolloutInProgress');
  });

  test("adopt each other's running task", async () => {
    const stage = await abortedAt(60, estate, both);

    expect((await runOn(stage, one)).result.tasks[0].why).toContain('adopted');
    expect(changes(stage)).toEqual(['run bootstrap:1', 'run migrate:1']);
  });
});

describe('lockTimeoutMinutes', () => {
  async function behind(first, second) {
    const stage = await stageOf(
      estateOf(PAIR, { databases: { app: { upgradeSeconds: 200 } }, tasks: { migrate: [{ seconds: 60 }] } }),
    );
    stage.start(first);
    await stage.time.runFor(10);
    return { stage, ...(await runOn(stage, second)) };
  }

  test('queues a deploy behind an upgrade', async () => {
    const { stage, status } = await behind(MINOR, { ...MIGRATE, lockTimeoutMinutes: 10 });

    expect([status, changes(stage)]).toEqual(['SUCCEEDED', ['read@16.15', 'app@16.15', 'run migrate:1']]);
  });

  test('gives up on time', async () => {
    expect(await behind(MINOR, { ...MIGRATE, lockTimeoutMinutes: 1 })).toMatchObject({
      error: 'RolloutInProgress',
      seconds: 60,
    });
  });

  test('does not let an old revision follow the newer one that it queued behind', async () => {
    const newer = { ...MIGRATE, tasks: [{ name: 'migrate', taskDefinition: 'migrate:2' }] };

    expect((await behind(newer, { ...MIGRATE, lockTimeoutMinutes: 10 })).cause).toContain('migrate:2 has run since');
  });
});

describe('a rollout that is overtaken while it waits for its window', () => {
  async function overtakenBy(other) {
    const stage = await stageOf(estateOf(PAIR));
    const waiting = stage.start({ ...MINOR, window: { weekly: 'mon:12:00-mon:13:00', timeZone: 'UTC' } });
    await stage.time.runFor(10);
    await runOn(stage, other);
    return endingOf(await stage.finish(waiting));
  }

  test('claims none of the upgrades', async () => {
    const { result } = await overtakenBy(MINOR);

    expect(result).toMatchObject({
      outcome: 'unchanged',
      summary: 'Nothing to do.',
      databases: [{ status: 'unchanged' }, { status: 'unchanged' }],
    });
    expect(result.warnings).toContainEqual(expect.stringContaining('something else upgraded app from 16.13 to 16.15'));
  });

  test('is refused where a new request would be', async () => {
    expect((await overtakenBy({ database: 'app', targetVersion: '17', allowMajor: true })).cause).toContain(
      'earlier major',
    );
  });
});

test('a dry run gives the versions that the databases would end on', async () => {
  const { result } = await rollout(estateOf(PAIR), { ...MINOR, dryRun: true });

  expect([result.engineVersion, ...result.databases.map(({ from, to }) => `${from} ${to}`)]).toEqual([
    '16.13',
    '16.13 16.15',
    '16.13 16.15',
  ]);
});

test('an approver is told when the snapshot in the plan may be one that exists', async () => {
  const { stage } = await rollout(estateOf(PAIR), {
    ...MINOR,
    snapshot: true,
    approval: { before: 'primary', timeoutMinutes: 1 },
  });

  expect(callsOf(stage, 'sns:Publish')[0].input.Message).toMatch(
    /Snapshot app, only if rollout-app-\S+, which is reused otherwise/,
  );
});

test('replicas in a cycle are refused by name', async () => {
  const estate = estateOf({
    id: 'app',
    fields: { ReadReplicaSourceDBInstanceIdentifier: 'read' },
    replicas: [{ id: 'read', fields: { ReadReplicaDBInstanceIdentifiers: ['app'] } }],
  });

  expect((await rollout(estate, MINOR)).cause).toContain('cycle through app and read');
});

test.each([
  ['is under way', 60],
  ['has ended', HOUR],
])('a redrive reports the upgrade that it sent as it was aborted, which %s', async (_state, seconds) => {
  const stage = await stageOf(estateOf({ id: 'app' }));
  const execution = stage.start(MINOR);
  stage.model.intercept = ({ action }) => {
    if (action === 'rds:ModifyDBInstance') stage.engine.stop(execution);
  };
  await stage.time.runFor(seconds);
  stage.engine.redrive(execution);

  expect(endingOf(await stage.finish(execution)).result).toMatchObject({
    outcome: 'changed',
    summary: 'Upgraded 1 database to 16.15.',
  });
});

test('a reboot whose reply is lost is reported', async () => {
  const faults = [{ action: 'rds:RebootDBInstance', loseReply: true }];
  const stage = await abortedAt(3, withGroup({ faults }), MAJOR);
  await stage.time.runFor(HOUR);

  expect((await runOn(stage, MAJOR)).result).toMatchObject({
    outcome: 'changed',
    summary: 'Rebooted app, which an earlier upgrade had left to do.',
  });
});

test('a redrive reports the task that it launched as it was aborted, and that has ended', async () => {
  const stage = await stageOf(estateOf({ id: 'app' }, { tasks: { migrate: [{ seconds: 60 }] } }));
  const execution = stage.start(MIGRATE);
  stage.model.intercept = ({ action }) => {
    if (action === 'ecs:RunTask') stage.engine.stop(execution);
  };
  await stage.time.runFor(HOUR / 2);
  stage.engine.redrive(execution);

  expect(endingOf(await stage.finish(execution)).result).toMatchObject({ outcome: 'changed', summary: 'Ran migrate.' });
  expect(changes(stage)).toEqual(['run migrate:1']);
});

test('a redrive reports the reboot that it sent as it was aborted, whose reply was lost', async () => {
  const stage = await abortedAt(3, withGroup({}), MAJOR);
  await stage.time.runFor(HOUR);
  const execution = stage.start(MAJOR);
  stage.model.intercept = ({ action }) => {
    if (action !== 'rds:RebootDBInstance') return undefined;
    stage.engine.stop(execution);
    return { loseReply: true };
  };
  await stage.time.runFor(HOUR);
  stage.engine.redrive(execution);

  expect(endingOf(await stage.finish(execution)).result).toMatchObject({
    outcome: 'changed',
    summary: 'Rebooted app, which an earlier upgrade had left to do.',
  });
});
