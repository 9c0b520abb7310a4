import { WEEKLY } from '../../cdk/stacks';
import { answerQuestion } from '../../support/approvals';
import { ACCOUNT, NOW } from '../../support/estates';
import { devThenProd, fleetEstate, ringViolations, tagged } from '../../support/fleets';
import { templateOf } from '../../support/synth';
import { changes, endingOf, rollout, runOn, stageOf } from '../../support/workflow';

const FLEET = [tagged('dev-a'), tagged('dev-b'), tagged('prod-a')];
const DEV_ONLY = ['dev-a@16.15', 'dev-b@16.15'];
const ALL = [...DEV_ONLY, 'prod-a@16.15'];
const REQUEST = devThenProd();

const startOf = (stage, name) => stage.model.activity().findLast((activity) => activity.name === name).start;
const subjects = (stage) => stage.model.published.map(({ Subject }) => Subject);
const violations = (stage, request = REQUEST) => [...ringViolations(stage.model.activity(), request.rings)];

test('rings go in turn, with one message each, and a dry run plans the same and writes nothing', async () => {
  const stage = await stageOf(fleetEstate([...FLEET, tagged('prod-new', { version: '16.15' })]));
  const { result: planned } = await runOn(stage, { ...REQUEST, dryRun: true });
  expect(planned).toMatchObject({
    outcome: 'planned',
    rings: [{ counts: { waiting: 2 } }, { counts: { waiting: 1, unchanged: 1 } }],
  });
  expect(stage.model.calls.filter(({ action }) => !/:(Describe|(Batch)?Get|Query)/.test(action))).toEqual([]);

  const { result } = await runOn(stage, REQUEST);
  expect(result.rings.map(({ trees }) => trees.map(({ id, status }) => `${id} ${status}`))).toEqual([
    ['dev-a upgraded', 'dev-b upgraded'],
    ['prod-a upgraded', 'prod-new unchanged'],
  ]);
  expect([result.outcome, changes(stage), violations(stage)]).toEqual(['changed', ALL, []]);
  expect((await runOn(stage, REQUEST)).result.outcome).toBe('unchanged');
  expect(subjects(stage)).toEqual([`Ring done: dev (${ACCOUNT})`, `Ring done: prod (${ACCOUNT})`]);
});

test('a schedule starts a preset with rings, once however often it is delivered', async () => {
  const preset = devThenProd({ targetVersion: '16.14' }, { targetVersion: '16.14' }, { targetVersion: undefined });
  const schedules = { weekly: { ...WEEKLY, request: { preset: 'all' } } };
  const template = templateOf({ databases: ['*'], fleets: true, presets: { all: preset }, schedules });
  const stage = await stageOf(fleetEstate(FLEET.slice(1)), { template });
  const request = { preset: 'all', schedule: { arn: 'weekly', time: NOW } };
  const outcomes = [await runOn(stage, request), await runOn(stage, request)].map(({ result }) => result.outcome);
  expect([outcomes, changes(stage)]).toEqual([
    ['changed', 'skipped'],
    ['dev-b@16.14', 'prod-a@16.14'],
  ]);
});

