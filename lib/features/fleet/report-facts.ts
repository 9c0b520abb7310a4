import { AwsCallError, orRefusal } from '../../aws/call-error';
import type { Table } from '../../aws/table';
import { executionName } from '../../core/arn';
import type { RingResult, TreeResult } from '../../core/fleet-result';
import { iso } from '../../core/time';
import type { TreeRecord } from './records';
import { countsOf } from './results';
import { readRecords } from './table-facts';

function detailedResultOf(record: TreeRecord, { trees }: RingResult): TreeResult {
  const { id, region, engine, from, to, status, failure, execution, startedAt, settledAt, warnings } = record;
  const isRunning = trees.some((tree) => tree.status === 'running' && tree.id === id && tree.region === region);
  const green = record.green && { startedAt: iso(record.green.startedAt), finishedAt: iso(record.green.readyAt) };
  const tree = { id, region, engine, from, to, failure, warnings, green };
  if (status === 'waiting') return { ...tree, status: isRunning ? 'running' : status };
  if (!execution || !startedAt || !settledAt) return { ...tree, status };
  return {
    ...tree,
    status,
    execution: executionName(execution),
    startedAt: iso(startedAt),
    finishedAt: iso(settledAt),
  };
}

/** Each ring with every one of its trees, from the table. A ring whose records cannot be read stays as it is. */
export async function withAllTrees(rings: readonly RingResult[], table: Table): Promise<RingResult[]> {
  const whole: RingResult[] = [];
  for (const ring of rings) {
    const records = ring.tableKey ? await orRefusal(readRecords(table, ring.tableKey)) : [];
    const trees = records instanceof AwsCallError ? [] : records.map((record) => detailedResultOf(record, ring));
    whole.push(trees.length > 0 ? { ...ring, trees, counts: countsOf(trees) } : ring);
  }
  return whole;
}
