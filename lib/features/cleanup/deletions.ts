import type { Database, DatabaseRef } from '../../core/databases/database';
import { minuteOf, withSuffix } from '../../core/databases/identifier';
import type { Snapshot } from '../../core/databases/snapshot';
import { digest } from '../../core/digest';
import { FINAL_SNAPSHOT_PREFIX, type Leftover } from './leftovers';

/** The resource id is kept, because a switchover can give the name to another database while a cleanup waits. */
type Target = DatabaseRef & { resourceId: string };

/** One call. Each is made only once the one before it has taken full effect. */
export type Deletion =
  | { action: 'remove-protection'; database: Target }
  | { action: 'mark-old-blue'; database: Target; of: string }
  | { action: 'take-snapshot'; database: Target; snapshot: string }
  | { action: 'delete-database'; database: Target; snapshot?: string }
  | { action: 'delete-deployment'; id: string; name: string; green: DatabaseRef[]; deletesGreen: boolean }
  | { action: 'delete-snapshot'; snapshot: Pick<Snapshot, 'id' | 'database'> };

export interface DeletionOptions {
  /** When the command began, for the names of final snapshots. */
  now: number;
  skipFinalSnapshot?: boolean;
}

const targetOf = ({ region, kind, id, resourceId }: Database): Target => ({ region, kind, id, resourceId });

function finalSnapshotName({ id, resourceId }: Database, now: number): string {
  return withSuffix(`${FINAL_SNAPSHOT_PREFIX}${id}`, `${minuteOf(now)}-${digest([resourceId, now], 4)}`);
}

/**
 * The deployment goes last, so that a cleanup which is interrupted finds the rest again by it. Aurora may keep old blue
 * while its deployment exists, so there the deployment goes first, and a tag takes its place.
 */
export function deletionsOf(leftover: Leftover, { now, skipFinalSnapshot }: DeletionOptions): Deletion[] {
  const { kind, of, databases, deployment, snapshot } = leftover;
  if (snapshot) return [{ action: 'delete-snapshot', snapshot: { id: snapshot.id, database: snapshot.database } }];
  const top = databases.at(-1);
  // A snapshot of a trial's copy would only keep production's data for longer. A green that is not available has none to take.
  const wantsSnapshot = ['old-blue', 'abandoned'].includes(kind)
    ? top?.status !== 'deleting'
    : kind !== 'trial-copy' && top?.status === 'available';
  const final = top && wantsSnapshot && !skipFinalSnapshot ? finalSnapshotName(top, now) : undefined;

  const deletions: Deletion[] = databases
    .filter(
      ({ configuration, partOf, status }) => configuration?.hasDeletionProtection && !partOf && status !== 'deleting',
    )
    .map((database) => ({ action: 'remove-protection', database: targetOf(database) }));
  if (kind === 'green') {
    // Deleting green with its deployment takes no final snapshot.
    if (top && final) deletions.unshift({ action: 'take-snapshot', database: targetOf(top), snapshot: final });
  } else {
    for (const database of databases.filter(({ partOf, engine }) => !partOf || engine.startsWith('aurora')))
      deletions.push({
        action: 'delete-database',
        database: targetOf(database),
        snapshot: database === top ? final : undefined,
      });
  }
  if (!deployment) return deletions;
  const { id, name } = deployment;
  const deletesGreen = kind === 'green';
  const green = deletesGreen ? databases.map(targetOf) : [];
  const ofDeployment: Deletion = { action: 'delete-deployment', id, name, deletesGreen, green };
  return kind === 'old-blue' && top?.kind === 'cluster' && top.status !== 'deleting'
    ? [{ action: 'mark-old-blue', database: targetOf(top), of }, ofDeployment, ...deletions]
    : [...deletions, ofDeployment];
}
