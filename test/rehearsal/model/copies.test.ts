import { arn, behaving, cluster, inGroup, instance, pair, versions } from './builders';
import { start } from './harness';

const PRIVATE = {
  ...inGroup('app-16'),
  Endpoint: { Address: 'app.c1a2.us-east-2.rds.amazonaws.com', Port: 6432 },
  DBSubnetGroup: { DBSubnetGroupName: 'private' },
  DeletionProtection: true,
  TagList: [{ Key: 'team', Value: 'shop' }],
};
const LATEST = { TargetDBInstanceIdentifier: 'copy', UseLatestRestorableTime: true };
const FROM_APP = { ...LATEST, SourceDBInstanceIdentifier: 'app' };
const CLONE = {
  SourceDBClusterIdentifier: 'shop',
  DBClusterIdentifier: 'copy',
  RestoreType: 'copy-on-write',
  UseLatestRestorableTime: true,
};
const MEMBER = {
  DBInstanceIdentifier: 'copy-1',
  DBClusterIdentifier: 'copy',
  Engine: 'aurora-postgresql',
  DBInstanceClass: 'db.r6g.large',
};
const postgres = versions('postgres', '16.13', '16.14');

test("a restore that names no settings gets RDS's defaults, and an endpoint once it is available", async () => {
  const aws = await start(pair('postgres', '16.13', PRIVATE), behaving({ app: { restoreSeconds: 50 } }));
  await aws.rds.restoreDBInstanceToPointInTime(FROM_APP);

  expect(aws.statesAt(49, 'copy')).toEqual(['creating 16.13']);
  expect(aws.find('copy').Endpoint).toBeUndefined();
  expect(aws.statesAt(50, 'copy')).toEqual(['available 16.13']);
  expect(aws.find('copy')).toMatchObject({
    ...inGroup('default.postgres16'),
    Endpoint: { Address: 'copy.c1a2.us-east-2.rds.amazonaws.com', Port: 6432 },
    DBSubnetGroup: { DBSubnetGroupName: 'default' },
    PubliclyAccessible: true,
    DeletionProtection: false,
    TagList: PRIVATE.TagList,
  });
  expect(aws.find('copy').DbiResourceId).not.toBe(aws.find('app').DbiResourceId);
});

test('restores are refused as RDS refuses them', async () => {
  const off = { DBInstances: [instance('off', 'postgres', '16.13', { BackupRetentionPeriod: 0 })] };
  const aws = await start(pair('postgres', '16.13', PRIVATE), off, cluster('shop', 'aurora-postgresql', '16.6'));
  for (const [input, refusal] of [
    [{ SourceDBInstanceIdentifier: 'off' }, /^PointInTimeRestoreNotEnabled/],
    [{ SourceDBInstanceIdentifier: 'shop-1' }, /member of a cluster/],
    [{ TargetDBInstanceIdentifier: 'read' }, /^DBInstanceAlreadyExists/],
    [{ TargetDBInstanceIdentifier: 'a--b' }, /not a valid identifier/],
    [{ RestoreTime: new Date(0) }, /either a restore time/],
    [{ RestoreTime: new Date(0), UseLatestRestorableTime: false }, /^InvalidRestoreFault/],
    [{ VpcSecurityGroupIds: ['sg-1'] }, /different VPCs/],
    [{ DBParameterGroupName: 'default.postgres17' }, /cannot be used for this instance/],
    [{ Tags: [{ Key: 'a', Value: '<' }] }, /Invalid tag/],
    [{ StorageType: 'gp3', Iops: 3000, AllocatedStorage: 399 }, /storage size less than 400/],
  ])
    expect(await aws.refusal(() => aws.rds.restoreDBInstanceToPointInTime({ ...FROM_APP, ...input }))).toMatch(refusal);
});

test('only SQL Server can have a replica made while RDS manages its password', async () => {
  const managed = { MasterUserSecret: { SecretStatus: 'active' } };
  const DBInstances = [
    instance('app', 'postgres', '16.13', managed),
    instance('erp', 'sqlserver-ee', '16.00', managed),
  ];
  const aws = await start({ DBInstances });
  const replicate = (SourceDBInstanceIdentifier) =>
    aws.rds.createDBInstanceReadReplica({ DBInstanceIdentifier: 'read', SourceDBInstanceIdentifier });
  expect(await aws.refusal(() => replicate('app'))).toMatch(/^InvalidParameterValue: .*ManageMasterUserPassword/);
  await replicate('erp');
  expect(aws.find('read').ReadReplicaSourceDBInstanceIdentifier).toBe('erp');
});

test('a snapshot restores the version that it was taken on, once it is available', async () => {
  const aws = await start({ DBInstances: [instance('app', 'postgres', '16.13')] }, postgres);
  const restore = () =>
    aws.rds.restoreDBInstanceFromDBSnapshot({ DBInstanceIdentifier: 'copy', DBSnapshotIdentifier: 'before' });
  await aws.rds.createDBSnapshot({ DBInstanceIdentifier: 'app', DBSnapshotIdentifier: 'before' });
  expect(await aws.refusal(restore)).toMatch(/^InvalidDBSnapshotState/);
  expect(await aws.refusal(() => aws.rds.deleteDBSnapshot({ DBSnapshotIdentifier: 'before' }))).toMatch(/creating/);
  aws.at(300);
  await aws.upgrade('app', '16.14');
  aws.at(1000);
  await restore();
  await aws.rds.deleteDBSnapshot({ DBSnapshotIdentifier: 'before' });

  expect(aws.statesAt(1600, 'app', 'copy')).toEqual(['available 16.14', 'available 16.13']);
  expect(aws.model.describeEstate().DBSnapshots).toEqual([]);
});

