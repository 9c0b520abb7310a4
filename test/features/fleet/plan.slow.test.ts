import { served } from '../../cli/harness';
import { devThenProd, fleetEstate, tagged } from '../../support/fleets';
import { changes, runOn, stageOf } from '../../support/workflow';

const BROKEN = { StatusInfos: [{ StatusType: 'read replication', Normal: false, Status: 'terminated' }] };
const withBrokenReplica = [
  tagged('dev-a'),
  tagged('prod-a'),
  tagged('prod-b', { replicas: [{ id: 'read', fields: BROKEN }] }),
];
const SUNDAY = { weekly: 'sun:02:00-sun:02:30', timeZone: 'UTC' };
const SUNDAY_SECONDS = 489_600;
const timesOf = (stage, action) =>
  stage.model.calls.filter((call) => call.action === `rds:${action}`).map(({ at }) => at);
const said = (execution) => JSON.stringify([execution.error, execution.cause]);

test('a tree that would be refused refuses the fleet at its start, unless maxFailures or exclude allows for it', async () => {
  const stage = await stageOf(fleetEstate(withBrokenReplica));
  expect(said(await runOn(stage, devThenProd()))).toMatch(/PreflightFailed.*prod-b \(ring prod\): .*read/);
  expect(changes(stage)).toEqual([]);

  const plan = (prod) => runOn(stage, devThenProd({}, prod, { dryRun: true }));
  expect((await plan({ maxFailures: 1 })).result.warnings.join()).toContain('Would fail, within maxFailures: prod-b');
  expect((await plan({ exclude: ['*-b'] })).result.rings[1].trees.map(({ id }) => id)).toEqual(['prod-a']);
  expect(said(await plan({ exclude: ['read'] }))).toContain('part of the tree of prod-b');
  expect(said(await plan({ engines: ['mysql'] }))).toContain('It takes only mysql');
});

test('refusals within maxFailures refuse the fleet if they leave a later ring with an untried version', async () => {
  const stage = await stageOf(
    fleetEstate([tagged('dev-a', { replicas: [{ id: 'read', fields: BROKEN }] }), tagged('prod-a')]),
  );
  const plan = (prod) => runOn(stage, devThenProd({ maxFailures: 1 }, prod, { dryRun: true }));

  expect(said(await plan({}))).toMatch(/PreflightFailed.*ring prod would be held back.*dev-a \(ring dev\): .*read/);
  expect((await plan({ accept: ['untried-version'] })).status).toBe('SUCCEEDED');
});

test("a plan has replicas, downtime and dates, a ring keeps the request's freezes, and a bake can outlast a date", async () => {
  const stage = await stageOf(fleetEstate([tagged('dev-a'), tagged('prod-a', { replicas: [{ id: 'read' }] })]));
  const window = { except: [{ from: '2026-03-07T00:00Z', until: '2026-03-09T00:00Z' }] };
  const { result } = await runOn(stage, devThenProd({}, { window: SUNDAY }, { window, dryRun: true }));
  expect(result.rings[1].trees).toMatchObject([
    {
      replicas: ['read'],
      downtime: expect.stringContaining('typically 5m'),
      startsAt: expect.stringContaining('2026-03-15T02:00'),
    },
  ]);

  const tooSoon = devThenProd({ bakeMinutes: 600 }, { window: { until: '2026-03-02T18:00Z' } });
  expect(said(await runOn(stage, tooSoon))).toMatch(/WindowMissed.*Ring prod cannot begin before/);
  expect(changes(stage)).toEqual([]);
});

test('checking goes on where throttling stopped it, and asks for what the trees share only once', async () => {
  const faults = [{ action: 'rds:DescribeOrderableDBInstanceOptions', error: 'Throttling', times: 7 }];
  const roots = Array.from({ length: 20 }, (_, index) => tagged(`dev-${index}`));
  const stage = await stageOf(fleetEstate([...roots, tagged('prod-a')], { faults }));
  const { result } = await runOn(stage, devThenProd({}, {}, { dryRun: true }));

  expect(result.rings.flatMap(({ trees }) => trees).filter(({ downtime }) => downtime)).toHaveLength(21);
  expect(timesOf(stage, 'DescribeOrderableDBInstanceOptions')).toHaveLength(8);
  expect(timesOf(stage, 'DescribeDBInstances').length).toBeLessThan(10);
});

const byBlueGreen = devThenProd({ strategy: 'in-place' }, { window: SUNDAY, atOnce: 1 }, { strategy: 'blue-green' });
const TWO_IN_PROD = [tagged('dev-a'), tagged('prod-a'), tagged('prod-b')];

test('greens are made the day before and share one window, and the report has downtime and ways back', async () => {
  const { stage, json } = await served(fleetEstate(TWO_IN_PROD));
  const execution = stage.start(byBlueGreen);
  await stage.finish(execution);

  const hoursBefore = (action) => timesOf(stage, action).map((at) => Math.ceil((SUNDAY_SECONDS - at) / 3600) + 0);
  expect(hoursBefore('CreateBlueGreenDeployment')).toEqual([24, 24]);
  expect(hoursBefore('SwitchoverBlueGreenDeployment')).toEqual([0, 0]);
  const [dev, prod] = (await json(['report', execution.arn])).rollout.rings;
  expect(dev.trees).toMatchObject([
    { downtime: expect.stringMatching(/^up to/), wayBack: { summary: expect.any(String) } },
  ]);
  expect(JSON.stringify(prod.trees[1])).toMatch(/"green":.*"downtime":"up to \d+ s".*prod-b-old1/);
});

test("an earlier ring's alarm still stops a ring whose greens are waiting, and the cause names them", async () => {
  const alarms = { errors: { raisedAt: SUNDAY_SECONDS - 3600 } };
  const stage = await stageOf(fleetEstate(TWO_IN_PROD, { alarms }));

  expect(said(await runOn(stage, byBlueGreen))).toMatch(/AlarmRaised.*made a green for prod-a and prod-b/);
  expect(timesOf(stage, 'SwitchoverBlueGreenDeployment')).toEqual([]);
});
