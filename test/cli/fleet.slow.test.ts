import { RDSClient, RemoveTagsFromResourceCommand } from '@aws-sdk/client-rds';
import { estateOf, PAIR, REGION, rdsArn } from '../support/estates';
import { alarmArn, devThenProd, fleetEstate, tagged } from '../support/fleets';
import { major } from '../support/support-dates';
import { changes, rollout } from '../support/workflow';
import { QUICKLY, served } from './harness';

const FAR = 'eu-west-1';
const ESTATE = fleetEstate([tagged('dev-a'), tagged('dev-b'), tagged('prod-a', { region: FAR })]);
const request = devThenProd({ atOnce: 1 }, { regions: [REGION, FAR], approval: {} });

/** Two plans are made moments apart, so their times can be compared only from each one's start. */
function timedFromFirstTree(rings) {
  const first = Date.parse(rings[0].trees[0].startsAt);
  return JSON.parse(JSON.stringify(rings), (key, value) => (key === 'startsAt' ? Date.parse(value) - first : value));
}

test('plan shows every ring, tree and version, and what capture records plans the same', async () => {
  const { run, json } = await served(ESTATE);
  const { code, stdout } = await run(['plan'], { request });
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(
      /Ring dev.*2 waiting\.\n.*dev-a.*16.13 -> 16.15.*bakes for 10m.*prod-a +eu-west-1.*Ring prod waits for approval/s,
    ),
  ]);
  expect((await run(['plan', '--format', 'markdown'], { request })).stdout).toContain(
    '| prod-a | eu-west-1 | postgres |',
  );

  const captured = JSON.parse((await run(['capture'], { request })).stdout);
  expect(timedFromFirstTree((await rollout(captured, { ...request, dryRun: true })).result.rings)).toEqual(
    timedFromFirstTree((await json(['plan'], { request })).rings),
  );
});

test('stop lets the tree in flight finish, and a new start goes on through approval to the end', async () => {
  const { stage, run, executions } = await served(ESTATE);
  await run(['start', '-y', '--no-wait'], { request });
  expect((await run(['stop'])).stdout).toMatch(/^fleet-\S+ will let what is in flight finish/);
  await stage.finish(executions()[0]);
  expect([executions().map(({ error, status }) => error ?? status), changes(stage)]).toEqual([
    ['RolloutStopped', 'SUCCEEDED'],
    ['dev-a@16.15'],
  ]);

  await run(['start', '-y', '--no-wait'], { request });
  await stage.time.runFor(900);
  expect((await run(['approve', '-y'])).stdout).toContain('Upgrade prod-a (ring prod, eu-west-1) from 16.13 to 16.15.');
  const { code, stdout } = await run(['watch', executions()[2].name, ...QUICKLY], { seconds: 1 });
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/Ring prod: 1 running. Running: prod-a.*SUCCEEDED.*dev-a.*unchanged.*Approved by/s),
  ]);
});

test('capture records an alarm that a ring names in a region without databases', async () => {
  const AlarmArn = alarmArn('global', 'us-east-1');
  const { run } = await served({ ...ESTATE, MetricAlarms: [{ AlarmArn }] });
  const { stdout } = await run(['capture'], { request: devThenProd({ alarms: [AlarmArn] }) });
  expect(JSON.parse(stdout).MetricAlarms).toMatchObject([{ AlarmArn }]);
});

test('stop says that trees run on, where a paused fleet has adopted some', async () => {
  const { stage, run } = await served(fleetEstate([tagged('dev-a'), tagged('prod-a')]));
  const first = stage.start(devThenProd());
  await stage.time.runFor(5);
  stage.engine.stop(first);
  const { name } = stage.start(devThenProd({ approval: {} }));
  await stage.time.runFor(1);
  expect((await run(['stop', name])).stdout).toContain('left 1 replica tree in flight');
});

test('a tree in flight that has left its ring holds the fleet up', async () => {
  const { stage, json, environment } = await served(ESTATE);
  const first = stage.start(request);
  await stage.time.runFor(5);
  stage.engine.stop(first);
  const rds = new RDSClient({ endpoint: environment.AWS_ENDPOINT_URL, region: REGION });
  await rds.send(new RemoveTagsFromResourceCommand({ ResourceName: rdsArn('db', 'dev-a'), TagKeys: ['env'] }));
  rds.destroy();
  expect((await json(['plan'], { request })).cause).toMatch(/rollout of dev-a is still running.*no ring holds/);
});

test('the report of a fleet that failed has every tree, with its execution', async () => {
  const failing = { databases: { 'dev-b': { outcome: 'reverts', message: 'no room' } } };
  const { stage, run } = await served(fleetEstate([tagged('dev-a'), tagged('dev-b'), tagged('prod-a')], failing));
  const { name } = await stage.finish(stage.start(devThenProd()));
  const { stdout } = await run(['report', name]);
  expect(stdout).toMatch(
    /^\| dev-a .* upgraded \| down up to \d+s \|$.*^\| dev-a \| dev \| \d+s \| dev-a-fleet-\w+ /ms,
  );
  expect(stdout).toMatch(/^\| dev-b \| dev .*no room/m);
  expect(stdout).toMatch(/^dev-a +[█·]{40} .*ring dev, to 16.15\ndev-b +[█·]{40} .*\(failed\)$/m);
  expect(stdout).toMatch(/^\| prod-a .* not started /m);
});

test.each([
  [170, [expect.stringMatching(/^Standard support for postgres 16 ends on/)]],
  [190, []],
])("plan warns if the target's standard support ends soon: in %i days", async (days, warnings) => {
  const ends = new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
  const { json } = await served(estateOf(PAIR, {}, { DBMajorEngineVersions: [major('postgres', '16', ends)] }));
  expect((await json(['plan', '--database', 'app', '--to', '16.15'])).warnings).toEqual(warnings);
});
