import { parseArn } from '../arn';
import { DATABASE_DEFAULTS } from '../estate/simulate';
import type { Collection } from './collection';
import { type Cluster, type Database, Instance } from './database';
import { moveGroups } from './group-moves';
import { isCustom } from './groups';
import type { Rds } from './rds';
import { majorOf, usualFamilyOf } from './versions';

const TRANSIENT =
  /^(backing-up|backtracking|configuring-.+|converting-to-vpc|creating|failing-over|maintenance|migrating|modifying|moving-to-vpc|preparing-data-migration|promoting|rebooting|renaming|resetting-master-credentials|scaling-.+|starting|storage-config-upgrade|storage-initialization|update-iam-db-auth|upgrading)$/;

export function isTransient(status: string): boolean {
  return TRANSIENT.test(status);
}

/** Joins up the databases that the files list, and schedules the end of whatever they were busy with. */
export function linkEstate(rds: Rds): void {
  linkMembers(rds);
  linkGlobals(rds);
  linkReplicas(rds);
  addAttachedGroups(rds);
  for (const database of [...rds.instances.all, ...rds.clusters.all, ...rds.globals.all]) {
    if (isTransient(database.status)) endTransientStatus(rds, database);
  }
  for (const { data } of [...rds.snapshots.all, ...rds.clusterSnapshots.all]) {
    if (data.Status !== 'creating') continue;
    rds.world.after(DATABASE_DEFAULTS.snapshotSeconds, () => Object.assign(data, { Status: 'available' }));
  }
}

function noteMissing(rds: Rds, owner: Database, role: string, id: string): void {
  rds.world.note(`${owner.name} names ${id} as ${role}, but the estate does not have it, so it is never found.`);
}

function linkMembers(rds: Rds): void {
  for (const instance of rds.instances.all) {
    const cluster = rds.clusters.get(instance.data.DBClusterIdentifier ?? '', instance);
    if (!cluster) continue;
    instance.cluster = cluster;
    cluster.members.push(instance);
  }
  for (const cluster of rds.clusters.all) {
    cluster.data.DBClusterMembers ??= cluster.members.map(({ name }, i) => ({
      DBInstanceIdentifier: name,
      IsClusterWriter: i === 0,
      DBClusterParameterGroupStatus: 'in-sync',
    }));
    for (const { DBInstanceIdentifier = '' } of cluster.data.DBClusterMembers) {
      if (!rds.instances.get(DBInstanceIdentifier, cluster))
        noteMissing(rds, cluster, 'a member', DBInstanceIdentifier);
    }
  }
}

function linkGlobals(rds: Rds): void {
  for (const global of rds.globals.all) {
    for (const { DBClusterArn = '', IsWriter } of global.data.GlobalClusterMembers ?? []) {
      const cluster = rds.clusters.get(DBClusterArn, global);
      if (!cluster) {
        noteMissing(rds, global, 'a member', DBClusterArn);
        continue;
      }
      cluster.global = global;
      global.clusters.push(cluster);
      if (IsWriter) global.primary = cluster;
    }
    for (const cluster of global.clusters) link(global.primary, cluster);
  }
}

function link(source: Database | undefined, replica: Database): void {
  if (!source || source === replica || replica.source) return;
  replica.source = source;
  source.replicas.push(replica);
}

/** Either end may be the only one that names the other. A bare identifier is tried in each of `kinds`. */
function linkReplicas(rds: Rds): void {
  const { instances, clusters } = rds;
  const find = (id: string, owner: Database, kinds: Collection<Instance | Cluster>[]): Database | undefined => {
    const type = parseArn(id)?.type;
    const searched = type ? [type === 'db' ? instances : clusters] : kinds;
    return searched.map((kind) => kind.get(id, owner)).find((found) => found && found !== owner);
  };
  const linkAll = (source: Database, ids: string[] | undefined, ...kinds: Collection<Instance | Cluster>[]): void => {
    for (const id of ids ?? []) {
      const replica = find(id, source, kinds);
      if (replica) link(source, replica);
      else noteMissing(rds, source, 'a replica', id);
    }
  };
  for (const instance of instances.all) {
    const { data, sourceId } = instance;
    const kind = data.ReadReplicaSourceDBInstanceIdentifier ? instances : clusters;
    if (sourceId) link(find(sourceId, instance, [kind]), instance);
    linkAll(instance, data.ReadReplicaDBInstanceIdentifiers, instances);
    linkAll(instance, data.ReadReplicaDBClusterIdentifiers, clusters);
  }
  for (const cluster of clusters.all) {
    if (cluster.sourceId) link(find(cluster.sourceId, cluster, [clusters, instances]), cluster);
    linkAll(cluster, cluster.data.ReadReplicaIdentifiers, clusters, instances);
  }
}

/** A group in use exists, and is of its database's family. */
function addAttachedGroups(rds: Rds): void {
  const listed = new Map(
    rds.world.estate.DBEngineVersions.map((v) => [`${v.Engine} ${v.EngineVersion}`, v.DBParameterGroupFamily]),
  );
  // Asking the catalog would make it invent, and report, versions of engines that no request touches.
  const familyOf = ({ engine, version }: Database): string =>
    listed.get(`${engine} ${version}`) ?? usualFamilyOf(engine, version);
  for (const database of [...rds.instances.all, ...rds.clusters.all]) rds.noteFamilyInUse(database, familyOf(database));
  for (const instance of rds.instances.all) {
    const { parameterGroup, optionGroup, engine, version } = instance;
    if (isCustom(parameterGroup))
      rds.parameterGroups.add(instance, { name: parameterGroup, family: familyOf(instance) });
    if (isCustom(optionGroup)) {
      rds.optionGroups.add(instance, { name: optionGroup, family: `${engine} ${majorOf(engine, version)}` });
    }
  }
  for (const cluster of rds.clusters.all) {
    const name = cluster.data.DBClusterParameterGroup;
    if (isCustom(name)) rds.clusterGroups.add(cluster, { name, family: familyOf(cluster) });
  }
}

/** A database caught `upgrading` ends on its pending version. */
function endTransientStatus(rds: Rds, database: Database): void {
  const to = database.status === 'upgrading' ? database.data.PendingModifiedValues?.EngineVersion : undefined;
  database.occupy(database.status, database.behaviour.busySeconds, () => {
    if (database instanceof Instance && database.data.DBParameterGroups?.[0]?.ParameterApplyStatus === 'applying') {
      database.setParameterGroup(database.parameterGroup, 'in-sync');
    }
    if (!to) return;
    const isMajor = majorOf(database.engine, to) !== majorOf(database.engine, database.version);
    for (const part of database.parts) {
      moveGroups(rds, part, { to, isMajor, groups: {} }, false);
      part.data.EngineVersion = to;
    }
    database.setPendingVersion(undefined);
  });
}
