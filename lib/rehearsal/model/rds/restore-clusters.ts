import type * as sdk from '@aws-sdk/client-rds';
import type { Behaviour } from '../estate/simulate';
import { AwsError, invalidCombination, invalidValue } from '../wire/aws-error';
import type { Context, Operation } from '../wire/service';
import { checkNamedGroups } from './checks';
import { addMember } from './create-instances';
import { Cluster } from './database';
import { addCluster, defaultPortOf, freeClusterName, rdsArn } from './lifecycle';
import type { Rds } from './rds';
import {
  type ClusterRestore,
  checkRestoreTime,
  requireRestorable,
  settingsOfCopy,
  versionAt,
  versionRestored,
  whileCreating,
} from './restoring';
import { isAurora } from './versions';

const MULTI_AZ_MEMBERS = [1, 2, 3];

/** Restoring and cloning a cluster. */
export function clusterRestores(rds: Rds): Record<string, Operation> {
  return {
    RestoreDBClusterToPointInTime(
      input: sdk.RestoreDBClusterToPointInTimeMessage,
      caller: Context,
    ): sdk.RestoreDBClusterToPointInTimeResult {
      const name = freeClusterName(rds, 'DBClusterIdentifier', input.DBClusterIdentifier, caller);
      const source = rds.cluster(input.SourceDBClusterIdentifier, caller);
      const { RestoreType = 'full-copy', RestoreToTime } = input;
      if (!['full-copy', 'copy-on-write'].includes(RestoreType))
        throw invalidValue(`Invalid restore type: ${RestoreType}`);
      requireRestorable(source);
      if (RestoreType === 'copy-on-write') {
        if (!isAurora(source.engine)) throw invalidCombination('Only an Aurora DB cluster can be cloned.');
        if (RestoreToTime) throw invalidCombination('A clone cannot be given a restore time.');
        if (source.members.length === 0 && source.data.EngineMode !== 'serverless')
          throw new AwsError('InvalidDBClusterStateFault', `DB cluster ${source.name} has no DB instance to clone.`);
      }
      checkRestoreTime(rds, source, input.UseLatestRestorableTime, RestoreToTime);
      const origin = { ...source.data, EngineVersion: versionAt(rds, source, RestoreToTime) };
      return { DBCluster: restore(rds, caller, name, input, origin, source.behaviour) };
    },

    RestoreDBClusterFromSnapshot(
      input: sdk.RestoreDBClusterFromSnapshotMessage,
      caller: Context,
    ): sdk.RestoreDBClusterFromSnapshotResult {
      const name = freeClusterName(rds, 'DBClusterIdentifier', input.DBClusterIdentifier, caller);
      const snapshot = rds.clusterSnapshots.requireAvailable(input.SnapshotIdentifier ?? '', caller);
      const { Engine = '', EngineVersion = snapshot.EngineVersion } = input;
      if (snapshot.Engine && snapshot.Engine !== Engine)
        throw invalidCombination(`The engine ${Engine} is not compatible with the snapshot's, ${snapshot.Engine}.`);
      if (!input.EngineVersion)
        rds.world.note("A cluster restored with no EngineVersion keeps its snapshot's. RDS may pick a later one.");
      const source = rds.clusters.get(snapshot.DBClusterIdentifier ?? '', caller);
      const origin = { ...source?.data, Engine, EngineVersion, TagList: snapshot.TagList };
      return { DBCluster: restore(rds, caller, name, input, origin, source?.behaviour) };
    },
  };
}

/** Only a Multi-AZ DB cluster comes with instances. */
function restore(
  rds: Rds,
  place: Context,
  name: string,
  input: ClusterRestore,
  origin: sdk.DBCluster,
  behaviour: Behaviour | undefined,
): sdk.DBCluster {
  const { Engine = '' } = origin;
  const EngineVersion = versionRestored(rds, Engine, origin.EngineVersion ?? '');
  const { DBClusterInstanceClass, PubliclyAccessible } = input;
  const clusterParameters = input.DBClusterParameterGroupName?.toLowerCase();
  const original = new Cluster(rds.world, { ...origin, DBClusterArn: rdsArn(rds, place, 'cluster', name) });
  checkNamedGroups(rds, original, EngineVersion, { clusterParameters });
  if (isAurora(Engine) && (DBClusterInstanceClass || PubliclyAccessible !== undefined))
    throw invalidCombination('DBClusterInstanceClass and PubliclyAccessible are valid only for Multi-AZ DB clusters.');
  if (!isAurora(Engine) && !DBClusterInstanceClass)
    throw invalidCombination('DBClusterInstanceClass is required for a Multi-AZ DB cluster.');

  const copy = addCluster(
    rds,
    { name, place, behaviour },
    {
      ...settingsOfCopy(input, origin, origin.DBSubnetGroup),
      EngineVersion,
      EngineMode: input.EngineMode ?? origin.EngineMode,
      DatabaseName: origin.DatabaseName,
      DBClusterInstanceClass,
      PubliclyAccessible,
      StorageType: input.StorageType ?? (isAurora(Engine) ? undefined : 'io1'),
      DBClusterParameterGroup: clusterParameters ?? rds.catalog.defaultGroupOf(Engine, EngineVersion),
      DBSubnetGroup: input.DBSubnetGroupName ?? 'default',
      Port: input.Port ?? defaultPortOf(Engine),
      ServerlessV2ScalingConfiguration: input.ServerlessV2ScalingConfiguration,
    },
  );
  const isDeprecated = rds.catalog.find(Engine, origin.EngineVersion ?? '')?.Status === 'deprecated';
  whileCreating(rds, copy, () => {
    if (!rds.world.follows('restore-fails-to-upgrade') || !isAurora(Engine) || !isDeprecated) return;
    if (copy.status !== 'deleting') failToUpgrade(rds, copy);
  });
  for (const number of isAurora(Engine) ? [] : MULTI_AZ_MEMBERS)
    addMember(rds, copy, `${name}-instance-${number}`, { DBInstanceClass: DBClusterInstanceClass, PubliclyAccessible });
  return copy.data;
}

/** Aurora leaves a manual snapshot of a cluster that it could not upgrade while restoring it. */
function failToUpgrade(rds: Rds, copy: Cluster): void {
  const { region, account } = copy;
  const name = `rds-final-${copy.name}`;
  const data = {
    DBClusterSnapshotIdentifier: name,
    DBClusterSnapshotArn: rdsArn(rds, copy, 'cluster-snapshot', name),
    DBClusterIdentifier: copy.name,
    Engine: copy.engine,
    EngineVersion: copy.version,
    SnapshotType: 'manual',
    SnapshotCreateTime: rds.world.date,
    Status: 'available',
  };
  copy.setStatus('upgrade-failed');
  rds.clusterSnapshots.add({ name, region, account, data });
}
