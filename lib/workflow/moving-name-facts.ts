// While a rollback moves names, RDS cannot tell which tree a production name belongs to: no database may have the name,
// or the one that has it may follow a source that has lost its own. So the table points from each name to the lock.

import type { Table } from '../aws/table';
import { type Database, type DatabaseKey, keyOfName } from '../core/databases/database';
import { refusal } from '../core/errors';
import { isUnfinished } from '../core/rollback';
import type { Requested, Subject } from './state';

const partitionOf = (account: string, key: DatabaseKey): string => `rollback#${account}/${key}`;

export function pointNameToLock(table: Table, account: string, key: DatabaseKey, lockId: string): Promise<void> {
  return table.put({ pk: partitionOf(account, key), sk: 'lock', body: lockId });
}

/**
 * The subject of a request whose database is part of an unfinished rollback: the database that is to have the name.
 *
 * @param named The database that has the name now, if one has.
 */
export async function subjectInRollback(
  table: Table,
  { request, settings, place }: Requested,
  named: Database | undefined,
): Promise<Subject | undefined> {
  const { database, trial } = request;
  // A root that has its name leads to its own lock.
  if (!database || !settings.rollbacks || trial || (named && !named.source)) return undefined;
  const kinds = ['instance', 'cluster'] as const;
  const keys = named ? [named.key] : new Set(kinds.map((kind) => keyOfName(database, place.region, kind)));
  for (const key of keys) {
    const lockId = (await table.get(partitionOf(place.account, key), 'lock'))?.body;
    const record = lockId ? (await table.readTree(lockId)).journal.rollback : undefined;
    const move = isUnfinished(record) ? record.plan.moves.find((found) => found.key === key) : undefined;
    if (!lockId || !move?.returning) continue;
    if (!trial) return { named: { key, resourceId: move.returning }, lockIds: [lockId] };
    const problem = `A rollback is moving the name ${database}, and a trial never changes production.`;
    throw refusal('PreflightFailed', [{ problem, fix: 'If that rollback has stopped, start it again to finish it.' }]);
  }
  return undefined;
}
