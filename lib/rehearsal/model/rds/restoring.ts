import type * as sdk from '@aws-sdk/client-rds';
import { AwsError, invalidCombination } from '../wire/aws-error';
import { Cluster, type Instance } from './database';
import type { Rds } from './rds';
import { checkTags, userTags } from './tags';
import { majorOf } from './versions';

const DAY_MS = 24 * 3600 * 1000;
/** The latest restorable time trails the clock by about this much. */
const BACKUP_LAG_MS = 5 * 60 * 1000;
const IDLE_BEFORE_BACKUP_SECONDS = 15;
const DEFAULT_SECURITY_GROUP = 'sg-00000000';

export function requireRestorable(source: Instance | Cluster): void {
  if (!['creating', 'deleting'].includes(source.status)) return;
  const code = source instanceof Cluster ? 'InvalidDBClusterStateFault' : 'InvalidDBInstanceState';
  throw new AwsError(code, `${source.name} cannot be restored while it is ${source.status}.`);
}

/** The latest restorable time advances with the clock, for a database that has backups of its own. */
export function withRestorableTime<Data extends sdk.DBInstance | sdk.DBCluster>({ world }: Rds, data: Data): Data {
  const isMember = 'DBInstanceIdentifier' in data && data.DBClusterIdentifier !== undefined;
  const hasBackups = !isMember && (data.BackupRetentionPeriod ?? 0) > 0;
  return hasBackups ? { ...data, LatestRestorableTime: new Date(world.now - BACKUP_LAG_MS) } : data;
}

export function checkRestoreTime(
  { world }: Rds,
  { data }: Instance | Cluster,
  usesLatest: boolean | undefined,
  time: Date | undefined,
): void {
  if (!usesLatest === !time) throw invalidCombination('Specify either a restore time or UseLatestRestorableTime.');
  const age = world.now - (time?.getTime() ?? 0);
  if (time && (age < BACKUP_LAG_MS || age > (data.BackupRetentionPeriod ?? 1) * DAY_MS))
    throw new AwsError('InvalidRestoreFault', 'The restore time is outside the period for which backups are kept.');
}

/** The version of a point-in-time restore: that of the time, but Aurora does not return to an earlier minor. */
export function versionAt({ world }: Rds, { name, region, engine, version }: Instance | Cluster, time?: Date): string {
  const seconds = ((time?.getTime() ?? Number.POSITIVE_INFINITY) - world.startedAt) / 1000;
  const upgrade = world.activities.find(
    (found) => found.kind === 'upgrade' && found.name === name && found.region === region && found.start >= seconds,
  );
  const earlier = upgrade?.detail.split(' -> ')[0] ?? version;
  return engine.startsWith('aurora') && majorOf(engine, earlier) === majorOf(engine, version) ? version : earlier;
}

/** The version that a restore comes up on. RDS may upgrade a deprecated one as it restores. */
export function versionRestored({ world, catalog }: Rds, engine: string, version: string): string {
  if (!world.follows('restore-upgrades-itself') || catalog.find(engine, version)?.Status !== 'deprecated')
    return version;
  const newest = catalog
    .versionsOf(engine)
    .findLast(
      ({ EngineVersion, Status }) =>
        Status === 'available' && majorOf(engine, EngineVersion) === majorOf(engine, version),
    );
  return newest?.EngineVersion ?? version;
}

export type InstanceRestore = sdk.RestoreDBInstanceToPointInTimeMessage | sdk.RestoreDBInstanceFromDBSnapshotMessage;
export type ClusterRestore = sdk.RestoreDBClusterToPointInTimeMessage | sdk.RestoreDBClusterFromSnapshotMessage;

/** What a restore sets alike for an instance and a cluster. Most that the call leaves out takes RDS's default. */
export function settingsOfCopy(
  input: InstanceRestore | ClusterRestore,
  origin: sdk.DBInstance | sdk.DBCluster,
  originSubnetGroup = 'default',
): sdk.DBInstance & sdk.DBCluster {
  const { Engine, EngineVersion, MasterUsername, StorageEncrypted, KmsKeyId, BackupRetentionPeriod } = origin;
  const { VpcSecurityGroupIds: given = [] } = input;
  // With no subnet group a copy lands in the default VPC, to which its source's security groups do not belong.
  if (given.length > 0 && !input.DBSubnetGroupName && originSubnetGroup !== 'default')
    throw invalidCombination('The DB instance and EC2 security group are in different VPCs.');
  const securityGroups = given.length > 0 ? given : [DEFAULT_SECURITY_GROUP];
  return {
    Engine,
    EngineVersion,
    MasterUsername,
    StorageEncrypted,
    KmsKeyId,
    BackupRetentionPeriod,
    Iops: input.Iops,
    VpcSecurityGroups: securityGroups.map((id) => ({ VpcSecurityGroupId: id, Status: 'active' })),
    NetworkType: input.NetworkType ?? 'IPV4',
    DeletionProtection: input.DeletionProtection ?? false,
    IAMDatabaseAuthenticationEnabled: input.EnableIAMDatabaseAuthentication ?? false,
    EngineLifecycleSupport: input.EngineLifecycleSupport,
    CopyTagsToSnapshot: input.CopyTagsToSnapshot,
    EnabledCloudwatchLogsExports: input.EnableCloudwatchLogsExports,
    TagList: tagsOfCopy(input.Tags, origin.TagList),
  };
}

/** A copy has its source's tags, unless the call gives any. */
export function tagsOfCopy(given: sdk.Tag[] | undefined, ofSource: sdk.Tag[] = []): sdk.Tag[] {
  checkTags(given);
  return given?.length ? given : userTags(ofSource);
}

export function whileCreating({ world }: Rds, copy: Instance | Cluster, then?: () => void): void {
  const activity = world.begin('restore', copy, copy.version);
  copy.occupy('creating', copy.behaviour.restoreSeconds, () => {
    then?.();
    world.end(activity, copy.status === 'deleting' ? 'deleted' : 'succeeded');
    if (!world.follows('copy-is-backed-up-after-available')) return;
    world.after(IDLE_BEFORE_BACKUP_SECONDS, () => {
      if (copy.status === 'available') copy.occupy('backing-up', copy.behaviour.snapshotSeconds, () => {});
    });
  });
}