describe('starting again', () => {
  test('adopts the trees in flight, keeps the version, and refuses a second fleet meanwhile', async () => {
    const simulate = { databases: { 'dev-b': { upgradeSeconds: 200 } }, versions: { 16.15: { hiddenSeconds: 50 } } };
    const stage = await stageOf(fleetEstate(FLEET, simulate));
    const first = stage.start(REQUEST);
    await stage.time.runFor(60);
    expect((await runOn(stage, devThenProd({ name: 'renamed' }))).error).toBe('RolloutInProgress');
    stage.engine.stop(first);
    const { result } = await runOn(stage, REQUEST);
    expect(changes(stage)).toEqual(['dev-a@16.14', 'dev-b@16.14', 'prod-a@16.14']);
    expect([...stage.engine.executions.keys()].filter((arn) => arn.includes(':dev-b-'))).toHaveLength(1);
    expect([result.warnings, violations(stage)]).toEqual([[expect.stringMatching(/although 16.15 is out/)], []]);
  });

  test('is no way around an alarm that flapped unwatched, and then bakes in full', async () => {
    const stage = await stageOf(fleetEstate(FLEET, { alarms: { errors: { raisedAt: 300, clearedAt: 301 } } }));
    const first = stage.start(REQUEST);
    await stage.time.runFor(100);
    stage.engine.stop(first);
    await stage.time.runFor(3500);
    const second = await stage.finish(stage.start(REQUEST));
    expect([second.error, changes(stage)]).toEqual(['AlarmRaised', DEV_ONLY]);
    stage.engine.redrive(second);
    expect(endingOf(await stage.finish(second)).status).toBe('SUCCEEDED');
    expect(startOf(stage, 'prod-a')).toBeGreaterThanOrEqual(3600 + 600);
  });

  test('tries only the failed tree, until it succeeds', async () => {
    const request = devThenProd({ atOnce: 2 });
    const databases = { 'dev-a': { outcomes: ['reverts', 'reverts', 'succeeds'] }, 'dev-b': { upgradeSeconds: 900 } };
    const stage = await stageOf(fleetEstate([...FLEET, tagged('dev-c')], { databases }));
    expect(await runOn(stage, request)).toMatchObject({
      error: 'RingFailed',
      cause: expect.stringMatching(/dev-a .*UpgradeFailed/),
    });
    expect((await runOn(stage, request)).error).toBe('RingFailed');
    expect(changes(stage)).toEqual([...DEV_ONLY, 'dev-a@16.15']);
    expect(subjects(stage)).toEqual(Array(2).fill(expect.stringMatching(/^Rollout failed: the fleet/)));
    expect((await runOn(stage, request)).status).toBe('SUCCEEDED');
    expect(violations(stage, request)).toEqual([]);
  });

  test('does not take a tree for done that a rollout of its own left broken', async () => {
    const roots = [tagged('dev-a', { replicas: [{ id: 'dev-read' }] }), tagged('prod-a')];
    const stage = await stageOf(fleetEstate(roots, { databases: { 'dev-a': { outcome: 'breaks-replication' } } }));
    expect((await runOn(stage, { database: 'dev-a', targetVersion: '16.15' })).error).toBe('UpgradeFailed');
    expect((await runOn(stage, REQUEST)).error).toBe('RingFailed');
    expect(changes(stage)).toEqual(['dev-read@16.15', 'dev-a@16.15']);
  });

  test('does not take a tree for done whose switchover was partial', async () => {
    const roots = [tagged('dev-a', { replicas: [{ id: 'dev-read' }] }), tagged('prod-a')];
    const stage = await stageOf(fleetEstate(roots, { blueGreen: { switchovers: [{ outcome: 'partial' }] } }));
    const alone = { database: 'dev-a', targetVersion: '16.15', strategy: 'blue-green' };
    expect((await runOn(stage, alone)).error).toBe('SwitchoverFailed');
    const request = devThenProd({ tags: undefined, databases: ['dev-a'] });
    expect(await runOn(stage, request)).toMatchObject({
      error: 'RingFailed',
      cause: expect.stringContaining('SwitchoverFailed'),
    });
  });

  test('goes on while green is being made, though the allow-list names only blue', async () => {
    const template = templateOf({ databases: ['dev-a', 'prod-a'], fleets: true, blueGreen: true });
    const stage = await stageOf(fleetEstate([tagged('dev-a'), tagged('prod-a')]), { template });
    const request = devThenProd({ strategy: 'blue-green' });
    const first = stage.start(request);
    await stage.time.runFor(1500);
    stage.engine.stop(first);
    const { cause, result } = await runOn(stage, request);
    expect([cause, result?.rings.map(({ counts }) => counts.upgraded)]).toEqual([undefined, [1, 1]]);
  });
});

test('a failure within maxFailures is named, and the fleet goes on', async () => {
  const estate = fleetEstate(FLEET, { databases: { 'dev-b': { outcome: 'reverts', message: 'no room' } } });
  const { stage, result } = await rollout(estate, devThenProd({ maxFailures: 1 }));
  expect(changes(stage)).toEqual(ALL);
  expect(result).toMatchObject({
    summary: expect.stringContaining('dev-b failed'),
    warnings: [expect.stringContaining('no room')],
  });
});

