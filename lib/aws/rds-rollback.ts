// The calls that put a database on the old version in production's place.
import {
  AddTagsToResourceCommand,
  CopyDBParameterGroupCommand,
  CreateDBInstanceCommand,
  CreateDBInstanceReadReplicaCommand,
  ModifyDBClusterCommand,
  ModifyDBInstanceCommand,
  RDSClient,
  RemoveTagsFromResourceCommand,
  RestoreDBClusterFromSnapshotCommand,
  RestoreDBClusterToPointInTimeCommand,
  RestoreDBInstanceFromDBSnapshotCommand,
  RestoreDBInstanceToPointInTimeCommand,
} from '@aws-sdk/client-rds';
import type { Database, DatabaseRef } from '../core/databases/database';
import type { Tags } from '../core/databases/tags';
import type { RollbackSource, VersionSettings } from '../core/rollback';
import type { Aws } from './clients';
import { type RestoreSettings, withStorageOf } from './rds-restores';
import { toTagList } from './tags';

/** A database to make: like the one that it replaces, but for its name and the settings that go with its version. */
export interface Replacement extends VersionSettings {
  name: string;
  like: Database;
}

/** A tag that AWS set itself cannot be given. With no tags given, RDS copies the source's. */
function tagsLike({ tags }: Database): RestoreSettings['Tags'] {
  const own = toTagList(tags).filter(({ Key = '' }) => !/^(aws|rds):/i.test(Key));
  return own.length > 0 ? own : undefined;
}

/** What is left out would take RDS's default, which for the network is the default VPC. */
function networkLike(like: Database): RestoreSettings {
  const { configuration = {} } = like;
  return {
    VpcSecurityGroupIds: configuration.securityGroups,
    Port: configuration.port,
    NetworkType: configuration.networkType,
    EnableIAMDatabaseAuthentication: configuration.hasIamAuthentication,
    EnableCloudwatchLogsExports: configuration.logExports?.length ? configuration.logExports : undefined,
    DeletionProtection: configuration.hasDeletionProtection,
    CopyTagsToSnapshot: like.copiesTagsToSnapshots,
    Tags: tagsLike(like),
  };
}

function instanceLike({ like, instanceClass = like.instanceClass }: Replacement): RestoreSettings {
  return {
    DBInstanceClass: instanceClass,
    PubliclyAccessible: like.configuration?.isPublic ?? false,
    AutoMinorVersionUpgrade: like.hasAutomaticMinors,
    Tags: tagsLike(like),
  };
}

type RestorePoint = Exclude<RollbackSource, { is: 'old-blue' }>;

export function restoreInstance(aws: Aws, replacement: Replacement, point: RestorePoint): Promise<unknown> {
  const { name, like, parameterGroup, optionGroup } = replacement;
  const rds = aws.client(RDSClient, like.region);
  return withStorageOf(like.configuration ?? {}, (storage) => {
    const settings = {
      ...networkLike(like),
      ...instanceLike(replacement),
      ...storage,
      DBSubnetGroupName: like.configuration?.subnetGroup,
      DBParameterGroupName: parameterGroup,
      OptionGroupName: optionGroup,
      MultiAZ: like.configuration?.isMultiAz,
    };
    if (point.is === 'snapshot') {
      const names = { DBInstanceIdentifier: name, DBSnapshotIdentifier: point.snapshot };
      return rds.send(new RestoreDBInstanceFromDBSnapshotCommand({ ...settings, ...names }));
    }
    const names = { SourceDBInstanceIdentifier: like.id, TargetDBInstanceIdentifier: name };
    return rds.send(
      new RestoreDBInstanceToPointInTimeCommand({ ...settings, ...names, RestoreTime: new Date(point.time) }),
    );
  });
}

