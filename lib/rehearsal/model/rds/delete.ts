import type * as sdk from '@aws-sdk/client-rds';
import { AwsError, invalidCombination } from '../wire/aws-error';
import type { Context, Operation } from '../wire/service';
import { Cluster, type Instance } from './database';
import { remove } from './lifecycle';
import type { Rds } from './rds';
import { snapshotCluster, snapshotInstance } from './snapshots';
import { userTags } from './tags';
import { isAurora } from './versions';

interface FinalSnapshot {
  SkipFinalSnapshot?: boolean;
  FinalDBSnapshotIdentifier?: string;
}

const stateFault = (database: Instance | Cluster, message: string): AwsError =>
  new AwsError(database instanceof Cluster ? 'InvalidDBClusterStateFault' : 'InvalidDBInstanceState', message);

export function requireDeletable(database: Instance | Cluster): void {
  const noun = database instanceof Cluster ? 'Cluster' : 'DB Instance';
  if (database.status === 'deleting') throw stateFault(database, `${noun} ${database.name} is already being deleted.`);
  const isMember = !(database instanceof Cluster) && database.cluster !== undefined;
  if (database.data.DeletionProtection && !isMember)
    throw invalidCombination(`Cannot delete protected ${noun}, please disable deletion protection and try again.`);
}

function requireNotBusy({ world }: Rds, database: Instance | Cluster): void {
  if (
    world.follows('busy-database-cannot-be-deleted') &&
    ['creating', 'upgrading', 'backing-up'].includes(database.status)
  )
    throw stateFault(database, `${database.name} cannot be deleted while it is ${database.status}.`);
}

function requireFreeOfDeployment({ world, deployments }: Rds, database: Instance | Cluster): void {
  const isHeld =
    world.follows('old-aurora-blue-needs-its-deployment-gone') &&
    isAurora(database.engine) &&
    deployments.some(({ rows }) => rows.some(({ blue }) => blue === database));
  if (isHeld) throw stateFault(database, `${database.name} is part of a blue/green deployment. Delete that first.`);
}

function finalSnapshotOf({ SkipFinalSnapshot, FinalDBSnapshotIdentifier }: FinalSnapshot): string | undefined {
  if (SkipFinalSnapshot && FinalDBSnapshotIdentifier)
    throw invalidCombination('FinalDBSnapshotIdentifier cannot be specified when SkipFinalSnapshot is true.');
  if (!SkipFinalSnapshot && !FinalDBSnapshotIdentifier)
    throw invalidCombination('FinalDBSnapshotIdentifier is required unless SkipFinalSnapshot is specified.');
  return FinalDBSnapshotIdentifier;
}

/** Shows `deleting` for `deleteSeconds`, after any final snapshot. A cluster outlasts its members. */
export function startDeleting(rds: Rds, database: Instance | Cluster, hasFinalSnapshot = false): void {
  const { deleteSeconds, snapshotSeconds } = database.behaviour;
  const members = database instanceof Cluster ? database.members : [];
  for (const member of members.filter(({ status }) => status !== 'deleting')) startDeleting(rds, member);
  const memberSeconds = Math.max(0, ...members.map(({ behaviour }) => behaviour.deleteSeconds));
  const activity = rds.world.begin('delete', database, '');
  database.setStatus('deleting');
  rds.world.after(Math.max(deleteSeconds, memberSeconds) + (hasFinalSnapshot ? snapshotSeconds : 0), () => {
    remove(rds, database);
    rds.world.end(activity, 'succeeded');
  });
}

function checkMemberDeletion({ cluster, name }: Instance, { FinalDBSnapshotIdentifier }: FinalSnapshot): void {
  if (!cluster) return;
  if (!isAurora(cluster.engine))
    throw invalidCombination(`${name} is a member of a Multi-AZ DB cluster. Delete the DB cluster instead.`);
  if (FinalDBSnapshotIdentifier)
    throw invalidCombination('FinalDBSnapshotIdentifier can not be specified when deleting a cluster instance');
  if (cluster.sourceId && cluster.members.length === 1)
    throw stateFault(cluster, 'Cannot delete the last instance of the read replica DB cluster. Promote it first.');
}

export function deleteOperations(rds: Rds): Record<string, Operation> {
  return {
    DeleteDBInstance(input: sdk.DeleteDBInstanceMessage, caller: Context): sdk.DeleteDBInstanceResult {
      const instance = rds.instance(input.DBInstanceIdentifier, caller);
      requireDeletable(instance);
      requireNotBusy(rds, instance);
      requireFreeOfDeployment(rds, instance);
      checkMemberDeletion(instance, input);
      const snapshot = instance.cluster ? undefined : finalSnapshotOf(input);
      if (snapshot && instance.sourceId)
        throw invalidCombination('FinalDBSnapshotIdentifier can not be specified when deleting a replica instance');
      if (snapshot) snapshotInstance(rds, instance, snapshot, copiedTags(instance));
      startDeleting(rds, instance, snapshot !== undefined);
      return { DBInstance: instance.data };
    },

    DeleteDBCluster(input: sdk.DeleteDBClusterMessage, caller: Context): sdk.DeleteDBClusterResult {
      const cluster = rds.cluster(input.DBClusterIdentifier, caller);
      requireDeletable(cluster);
      requireNotBusy(rds, cluster);
      requireFreeOfDeployment(rds, cluster);
      const snapshot = finalSnapshotOf(input);
      if (cluster.global)
        throw stateFault(cluster, 'This cluster is a part of a global cluster, please remove it from it first.');
      const takesMembers = !isAurora(cluster.engine) || input.DeleteDBInstances;
      if (!takesMembers && cluster.members.some(({ status }) => status !== 'deleting'))
        throw stateFault(cluster, 'Cluster cannot be deleted, it still contains DB instances in non-deleting state.');
      if (snapshot) snapshotCluster(rds, cluster, snapshot, copiedTags(cluster));
      startDeleting(rds, cluster, snapshot !== undefined);
      return { DBCluster: cluster.data };
    },

    DeleteDBSnapshot(input: sdk.DeleteDBSnapshotMessage, caller: Context): sdk.DeleteDBSnapshotResult {
      return { DBSnapshot: { ...rds.snapshots.delete(input.DBSnapshotIdentifier ?? '', caller), Status: 'deleted' } };
    },

    DeleteDBClusterSnapshot(
      input: sdk.DeleteDBClusterSnapshotMessage,
      caller: Context,
    ): sdk.DeleteDBClusterSnapshotResult {
      return { DBClusterSnapshot: rds.clusterSnapshots.delete(input.DBClusterSnapshotIdentifier ?? '', caller) };
    },
  };
}

const copiedTags = ({ data }: Instance | Cluster): sdk.Tag[] => (data.CopyTagsToSnapshot ? userTags(data.TagList) : []);
