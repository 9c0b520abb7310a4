import { versions } from '../../support/estates';
import { devThenProd, fleetEstate, tagged } from '../../support/fleets';
import { callTable, changes, endingOf, groupsIn, rollout, runOn, stageOf } from '../../support/workflow';
import { groupWith } from '../parameters/estates';

const HOUR = 3600;
const ringOf = (more = {}, ring = {}) => ({
  targetVersion: '16.15',
  rings: [{ name: 'prod', databases: ['*'], ...ring }],
  ...more,
});
const treesIn = (stage) => [...stage.engine.executions.values()].filter(({ name }) => name.includes('-fleet-'));
const settle = (stage) => stage.time.runUntil(() => stage.engine.isIdle);

/** The window is open at the start, and shuts ten minutes later. */
const SHUTS_SOON = { weekly: 'mon:09:00-mon:10:10', timeZone: 'UTC' };
const WITH_REPLICA = tagged('prod-b', { replicas: [{ id: 'read' }] });

const END = {
  abort: (stage, fleet) => stage.engine.stop(fleet),
  stop: (stage, { arn }) =>
    callTable(stage, 'PutItem', {
      Item: { pk: { S: `stop#${arn}` }, sk: { S: '0' }, format: { N: '1' }, body: { S: 'ops' } },
    }),
};

async function endedAt(how, seconds, estate, request) {
  const stage = await stageOf(estate);
  const fleet = stage.start(request);
  await stage.time.runFor(seconds);
  await END[how](stage, fleet);
  await settle(stage);
  return { stage, fleet: endingOf(fleet), tree: endingOf(treesIn(stage).at(-1)) };
}

// The command `stop` also aborts a fleet that only waits for its window.
test('an aborted fleet names the green that it made ahead, and a new execution switches over to it', async () => {
  const request = ringOf({ strategy: 'blue-green', window: { weekly: 'mon:20:00-mon:21:00', timeZone: 'UTC' } });
  const { stage, tree } = await endedAt('abort', HOUR, fleetEstate([tagged('prod-a')]), request);
  expect([tree.status, changes(stage)]).toEqual(['SUCCEEDED', ['create green']]);
  expect([tree.result.summary, tree.result.warnings]).toEqual([expect.stringContaining('the fleet switches over'), []]);
  expect(stage.model.published.at(-1).Message).toMatch(/green/i);

  const { result } = await runOn(stage, ringOf({ strategy: 'blue-green' }));
  expect([result.rings[0].counts.upgraded, changes(stage)]).toEqual([1, ['create green', 'switchover green']]);
});

describe.each(['abort', 'stop'])('after the fleet’s %s', (how) => {
  test('a tree that waits to switch over says so within the hour, and a new execution finishes it', async () => {
    // The tree starts at 10:30, and an alarm holds its switchover until the window has shut.
    const window = { weekly: 'mon:10:05-mon:10:35', timeZone: 'UTC', from: '2026-03-02T10:30Z' };
    const estate = fleetEstate([tagged('prod-a')], {
      alarms: { errors: { raisedAt: 1815, clearedAt: 2200 } },
      blueGreen: { createSeconds: 100 },
    });
    const request = ringOf({ strategy: 'blue-green', window, alarms: ['errors'] });
    const { stage, fleet, tree } = await endedAt(how, HOUR, estate, request);
    expect([tree.error, changes(stage)]).toEqual(['RolloutStopped', ['create green']]);
    expect(Math.max(fleet.seconds, tree.seconds)).toBeLessThan(2 * HOUR);
    expect(stage.model.published.at(-1).Message).toMatch(/green/i);

    const { result } = await runOn(stage, ringOf({ strategy: 'blue-green' }));
    expect([result.rings[0].counts.upgraded, changes(stage)]).toEqual([1, ['create green', 'switchover green']]);
  });

  test('a tree whose replica is upgrading leaves its primary alone', async () => {
    const estate = fleetEstate([WITH_REPLICA], { databases: { read: { upgradeSeconds: 300 } } });
    const { stage, tree } = await endedAt(how, 100, estate, ringOf());
    expect([tree.error, changes(stage)]).toEqual(['RolloutStopped', ['read@16.15']]);
  });

  test('a tree whose writer is down gets its group and its verification, and not the next major', async () => {
    const extra = {
      ...versions('postgres', { '16.13': ['17.11'], '17.11': ['18.1'] }),
      DBParameterGroups: [16, 17, 18].map((major) => groupWith(`own-${major}`, `postgres${major}`, {})),
    };
    const estate = fleetEstate(
      [tagged('prod-a', { group: 'own-16' })],
      { databases: { 'prod-a': { upgradeSeconds: 300 } } },
      extra,
    );
    const parameterGroups = { 'own-16': ['own-17', 'own-18'] };
    const request = ringOf({ targetVersion: '18.1', allowMajor: true, snapshot: false, parameterGroups });
    const { stage, tree } = await endedAt(how, 100, estate, request);
    expect([tree.error, changes(stage)]).toEqual(['RolloutStopped', ['prod-a@17.11', 'reboot prod-a']]);
    expect(groupsIn(stage)).toEqual({ 'prod-a': 'own-17 in-sync' });
  });
});

