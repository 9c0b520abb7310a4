// Blue/green under the other readings of what AWS leaves open.
import { blueGreenCase, GREEN_TASKS, IN_OPTION_GROUP } from '../../support/blue-green';
import { estateOf } from '../../support/estates';
import { tagged } from '../../support/fleets';
import { abortedAt, callsOf, changes, groupsIn, rollout, runOn, stageOf, versionsIn } from '../../support/workflow';
import { DEPLOY, PAIR, setUp, switchovers } from './stage';

const AURORA = { id: 'app', engine: 'aurora-postgresql', members: 2 };
const HARMLESS = [
  'green-reports-no-replication',
  'deployment-lists-no-tags',
  'slot-lag-trails',
  'reason-only-in-events',
  'unused-default-group-is-missing',
  'events-refuse-deployment-id',
  'degraded-only-in-events',
  'logical-green-is-no-replica',
  'prerequisites-fail-late',
  'switchover-event-names-both-sides',
];
const BLUE_GREEN = ['create green', 'switchover green'];
const under = (aws, root, blueGreen = {}, fields = {}) => setUp(root, blueGreen, fields, { aws });
const refusals = ({ model }) =>
  model.calls.filter(({ action, error }) => error && !/Describe(DB|Global)|dynamodb/.test(action));

test.each([
  ['a PostgreSQL major', PAIR, {}],
  ['a PostgreSQL minor', PAIR, { targetVersion: '16.15' }],
  ['Aurora PostgreSQL', AURORA, {}],
  [
    'MySQL to the default group',
    { id: 'app', engine: 'mysql' },
    { parameterGroups: undefined, accept: ['default-parameters'] },
  ],
  ['MySQL with an option group', { id: 'app', engine: 'mysql', group: undefined, fields: IN_OPTION_GROUP }, {}],
])('%s succeeds under every harmless reading at once, after a restart', async (_, root, fields) => {
  const { stage, request, run, violations } = await under(HARMLESS, root, {}, fields);
  const execution = stage.start(request);
  await stage.time.runFor(50);
  stage.engine.stop(execution);

  expect(await run()).toMatchObject({ cause: undefined, result: { blueGreen: { switchoverSeconds: 35 } } });
  expect([violations(), refusals(stage), versionsIn(stage).app]).toEqual([[], [], request.targetVersion]);
});

test('a fleet that is started again passes over green and old blue', async () => {
  const { estate, request: own } = blueGreenCase(tagged('dev-a'), {}, { aws: HARMLESS });
  const { database, strategy, ...shared } = own;
  const request = { ...shared, rings: [{ name: 'dev', tags: { env: 'dev' }, strategy }] };
  const stage = await abortedAt(60, estate, request);

  const outcomes = [await runOn(stage, request), await runOn(stage, request)].map(
    ({ cause, result }) => cause ?? result.outcome,
  );
  expect([outcomes, changes(stage)]).toEqual([['changed', 'unchanged'], BLUE_GREEN]);
});

describe('where a deployment lists no tags', () => {
  const aws = ['deployment-lists-no-tags'];

  test('a green that is being made keeps its version, and a deploy is not refused beside a minor', async () => {
    const { estate, request } = blueGreenCase(PAIR, { createSeconds: 3000 }, { aws });
    const stage = await abortedAt(20, estate, { ...request, targetVersion: '16.15' });

    expect((await runOn(stage, DEPLOY)).cause).toBeUndefined();
    expect((await runOn(stage, request)).cause).toMatch(/has a green for 16.15/);
    expect((await runOn(stage, { ...request, targetVersion: 'latest-minor' })).result.targetVersion).toBe('16.15');
  });

  test('a green that no journal knows is adopted on the version that it runs', async () => {
    const { estate, request } = blueGreenCase(PAIR, {}, { aws });
    const earlier = await abortedAt(20, estate, { ...request, targetVersion: '16.15' });
    await earlier.time.runFor(600);
    const stage = await stageOf({ ...estate, ...earlier.model.describeEstate() });

    expect((await runOn(stage, request)).cause).toMatch(/has a green for 16.15/);
    expect((await runOn(stage, { ...request, targetVersion: 'latest-minor' })).result.targetVersion).toBe('16.15');
  });
});

