import { ACCOUNT, estateOf, NOW, PAIR, REGION } from '../support/estates';
import { changes, runOn, stageOf } from '../support/workflow';

const occurrenceAt = (time) => ({
  database: 'app',
  targetVersion: '16.15',
  schedule: { arn: `arn:aws:scheduler:${REGION}:${ACCOUNT}:schedule/default/weekly`, time },
});

test.each(['FAILED', 'ABORTED'])(
  'the input of an occurrence that ended %s fails, and points to retry',
  async (status) => {
    const stage = await stageOf(estateOf(PAIR, { databases: { read: { outcome: 'reverts' } } }));
    const first = stage.start(occurrenceAt(NOW));
    await stage.time.runFor(10);
    if (status === 'ABORTED') stage.engine.stop(first);
    await stage.finish(first);

    expect(await runOn(stage, occurrenceAt(NOW))).toMatchObject({
      error: 'PreflightFailed',
      cause: expect.stringMatching(new RegExp(`ended ${status}.*rds-rollout retry ${first.name}`, 's')),
    });
    expect(changes(stage)).toEqual(['read@16.15']);
  },
);

test('neither a dry run nor a start ahead of its time uses up an occurrence', async () => {
  const stage = await stageOf(estateOf(PAIR));
  const input = occurrenceAt('2026-03-02T10:30:00Z');
  expect((await runOn(stage, input)).cause).toMatch(/schedule.time is .* away/);
  await stage.time.runFor(30 * 60);
  expect((await runOn(stage, { ...input, dryRun: true })).result.outcome).toBe('planned');

  expect((await runOn(stage, input)).result.outcome).toBe('changed');
});
