import type { Database } from '../../core/databases/database';
import { MAX_IDENTIFIER_LENGTH, minuteOf } from '../../core/databases/identifier';
import { digest } from '../../core/digest';
import type { SnapshotRecord } from '../../core/journal';
import { HOUR } from '../../core/time';

const FRESH_MS = HOUR;

/** The time in minutes, and six hexadecimal digits. */
const SUFFIX = /-(\d{12})-[0-9a-f]{6}$/;
const SUFFIX_LENGTH = 20;

function prefixOf({ id, version }: Pick<Database, 'id' | 'version'>): string {
  return `${`rollout-${id}-${version}`.slice(0, MAX_IDENTIFIER_LENGTH - SUFFIX_LENGTH)}-`
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-');
}

/** At most 63 characters, the limit for a cluster snapshot, with no dot and no doubled hyphen. */
export function snapshotName(database: Database, execution: string, now: number): string {
  return `${prefixOf(database)}${minuteOf(now)}-${digest([execution, database.id, now], 6)}`;
}

/** Whether, by its name, a snapshot is of that version and was begun by that time. A long path can have several. */
export function isSnapshotFrom(name: string, database: Pick<Database, 'id' | 'version'>, time?: string): boolean {
  const [, minute] = SUFFIX.exec(name) ?? [];
  return (
    minute !== undefined &&
    (!time || minute <= minuteOf(Date.parse(time))) &&
    name.replace(SUFFIX, '-') === prefixOf(database)
  );
}

/** Whether a recorded snapshot belongs to this rollout of this database, by this execution or an earlier one. */
export function isSnapshotFor(
  record: SnapshotRecord | undefined,
  database: Database,
  target: string | undefined,
): record is SnapshotRecord {
  return record?.resourceId === database.resourceId && record.target === target;
}

export const isFresh = ({ startedAt, finishedAt = startedAt }: SnapshotRecord, now: number): boolean =>
  now - finishedAt <= FRESH_MS;

export const isUnderWay = (status = ''): boolean => ['creating', 'pending', 'copying'].includes(status);

/**
 * What to do about the snapshot in the journal, given its status in RDS, if it has one.
 *
 * @param isWatched This execution has been waiting for it, so it is not one from long ago.
 */
export function judgeSnapshot(
  record: SnapshotRecord,
  status: string | undefined,
  isWatched: boolean,
  now: number,
): 'ready' | 'wait' | 'ask-again' | 'replace' | 'failed' {
  if (status === 'available') return isWatched || isFresh(record, now) ? 'ready' : 'replace';
  if (status === undefined) return record.finishedAt === undefined && isFresh(record, now) ? 'ask-again' : 'replace';
  if (isUnderWay(status)) return 'wait';
  return isWatched ? 'failed' : 'replace';
}
