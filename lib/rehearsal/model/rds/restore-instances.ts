import type * as sdk from '@aws-sdk/client-rds';
import type { Behaviour } from '../estate/simulate';
import { AwsError, invalidCombination, invalidValue } from '../wire/aws-error';
import type { Context, Operation } from '../wire/service';
import { checkClass, checkNamedGroups } from './checks';
import { Instance } from './database';
import { defaultOptionGroupOf, isCustom } from './groups';
import { addInstance, freeInstanceName, openEndpoint, rdsArn } from './lifecycle';
import type { Rds } from './rds';
import {
  checkRestoreTime,
  type InstanceRestore,
  requireRestorable,
  settingsOfCopy,
  versionAt,
  versionRestored,
  whileCreating,
} from './restoring';
import { majorOf } from './versions';

/** Restoring a DB instance that is in no cluster. */
export function instanceRestores(rds: Rds): Record<string, Operation> {
  function sourceOf(input: sdk.RestoreDBInstanceToPointInTimeMessage, caller: Context): Instance {
    const { SourceDBInstanceIdentifier: name, SourceDbiResourceId: resourceId } = input;
    if (!name === !resourceId)
      throw invalidCombination('Specify exactly one of SourceDBInstanceIdentifier and SourceDbiResourceId.');
    if (name) return rds.instance(name, caller);
    const found = rds.instances.at(caller).find(({ data }) => data.DbiResourceId === resourceId);
    if (!found) throw new AwsError('DBInstanceNotFound', `DBInstance ${resourceId} not found.`);
    return found;
  }

  return {
    RestoreDBInstanceToPointInTime(
      input: sdk.RestoreDBInstanceToPointInTimeMessage,
      caller: Context,
    ): sdk.RestoreDBInstanceToPointInTimeResult {
      const name = freeInstanceName(rds, 'TargetDBInstanceIdentifier', input.TargetDBInstanceIdentifier, caller);
      const source = sourceOf(input, caller);
      if (source.data.DBClusterIdentifier)
        throw invalidValue('The instance is a member of a cluster. Use RestoreDBClusterToPointInTime instead.');
      if (source.data.BackupRetentionPeriod === 0) {
        throw new AwsError(
          'PointInTimeRestoreNotEnabled',
          `Point-in-time restore is not enabled for DB instance ${source.name}.`,
        );
      }
      requireRestorable(source);
      checkRestoreTime(rds, source, input.UseLatestRestorableTime, input.RestoreTime);
      const origin = { ...source.data, EngineVersion: versionAt(rds, source, input.RestoreTime) };
      return { DBInstance: restore(rds, caller, name, input, origin, source.behaviour) };
    },

    RestoreDBInstanceFromDBSnapshot(
      input: sdk.RestoreDBInstanceFromDBSnapshotMessage,
      caller: Context,
    ): sdk.RestoreDBInstanceFromDBSnapshotResult {
      const name = freeInstanceName(rds, 'DBInstanceIdentifier', input.DBInstanceIdentifier, caller);
      const snapshot = rds.snapshots.requireAvailable(input.DBSnapshotIdentifier ?? '', caller);
      const source = rds.instances.get(snapshot.DBInstanceIdentifier ?? '', caller);
      const { Engine = source?.engine, EngineVersion = source?.version, TagList } = snapshot;
      const origin = { ...source?.data, Engine, EngineVersion, TagList };
      return { DBInstance: restore(rds, caller, name, input, origin, source?.behaviour) };
    },
  };
}

/** A small gp3 volume has a fixed speed, which RDS reports and refuses to be told. SQL Server has no such limit. */
function checkStorage({ world }: Rds, engine: string, input: InstanceRestore, size = Number.POSITIVE_INFINITY): void {
  const { StorageType, Iops, StorageThroughput } = input;
  if (StorageType === 'gp3' && world.follows('small-gp3-restore-needs-iops')) {
    if (Iops) return;
    throw invalidCombination('You must specify a value for Iops when the storage type is gp3.');
  }
  const leastSize = engine.startsWith('oracle') ? 200 : 400;
  if (StorageType !== 'gp3' || !(Iops || StorageThroughput) || size >= leastSize || engine.startsWith('sqlserver'))
    return;
  throw invalidCombination(
    `You can't specify IOPS or storage throughput for engine ${engine} and a storage size less than ${leastSize}.`,
  );
}

function restore(
  rds: Rds,
  place: Context,
  name: string,
  input: InstanceRestore,
  origin: sdk.DBInstance,
  behaviour: Behaviour | undefined,
): sdk.DBInstance {
  const { Engine = '' } = origin;
  const EngineVersion = versionRestored(rds, Engine, origin.EngineVersion ?? '');
  const {
    DBSubnetGroupName = 'default',
    DBInstanceClass = origin.DBInstanceClass,
    AllocatedStorage = origin.AllocatedStorage,
  } = input;
  const parameters = input.DBParameterGroupName?.toLowerCase();
  const options = input.OptionGroupName?.toLowerCase();
  const original = new Instance(rds.world, { ...origin, DBInstanceArn: rdsArn(rds, place, 'db', name) });
  const OptionGroupName = options ?? defaultOptionGroupOf(Engine, majorOf(Engine, EngineVersion));
  checkClass(rds, Engine, EngineVersion, DBInstanceClass);
  checkStorage(rds, Engine, input, AllocatedStorage);
  // A permanent option, such as TDE, has to be in the copy's group too.
  const checkedOptions = isCustom(original.optionGroup) ? OptionGroupName : options;
  checkNamedGroups(rds, original, EngineVersion, { parameters, options: checkedOptions });
  const DBParameterGroupName = parameters ?? rds.catalog.defaultGroupOf(Engine, EngineVersion);

  const copy = addInstance(
    rds,
    { name, place, behaviour },
    {
      ...settingsOfCopy(input, origin, origin.DBSubnetGroup?.DBSubnetGroupName),
      EngineVersion,
      DBInstanceClass,
      DBName: origin.DBName,
      LicenseModel: input.LicenseModel ?? origin.LicenseModel,
      AllocatedStorage,
      StorageType: input.StorageType ?? (input.Iops ? 'io1' : 'gp3'),
      StorageThroughput: input.StorageThroughput,
      DBParameterGroups: [{ DBParameterGroupName, ParameterApplyStatus: 'in-sync' }],
      OptionGroupMemberships: [{ OptionGroupName, Status: 'in-sync' }],
      DBSubnetGroup: { DBSubnetGroupName },
      PubliclyAccessible: input.PubliclyAccessible ?? DBSubnetGroupName === 'default',
      MultiAZ: input.MultiAZ ?? false,
      AutoMinorVersionUpgrade: input.AutoMinorVersionUpgrade ?? true,
      ReadReplicaDBInstanceIdentifiers: [],
    },
  );
  whileCreating(rds, copy, () => openEndpoint(rds, copy, input.Port ?? origin.Endpoint?.Port));
  return copy.data;
}
