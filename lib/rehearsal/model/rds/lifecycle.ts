import type { DBCluster, DBInstance } from '@aws-sdk/client-rds';
import { isSamePlace, keyOf, type Place } from '../arn';
import type { Behaviour } from '../estate/simulate';
import { AwsError } from '../wire/aws-error';
import { digest } from '../world';
import { Cluster, type Database, Instance } from './database';
import { requireIdentifier } from './identifiers';
import type { Rds } from './rds';

/** A database that did not come from the estate's files. */
export interface NewDatabase {
  name: string;
  place: Place;
  /** @default the `simulate` entry for its own name */
  behaviour?: Behaviour;
}

export function rdsArn({ world }: Rds, { region, account }: Place, type: string, name: string): string {
  return `arn:${world.home.partition}:rds:${region}:${account}:${type}:${name}`;
}

/** RDS gives all of an account's databases in one region the same second label. */
function hostName(rds: Rds, place: Place, name: string, prefix = ''): string {
  const neighbour = rds.instances.at(place).find(({ data }) => data.Endpoint?.Address);
  const label = neighbour?.data.Endpoint?.Address?.split('.')[1] ?? `c${digest(keyOf(place)).slice(0, 11)}`;
  return `${name}.${prefix}${label}.${place.region}.rds.amazonaws.com`;
}

export function defaultPortOf(engine = ''): number {
  if (engine.includes('postgres')) return 5432;
  if (engine.startsWith('oracle')) return 1521;
  if (engine.startsWith('db2')) return 50_000;
  return engine.startsWith('sqlserver') ? 1433 : 3306;
}

/** Checks the name of an instance that is about to be made or renamed, and gives it as RDS stores it. */
export function freeInstanceName(rds: Rds, field: string, name: string | undefined, place: Place): string {
  requireIdentifier(field, name ?? '');
  if (rds.instances.get(name ?? '', place)) throw new AwsError('DBInstanceAlreadyExists', 'DB instance already exists');
  return name?.toLowerCase() ?? '';
}

export function freeClusterName(rds: Rds, field: string, name: string | undefined, place: Place): string {
  requireIdentifier(field, name ?? '');
  if (rds.clusters.get(name ?? '', place))
    throw new AwsError('DBClusterAlreadyExistsFault', 'DB Cluster already exists');
  return name?.toLowerCase() ?? '';
}

/**
 * Adds an instance with an ARN and a resource id of its own, and joins it to the cluster that `data` names.
 * It has no endpoint until `openEndpoint`, as an instance that is still `creating` has none.
 */
export function addInstance(rds: Rds, { name, place, behaviour }: NewDatabase, data: DBInstance): Instance {
  const { world } = rds;
  const identity = {
    DBInstanceArn: rdsArn(rds, place, 'db', name),
    DbiResourceId: `db-${world.nextId().slice(0, 26).toUpperCase()}`,
    InstanceCreateTime: world.date,
    Endpoint: undefined,
  };
  const instance = new Instance(world, { ...structuredClone(data), ...identity });
  instance.behaviour = behaviour ?? instance.behaviour;
  rds.instances.add(instance);
  const cluster = rds.clusters.get(data.DBClusterIdentifier ?? '', place);
  if (cluster) {
    const entry = { DBInstanceIdentifier: name, IsClusterWriter: !cluster.writer };
    cluster.data.DBClusterMembers = [
      ...(cluster.data.DBClusterMembers ?? []),
      { ...entry, DBClusterParameterGroupStatus: 'in-sync' },
    ];
    cluster.members.push(instance);
    instance.cluster = cluster;
  }
  return instance;
}

export function openEndpoint(rds: Rds, instance: Instance, Port = defaultPortOf(instance.engine)): void {
  instance.data.Endpoint = { Address: hostName(rds, instance, instance.name), Port };
}

/** Adds a cluster with no members, and with an ARN, a resource id and endpoints of its own. */
export function addCluster(rds: Rds, { name, place, behaviour }: NewDatabase, data: DBCluster): Cluster {
  const { world } = rds;
  const identity = {
    DBClusterArn: rdsArn(rds, place, 'cluster', name),
    DbClusterResourceId: `cluster-${world.nextId().slice(0, 26).toUpperCase()}`,
    ClusterCreateTime: world.date,
    Endpoint: hostName(rds, place, name, 'cluster-'),
    ReaderEndpoint: hostName(rds, place, name, 'cluster-ro-'),
    DBClusterMembers: [],
  };
  const cluster = new Cluster(world, { ...structuredClone(data), ...identity });
  cluster.behaviour = behaviour ?? cluster.behaviour;
  rds.clusters.add(cluster);
  return cluster;
}

