import type { Table } from '../../aws/table';
import { HOUR, SECOND } from '../../core/time';
import type { TreeRecord } from './records';

/** Longer than an execution can last. */
const RECORD_LIFE_MS = 400 * 24 * HOUR;

/** Each choice of trees has partitions of its own, so an execution that has lost the lock overwrites nothing. */
export const partitionOf = (treesKey: string, ring: number): string => `fleet#${treesKey}#${ring}`;

/** In the order of their names, which is the order in which they start. */
export async function readRecords(table: Table, partition: string): Promise<TreeRecord[]> {
  return (await table.query(partition)).map(({ entry = '' }) => JSON.parse(entry) as TreeRecord);
}

export async function readAllRecords(table: Table, treesKey: string, ringCount: number): Promise<TreeRecord[]> {
  const records: TreeRecord[] = [];
  for (let ring = 0; ring < ringCount; ring++) records.push(...(await readRecords(table, partitionOf(treesKey, ring))));
  return records;
}

export function writeRecords(table: Table, treesKey: string, records: readonly TreeRecord[]): Promise<void> {
  const expiresAt = Math.round((Date.now() + RECORD_LIFE_MS) / SECOND);
  return table.putAll(
    records.map((record) => ({
      pk: partitionOf(treesKey, record.ring),
      sk: `${record.id}#${record.treeId}`,
      entry: JSON.stringify(record),
      expiresAt,
    })),
  );
}