test('a clone has no instance until it is given one, and goes only after it', async () => {
  const aws = await start(cluster('shop', 'aurora-postgresql', '16.6'));
  const deleteCluster = () => aws.rds.deleteDBCluster({ DBClusterIdentifier: 'copy', SkipFinalSnapshot: true });
  await aws.rds.restoreDBClusterToPointInTime(CLONE);
  expect(await aws.refusal(() => aws.rds.createDBInstance(MEMBER))).toMatch(/^InvalidDBClusterStateFault/);
  aws.at(600);
  expect(await aws.refusal(() => aws.rds.createDBInstance({ ...MEMBER, DBInstanceClass: 'db.serverless' }))).toMatch(
    /scaling configuration/,
  );
  await aws.rds.createDBInstance(MEMBER);

  expect(aws.statesAt(1200, 'copy', 'copy-1')).toEqual(['available 16.6', 'available 16.6']);
  expect(aws.find('copy')).toMatchObject({
    Endpoint: expect.stringMatching(/^copy\.cluster-\w+\.us-east-2\.rds\.amazonaws\.com$/),
    DBClusterMembers: [{ DBInstanceIdentifier: 'copy-1', IsClusterWriter: true }],
  });
  expect(await aws.refusal(deleteCluster)).toMatch(/still contains DB instances/);
  await aws.rds.deleteDBInstance({ DBInstanceIdentifier: 'copy-1' });
  await deleteCluster();
  aws.at(1320);
  expect([aws.find('copy'), aws.find('copy-1')]).toEqual([undefined, undefined]);
});

test('a delete needs protection off and a decision on the final snapshot, and promotes the replicas', async () => {
  const aws = await start(pair('postgres', '16.13', PRIVATE));
  const remove = (input) => aws.rds.deleteDBInstance({ DBInstanceIdentifier: 'app', ...input });
  const final = { FinalDBSnapshotIdentifier: 'last' };
  expect(await aws.refusal(() => remove(final))).toMatch(/protected/);
  await aws.rds.modifyDBInstance({ DBInstanceIdentifier: 'app', DeletionProtection: false });
  expect(await aws.refusal(() => remove({}))).toMatch(/is required unless/);
  expect(await aws.refusal(() => remove({ ...final, SkipFinalSnapshot: true }))).toMatch(/cannot be specified/);
  expect(await aws.refusal(() => remove({ ...final, DBInstanceIdentifier: 'read' }))).toMatch(/replica/);
  await remove(final);

  expect(await aws.refusal(() => remove(final))).toMatch(/already being deleted/);
  expect(aws.statesAt(359, 'app')).toEqual(['deleting 16.13']);
  aws.at(360);
  expect(aws.find('app')).toBeUndefined();
  expect(aws.find('read').ReadReplicaSourceDBInstanceIdentifier).toBeUndefined();
  expect(aws.model.describeEstate().DBSnapshots).toMatchObject([{ DBSnapshotIdentifier: 'last', Status: 'available' }]);
});

test('a rename moves the ARN and the endpoint, and keeps the resource id, the tags and the replica', async () => {
  const aws = await start(pair('postgres', '16.13', PRIVATE));
  const { DbiResourceId } = aws.find('app');
  await aws.rds.addTagsToResource({ ResourceName: arn('db', 'app'), Tags: [{ Key: 'ring', Value: 'prod' }] });
  await aws.rds.removeTagsFromResource({ ResourceName: arn('db', 'app'), TagKeys: ['team'] });
  await aws.rds.modifyDBInstance({
    DBInstanceIdentifier: 'app',
    NewDBInstanceIdentifier: 'old',
    ApplyImmediately: true,
  });

  expect(aws.find('app')).toBeUndefined();
  expect(aws.find('old')).toMatchObject({
    DbiResourceId,
    Endpoint: { Address: 'old.c1a2.us-east-2.rds.amazonaws.com' },
  });
  expect(aws.find('read').ReadReplicaSourceDBInstanceIdentifier).toBe('old');
  const { TagList } = await aws.rds.listTagsForResource({ ResourceName: arn('db', 'old') });
  expect(TagList).toEqual([{ Key: 'ring', Value: 'prod' }]);
});

test('each upgrade takes the next of the outcomes, and the last repeats', async () => {
  const outcomes = behaving({ '*': { outcome: 'hangs' }, app: { outcomes: ['reverts', 'succeeds'] } });
  const app = { DBInstances: [instance('app', 'postgres', '16.13')] };
  const aws = await start(app, versions('postgres', '16.13', '16.14', '16.15'), outcomes);
  const ends = [];
  for (const [index, version] of ['16.14', '16.14', '16.15'].entries()) {
    await aws.upgrade('app', version);
    ends.push(...aws.statesAt(600 * (index + 1), 'app'));
  }
  expect(ends).toEqual(['available 16.13', 'available 16.14', 'available 16.15']);
});

test('an Aurora major leaves a manual snapshot of the old version', async () => {
  const aws = await start(cluster('shop', 'aurora-postgresql', '15.4'), versions('aurora-postgresql', '15.4', '16.4'));
  await aws.upgradeCluster('shop', '16.4');
  aws.at(600);
  expect(aws.model.describeEstate().DBClusterSnapshots).toMatchObject([
    { DBClusterSnapshotIdentifier: 'preupgrade-shop-15-4-to-16-4-2026-03-02-10-00', SnapshotType: 'manual' },
  ]);
});
