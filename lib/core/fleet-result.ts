import type { Approval } from './result';
import type { WayBack } from './way-back';

export const TREE_STATUSES = ['upgraded', 'unchanged', 'running', 'waiting', 'failed'] as const;

export interface TreeResult {
  /** Its root. */
  id: string;
  region: string;
  engine: string;
  from: string;
  to: string;
  status: (typeof TREE_STATUSES)[number];
  failure?: string;
  /** Of its writer: as expected in a plan, and as it was in a report. */
  downtime?: string;

  // Only a plan has these.
  replicas?: string[];
  window?: string;
  /** The earliest times at which its green is begun, and at which its turn to go down comes. */
  greenAt?: string;
  startsAt?: string;

  // Only a report has these.
  wayBack?: WayBack;
  green?: { startedAt: string; finishedAt: string };
  warnings?: string[];
  execution?: string;
  startedAt?: string;
  finishedAt?: string;
}

export interface RingResult {
  name: string;
  account: string;
  atOnce: number;
  bakeMinutes: number;
  alarms: string[];
  needsApproval: boolean;
  /** What the ring asks for besides a version, such as "resize to db.m6g.large". A tree that got it counts as `upgraded`. */
  maintenance?: string;
  approval?: Approval;
  counts: Record<TreeResult['status'], number>;
  /** In a result, all of them. While the fleet runs, only those that are running or have failed. */
  trees: TreeResult[];
  /** The partition of the deployment's table that has all of its trees. */
  tableKey?: string;
}

/** A tree that was resized, rebooted or patched may have kept its version, so people read that it has changed. */
export const wordFor = (status: TreeResult['status'], ...rings: readonly RingResult[]): string =>
  status === 'upgraded' && rings.some(({ maintenance }) => maintenance) ? 'changed' : status;

/** "3 upgraded, 2 running, 1 failed". */
export function describeCounts(...rings: readonly RingResult[]): string {
  const counts = totalCounts(rings);
  return TREE_STATUSES.filter((status) => counts[status] > 0)
    .map((status) => `${counts[status]} ${wordFor(status, ...rings)}`)
    .join(', ');
}

export function totalCounts(rings: readonly RingResult[]): RingResult['counts'] {
  const total = (status: TreeResult['status']): number => rings.reduce((sum, { counts }) => sum + counts[status], 0);
  return Object.fromEntries(TREE_STATUSES.map((status) => [status, total(status)])) as RingResult['counts'];
}
