import type * as sdk from '@aws-sdk/client-rds';
import { AwsError, invalidCombination } from '../wire/aws-error';
import type { Context, Operation } from '../wire/service';
import {
  checkClass,
  checkCustomGroupsReplaced,
  checkNamedGroups,
  checkPath,
  requireIdle,
  resolveVersion,
} from './checks';
import { Cluster, type Database, Instance, type NamedGroups } from './database';
import { statusOnceApplied } from './group-moves';
import { isCustom } from './groups';
import { freeClusterName, freeInstanceName } from './lifecycle';
import { type Effects, orderForCluster, orderForGlobal, orderForInstance } from './order';
import { applyQueued, hasQueued, queueSettings } from './queued';
import type { Rds } from './rds';
import { liftReadOnly } from './read-only';
import { startRename } from './renaming';
import { checkNewClass, startResize } from './resize';
import { startUpgrade } from './upgrade';
import { isAurora } from './versions';

interface Modify {
  EngineVersion?: string;
  DBInstanceClass?: string;
  DBClusterInstanceClass?: string;
  AllowMajorVersionUpgrade?: boolean;
  ApplyImmediately?: boolean;
  DeletionProtection?: boolean;
  VpcSecurityGroupIds?: string[];
  MaxAllocatedStorage?: number;
  PreferredMaintenanceWindow?: string;
  ServerlessV2ScalingConfiguration?: sdk.ServerlessV2ScalingConfiguration;
}

type Order = (to: string, isMajor: boolean) => Effects;

const MODIFYING_SECONDS = 30;
const REBOOT_SECONDS = 60;

export function modifyOperations(rds: Rds): Record<string, Operation> {
  return {
    ModifyDBInstance(input: sdk.ModifyDBInstanceMessage, caller: Context): sdk.ModifyDBInstanceResult {
      const instance = rds.instance(input.DBInstanceIdentifier, caller);
      if (instance.data.DBClusterIdentifier && input.EngineVersion) {
        throw invalidCombination(
          'The specified DB Instance is a member of a cluster. Modify the DB engine version for the DB Cluster using the ModifyDbCluster API',
        );
      }
      const groups = {
        parameters: input.DBParameterGroupName?.toLowerCase(),
        options: input.OptionGroupName?.toLowerCase(),
      };
      const { PendingModifiedValues, DBInstanceClass } = instance.data;
      const nextClass = input.DBInstanceClass ?? PendingModifiedValues?.DBInstanceClass ?? DBInstanceClass;
      if (instance.cluster?.status === 'renaming') requireIdle(instance.cluster);
      const { NewDBInstanceIdentifier: wanted } = input;
      const newName = wanted && freeInstanceName(rds, 'NewDBInstanceIdentifier', wanted, caller);
      if (instance.cluster && input.DeletionProtection !== undefined)
        throw invalidCombination('Deletion protection can be set only on the DB cluster, not on its instance.');
      modify(rds, instance, input, groups, (to, isMajor) => {
        checkClass(rds, instance.engine, to, nextClass);
        if (rds.world.follows('upgrade-needs-old-class')) checkClass(rds, instance.engine, to, DBInstanceClass);
        return orderForInstance(rds, instance, to, isMajor);
      });
      changeAtOnce(instance, input);
      protectAndRename(rds, instance, input, newName);
      return { DBInstance: instance.data };
    },

    ModifyDBCluster(input: sdk.ModifyDBClusterMessage, caller: Context): sdk.ModifyDBClusterResult {
      const cluster = rds.cluster(input.DBClusterIdentifier, caller);
      if (cluster.global) requireIdle(cluster.global);
      const groups = {
        clusterParameters: input.DBClusterParameterGroupName?.toLowerCase(),
        parameters: input.DBInstanceParameterGroupName?.toLowerCase(),
      };
      const { NewDBClusterIdentifier: wanted } = input;
      const newName = wanted && freeClusterName(rds, 'NewDBClusterIdentifier', wanted, caller);
      modify(rds, cluster, input, groups, (to, isMajor) => orderForCluster(rds, cluster, to, isMajor));
      changeAtOnce(cluster, input);
      protectAndRename(rds, cluster, input, newName);
      return { DBCluster: cluster.data };
    },

    ModifyGlobalCluster(input: sdk.ModifyGlobalClusterMessage, caller: Context): sdk.ModifyGlobalClusterResult {
      const global = rds.global(input.GlobalClusterIdentifier, caller);
      const order: Order = (to, isMajor) => orderForGlobal(rds, global, to, isMajor);
      modify(rds, global, { ...input, ApplyImmediately: true }, {}, order);
      return { GlobalCluster: global.data };
    },

    RebootDBInstance(input: sdk.RebootDBInstanceMessage, caller: Context): sdk.RebootDBInstanceResult {
      const instance = rds.instance(input.DBInstanceIdentifier, caller);
      if (instance.cluster) requireIdle(instance.cluster);
      reboot(rds, instance);
      return { DBInstance: instance.data };
    },

    RebootDBCluster(input: sdk.RebootDBClusterMessage, caller: Context): sdk.RebootDBClusterResult {
      const cluster = rds.cluster(input.DBClusterIdentifier, caller);
      if (isAurora(cluster.engine)) {
        throw new AwsError('InvalidParameterValue', 'RebootDBCluster is supported only for Multi-AZ DB clusters.');
      }
      reboot(rds, cluster);
      return { DBCluster: cluster.data };
    },
  };
}

