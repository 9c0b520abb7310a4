import {
  asOtherKind,
  type Database,
  type DatabaseKey,
  keyOfName,
  lookUp,
  refOf,
  type Tree,
} from '../core/databases/database';
import { refusal } from '../core/errors';
import { LIMITS } from '../core/limits';
import { formatList } from '../core/text';
import type { Aws } from './clients';
import { describeClusters, describeDatabases, describeInstances } from './rds-databases';

/** The database that a request names, or undefined if there is none. A part of something larger is refused. */
export async function findNamed(aws: Aws, name: string): Promise<Database | undefined> {
  const { region } = aws.place;
  const keys = (['instance', 'cluster', 'global'] as const).map((kind) => keyOfName(name, region, kind));
  let matches = [...(await describeDatabases(aws, keys)).values()];
  // Terraform's `aws_db_instance.id` is the resource id.
  if (matches.length === 0 && name.startsWith('db-'))
    matches = await describeInstances(aws, region, 'dbi-resource-id', [`db-${name.slice(3).toUpperCase()}`]);

  const [named, ...others] = matches;
  if (others.length > 0) {
    const problem = `${name} is the name of ${formatList(matches.map(({ kind }) => `${kind === 'instance' ? 'an' : 'a'} ${kind === 'global' ? 'global cluster' : kind}`))}.`;
    throw refusal('PreflightFailed', [
      { problem, fix: `Set database to the ARN of the one you mean: ${matches.map(({ arn }) => arn).join(' or ')}.` },
    ]);
  }
  if (!named?.partOf) return named;
  const parent = (await describeDatabases(aws, [named.partOf])).get(named.partOf);
  const whole = refOf(parent?.partOf ?? named.partOf);
  const problem = `${named.id} is a member of the ${whole.kind === 'global' ? 'global database' : 'cluster'} ${whole.id}, which is upgraded as a whole.`;
  throw refusal('PreflightFailed', [{ problem, fix: `Set database to "${whole.id}".` }]);
}

/** RDS names some neighbours without saying whether they are instances or clusters, so a miss tries the other kind. */
async function describeNeighbours(
  aws: Aws,
  keys: readonly DatabaseKey[],
  isAmbiguous: (key: DatabaseKey) => boolean,
): Promise<Map<DatabaseKey, Database>> {
  const found = await describeDatabases(aws, keys);
  const missing = keys.filter((key) => !found.has(key) && isAmbiguous(key));
  for (const [key, database] of await describeDatabases(aws, missing.map(asOtherKind)))
    found.set(asOtherKind(key), database);
  return found;
}

async function describeSource(aws: Aws, { source, kind }: Database): Promise<Database | undefined> {
  return source ? (await describeNeighbours(aws, [source], () => kind === 'cluster')).get(source) : undefined;
}

/** The top of the replica tree, so that requests which name different members of it meet at one lock. */
export async function findRoot(aws: Aws, named: Database): Promise<DatabaseKey> {
  const [primary] =
    named.kind === 'global' && named.writer ? (await describeDatabases(aws, [named.writer])).values() : [];
  let top = primary ?? named;
  const visited = new Set<DatabaseKey>();
  while (top.source && !visited.has(top.key)) {
    visited.add(top.key);
    const source = await describeSource(aws, top);
    if (!source) return top.source;
    top = source;
  }
  return top.partOf ?? top.key;
}

export interface Discovery {
  tree: Tree;
  /** Databases that RDS lists, but does not describe. */
  missing: DatabaseKey[];
}

/** Walks down from the named database, a level at a time. Without `withReplicas` it takes in only its own parts. */
export async function discoverTree(aws: Aws, named: Database, withReplicas: boolean): Promise<Discovery> {
  if (withReplicas) named.replicas = [...new Set([...named.replicas, ...(await multiAzClusterReplicas(aws, named))])];
  const databases = new Map([[named.key, named]]);
  const missing: DatabaseKey[] = [];
  for (let level = [named]; level.length > 0; ) {
    const replicas = withReplicas ? level.flatMap((database) => database.replicas) : [];
    const keys = [...new Set([...level.flatMap(({ parts }) => parts), ...replicas])].filter(
      (key) => !databases.has(key),
    );
    if (databases.size + keys.length > LIMITS.databases) throw tooLarge(named);
    const found = await describeNeighbours(aws, keys, (key) =>
      level.some((source) => source.kind === 'cluster' && source.replicas.includes(key)),
    );
    missing.push(...keys.filter((key) => !found.has(key)));
    for (const source of level) source.replicas = source.replicas.map((key) => found.get(key)?.key ?? key);
    level = lookUp(found, keys).filter(({ key }) => !databases.has(key));
    for (const database of level) databases.set(database.key, database);
  }
  if (named.kind === 'global') linkSecondaries(named, databases);
  refuseCycle(named, databases);
  const source = withReplicas ? await describeSource(aws, named) : undefined;
  return { tree: { named, databases, source }, missing };
}

/** RDS promises to list only an Aurora cluster among an instance's replicas, and a major would end an unseen one's replication. */
async function multiAzClusterReplicas(aws: Aws, { key, kind, engine, region }: Database): Promise<DatabaseKey[]> {
  if (kind !== 'instance' || !['postgres', 'mysql'].includes(engine)) return [];
  const clusters = await describeClusters(aws, region, 'engine', [engine]);
  return clusters.filter(({ source }) => source === key || source === asOtherKind(key)).map((cluster) => cluster.key);
}

/** The global cluster says which cluster is the primary; the clusters' own fields may not. */
function linkSecondaries(global: Database, databases: Map<DatabaseKey, Database>): void {
  const primary = databases.get(global.writer ?? '');
  for (const cluster of lookUp(databases, global.parts)) {
    cluster.partOf = global.key;
    cluster.replicas = cluster.replicas.filter((key) => !global.parts.includes(key));
    if (cluster === primary) cluster.replicas.push(...global.parts.filter((key) => key !== cluster.key));
    else cluster.source = global.writer;
  }
  // After a minor that went cluster by cluster, the global cluster's own field can lag.
  global.version = primary?.version ?? global.version;
}

function refuseCycle(
  database: Database,
  databases: Map<DatabaseKey, Database>,
  sources: readonly Database[] = [],
): void {
  if (sources.includes(database)) {
    const cycle = sources.slice(sources.indexOf(database)).map(({ id }) => id);
    const problem = `Replication runs in a cycle through ${formatList(cycle)}, so no database can be upgraded after its replicas.`;
    throw refusal('PreflightFailed', [
      { problem, fix: 'Promote one of them, or correct the estate file if this is a rehearsal.' },
    ]);
  }
  for (const below of lookUp(databases, [...database.parts, ...database.replicas]))
    refuseCycle(below, databases, [...sources, database]);
}

function tooLarge({ id }: Database): Error {
  const problem = `The replica tree of ${id} has more than ${LIMITS.databases} instances and clusters, which is the limit.`;
  return refusal('PreflightFailed', [
    { problem, fix: 'Upgrade its branches first, by naming a replica as the database.' },
  ]);
}
