// Upgrades in place, under the second reading of each thing that AWS leaves open. See docs/verification.md.

import { estateOf, groups, NOW, PAIR, REGION } from '../../support/estates';
import { changes, endingOf, rollout, runOn, stageOf } from '../../support/workflow';
import { byHand } from '../blue-green/stage';

const MINOR = { database: 'app', targetVersion: '16.15' };
const MAJOR = { database: 'app', targetVersion: '17.11', allowMajor: true };
const REMOTE = { id: 'app', replicas: [{ id: 'far', region: 'eu-west-1' }] };
const errorsIn = (stage) => stage.model.calls.flatMap(({ error }) => error ?? []).join();

test.each([
  ['repeated-upgrade-is-refused', 1, 'InvalidParameterCombination'],
  ['repeated-upgrade-is-refused', 3, 'InvalidParameterCombination'],
  ['repeated-upgrade-is-busy', 1, 'InvalidDBInstanceState'],
  ['repeated-upgrade-is-busy', 3, 'InvalidDBInstanceState'],
])('%s: after %d lost replies the upgrade is still followed', async (reading, times, code) => {
  const faults = [{ action: 'rds:ModifyDBInstance', times, loseReply: true }];
  const databases = { '*': { startLagSeconds: 120, showsPending: false } };
  const { stage, cause, result } = await rollout(estateOf({ id: 'app' }, { aws: [reading], faults, databases }), MINOR);

  expect([cause, result.outcome, result.engineVersion]).toEqual([undefined, 'changed', '16.15']);
  expect(errorsIn(stage)).toContain(code);
});

test.each([
  [['failed-upgrade-stays-pending'], /came back on 16.13.* still queued for its maintenance window/],
  [['failed-precheck-shows-no-status'], /did not upgrade it.*a precheck failed/s],
  [['failed-precheck-shows-no-status', 'failed-upgrade-stays-pending'], /did not upgrade it.*still queued/],
  [['upgrade-sends-no-events'], /came back on 16.13/],
])('%j: a failed upgrade is reported within a quarter of an hour, and can be tried again', async (aws, words) => {
  const estate = estateOf(PAIR, { aws, databases: { read: { outcomes: ['reverts', 'succeeds'] } } });
  const { stage, error, cause, seconds } = await rollout(estate, MINOR);
  expect([error, cause, seconds < 900]).toEqual(['UpgradeFailed', expect.stringMatching(words), true]);

  expect((await runOn(stage, MINOR)).cause).toBeUndefined();
  expect(changes(stage)).toEqual(['read@16.15', 'read@16.15', 'app@16.15']);
});

test.each([
  [[], 'given-up', true],
  [['major-upgrades-remote-replicas'], 'upgraded', false],
])('%j: the result says that a replica in another region is %s', async (aws, status, isLost) => {
  const { result } = await rollout(estateOf(REMOTE, { aws }), { ...MAJOR, accept: ['replica-loss'] });

  expect(result.databases[1].status).toBe(status);
  expect(result.warnings.some((warning) => warning.includes('Recreate'))).toBe(isLost);
});

test("lost-replica-blocks-upgrade: the rollout fails in RDS's words, with nothing upgraded", async () => {
  const estate = estateOf(REMOTE, { aws: ['lost-replica-blocks-upgrade'] });
  const { stage, cause } = await rollout(estate, { ...MAJOR, accept: ['replica-loss'] });

  expect([cause, changes(stage)]).toEqual([expect.stringContaining('need to be upgraded: far'), ['snapshot app']]);
});

test("global-minor-needs-detaching: the rollout fails in RDS's words, and says where each region stands", async () => {
  const far = { id: 'far', region: 'eu-west-1', members: 1 };
  const root = { id: 'near', engine: 'aurora-mysql', members: 1, global: 'app', replicas: [far] };
  const estate = estateOf(root, { aws: ['global-minor-needs-detaching'] });
  const { error, cause } = await rollout(estate, { database: 'app', targetVersion: 'latest-minor' });

  expect([error, cause]).toEqual(['UpgradeFailed', expect.stringMatching(/Remove the secondary.*Versions now/s)]);
});

