import { PAIR } from '../features/blue-green/stage';
import { blueGreenCase, GREEN_TASKS } from '../support/blue-green';
import { callsOf } from '../support/workflow';
import { QUICKLY, served } from './harness';

test('a healthy blue/green rollout tells each reader what is true, once', async () => {
  const { estate, request: major } = blueGreenCase(PAIR);
  const request = { ...major, ...GREEN_TASKS, approval: { before: 'switchover' } };
  const { stage, run, json } = await served(estate);
  const plan = (await run(['plan'], { request })).stdout;
  const execution = stage.start(request);
  await stage.time.runUntil(() => stage.model.published.length > 0);
  const green = stage.model.describeEstate().DBInstances.find((found) => /^app-green/.test(found.DBInstanceIdentifier));
  const approval = (await run(['approve', execution.name])).stdout;
  const watched = (await run(['watch', execution.name, ...QUICKLY], { seconds: 5 })).stdout;
  const replayed = (await run(['watch', execution.name])).stdout;
  const report = (await run(['report', execution.name])).stdout;
  const messages = stage.model.published.map(({ Message }) => JSON.parse(Message).default);
  const [question, ending] = [messages[0], messages.at(-1)];

  for (const text of [approval, question]) {
    for (const fact of [
      green.Endpoint.Address,
      green.DbiResourceId,
      'OldestReplicationSlotLag',
      'analyze (analyze:1) has passed',
    ])
      expect(text).toContain(fact);
    expect(text).not.toContain('Skip task');
  }
  const readers = { plan, approval, question, watched, ending, report };
  const whoReads = (pattern) => Object.keys(readers).filter((name) => pattern.test(readers[name]));
  expect(whoReads(/until the switchover\./)).toEqual(['plan']);
  expect(whoReads(/Point-in-time recovery/)).toEqual(['watched', 'ending', 'report']);
  expect(whoReads(/ANALYZE|earlier upgrade/)).toEqual([]);

  expect(replayed).toMatch(
    /Found app.*checks passed.*Green is ready.*Approved by.*Switched over.*Verified.*SUCCEEDED/s,
  );
  expect(replayed.match(/checks passed/g)).toHaveLength(1);
  for (const text of [watched, replayed]) expect(text).not.toMatch(/lock|No switchover|earlier switchover/);
  const { history } = await json(['report', execution.name]);
  expect(history.filter(({ step }) => step === 'Plan and check').length).toBeGreaterThan(3);
});

test('a report that may not read RDS gives no commands for a switchover whose end it did not see', async () => {
  const { estate, request } = blueGreenCase(PAIR);
  const { stage, json, deny } = await served(estate);
  const execution = stage.start(request);
  await stage.time.runUntil(() => callsOf(stage, 'rds:SwitchoverBlueGreenDeployment').length > 0);
  stage.engine.stop(execution, {});
  await stage.time.runFor(1);
  expect((await json(['report', execution.name])).wayBack.summary).toContain('switching over now');

  await stage.time.runFor(600);
  expect((await json(['report', execution.name])).rollout).toMatchObject({
    databases: [{ to: '17.11' }, { to: '17.11' }],
    warnings: expect.arrayContaining([expect.stringContaining('Run ANALYZE')]),
  });
  deny(/^rds:/);
  expect((await json(['report', execution.name])).wayBack).toMatchObject({
    summary: expect.stringContaining('only RDS can tell'),
    steps: [],
  });
});
