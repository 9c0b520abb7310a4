// Which upgrades may start now.
import { type Database, type DatabaseKey, type Databases, labelOf, lookUp } from '../../core/databases/database';
import {
  describeFailedGroup,
  describeReplication,
  FIX_FOR_FAILED_GROUP,
  fixForStatus,
  isReplicationBroken,
  isReplicationEnded,
  isSettling,
  NOT_FOUND_MS,
  needsOperator,
} from '../../core/databases/statuses';
import { isBelow } from '../../core/databases/versions';
import { queuedChanges } from '../../core/plan/checks';
import { type Operation, upgradedBy } from '../../core/plan/version-step';
import { upgradeTimeout } from '../../core/request/defaults';
import type { RolloutRequest } from '../../core/request/schema';
import { truncate } from '../../core/text';
import { duration } from '../../core/time';
import { GRACE_MS } from '../../workflow/verification';
import type { Watch } from './verdict';

/** The modify calls that take the replicas, or the primary, to one version. */
export interface UpgradesWork {
  version: string;
  operations: readonly OperationProgress[];
  atOnce: number;
  /** Waits that later versions on the path will need, for pacing. */
  laterWaits: number;
}

export interface OperationProgress extends Operation {
  readonly version: string;
  readonly status: 'waiting' | 'running' | 'done' | 'failed' | 'timed-out';
  /** Set once the call is sent. */
  readonly watch?: Watch;
  /** Since when it has been due to start, but could not. */
  readonly heldSince?: number;
  /** Since when RDS has answered the call with "busy", although the database reads ready. */
  readonly refusedSince?: number;
  readonly failure?: string;
  /** RDS has shown no sign of it, so it may yet begin. */
  readonly isSilent?: boolean;
  /** For a call of an earlier execution: how long it may show no sign, and whether a pending version is one. */
  readonly earlier?: { silenceMs: number; ignoresPending: boolean };
}

export type RunningOperation = OperationProgress & { watch: Watch };

export const hasFailed = ({ status }: OperationProgress): boolean => status === 'failed' || status === 'timed-out';

export const isRunning = (operation: OperationProgress): operation is RunningOperation =>
  operation.status === 'running' && operation.watch !== undefined;

export const failed = (operation: OperationProgress, failure: string): OperationProgress => ({
  ...operation,
  status: 'failed',
  failure,
});

export function replacing(operations: readonly OperationProgress[], changed: OperationProgress): OperationProgress[] {
  return operations.map((operation) => (operation.database === changed.database ? changed : operation));
}

/** The operations whose turn it is, most urgent first. None while every slot is taken, or after a failure. */
export function dueOperations(operations: readonly OperationProgress[], atOnce: number): OperationProgress[] {
  if (operations.filter(isRunning).length >= atOnce || operations.some(hasFailed)) return [];
  const unfinished = new Set(operations.filter(({ status }) => status !== 'done').map(({ database }) => database));
  const chainAbove = ({ database }: OperationProgress): number => {
    const source = operations.find(({ after }) => after.includes(database));
    return source ? 1 + chainAbove(source) : 0;
  };
  return (
    operations
      .filter(({ status, after }) => status === 'waiting' && !after.some((key) => unfinished.has(key)))
      .map((operation) => ({ operation, chain: chainAbove(operation) }))
      // Deepest first, since the longest chain decides when the rollout ends.
      .sort((a, b) => b.chain - a.chain)
      .map(({ operation }) => operation)
  );
}

/** `held` is waited for, for up to `limitMs`. */
export type Readiness =
  { is: 'ready' } | { is: 'already-there' } | { is: 'held'; why: string; limitMs: number; isBusy?: true };

/**
 * The last check before a call that cannot be undone: hours may have passed since the plan.
 *
 * @param databases Every database that the rollout answers for, since after a fault anywhere nothing more starts.
 */
export function readinessOf(
  operation: OperationProgress,
  databases: Databases,
  request: RolloutRequest,
  homeRegion: string,
): Readiness {
  const label = (key: DatabaseKey): string => labelOf(key, homeRegion);
  const held = (why: string, limitMs = 0): Readiness => ({ is: 'held', why, limitMs });
  const keys = upgradedBy(operation);
  const lead = databases.get(operation.database);
  if (lead && !isBelow(lead.version, operation.version)) return { is: 'already-there' };

  const gone = keys.find((key) => !databases.has(key));
  if (gone) return held(`${label(gone)} can no longer be found.`, NOT_FOUND_MS);
  const all = [...databases.values()];
  const stuck = all.find(needsOperator);
  if (stuck) return held(`${label(stuck.key)} is now ${stuck.status}. ${fixForStatus(stuck)}`);
  const ended = all.find(isReplicationEnded);
  if (ended) return held(`${label(ended.key)} now has ${describeReplication(ended)}.`);
  const misconfigured = all.find(describeFailedGroup);
  if (misconfigured)
    return held(`${label(misconfigured.key)} now has ${describeFailedGroup(misconfigured)}. ${FIX_FOR_FAILED_GROUP}`);
  const own = lookUp(databases, keys);
  const busy = own.find(isSettling);
  if (busy)
    return { is: 'held', why: `${label(busy.key)} is ${busy.status}`, limitMs: upgradeTimeout(request), isBusy: true };
  // Replication pauses while either end is busy. A global cluster's state is on its clusters too.
  const isSettled = ({ key, source, kind }: Database): boolean =>
    kind !== 'global' && !lookUp(databases, [key, source]).some(isSettling);
  const broken = all.filter(isSettled).find(isReplicationBroken);
  if (broken) return held(`${label(broken.key)} now has ${describeReplication(broken)}.`, GRACE_MS);

  // The version in the queue passed the checks; only other changes can have become a hazard.
  const [queued] = own.flatMap((database) => [
    ...queuedChanges({ ...database, pendingVersion: undefined }, [], request, homeRegion),
  ]);
  return queued ? held(`${queued.problem} ${queued.fix}`) : { is: 'ready' };
}

/** An operation that cannot start now: still waiting, or past its limit. */
export function heldBack(
  operation: OperationProgress,
  { why, limitMs, isBusy }: Readiness & { is: 'held' },
  label: string,
  now: number,
): OperationProgress {
  const heldSince = operation.heldSince ?? now;
  if (now - heldSince < limitMs) return { ...operation, heldSince };
  if (!isBusy) return failed(operation, `${label} was not upgraded: ${why}`);
  const failure = `The upgrade of ${label} could not start for ${duration(now - heldSince)}: ${truncate(why, 500)}`;
  return { ...operation, status: 'timed-out', failure };
}
