// The table items, executions and AWS calls here are the first release's own. This version takes over from them.
import { served } from '../cli/harness';
import { changes, groupsIn, runOn, stageOf } from '../support/workflow';
import { restore } from './restore';
import { SITUATIONS } from './situations';

const TASKS = ['run bootstrap:1', 'run migrate:1'];
const GROUPS = ['attach read', 'reboot read', 'reboot app'];

async function startAgain(situation, laterSeconds) {
  const { estate, request } = SITUATIONS[situation];
  const stage = await stageOf(estate);
  await restore(stage, situation);
  const before = changes(stage).length;
  await stage.time.runFor(laterSeconds);
  const ending = await runOn(stage, request);
  return { stage, ...ending, changed: changes(stage).slice(before) };
}

describe.each([
  ['at once', 0],
  ['half an hour later', 1800],
])('started again %s, a rollout that the first release left', (_when, seconds) => {
  test.each([
    ['upgrading a replica', ['app@16.15', ...TASKS]],
    ['taking the snapshot', ['app@17.11', ...GROUPS, ...TASKS], '17'],
    ['in a major, with groups to attach', [...GROUPS, ...TASKS], '17'],
    ['between two majors, with a reboot to do', ['reboot app', 'app@18.6', ...GROUPS, ...TASKS], '18'],
    ['running the migration', []],
    ['failed on the migration', ['run migrate:1']],
    ['finished', []],
  ])('%s does only what is left', async (situation, left, ...[major]) => {
    const { stage, status, changed } = await startAgain(situation, seconds);

    expect([status, changed]).toEqual(['SUCCEEDED', left]);
    if (major) expect(groupsIn(stage)).toEqual({ app: `app-${major} in-sync`, read: `read-${major} in-sync` });
  });

  test.each([
    ['upgrading a primary that breaks its replica', 'UpgradeFailed'],
    ['failed on lag between two majors', 'ReplicaLagging'],
  ])('%s still ends in %s', async (situation, expected) => {
    const { error, changed } = await startAgain(situation, seconds);

    expect([error, changed]).toEqual([expected, []]);
  });
});

describe('with an execution of the first release', () => {
  async function servedAt(situation) {
    const world = await served(SITUATIONS[situation].estate);
    return { ...world, execution: await restore(world.stage, situation) };
  }

  test('that still runs, its lock turns a new one away', async () => {
    const { stage } = await servedAt('awaiting approval');

    expect((await runOn(stage, { database: 'app' })).error).toBe('RolloutInProgress');
  });

  test('the CLI shows its ledger', async () => {
    const failed = await servedAt('failed on the migration');

    expect(await failed.json(['status'])).toMatchObject({
      ledger: [
        { task: 'bootstrap', outcome: 'succeeded' },
        { task: 'migrate', outcome: 'failed' },
      ],
    });
  });
});