test('a tree that a new execution has adopted goes on in its own', async () => {
  const stage = await stageOf(fleetEstate([WITH_REPLICA], { databases: { read: { upgradeSeconds: 300 } } }));
  const first = stage.start(ringOf());
  await stage.time.runFor(100);
  stage.engine.stop(first);
  expect((await runOn(stage, ringOf())).status).toBe('SUCCEEDED');
  expect([treesIn(stage).map(({ status }) => status), changes(stage)]).toEqual([
    ['SUCCEEDED'],
    ['read@16.15', 'prod-b@16.15'],
  ]);
});

test('a new execution that wants another version, or is not approved yet, lends a tree no authority', async () => {
  const estate = fleetEstate([WITH_REPLICA], { databases: { read: { upgradeSeconds: 300 } } });
  for (const [again, after] of [
    [ringOf(), ['read@16.15', 'prod-b@16.15']],
    [ringOf({ targetVersion: '16.14' }, { approval: { timeoutMinutes: 30 } }), []],
  ]) {
    const stage = await stageOf(estate);
    const first = stage.start(ringOf({ targetVersion: '16.14' }));
    await stage.time.runFor(100);
    stage.engine.stop(first);
    await runOn(stage, again);
    expect(changes(stage)).toEqual(['read@16.14', ...after]);
  }
});

test.each([SHUTS_SOON, undefined])(
  'a failed ring stops its other trees in window %j, and soon says what they left',
  async (window) => {
    const databases = { 'prod-a': { outcome: 'reverts' }, read: { upgradeSeconds: 1200 } };
    const { stage, error, cause, seconds } = await rollout(
      fleetEstate([tagged('prod-a'), WITH_REPLICA], { databases }),
      ringOf({ window }),
    );
    await settle(stage);
    expect([error, seconds < HOUR, changes(stage).sort()]).toEqual([
      'RingFailed',
      true,
      ['prod-a@16.15', 'read@16.15'],
    ]);
    expect(cause).toMatch(/^1 replica tree .*prod-b: .*read on 16.15/s);
  },
);

describe('a version on which every upgrade of an earlier ring failed', () => {
  const estate = (...more) =>
    fleetEstate([tagged('dev-a'), tagged('prod-a'), ...more], { databases: { 'dev-a': { outcome: 'reverts' } } });
  const TOLERANT = { maxFailures: 1, bakeMinutes: undefined };

  test('holds the next ring, although another tree had it already, until that is accepted', async () => {
    const stage = await stageOf(estate(tagged('dev-new', { version: '16.15' })));
    const { error, cause } = await runOn(stage, devThenProd(TOLERANT));
    expect([error, changes(stage)]).toEqual(['RingFailed', ['dev-a@16.15']]);
    expect(cause).toMatch(/postgres 16.15 in ring dev failed, so ring prod was held back.*"untried-version"/s);
    await runOn(stage, devThenProd(TOLERANT, { accept: ['untried-version'] }));
    expect(changes(stage)).toContain('prod-a@16.15');
  });

  test('holds the next ring, although a tree that had it already was resized', async () => {
    const request = { ...devThenProd(TOLERANT), instanceClass: { 'dev-new': 'db.r6g.xlarge' } };
    const { stage, error } = await rollout(estate(tagged('dev-new', { version: '16.15' })), request);
    expect([error, changes(stage).sort()]).toEqual(['RingFailed', ['dev-a@16.15', expect.stringContaining('dev-new')]]);
  });

  test('is not one that an earlier execution took a tree of that ring to', async () => {
    const stage = await stageOf(estate(tagged('dev-b')));
    expect((await runOn(stage, devThenProd())).error).toBe('RingFailed');
    expect((await runOn(stage, devThenProd(TOLERANT))).status).toBe('SUCCEEDED');
  });
});

test.each([
  ['17.6', ['17.6', '17.11'], {}, ['prod-a@17.6']],
  ['17.6', ['17.11'], {}, []],
  ['17.6', ['17.11'], { accept: ['untried-version'] }, ['prod-a@17.11']],
])('dev runs %s and prod can reach %j: with %j, a bare major sends %j', async (version, targets, more, sent) => {
  const estate = fleetEstate(
    [tagged('dev-a', { version }), tagged('prod-a')],
    {},
    versions('postgres', { '16.13': targets, '17.6': [] }),
  );
  const request = devThenProd(
    { bakeMinutes: undefined },
    {},
    { targetVersion: '17', allowMajor: true, snapshot: false, ...more },
  );
  expect(changes((await rollout(estate, request)).stage)).toEqual(sent);
});

test('the result and the ring’s message give the trees’ warnings, each once', async () => {
  const request = ringOf({ targetVersion: '17.11', allowMajor: true, snapshot: false });
  const { stage, result } = await rollout(fleetEstate([tagged('prod-a'), tagged('prod-b')]), request);
  expect(result.warnings.filter((warning) => warning.includes('ANALYZE'))).toEqual([
    expect.stringMatching(/^prod-a and prod-b: Run ANALYZE/),
  ]);
  expect(stage.model.published.at(-1).Message).toContain('prod-a and prod-b: Run ANALYZE');
});

test.each(['execution-list-is-stale', 'new-execution-shows-late'])(
  'under %s, each tree is rolled out once',
  async (reading) => {
    const estate = fleetEstate([tagged('prod-a'), tagged('prod-b')], { aws: [reading] });
    const { stage, status } = await rollout(estate, ringOf({}, { atOnce: 1 }));
    expect([status, treesIn(stage).length, changes(stage)]).toEqual(['SUCCEEDED', 2, ['prod-a@16.15', 'prod-b@16.15']]);
  },
);
