import type { Table } from '../../aws/table';
import type { TreeRecord } from './records';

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