test('source-omits-cluster-replica: the replica is upgraded first, and a major needs consent to lose it', async () => {
  const root = { id: 'app', replicas: [{ id: 'read', members: 3 }] };
  const { stage, cause } = await rollout(estateOf(root, { aws: ['source-omits-cluster-replica'] }), MAJOR);
  expect(cause).toContain('replica-loss');

  await runOn(stage, MINOR);
  expect(changes(stage)).toEqual(['read@16.15', 'app@16.15']);
});

test('empty-filter-is-not-found: an upgrade succeeds, and a missing resource id is skipped', async () => {
  const { stage, result } = await rollout(estateOf(PAIR, { aws: ['empty-filter-is-not-found'] }), MINOR);
  expect([result.outcome, errorsIn(stage)]).toEqual(['changed', expect.stringContaining('DBClusterNotFoundFault')]);

  expect((await runOn(stage, { ...MINOR, database: 'db-GONE', ifMissing: 'skip' })).result.outcome).toBe('skipped');
});

test('new-snapshot-shows-late: one snapshot is taken', async () => {
  const estate = estateOf(
    { id: 'app' },
    { aws: ['new-snapshot-shows-late'], databases: { app: { snapshotSeconds: 90 } } },
  );
  const { stage, result } = await rollout(estate, MAJOR);

  expect([changes(stage), result.snapshots.length]).toEqual([['snapshot app', 'app@17.11'], 1]);
  expect(errorsIn(stage)).toContain('DBSnapshotNotFound');
});

test('new-execution-shows-late: a new execution keeps its lock and its occurrence', async () => {
  const stage = await stageOf(estateOf(PAIR, { aws: ['new-execution-shows-late'] }));
  const schedule = { arn: `arn:aws:scheduler:${REGION}:111122223333:schedule/default/weekly`, time: NOW };
  const first = stage.start({ ...MINOR, schedule });
  await stage.time.runFor(1);

  expect((await runOn(stage, MINOR)).error).toBe('RolloutInProgress');
  expect((await runOn(stage, { ...MINOR, schedule })).result.outcome).toBe('skipped');
  expect([endingOf(await stage.finish(first)).status, errorsIn(stage)]).toEqual([
    'SUCCEEDED',
    expect.stringContaining('ExecutionDoesNotExist'),
  ]);
});

test('a group that is still pending-reboot after its reboot fails the rollout, and stays due', async () => {
  const estate = estateOf({ id: 'app', group: 'old' }, {}, groups({ old: 'postgres16', new: 'postgres17' }));
  estate.DBParameterGroups[1].Parameters = [
    { ParameterName: 'max_connections', ParameterValue: '200', Source: 'user' },
  ];
  const stage = await stageOf(estate);
  const request = { ...MAJOR, parameterGroups: { old: 'new' } };
  // Someone changes a static parameter between the end of the reboot and the workflow's next look.
  const handle = stage.model.handle.bind(stage.model);
  const spy = jest.spyOn(stage.model, 'handle').mockImplementation(async (call) => {
    const reply = await handle(call);
    if (!stage.model.activity().some(({ kind, end }) => kind === 'reboot' && end)) return reply;
    spy.mockRestore();
    await byHand(stage, 'ModifyDBParameterGroup', {
      DBParameterGroupName: 'new',
      'Parameters.Parameter.1.ParameterName': 'max_connections',
      'Parameters.Parameter.1.ParameterValue': '500',
      'Parameters.Parameter.1.ApplyMethod': 'pending-reboot',
    });
    return call.body.includes('DescribeDBInstances') ? handle(call) : reply;
  });
  expect((await runOn(stage, request)).cause).toContain('still shows pending-reboot');

  expect((await runOn(stage, request)).cause).toBeUndefined();
  expect(changes(stage).filter((change) => change === 'reboot app')).toHaveLength(2);
});
