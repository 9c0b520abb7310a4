import { restore } from '../../released/restore';
import { RELEASES } from '../../released/situations';
import { treeIn } from '../../simulation/rollback-invariants';
import { REGION } from '../../support/estates';
import { proxyOf } from '../../support/proxies';
import { callsOf, changes, endingOf, groupsIn, runOn, stageOf } from '../../support/workflow';
import { byHand } from '../blue-green/stage';
import { AURORA, abortedAfterRenames, DEPLOY, IN_PLACE, PAIR, ROLL_BACK, renames, upgraded } from './stage';

const DAY = 86_400;
const CHAIN = { id: 'app', engine: 'mysql', replicas: [{ id: 'read', group: 'other', replicas: [{ id: 'far' }] }] };
const MINOR = { targetVersion: '16.15', parameterGroups: undefined, optionGroups: undefined };
const AURORA_MYSQL_MINOR = { ...MINOR, ...IN_PLACE, targetVersion: '5.7.mysql_aurora.2.12.4' };
const LATE = { simulate: { aws: ['rename-starts-late', 'copy-is-backed-up-after-available'] } };
const described = (stage, name) =>
  stage.model.describeEstate().DBInstances.find(({ DBInstanceIdentifier }) => DBInstanceIdentifier === name);

test.each([
  ['Aurora after blue/green', AURORA, {}, LATE],
  ['Aurora after a major in place', AURORA, IN_PLACE, {}],
  [
    'an Aurora MySQL minor, from its snapshot',
    { id: 'app', engine: 'aurora-mysql', members: 1 },
    { ...AURORA_MYSQL_MINOR, snapshot: true },
    {},
  ],
  ['a chain of MySQL replicas after a major in place', CHAIN, IN_PLACE, LATE],
  ['a partial switchover', PAIR, {}, { blueGreen: { switchovers: [{ outcome: 'partial' }] } }],
])('%s goes back with every name and group', async (name, root, fields, setting) => {
  const { stage, run, wrongs, original } = await upgraded(root, fields, setting);
  const { cause } = await run();

  const tree = treeIn(stage, 'app');
  expect([cause, tree.app.version]).toEqual([undefined, original.app.version]);
  expect(Object.keys(tree).sort()).toEqual(Object.keys(original).sort());
  // The green replica of a partial switchover never had a production name.
  expect(wrongs().filter((wrong) => !(name.includes('partial') && wrong.includes('-green-')))).toEqual([]);
  if (root === CHAIN) expect(groupsIn(stage)).toMatchObject({ read: 'other in-sync', far: 'default.mysql5.7 in-sync' });
  if (root === AURORA) expect(groupsIn(stage)).toMatchObject({ app: 'own in-sync', 'app-1': 'other in-sync' });
});

test('a restore has production’s network, protection and tags, and falls before the upgrade’s call', async () => {
  const fields = {
    DBSubnetGroup: { DBSubnetGroupName: 'private' },
    VpcSecurityGroups: [{ VpcSecurityGroupId: 'sg-1', Status: 'active' }],
    TagList: [{ Key: 'team', Value: 'shop' }],
    MultiAZ: true,
    DeletionProtection: true,
    PubliclyAccessible: false,
    MaxAllocatedStorage: 900,
    PreferredMaintenanceWindow: 'sun:02:00-sun:03:00',
  };
  const { stage, run } = await upgraded({ id: 'app', fields }, { ...IN_PLACE, ...MINOR });
  const { result } = await run();

  expect(described(stage, 'app')).toMatchObject({ ...fields, EngineVersion: '16.13' });
  const [upgrade] = callsOf(stage, 'rds:ModifyDBInstance');
  const [{ input, error }] = callsOf(stage, 'rds:RestoreDBInstanceToPointInTime');
  expect([error, stage.time.secondsAt(new Date(input.RestoreTime).getTime())]).toEqual([
    undefined,
    Math.floor(upgrade.at),
  ]);
  expect(described(stage, result.rollback.abandoned[0]).TagList).toContainEqual({
    Key: 'rds-rollout:abandoned-name',
    Value: 'app',
  });
});

test('once the backups have expired it restores the snapshot, and says that more is lost', async () => {
  const { stage, run, wrongs } = await upgraded({ id: 'app' }, IN_PLACE);
  await stage.time.runFor(8 * DAY);
  const { result } = await run();

  expect([result.rollback.loses, wrongs()]).toEqual([expect.stringMatching(/since the snapshot rollout-app/), []]);
  expect(treeIn(stage, 'app').app.version).toBe('16.13');
});

test('a time that RDS refuses is not replaced by the snapshot until a new plan has said so', async () => {
  const faults = [{ action: 'rds:RestoreDBInstanceToPointInTime', error: 'InvalidRestoreFault' }];
  const { run } = await upgraded({ id: 'app' }, IN_PLACE, { simulate: { faults } });

  expect((await run()).error).toBe('RestoreFailed');
  expect((await run()).result.rollback.source).toBe('snapshot');
});

test('a replica that was added after the switchover is made anew, and is not given the writable group', async () => {
  const { stage, run } = await upgraded({ id: 'app' });
  await byHand(stage, 'CreateDBInstanceReadReplica', {
    SourceDBInstanceIdentifier: 'app',
    DBInstanceIdentifier: 'new',
  });

  expect((await run()).cause).toBeUndefined();
  expect([treeIn(stage, 'app').new.version, groupsIn(stage).new]).toEqual(['16.13', 'own in-sync']);
});

