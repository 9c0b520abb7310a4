// Whether a pending maintenance action has been applied. It changes no described field, so `available` proves nothing.
import type { Database } from '../../core/databases/database';
import type { RdsEvent } from '../../core/databases/event';
import type { PendingAction } from '../../core/databases/pending-maintenance';
import { fixForStatus, isReplicationBroken, isSettling, needsOperator } from '../../core/databases/statuses';
import { duration, MINUTE, SECOND } from '../../core/time';
import { failed, type Running, type Watch } from '../../workflow/rolling/roll';
import { GRACE_MS } from '../../workflow/verification';
import type { MaintenanceTurn } from './order';

export interface PatchWatch extends Watch {
  /** A status has shown RDS at work. */
  wasBusy?: boolean;
  /** An event has said that the work is over. The action may stay in the list for a while. */
  hasEnded?: boolean;
  /** Since when every poll has found the action gone and the databases well. */
  quietSince?: number;
}

/** What one poll shows of a turn's own databases. */
export interface PatchReading {
  own: readonly Database[];
  /** The entries that the turn's call is to clear. */
  listed: readonly PendingAction[];
  /** Since the call. */
  events: readonly RdsEvent[];
  label: string;
  limitMs: number;
  now: number;
}

/** Most failures of maintenance are not in the category `failure`, and only their words tell. */
const FAILURE =
  /\b(can.?t|cannot|unable to|failed to)\b.*\b(OS|operating system|patch(ing)?|maintenance|certificate)\b/i;
const END = /finished applying off-line patches|operating system upgrade completed/i;
const START = /applying off-line patches|operating system upgrade starting/i;

/** How long the databases must stay well: briefly after RDS's own word, and otherwise long enough for a late event. */
const QUIET_AFTER_END_MS = 10 * SECOND;
const QUIET_MS = 2 * MINUTE;
/** Where RDS shows nothing at all, the wait outlasts an update's usual ten minutes. */
const UNSEEN_WORK_MS = 15 * MINUTE;

/** `isUnseen`: the action is done, and that it has left the list is the only proof. */
export function judgePatch(
  turn: Running<MaintenanceTurn>,
  { own, listed, events, label, limitMs, now }: PatchReading,
): { turn: MaintenanceTurn; isUnseen?: boolean } {
  const watch: PatchWatch = turn.watch;
  const what = `${turn.to} on ${label}`;
  const fail = (failure: string): { turn: MaintenanceTurn } => ({ turn: failed(turn, failure) });
  const goOn = (seen: Partial<PatchWatch>): { turn: MaintenanceTurn } => ({
    turn: { ...turn, watch: { ...watch, ...seen } },
  });
  const isOverdue = now - watch.sentAt >= limitMs;

  const stuck = own.find(needsOperator);
  if (stuck) return fail(`${stuck.id} is ${stuck.status} after ${what}. ${fixForStatus(stuck)}`);
  const busy = own.find(isSettling);
  if (busy && isOverdue) {
    const failure = `${what} has not ended after ${duration(limitMs)}: ${busy.id} is ${busy.status}.`;
    return { turn: { ...turn, status: 'timed-out', failure } };
  }
  if (busy)
    return goOn({ aliveAt: now, quietSince: undefined, wasBusy: watch.wasBusy || busy.status !== 'backing-up' });
  const failure = events.find(({ message }) => FAILURE.test(message));
  if (failure) return fail(`RDS could not apply ${what}: ${failure.message}`);
  if (!own.some(({ key }) => key === turn.database))
    return now - watch.aliveAt < GRACE_MS ? goOn({ quietSince: undefined }) : fail(`${label} can no longer be found.`);

  // A cluster's members each report their own end, so only the target's counts.
  const hasEnded = events.some(({ database, message }) => database === turn.database && END.test(message));
  const isUnderWay = !hasEnded && events.some(({ message }) => START.test(message));
  if (listed.length > 0) {
    const isPromised = !hasEnded && listed.some(({ optIn }) => optIn === 'immediate');
    const signs = events.filter(({ message }) => START.test(message) || END.test(message));
    const aliveAt = Math.max(watch.aliveAt, ...signs.map(({ at }) => at));
    if (isPromised || isUnderWay ? !isOverdue : now - aliveAt < GRACE_MS)
      return goOn({ quietSince: undefined, hasEnded });
    const caveat = isPromised ? ' It has taken the call, and may still start at any time.' : '';
    return fail(`RDS still lists ${what} as pending after ${duration(now - watch.sentAt)}.${caveat}`);
  }

  // Replication that stays broken is for the verification to report.
  if (own.some(isReplicationBroken) && now - watch.aliveAt < GRACE_MS) return goOn({ quietSince: undefined });
  const { quietSince = now } = watch;
  const isUnseen = !hasEnded && !watch.wasBusy;
  const isTooSoon = isUnseen && now - watch.sentAt < UNSEEN_WORK_MS;
  if (isTooSoon || now - quietSince < (hasEnded ? QUIET_AFTER_END_MS : QUIET_MS)) return goOn({ quietSince, hasEnded });
  return { turn: { ...turn, status: 'done', watch: undefined }, isUnseen };
}