/** Everything is checked before anything changes. */
function modify(rds: Rds, database: Database, input: Modify, named: NamedGroups, order: Order): void {
  const requested = input.EngineVersion && resolveVersion(rds, database, input.EngineVersion);
  if (requested && requested === database.acceptedVersion) {
    if (rds.world.follows('repeated-upgrade-is-refused')) throw invalidCombination('No modifications were requested');
    if (!rds.world.follows('repeated-upgrade-is-busy')) return;
  }
  const wantedClass = input.DBInstanceClass ?? input.DBClusterInstanceClass;
  if (wantedClass && wantedClass === database.resizingTo && database.status === 'available') {
    if (rds.world.follows('repeated-upgrade-is-refused')) throw invalidCombination('No modifications were requested');
    if (!rds.world.follows('repeated-upgrade-is-busy')) return;
  }
  requireIdle(database);
  const resizable = database instanceof Instance || database instanceof Cluster ? database : undefined;
  if (wantedClass && resizable) checkNewClass(rds, resizable, wantedClass, input.ApplyImmediately === true);
  const queued = input.ApplyImmediately && !requested ? database.data.PendingModifiedValues?.EngineVersion : undefined;
  const to = requested || queued || database.version;
  const groups = queued && database.queuedGroups ? database.queuedGroups : named;
  const isUpgrade = to !== database.version;
  const isMajor = isUpgrade && checkPath(rds, database, to, input.AllowMajorVersionUpgrade || queued !== undefined);
  if (database instanceof Cluster && groups.parameters && !(isMajor && isAurora(database.engine))) {
    throw invalidCombination(
      'DBInstanceParameterGroupName is valid only in a major version upgrade of an Aurora DB cluster.',
    );
  }
  const effects = isUpgrade ? order(to, isMajor) : undefined;
  checkNamedGroups(rds, database, to, isMajor ? groupsThatMustExist(rds, database, to, groups) : groups);
  if (isMajor) checkCustomGroupsReplaced(database, groups);

  queueSettings(database, input);
  if (!effects) {
    // Naming the current version withdraws a queued one.
    if (requested) database.setPendingVersion(undefined);
    const newClass = input.ApplyImmediately ? classToTake(database, input) : undefined;
    if (newClass && resizable) startResize(rds, resizable, newClass, (instance) => restart(rds, instance));
    changeSettings(database, groups, input.ApplyImmediately === true && !newClass && hasQueued(database));
  } else if (input.ApplyImmediately) {
    database.queuedGroups = undefined;
    startUpgrade(rds, database, { to, isMajor, groups, ...effects });
  } else {
    database.queuedGroups = groups;
    database.setPendingVersion(to);
  }
}

