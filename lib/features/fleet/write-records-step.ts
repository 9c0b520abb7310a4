import type { Table } from '../../aws/table';
import { HOUR, SECOND } from '../../core/time';
import type { TreeRecord } from './records';
import { partitionOf } from './table-facts';

/** Longer than an execution can last. */
const RECORD_LIFE_MS = 400 * 24 * HOUR;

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
