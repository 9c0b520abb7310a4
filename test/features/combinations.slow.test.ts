// Capabilities that have tests of their own, used together.
import { blueGreenCase } from '../support/blue-green';
import { estateOf, NOW, versions } from '../support/estates';
import { fleetEstate, tagged } from '../support/fleets';
import { templateOf } from '../support/synth';
import {
  abortedAt,
  callsOf,
  changes,
  endingOf,
  groupsIn,
  rollout,
  runOn,
  stageOf,
  versionsIn,
} from '../support/workflow';
import { carrying, POSTGRES_GROUPS } from './parameters/estates';
import { callsOnProduction, INSTANCE, trialEstate, untilIdle } from './trial/estates';

const SCHEDULE = { arn: 'weekly', time: NOW };
const BLUE_GREEN = ['create green', 'switchover green'];
const treesOf = ({ rings }) => rings.flatMap(({ trees }) => trees.map(({ id, status }) => `${id} ${status}`));

describe.each([
  ['an instance', {}],
  ['an Aurora cluster', { engine: 'aurora-postgresql', members: 1 }],
])('a blue/green ring of %s', (_, shape) => {
  const { estate, request: own } = blueGreenCase(tagged('dev-a', shape));
  const { database, strategy, ...shared } = own;
  const request = { ...shared, rings: [{ name: 'dev', tags: { env: 'dev' }, strategy }] };

  test('is refused before any tree starts by a deployment without blueGreen', async () => {
    const template = templateOf({ databases: ['*'], fleets: true });
    const { stage, error, cause } = await rollout(estate, request, { template });

    expect([error, stage.engine.executions.size]).toEqual(['PreflightFailed', 1]);
    expect(cause).toContain('Ring dev needs blueGreen');
  });

  test('takes neither green nor old blue for a tree of its own when it is started again', async () => {
    const stage = await abortedAt(20, estate, request);
    expect(changes(stage)).toEqual(['create green']);
    const { result, cause } = await runOn(stage, request);
    expect(cause).toBeUndefined();
    expect(treesOf(result)).toEqual(['dev-a upgraded']);
    expect(versionsIn(stage)['dev-a']).toBe(request.targetVersion);

    const { result: again } = await runOn(stage, request);
    expect([again.outcome, treesOf(again), changes(stage)]).toEqual(['unchanged', ['dev-a unchanged'], BLUE_GREEN]);
    expect(again.warnings).toEqual([expect.stringContaining('passes over dev-a-old1')]);
    expect(result.warnings.join()).toContain('kept and billed');
  });
});

test('the trees of a fleet share one carried group, although two make it at once', async () => {
  const roots = ['dev-a', 'dev-b', 'prod-a'].map((id) => tagged(id, { group: 'app-16' }));
  const rings = ['dev', 'prod'].map((env) => ({ name: env, tags: { env } }));
  const request = carrying('17', { database: undefined, snapshot: false, rings });
  const { stage, result, cause } = await rollout(fleetEstate(roots, {}, POSTGRES_GROUPS), request);
  expect(cause).toBeUndefined();
  expect(treesOf(result)).toEqual(['dev-a upgraded', 'dev-b upgraded', 'prod-a upgraded']);
  expect([...new Set(Object.values(groupsIn(stage)))]).toEqual([
    expect.stringMatching(/^rds-rollout-app-16-postgres17-\w+ in-sync$/),
  ]);
  expect(result.warnings.join()).toMatch(/dev-a and dev-b: Run ANALYZE/);
});

test("a schedule's blue/green request switches over once, and its trial touches only a copy", async () => {
  const { estate, request } = blueGreenCase({ id: 'app' });
  const stage = await stageOf(estate);
  const trial = stage.start({ ...request, trial: true, schedule: { ...SCHEDULE, arn: 'trial' } });
  await untilIdle(stage);
  expect(endingOf(trial)).toMatchObject({ cause: undefined, result: { outcome: 'trial' } });
  expect([callsOnProduction(stage), versionsIn(stage)]).toEqual([[], { app: '16.13' }]);

  const before = changes(stage).length;
  const now = () => ({ ...request, schedule: { ...SCHEDULE, time: new Date(stage.time.now).toISOString() } });
  const first = now();
  const endings = [await runOn(stage, first), await runOn(stage, first), await runOn(stage, now())];
  expect(endings.map(({ result, cause }) => cause ?? result.outcome)).toEqual(['changed', 'skipped', 'unchanged']);
  expect([changes(stage).slice(before), versionsIn(stage)]).toEqual([
    BLUE_GREEN,
    { app: '17.11', 'app-old1': '16.13' },
  ]);
});

test('the real run uses the group that its trial carried', async () => {
  const stage = await stageOf(trialEstate(INSTANCE, {}, POSTGRES_GROUPS));
  const trial = stage.start(carrying('17', { trial: true }));
  await untilIdle(stage);
  const { result, cause } = endingOf(trial);
  expect(cause).toBeUndefined();
  expect(groupsIn(stage)).toEqual({ app: 'app-16 in-sync', read: 'app-16 in-sync' });
  const [{ name }] = result.parameterGroups;

  expect((await runOn(stage, carrying('17'))).result.outcome).toBe('changed');
  expect(groupsIn(stage)).toEqual({ app: `${name} in-sync`, read: `${name} in-sync` });
  for (const action of ['rds:CreateDBParameterGroup', 'rds:ModifyDBParameterGroup'])
    expect(callsOf(stage, action)).toHaveLength(1);
});

test('a major on a default group warns of TLS without carryParameters, and reads no parameters for it', async () => {
  const estate = estateOf({ id: 'app', version: '14.9' }, {}, versions('postgres', { '14.9': ['17.11'] }));
  const { stage, result } = await rollout(estate, {
    database: 'app',
    targetVersion: '17',
    allowMajor: true,
    dryRun: true,
  });
  expect(result.warnings.join()).toMatch(/rds.force_ssl is 1 by default from postgres15.*without TLS/);
  expect(stage.model.calls.filter(({ action }) => action.endsWith('Parameters'))).toEqual([]);
});

test('a restart after a PostgreSQL major has ended says to run ANALYZE, once', async () => {
  const request = { database: 'app', targetVersion: '17', allowMajor: true, snapshot: false };
  const stage = await abortedAt(10, estateOf({ id: 'app' }), request);
  await stage.time.runFor(600);
  expect(versionsIn(stage)).toEqual({ app: '17.11' });
  expect((await runOn(stage, request)).result.warnings).toEqual([
    expect.stringContaining('ANALYZE'),
    expect.stringContaining('EXTENSION'),
  ]);
  expect((await runOn(stage, request)).result.warnings).toEqual([]);
});
