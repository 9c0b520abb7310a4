import { type Arn, parseArn } from '../arn';
import type { Configuration } from './configuration';

export type DatabaseKind = 'instance' | 'cluster' | 'global';

/** `region/kind/identifier`. A global cluster has no region, so its key starts with the slash. */
export type DatabaseKey = string;

export interface DatabaseRef {
  region: string;
  kind: DatabaseKind;
  id: string;
}

export type GroupKind = 'parameter' | 'option';

/** An instance, cluster or global cluster, as RDS last described it. */
export interface Database extends DatabaseRef {
  key: DatabaseKey;
  arn: string;
  /** Changes when the database is recreated under the same name. */
  resourceId: string;
  engine: string;
  version: string;
  status: string;
  /** The host names by which clients reach it. The first takes its writes. */
  endpoints: string[];
  /** A global cluster has none. */
  configuration?: Configuration;
  instanceClass?: string;
  /** The class that is queued, or on its way. */
  pendingClass?: string;
  /** The Availability Zones of an instance and of its standby. */
  zones?: string[];
  isServerlessV1?: boolean;
  /** Aurora Limitless Database, which a shard group serves. */
  isLimitless?: boolean;
  hasBackups: boolean;
  /** The latest time to which the backups can restore it. */
  latestRestorableAt?: number;
  /** The key that encrypts its storage. */
  kmsKeyArn?: string;
  createdAt?: number;
  /** When its server certificate expires. */
  certificateExpiresAt?: number;
  tags: Readonly<Record<string, string>>;
  copiesTagsToSnapshots?: boolean;
  /** RDS may apply a minor by itself, in the maintenance window. */
  hasAutomaticMinors?: boolean;
  /** RDS then forces a major when standard support ends, and charges nothing. */
  isExtendedSupportDisabled?: boolean;
  maintenanceWindow?: string;
  pendingVersion?: string;
  /** Names of the other settings that are queued for the maintenance window. */
  pendingChanges: string[];
  /** Present on a replica that reports on its replication. */
  replication?: { status: string; message?: string };
  /** For a cluster, `parameter` is its cluster parameter group. */
  groups: Partial<Record<GroupKind, { name: string; status?: string }>>;
  source?: DatabaseKey;
  replicas: DatabaseKey[];
  /** ARNs of replicas in other accounts, which a rollout cannot reach. */
  foreignReplicas: string[];
  /** The cluster of a member instance, or the global cluster of a cluster. */
  partOf?: DatabaseKey;
  /** The instances of a cluster, or the clusters of a global cluster. */
  parts: DatabaseKey[];
  writer?: DatabaseKey;
  /** By member. Aurora prefers the lowest tier when it fails over by itself. */
  promotionTiers?: Record<DatabaseKey, number | undefined>;
  /** The secondaries of a global cluster that are not in sync, with their status. */
  partsOutOfSync?: Record<DatabaseKey, string>;
  /** Members that must reboot before the cluster's parameter group applies to them. */
  partsPendingReboot?: DatabaseKey[];
}

export type Databases = ReadonlyMap<DatabaseKey, Database>;

const KINDS_BY_ARN_TYPE: Record<string, DatabaseKind> = {
  db: 'instance',
  cluster: 'cluster',
  'global-cluster': 'global',
};

export function kindOfArn(arn: Arn): DatabaseKind | undefined {
  return KINDS_BY_ARN_TYPE[arn.resource.split(':')[0] ?? ''];
}

export function keyOf({ region, kind, id }: DatabaseRef): DatabaseKey {
  return `${kind === 'global' ? '' : region}/${kind}/${id.toLowerCase()}`;
}

export function refOf(key: DatabaseKey): DatabaseRef {
  const [region = '', kind, id = ''] = key.split('/');
  return { region, kind: kind as DatabaseKind, id };
}

/** RDS names a neighbour by bare identifier within a region, and by ARN across regions. */
export function keyOfName(nameOrArn: string, region: string, kind: DatabaseKind): DatabaseKey {
  const arn = parseArn(nameOrArn);
  if (!arn) return keyOf({ region, kind, id: nameOrArn });
  return keyOf({ region: arn.region, kind: kindOfArn(arn) ?? kind, id: arn.resource.split(':')[1] ?? '' });
}

/** The same name as a cluster's if it was an instance's, and the reverse. */
export function asOtherKind(key: DatabaseKey): DatabaseKey {
  const ref = refOf(key);
  return keyOf({ ...ref, kind: ref.kind === 'cluster' ? 'instance' : 'cluster' });
}

/** A global cluster is in no region. */
export function regionsOf(databases: Iterable<Database>): string[] {
  return [...new Set([...databases].flatMap(({ region }) => region || []))];
}

/** How a message names a database: with its region only where that is not the rollout's own. */
export function labelOf(key: DatabaseKey, homeRegion: string): string {
  const { region, id } = refOf(key);
  return region && region !== homeRegion ? `${id} (${region})` : id;
}

export function lookUp(databases: Databases, keys: readonly (DatabaseKey | undefined)[]): Database[] {
  return keys.flatMap((key) => databases.get(key ?? '') ?? []);
}

/** A database and everything inside it: a cluster's members, a global cluster's clusters and theirs. */
export function withParts(databases: Databases, database: Database): Database[] {
  return [database, ...lookUp(databases, database.parts).flatMap((part) => withParts(databases, part))];
}

/** The named database and everything that replicates from it. */
export interface Tree {
  named: Database;
  /** Every database of the tree with its parts, each source before its replicas. */
  databases: Databases;
  /** What the named database replicates from, if that could be described. */
  source?: Database;
}

/** The database that takes the writes: for a global cluster its primary cluster, otherwise the named one. */
export function primaryOf({ named, databases }: Tree): Database {
  return (named.kind === 'global' ? databases.get(named.writer ?? '') : undefined) ?? named;
}

/** A cluster that can serve only through a writer instance, unlike Serverless v1 and Limitless. */
export const needsWriter = ({ kind, isServerlessV1, isLimitless }: Database): boolean =>
  kind === 'cluster' && !isServerlessV1 && !isLimitless;

/** A reader that Aurora auto scaling added, and may remove at any time. */
export const isAutoScaled = ({ id, tags }: Database): boolean =>
  id.startsWith('application-autoscaling-') || 'application-autoscaling:resourceId' in tags;

/** A failover that nobody aimed can make such an instance the writer, and auto scaling does not remove a writer. */
export const isAutoScaledReader = (database: Database, databases: Databases): boolean =>
  isAutoScaled(database) && databases.get(database.partOf ?? '')?.writer !== database.key;

export function isDefaultGroup(name: string): boolean {
  return /^default[.:]/.test(name);
}