test.each([
  ['is raised only during the upgrades', { alarms: { errors: { raisedAt: 5, clearedAt: 15 } } }, undefined],
  ...['alarm-history-has-no-states', 'alarm-history-lags'].flatMap((reading) => [
    [
      `flaps late in the bake, under ${reading}`,
      { aws: [reading], alarms: { errors: { raisedAt: 590, clearedAt: 591 } } },
      /was in ALARM/,
    ],
    [
      `loses its data late in the bake, under ${reading}`,
      { aws: [reading], alarms: { errors: { noDataAt: 590, clearedAt: 595 } } },
      undefined,
    ],
  ]),
  ['has no data for a while', { alarms: { errors: { noDataAt: 10, clearedAt: 900 } } }, undefined],
  ['never has data again', { alarms: { errors: { noDataAt: 10 } } }, /still has insufficient data/],
  ['is deleted', { alarms: { errors: { deletedAt: 200 } } }, /cannot be read \(it no longer exists/],
  [
    'has a history that may no longer be read',
    { faults: [{ action: 'cloudwatch:DescribeAlarmHistory', error: 'AccessDenied', nth: 2 }] },
    /cannot be read/,
  ],
])('a composite alarm that %s', async (_, simulate, problem) => {
  const { MetricAlarms: CompositeAlarms, ...estate } = fleetEstate(FLEET.slice(1), simulate);
  const { stage, error, cause } = await rollout({ ...estate, CompositeAlarms }, REQUEST);
  expect([error, cause]).toEqual(problem ? ['AlarmRaised', expect.stringMatching(problem)] : [undefined, undefined]);
  expect(changes(stage).includes('prod-a@16.15')).toBe(!problem);
});

test.each([
  ['goes on once approved', {}, true, 'SUCCEEDED'],
  ['ends if it is rejected', {}, false, 'ApprovalRejected'],
  [
    'still heeds an alarm that was raised meanwhile',
    { errors: { raisedAt: 800, clearedAt: 810 } },
    true,
    'AlarmRaised',
  ],
])('a ring asks once, after the bake, and %s', async (_, alarms, approved, ending) => {
  const stage = await stageOf(fleetEstate([...FLEET.slice(1), tagged('prod-b')], { alarms }));
  const execution = stage.start(devThenProd({}, { approval: {} }));
  await stage.time.runFor(1000);
  expect(changes(stage)).toEqual(['dev-b@16.15']);
  answerQuestion(stage, { approved, by: 'ops' });
  const { error, status, result } = endingOf(await stage.finish(execution));
  expect([error ?? status, changes(stage).length]).toEqual([ending, result ? 3 : 1]);
  expect(subjects(stage).filter((subject) => subject.startsWith('Approval'))).toHaveLength(1);
  expect(result?.rings[1].approval.by).toBe(result && 'ops');
});

test('each tree starts in its own window, and one that waits holds no place', async () => {
  const inWindow = (id, day) => tagged(id, { fields: { PreferredMaintenanceWindow: `${day}:02:00-${day}:03:00` } });
  const estate = fleetEstate([FLEET[0], inWindow('prod-a', 'sun'), inWindow('prod-b', 'tue')]);
  const { stage, status } = await rollout(estate, devThenProd({}, { window: 'maintenance', atOnce: 1 }));
  const hoursTo = (name) => Math.floor(startOf(stage, name) / 3600);
  expect([status, hoursTo('prod-b'), hoursTo('prod-a')]).toEqual(['SUCCEEDED', 16, 5 * 24 + 16]);
});

describe('while a ring waits for its window', () => {
  const inWindow = (weekly) => devThenProd({}, { window: { weekly, timeZone: 'UTC' } });

  test('an alarm may lose its data for a while', async () => {
    const opensAt = 16 * 3600;
    const alarms = { errors: { noDataAt: opensAt - 600, clearedAt: opensAt + 300 } };
    const { stage, error } = await rollout(fleetEstate(FLEET.slice(1), { alarms }), inWindow('tue:02:00-tue:03:00'));
    expect([error, startOf(stage, 'prod-a') >= opensAt + 300]).toEqual([undefined, true]);
  });

  test('an alarm counts, though the ring was let in just before the last window shut', async () => {
    const stage = await stageOf(fleetEstate(FLEET.slice(1), { alarms: { errors: { raisedAt: 86_400 } } }));
    // The window has room for a minor's five minutes until 10:12.
    const execution = stage.start(inWindow('mon:09:00-mon:10:17'));
    let throttled = 0;
    stage.model.intercept = ({ action }) => {
      const seconds = stage.time.secondsAt(stage.time.now);
      const isLetIn = execution.current.state === 'Roll out ring' && seconds > 600 && seconds < 720;
      if (!isLetIn || action !== 'dynamodb:Query') return undefined;
      throttled += 1;
      return { error: 'ThrottlingException' };
    };
    const { error } = await stage.finish(execution);
    expect([throttled > 0, error, changes(stage)]).toEqual([true, 'AlarmRaised', ['dev-b@16.15']]);
  });
});

test('when RDS throttles the account, it takes longer and finishes', async () => {
  const roots = Array.from({ length: 8 }, (_, index) => tagged(`dev-${index}`));
  const request = { targetVersion: '16.15', rings: [{ name: 'dev', databases: ['*'], atOnce: 8 }] };
  const { stage, result } = await rollout(
    fleetEstate(roots, { rateLimits: { rds: { perSecond: 0.2, burst: 12 } } }),
    request,
  );
  expect([result?.rings[0].counts.upgraded, violations(stage, request)]).toEqual([8, []]);
  const gaveUp = [...stage.engine.executions.values()].filter(({ error }) => error === 'AwsUnavailable');
  expect(gaveUp.length).toBeGreaterThan(0);
});
