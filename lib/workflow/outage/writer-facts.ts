import type { Aws } from '../../aws/clients';
import { describeDatabases } from '../../aws/rds-databases';
import type { Database, DatabaseKey } from '../../core/databases/database';

/** A database and what takes its writes: a global cluster's primary cluster, and a cluster's writer. Empty if one is not found. */
export async function describeWriters(aws: Aws, key: DatabaseKey): Promise<Database[]> {
  const database = (await describeDatabases(aws, [key])).get(key);
  if (!database?.writer) return database ? [database] : [];
  const inside = await describeWriters(aws, database.writer);
  return inside.length > 0 ? [database, ...inside] : [];
}

/** RDS takes a backup after an upgrade, and serves meanwhile. */
const SERVING = /^(available|backing-up|storage-optimization|configuring-.+)$/;

export const areServing = (writers: readonly Database[]): boolean =>
  writers.length > 0 && writers.every(({ status }) => SERVING.test(status));
