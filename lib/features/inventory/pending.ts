// What an inventory says of maintenance that waits, and of certificates.
import type { Database, Databases } from '../../core/databases/database';
import {
  awaitsReboot,
  deadlineOf,
  type Effect,
  effectOf,
  type PendingAction,
} from '../../core/databases/pending-maintenance';
import { dateOf, daysUntil } from '../../core/databases/support';

export interface PendingRow {
  /** The instance or cluster that lists the action. */
  id: string;
  action: string;
  effect: Effect;
  description: string | null;
  autoAppliedAfterDate: string | null;
  forcedApplyDate: string | null;
  /** Until the earlier of those dates. Null for an optional action. */
  daysLeft: number | null;
}

/** A cluster's row answers for its members too. */
export interface PendingFields {
  pendingActions: PendingRow[] | null;
  awaitingReboot: string[];
  /** The server certificate that expires first. */
  certificateExpires: string | null;
  daysOfCertificate: number | null;
}

const dateOrNull = (time: number | undefined): string | null => (time === undefined ? null : dateOf(time));

/** @param actions Undefined if they could not be read. */
export function pendingFields(
  own: readonly Database[],
  databases: Databases,
  actions: readonly PendingAction[] | undefined,
  now: number,
): PendingFields {
  const daysOrNull = (time: number | undefined): number | null => (time === undefined ? null : daysUntil(time, now));
  const rowsOf = (database: Database): PendingRow[] =>
    (actions ?? [])
      .filter((pending) => pending.database === database.key)
      .map((pending) => ({
        id: database.id,
        action: pending.action,
        effect: effectOf(pending.action, database),
        description: pending.description ?? null,
        autoAppliedAfterDate: dateOrNull(pending.autoAppliedAfter),
        forcedApplyDate: dateOrNull(pending.forcedAt),
        daysLeft: daysOrNull(deadlineOf(pending)),
      }));
  const [expires] = own.flatMap(({ certificateExpiresAt }) => certificateExpiresAt ?? []).sort((a, b) => a - b);
  return {
    pendingActions: actions ? own.flatMap(rowsOf) : null,
    awaitingReboot: own.filter((one) => one.kind === 'instance' && awaitsReboot(one, databases)).map(({ id }) => id),
    certificateExpires: dateOrNull(expires),
    daysOfCertificate: daysOrNull(expires),
  };
}

/** A date counts from its own day on, since RDS may act at any hour of it. */
const isWithin = (left: number | null, days: number): boolean => left !== null && left <= days;

export const isForcedWithin = ({ pendingActions }: PendingFields, days: number): boolean =>
  pendingActions?.some(({ daysLeft }) => isWithin(daysLeft, days)) ?? false;

export const expiresWithin = ({ daysOfCertificate }: PendingFields, days: number): boolean =>
  isWithin(daysOfCertificate, days);
