import { callsOnProduction, INSTANCE, trialEstate } from '../features/trial/estates';
import { QUICKLY, served } from './harness';

const MINOR = ['--database', 'app', '--to', 'latest-minor'];

test('start --trial keeps its copy for cleanup to find, and plan then quotes its time', async () => {
  const { stage, run, json } = await served(trialEstate(INSTANCE));
  expect((await run(['plan', ...MINOR])).stdout).toMatch(/Downtime: .*typical range/);

  const request = { database: 'app', targetVersion: 'latest-minor', trial: { keepHours: 24 } };
  const started = await run(['start', '--trial', '--yes', ...QUICKLY], { request, seconds: 5 });

  expect(started).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Make a copy .*The trial would take 3 steps.*The trial passed.*kept for 24 hours/s),
  });
  expect(callsOnProduction(stage)).toEqual([]);
  expect((await run(['plan', ...MINOR, '--format', 'markdown'])).stdout).toMatch(/Downtime: .*trial of 2026-03-02/);
  expect((await json(['cleanup'])).leftovers).toMatchObject([{ kind: 'trial-copy', of: 'app', obstacles: [] }]);
});