/** Writes into the descriptions of a database and its source how each names the other: by ARN across regions. */
export function describeReplication(database: Database): void {
  const idOf = (other: Database): string => (isSamePlace(other, database) ? other.name : other.arn);
  const { source, replicas } = database;
  if (database instanceof Instance) {
    const { data } = database;
    data.ReadReplicaDBInstanceIdentifiers = replicas.filter((replica) => replica instanceof Instance).map(idOf);
    const clusters = replicas.filter((replica) => replica instanceof Cluster).map(({ arn }) => arn);
    if (data.ReadReplicaDBClusterIdentifiers || clusters.length > 0) data.ReadReplicaDBClusterIdentifiers = clusters;
    if (source instanceof Instance) data.ReadReplicaSourceDBInstanceIdentifier = idOf(source);
    else if (source) data.ReadReplicaSourceDBClusterIdentifier = idOf(source);
  } else if (database instanceof Cluster && !database.global) {
    database.data.ReadReplicaIdentifiers = replicas.map(({ arn }) => arn);
    if (source) database.data.ReplicationSourceIdentifier = source.arn;
  }
}

/** The name, the ARN and the endpoints move. The resource id, the tags and the replicas stay. */
export function rename(rds: Rds, database: Instance | Cluster, name: string): void {
  const moved = (host: string | undefined): string | undefined => host?.replace(/^[^.]+/, name);
  if (database instanceof Instance) {
    const { data, membership } = database;
    rds.instances.remove(database);
    Object.assign(database, { name, arn: rdsArn(rds, database, 'db', name) });
    Object.assign(data, { DBInstanceIdentifier: name, DBInstanceArn: database.arn });
    if (data.Endpoint) data.Endpoint.Address = moved(data.Endpoint.Address);
    if (membership) membership.DBInstanceIdentifier = name;
    rds.instances.add(database);
  } else {
    const { data } = database;
    const entry = database.global?.data.GlobalClusterMembers?.find(({ DBClusterArn }) => DBClusterArn === database.arn);
    rds.clusters.remove(database);
    Object.assign(database, { name, arn: rdsArn(rds, database, 'cluster', name) });
    Object.assign(data, { DBClusterIdentifier: name, DBClusterArn: database.arn });
    Object.assign(data, { Endpoint: moved(data.Endpoint), ReaderEndpoint: moved(data.ReaderEndpoint) });
    if (entry) entry.DBClusterArn = database.arn;
    for (const member of database.members) member.data.DBClusterIdentifier = name;
    rds.clusters.add(database);
  }
  for (const related of [database.source ?? [], database.replicas].flat()) describeReplication(related);
}

/** Ends replication from its source, and leaves it a database of its own. */
export function promote(database: Database): void {
  const { source } = database;
  database.source = undefined;
  if (database instanceof Instance) {
    const sourceFields = {
      ReadReplicaSourceDBInstanceIdentifier: undefined,
      ReadReplicaSourceDBClusterIdentifier: undefined,
    };
    Object.assign(database.data, sourceFields, { StatusInfos: undefined });
  } else if (database instanceof Cluster) database.data.ReplicationSourceIdentifier = undefined;
  if (!source) return;
  source.replicas.splice(source.replicas.indexOf(database), 1);
  describeReplication(source);
}

/** Takes a database out of the model. Its replicas are promoted, and a writer's place goes to another member. */
export function remove(rds: Rds, database: Instance | Cluster): void {
  for (const replica of [database, ...database.replicas]) promote(replica);
  if (database instanceof Cluster) {
    rds.clusters.remove(database);
    return;
  }
  rds.instances.remove(database);
  const { cluster, membership } = database;
  if (!cluster) return;
  cluster.members.splice(cluster.members.indexOf(database), 1);
  cluster.data.DBClusterMembers = cluster.data.DBClusterMembers?.filter((entry) => entry !== membership);
  const [next] = cluster.data.DBClusterMembers ?? [];
  if (next && membership?.IsClusterWriter) next.IsClusterWriter = true;
}