/** The cluster comes with no instances. */
export function restoreAurora(
  aws: Aws,
  { name, like, parameterGroup }: Replacement,
  point: RestorePoint,
  version: string,
): Promise<unknown> {
  const { subnetGroup, storageType, serverlessCapacity: capacity } = like.configuration ?? {};
  const settings = {
    ...networkLike(like),
    DBClusterIdentifier: name,
    DBSubnetGroupName: subnetGroup,
    DBClusterParameterGroupName: parameterGroup,
    StorageType: storageType,
    ServerlessV2ScalingConfiguration: capacity && { MinCapacity: capacity.min, MaxCapacity: capacity.max },
  };
  const rds = aws.client(RDSClient, like.region);
  if (point.is === 'snapshot') {
    const source = { SnapshotIdentifier: point.snapshot, Engine: like.engine, EngineVersion: version };
    return rds.send(new RestoreDBClusterFromSnapshotCommand({ ...settings, ...source }));
  }
  const source = { SourceDBClusterIdentifier: like.id, RestoreToTime: new Date(point.time) };
  return rds.send(new RestoreDBClusterToPointInTimeCommand({ ...settings, ...source }));
}

export function createMember(aws: Aws, replacement: Replacement, cluster: Database): Promise<unknown> {
  return aws.client(RDSClient, cluster.region).send(
    new CreateDBInstanceCommand({
      ...instanceLike(replacement),
      DBInstanceIdentifier: replacement.name,
      DBInstanceClass: replacement.instanceClass ?? replacement.like.instanceClass,
      DBClusterIdentifier: cluster.id,
      Engine: cluster.engine,
      DBParameterGroupName: replacement.parameterGroup,
    }),
  );
}

/** Within a region most engines refuse a parameter group in this call, so the replica begins with its source's groups. */
export function createReplica(aws: Aws, replacement: Replacement, source: Database): Promise<unknown> {
  const { name, like } = replacement;
  return aws.client(RDSClient, source.region).send(
    new CreateDBInstanceReadReplicaCommand({
      ...networkLike(like),
      ...instanceLike(replacement),
      DBInstanceIdentifier: name,
      SourceDBInstanceIdentifier: source.id,
      MultiAZ: like.configuration?.isMultiAz,
    }),
  );
}

/** Settings that not every restore takes. */
export interface LaterSettings {
  backupRetentionDays?: number;
  maintenanceWindow?: string;
  maxAllocatedStorage?: number;
}

export function applySettings(aws: Aws, { region, kind, id }: DatabaseRef, wanted: LaterSettings): Promise<unknown> {
  const rds = aws.client(RDSClient, region);
  const settings = {
    BackupRetentionPeriod: wanted.backupRetentionDays,
    PreferredMaintenanceWindow: wanted.maintenanceWindow,
    ApplyImmediately: true,
  };
  if (kind === 'cluster') return rds.send(new ModifyDBClusterCommand({ DBClusterIdentifier: id, ...settings }));
  const storage = { MaxAllocatedStorage: wanted.maxAllocatedStorage };
  return rds.send(new ModifyDBInstanceCommand({ DBInstanceIdentifier: id, ...settings, ...storage }));
}

export function rename(aws: Aws, { region, kind, id }: DatabaseRef, name: string): Promise<unknown> {
  const rds = aws.client(RDSClient, region);
  const now = { ApplyImmediately: true };
  return kind === 'cluster'
    ? rds.send(new ModifyDBClusterCommand({ DBClusterIdentifier: id, NewDBClusterIdentifier: name, ...now }))
    : rds.send(new ModifyDBInstanceCommand({ DBInstanceIdentifier: id, NewDBInstanceIdentifier: name, ...now }));
}

export function copyParameterGroup(
  aws: Aws,
  source: string,
  name: string,
  description: string,
  tags: Tags,
): Promise<unknown> {
  return aws.client(RDSClient).send(
    new CopyDBParameterGroupCommand({
      SourceDBParameterGroupIdentifier: source,
      TargetDBParameterGroupIdentifier: name,
      TargetDBParameterGroupDescription: description,
      Tags: toTagList(tags),
    }),
  );
}

export const tagDatabase = (aws: Aws, { region, arn }: Database, tags: Tags): Promise<unknown> =>
  aws.client(RDSClient, region).send(new AddTagsToResourceCommand({ ResourceName: arn, Tags: toTagList(tags) }));

export const untagDatabase = (aws: Aws, { region, arn }: Database, key: string): Promise<unknown> =>
  aws.client(RDSClient, region).send(new RemoveTagsFromResourceCommand({ ResourceName: arn, TagKeys: [key] }));