test('on default groups, the major can be taken again with consent alone', async () => {
  const root = { id: 'app', engine: 'mysql', group: 'default.mysql5.7' };
  const { stage, run, request } = await upgraded(root, { parameterGroups: undefined });
  await run();

  expect((await run({ ...request, accept: ['rolled-back-version'] })).cause).toBeUndefined();
  expect(groupsIn(stage).app).toBe('default.mysql8.0 in-sync');
});

describe('no name moves', () => {
  test.each([
    ['for an Aurora PostgreSQL minor', AURORA, { ...IN_PLACE, ...MINOR, targetVersion: '15.8' }, {}, /earlier minor/],
    [
      'with neither backups nor a snapshot',
      { id: 'app', fields: { BackupRetentionPeriod: 0 } },
      { ...IN_PLACE, snapshot: false },
      {},
      /app has no way back to 16.13/,
    ],
    [
      'for a replica in another region',
      { id: 'app', replicas: [{ id: 'far', region: 'eu-west-1' }] },
      { ...IN_PLACE, ...MINOR },
      {},
      /far \(eu-west-1\) would go on following/,
    ],
    ['behind a proxy', { id: 'app' }, { ...IN_PLACE, ...MINOR }, { more: proxyOf('front', ['app']) }, /proxy front/],
    [
      'if the restore comes up on another version',
      { id: 'app', engine: 'aurora-mysql', members: 1 },
      AURORA_MYSQL_MINOR,
      {},
      /is on 5.7.mysql_aurora.2.12.4, and not on/,
    ],
  ])('%s', async (_, root, fields, setting, words) => {
    const { stage, run, upgrade } = await upgraded(root, fields, setting);

    expect([upgrade.cause, (await run()).cause, renames(stage)]).toEqual([undefined, expect.stringMatching(words), []]);
  });

  test('once old blue is gone', async () => {
    const { stage, run } = await upgraded({ id: 'app' });
    await byHand(stage, 'DeleteDBInstance', { DBInstanceIdentifier: 'app-old1', SkipFinalSnapshot: 'true' });

    expect((await run()).cause).toMatch(/old blue has been deleted/);
  });

  test('if another upgrade came while the rollback waited for its window', async () => {
    const { stage, run } = await upgraded({ id: 'app' }, { ...IN_PLACE, ...MINOR });
    const waiting = stage.start({ ...ROLL_BACK, window: { weekly: 'sun:02:00-sun:05:00', timeZone: 'UTC' } });
    await stage.time.runFor(3600);
    const major = { database: 'app', targetVersion: '17', allowMajor: true, parameterGroups: { own: 'own-next' } };
    expect((await run(major)).cause).toBeUndefined();

    expect([endingOf(await stage.finish(waiting)).cause, renames(stage)]).toEqual([
      expect.stringMatching(/the way back has changed/),
      [],
    ]);
  });

  test('for a request that comes after a rollback which died before RDS took its first rename', async () => {
    const disturb = (stage) => ({
      disturbCall(call, _index, { execution }) {
        if (!call.input.NewDBInstanceIdentifier || !JSON.parse(execution.input).rollBack) return undefined;
        if (execution.status === 'RUNNING') stage.engine.stop(execution);
        return { error: 'InternalFailure' };
      },
    });
    const { stage, run } = await upgraded(PAIR, {}, { disturb });
    expect((await run()).status).toBe('ABORTED');
    await stage.time.runFor(7 * DAY);

    expect([(await run(DEPLOY)).result.engineVersion, renames(stage)]).toEqual(['17.11', []]);
  });
});

test.each([
  ['a request for the replica', 1, { ...DEPLOY, database: 'read' }],
  ['a request that would skip a missing database', 1, { database: 'app', targetVersion: '16.15', ifMissing: 'skip' }],
  ['a request for the replica, which has no name either', 2, { database: 'read', targetVersion: '16.13' }],
])('%s finishes a rollback that stopped halfway', async (_, count, request) => {
  const { stage, run } = await upgraded(PAIR);
  await abortedAfterRenames(stage, count);
  const before = changes(stage).length;
  const dry = await run({ ...request, dryRun: true });
  expect([dry.result.plan[0].action, changes(stage).length]).toEqual(['move-names', before]);

  expect((await run(request)).result.rollback.phase).toBe('done');
  expect(Object.keys(treeIn(stage, 'app'))).toEqual(['app', 'read']);
});

test('a fleet refuses while the name is missing, and afterwards passes over the abandoned side and needs consent', async () => {
  const { stage, run } = await upgraded(
    { id: 'app', fields: { TagList: [{ Key: 'env', Value: 'prod' }] } },
    { ...IN_PLACE, ...MINOR },
  );
  const fleet = { targetVersion: '16.15', rings: [{ name: 'prod', tags: { env: 'prod' }, regions: [REGION] }] };
  await abortedAfterRenames(stage, 1);
  expect((await run(fleet)).cause).toMatch(/rds-rollout rollback app/);

  await run();
  expect([(await run(fleet)).cause, treeIn(stage, 'app').app.version]).toEqual([
    expect.stringMatching(/rolled-back-version/),
    '16.13',
  ]);
  const { result } = await run({ ...fleet, accept: ['rolled-back-version'] });
  expect(result.rings[0].trees.map(({ id }) => id)).toEqual(['app']);
  expect(result.warnings).toContainEqual(expect.stringMatching(/passes over rds-rollout-abandoned-app/));
});

test('an upgrade in place that the release 8f97dfc made is undone from what it stored', async () => {
  const stage = await stageOf(RELEASES['8f97dfc'].finished.estate);
  const { app } = treeIn(stage, 'app');
  await restore(stage, '8f97dfc', 'finished');

  expect((await runOn(stage, ROLL_BACK)).cause).toBeUndefined();
  expect(treeIn(stage, 'app')).toMatchObject({ app: { version: app.version }, read: { version: app.version } });
});
