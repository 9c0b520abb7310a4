import { blueGreenCase } from '../support/blue-green';
import { runOn, versionsIn } from '../support/workflow';
import { served } from './harness';

test('rollback shows what is lost, goes back with consent, and cleanup then lists the abandoned side', async () => {
  const { estate, request } = blueGreenCase({ id: 'app' }, {}, { databases: { '*': { renameSeconds: 5 } } });
  const { stage, run, json } = await served(estate);
  await runOn(stage, request);

  const refused = await run(['rollback', 'app']);
  expect([refused.code, refused.stdout]).toEqual([1, expect.stringMatching(/17.11 -> 16.13.*lose-writes/s)]);
  expect(refused.stdout).toMatch(/for about 10 to 15 minutes/);

  const { code, stdout } = await run(['rollback', 'app', '--accept', 'lose-writes', '--yes', '--interval', '0.05'], {
    seconds: 30,
  });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/Rolled app back to 16.13.*terraform import/s)]);
  expect(versionsIn(stage).app).toBe('16.13');
  expect((await json(['cleanup'])).leftovers).toMatchObject([{ kind: 'abandoned', of: 'app', obstacles: [] }]);
});
