// The table items, executions and AWS calls here are each release's own. This version takes over from them.
import { served } from '../cli/harness';
import { changes, groupsIn, runOn, stageOf } from '../support/workflow';
import { restore } from './restore';
import { RELEASES } from './situations';

const TASKS = ['run bootstrap:1', 'run migrate:1'];
const GROUPS = ['attach read', 'reboot read', 'reboot app'];

async function startAgain(release, situation, laterSeconds) {
  const { estate, request } = RELEASES[release][situation];
  const stage = await stageOf(estate);
  await restore(stage, release, situation);
  const before = changes(stage).length;
  await stage.time.runFor(laterSeconds);
  const ending = await runOn(stage, request);
  return { stage, ...ending, changed: changes(stage).slice(before) };
}

const TIMES = [
  ['at once', 0],
  ['half an hour later', 1800],
];

describe.each(Object.keys(RELEASES).flatMap((release) => TIMES.map((time) => [release, ...time])))(
  'a rollout that %s left, started again %s',
  (release, _when, seconds) => {
    test.each([
      ['upgrading a replica', ['app@16.15', ...TASKS]],
      ['taking the snapshot', ['app@17.11', ...GROUPS, ...TASKS], '17'],
      ['in a major, with groups to attach', [...GROUPS, ...TASKS], '17'],
      ['between two majors, with a reboot to do', ['reboot app', 'app@18.6', ...GROUPS, ...TASKS], '18'],
      ['running the migration', []],
      ['failed on the migration', ['run migrate:1']],
      ['finished', []],
    ])('%s does only what is left', async (situation, left, ...[major]) => {
      const { stage, status, changed } = await startAgain(release, situation, seconds);

      expect([status, changed]).toEqual(['SUCCEEDED', left]);
      if (major) expect(groupsIn(stage)).toEqual({ app: `app-${major} in-sync`, read: `read-${major} in-sync` });
    });

    test.each([
      ['upgrading a primary that breaks its replica', 'UpgradeFailed'],
      ['failed on lag between two majors', 'ReplicaLagging'],
    ])('%s still ends in %s', async (situation, expected) => {
      const { error, changed } = await startAgain(release, situation, seconds);

      expect([error, changed]).toEqual([expected, []]);
    });
  },
);

describe.each(TIMES)('what 8f97dfc left of its later capabilities, started again %s', (_when, seconds) => {
  test.each([
    ['making green', ['attach read-green', 'reboot read-green', 'switchover green'], 'changed'],
    ['rebooting green', ['switchover green'], 'changed'],
    ['switching over', [], 'changed'],
    ['switched over', [], 'unchanged'],
    ["upgrading a trial's copy", ['copy@17.11', 'reboot copy'], 'trial'],
    ["in a fleet's first ring", ['prod-a@16.15'], 'changed'],
    ["in a fleet's last ring", [], expect.stringContaining('changed')],
  ])('%s does only what is left', async (situation, left, outcome) => {
    const { cause, result, changed } = await startAgain('8f97dfc', situation, seconds);

    const named = changed.map((change) =>
      change.replace(/-green-\w{6}/, '-green').replace(/rds-rollout-trial-[^@]+/, 'copy'),
    );
    expect([cause, named, result.outcome]).toEqual([undefined, left, outcome]);
  });
});

describe.each(Object.keys(RELEASES))('with an execution of %s', (release) => {
  async function servedAt(situation) {
    const world = await served(RELEASES[release][situation].estate);
    await restore(world.stage, release, situation);
    return world;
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