test.each([
  ['reason-only-in-events', /INVALID_CONFIGURATION.*RDS says: Creation .* because too few slots\./],
  ['failed-green-stays-available', /is on 16.13, and not on 17.11.*RDS says: .*too few slots\./],
])('under %s the cause has the reason why green was not made, after a restart too', async (reading, cause) => {
  const failure = { outcome: 'provisioning-fails', message: 'too few slots' };
  const { stage, run } = await under([reading, 'events-refuse-deployment-id'], { id: 'app' }, failure);

  for (const ending of [await run(), await run()])
    expect(ending).toMatchObject({ error: 'BlueGreenFailed', cause: expect.stringMatching(cause) });
  expect(switchovers(stage)).toEqual([]);
});

test.each([
  ['an instance', PAIR],
  ['Aurora', AURORA],
])('degraded replication that only events show stops %s before its tasks', async (_, root) => {
  const degraded = { outcome: 'replication-degraded', message: 'DDL seen.' };
  const { stage, run } = await under(HARMLESS, root, degraded, GREEN_TASKS);

  expect((await run()).cause).toMatch(/replication is degraded.*DDL seen/);
  expect([switchovers(stage), callsOf(stage, 'ecs:RunTask')]).toEqual([[], []]);
});

test('a green that reports nothing is still held by its lag, and by a limit that the request sets', async () => {
  const { stage, request, run } = await under(HARMLESS, PAIR, { lagForSeconds: 900 }, { replicaLagTimeoutMinutes: 2 });

  expect((await run()).cause).toMatch(/51200 MiB, and the limit is 500 MiB.*maxSlotLagMebibytes/);
  await stage.time.runFor(900);
  expect((await run({ ...request, maxSlotLagMebibytes: 100 })).cause).toMatch(/192 MiB, and the limit is 100 MiB/);
  expect(switchovers(stage)).toEqual([]);
  expect((await run({ ...request, maxSlotLagMebibytes: 200 })).cause).toBeUndefined();
});

test.each([
  ['rollback-resets-rows', { status: 'SUCCEEDED' }],
  [
    'rollback-is-final',
    { error: 'SwitchoverFailed', cause: expect.stringMatching(/SWITCHOVER_FAILED.*still on blue.*delete green/) },
  ],
])('under %s a rollback is reported, and the next start has one more try', async (reading, second) => {
  const script = { switchovers: [{ outcome: 'rolls-back', message: 'a long write' }, {}] };
  const { run, violations } = await under([reading, 'events-refuse-deployment-id'], PAIR, script);

  expect((await run()).cause).toMatch(/rolled back.*a long write/s);
  expect([await run(), violations()]).toMatchObject([second, []]);
});

test('the switchover waits until auto scaling has removed the reader that it added', async () => {
  const { stage, run, violations } = await under(['auto-scaling-adds-a-reader'], AURORA, {}, GREEN_TASKS);
  const { cause, result } = await run();

  expect([cause, violations(), result.databases.map(({ id }) => id)]).toEqual([
    undefined,
    [],
    ['app', 'app-1', 'app-2'],
  ]);
  expect(switchovers(stage)[0].at).toBeGreaterThan(1000);
});

test.each([
  ['an instance on the default group', { id: 'app' }, {}],
  ['an instance that leaves its custom group', { id: 'app', group: 'own' }, { accept: ['default-parameters'] }],
  ['Aurora with one custom member', { ...AURORA, memberGroups: ['own'] }, { accept: ['default-parameters'] }],
  ['carried parameters', { id: 'app' }, { carryParameters: true }],
])('a major in place needs no unused default group: %s', async (_, root, fields) => {
  const { request } = blueGreenCase(root);
  const estate = estateOf(root, { aws: ['unused-default-group-is-missing'] });
  const { targetVersion } = request;
  const { stage, cause } = await rollout(estate, {
    database: 'app',
    targetVersion,
    allowMajor: true,
    snapshot: false,
    ...fields,
  });

  expect([cause, refusals(stage), groupsIn(stage).app]).toEqual([
    undefined,
    [],
    expect.stringMatching(/^default\..* in-sync$/),
  ]);
});