/** An instance's new class is among its queued settings. A cluster shows none there. */
function classToTake(database: Database, { DBClusterInstanceClass: wanted }: Modify): string | undefined {
  if (database instanceof Instance) return database.data.PendingModifiedValues?.DBInstanceClass;
  return database instanceof Cluster && wanted !== database.data.DBClusterInstanceClass ? wanted : undefined;
}

/** AWS documents that a major may replace a custom group with the new family's default, which therefore need not exist yet. */
function groupsThatMustExist(rds: Rds, database: Database, to: string, groups: NamedGroups): NamedGroups {
  const byDefault = rds.catalog.defaultGroupOf(database.engine, to);
  const hasCustom = database.parts.some((part) => part instanceof Instance && isCustom(part.parameterGroup));
  const hasCustomForCluster = database instanceof Cluster && isCustom(database.data.DBClusterParameterGroup);
  return {
    ...groups,
    ...(hasCustom && groups.parameters === byDefault && { parameters: undefined }),
    ...(hasCustomForCluster && groups.clusterParameters === byDefault && { clusterParameters: undefined }),
  };
}

/** These settings never wait for the maintenance window. */
function changeAtOnce({ data }: Instance | Cluster, input: Modify): void {
  const { VpcSecurityGroupIds: ids, MaxAllocatedStorage, ServerlessV2ScalingConfiguration } = input;
  if (ids) data.VpcSecurityGroups = ids.map((VpcSecurityGroupId) => ({ VpcSecurityGroupId, Status: 'active' }));
  if (input.PreferredMaintenanceWindow) data.PreferredMaintenanceWindow = input.PreferredMaintenanceWindow;
  if (MaxAllocatedStorage) Object.assign(data, { MaxAllocatedStorage });
  if (ServerlessV2ScalingConfiguration) Object.assign(data, { ServerlessV2ScalingConfiguration });
}

/** Deletion protection changes at once. A new name waits for the maintenance window, which the model never opens. */
function protectAndRename(rds: Rds, database: Instance | Cluster, input: Modify, newName: string | undefined): void {
  if (input.DeletionProtection !== undefined) database.data.DeletionProtection = input.DeletionProtection;
  if (newName && input.ApplyImmediately) startRename(rds, database, newName);
}

/** A new parameter group is attached at once, whatever ApplyImmediately says, and takes effect at a reboot. */
function changeSettings(database: Database, groups: NamedGroups, appliesQueued: boolean): void {
  let attach: ((status: string) => void) | undefined;
  if (database instanceof Instance) {
    database.setOptionGroup(groups.options);
    if (groups.parameters && groups.parameters !== database.parameterGroup) {
      attach = (status) => database.setParameterGroup(groups.parameters, status);
    }
  } else if (database instanceof Cluster) {
    if (groups.clusterParameters && groups.clusterParameters !== database.data.DBClusterParameterGroup) {
      attach = (status) => database.setParameterGroup(groups.clusterParameters, status);
    }
  }
  if (!attach && !appliesQueued) return;
  attach?.('applying');
  database.occupy('modifying', MODIFYING_SECONDS, () => {
    attach?.('pending-reboot');
    if (appliesQueued) applyQueued(database);
  });
}

function reboot(rds: Rds, database: Database): void {
  const { world } = rds;
  for (const part of database.parts) requireIdle(part);
  const activity = world.begin('reboot', database, 'reboot');
  for (const part of database.parts) {
    part.occupy('rebooting', REBOOT_SECONDS, () => {
      if (part instanceof Instance) restart(rds, part);
    });
  }
  world.after(REBOOT_SECONDS, () => world.end(activity, 'succeeded'));
}

/** Starting the engine puts its parameter groups in force. */
export function restart(rds: Rds, instance: Instance): void {
  instance.setParameterGroup(instance.parameterGroup, statusOnceApplied(instance, instance.parameterGroup));
  const { cluster, membership } = instance;
  if (cluster && membership)
    membership.DBClusterParameterGroupStatus = statusOnceApplied(cluster, cluster.data.DBClusterParameterGroup);
  liftReadOnly(rds, instance);
  instance.emit('DB instance restarted', 'availability');
}
