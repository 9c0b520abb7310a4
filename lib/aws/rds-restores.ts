import {
  CreateDBInstanceCommand,
  RDSClient,
  RestoreDBClusterToPointInTimeCommand,
  RestoreDBInstanceFromDBSnapshotCommand,
  RestoreDBInstanceToPointInTimeCommand,
  type RestoreDBInstanceToPointInTimeMessage,
} from '@aws-sdk/client-rds';
import type { Configuration } from '../core/databases/configuration';
import { GP3_BASELINE, storageToRestore } from '../core/databases/original';
import { type CopySpec, writerOfCopy } from '../core/databases/trial-copy';
import { AwsCallError, orRefusal } from './call-error';
import type { Aws } from './clients';
import { toTagList } from './tags';

export type RestoreSettings = Partial<RestoreDBInstanceToPointInTimeMessage>;

function storageOf(configuration: Configuration): RestoreSettings {
  const { type, iops, throughput } = storageToRestore(configuration);
  return { StorageType: type, Iops: iops, StorageThroughput: throughput };
}

/** What is left out would take RDS's default, which for the network is the default VPC. */
function sharedSettings(spec: CopySpec): RestoreSettings {
  const { subnetGroup, securityGroups, port, networkType, hasIamAuthentication } = spec.original;
  return {
    DBSubnetGroupName: subnetGroup,
    VpcSecurityGroupIds: securityGroups,
    Port: port,
    NetworkType: networkType,
    EnableIAMDatabaseAuthentication: hasIamAuthentication,
    DeletionProtection: false,
    // Giving any tag keeps the source's off the copy, so that nothing which selects by tag takes it for production.
    Tags: toTagList(spec.tags),
  };
}

/** RDS refuses to be told the speed of a small gp3 volume when it creates one. If a restore asks for it, it is given. */
export async function withStorageOf(
  configuration: Configuration,
  restore: (storage: RestoreSettings) => Promise<unknown>,
): Promise<unknown> {
  const storage = storageOf(configuration);
  const reply = await orRefusal(restore(storage));
  if (!(reply instanceof AwsCallError)) return reply;
  const asksForSpeed = /^(InvalidParameter|MissingParameter)/.test(reply.code) && /iops|throughput/i.test(reply.reason);
  if (storage.StorageType !== 'gp3' || storage.Iops || !asksForSpeed) throw reply;
  const { iops, throughput } = GP3_BASELINE;
  return restore({ ...storage, Iops: iops, StorageThroughput: throughput });
}

export const restoreCopy = (aws: Aws, spec: CopySpec): Promise<unknown> =>
  withStorageOf(spec.original, (storage) => restoreWith(aws, spec, storage));

function restoreWith(aws: Aws, spec: CopySpec, storage: RestoreSettings): Promise<unknown> {
  const { id, original, snapshot } = spec;
  const rds = aws.client(RDSClient, original.region);
  if (original.kind === 'cluster') return rds.send(restoreClusterCommand(spec, storage));
  const settings = {
    ...sharedSettings(spec),
    ...storage,
    DBInstanceClass: original.instanceClass,
    DBParameterGroupName: original.parameterGroup,
    OptionGroupName: original.optionGroup,
    MultiAZ: original.isMultiAz,
    PubliclyAccessible: false,
    AutoMinorVersionUpgrade: false,
  };
  if (snapshot) {
    const names = { DBInstanceIdentifier: id, DBSnapshotIdentifier: snapshot.id };
    return rds.send(new RestoreDBInstanceFromDBSnapshotCommand({ ...settings, ...names }));
  }
  const names = { SourceDBInstanceIdentifier: original.id, TargetDBInstanceIdentifier: id };
  return rds.send(new RestoreDBInstanceToPointInTimeCommand({ ...settings, ...names, UseLatestRestorableTime: true }));
}

function restoreClusterCommand(spec: CopySpec, storage: RestoreSettings): RestoreDBClusterToPointInTimeCommand {
  const { id, original } = spec;
  const { engine, storageType, serverlessCapacity: capacity } = original;
  const ofAurora = {
    RestoreType: 'copy-on-write',
    StorageType: storageType,
    ServerlessV2ScalingConfiguration: capacity && { MinCapacity: capacity.min, MaxCapacity: capacity.max },
  };
  const ofMultiAz = {
    ...storage,
    DBClusterInstanceClass: original.clusterInstanceClass ?? original.instanceClass,
    PubliclyAccessible: false,
  };
  return new RestoreDBClusterToPointInTimeCommand({
    ...sharedSettings(spec),
    ...(engine.startsWith('aurora') ? ofAurora : ofMultiAz),
    SourceDBClusterIdentifier: original.id,
    DBClusterIdentifier: id,
    DBClusterParameterGroupName: original.parameterGroup,
    UseLatestRestorableTime: true,
  });
}

/** An Aurora clone comes with no instance. It gets one like its source's writer. */
export function createWriter(aws: Aws, spec: CopySpec): Promise<unknown> {
  const { region, engine, members } = spec.original;
  return aws.client(RDSClient, region).send(
    new CreateDBInstanceCommand({
      DBInstanceIdentifier: writerOfCopy(spec),
      DBClusterIdentifier: spec.id,
      Engine: engine,
      DBInstanceClass: members[0]?.instanceClass,
      DBParameterGroupName: members[0]?.parameterGroup,
      PubliclyAccessible: false,
      AutoMinorVersionUpgrade: false,
      Tags: toTagList(spec.tags),
    }),
  );
}
