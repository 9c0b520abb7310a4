// Upgrades that an earlier execution sent, and that nobody saw end.
import type { Database, DatabaseKey } from '../../core/databases/database';
import type { SentUpgrade } from '../../core/journal';
import { mayResolveTo } from '../../core/plan/version-target';
import { HOUR } from '../../core/time';
import { GRACE_MS } from '../../workflow/verification';
import type { OperationProgress } from './decisions';
import { startWatch } from './verdict';

/** AWS gives no bound on the time between accepting an upgrade and showing a sign of it. */
export const REMEMBER_SILENT_UPGRADE_MS = 2 * HOUR;

/** Whether a request leads to the same call, so that it would then watch the upgrade as its own. */
function wouldSendAgain(wanted: string | undefined, { version }: SentUpgrade, database: Database | undefined): boolean {
  return !!wanted && !!database && mayResolveTo(wanted, version, database);
}

/** The operation that stands for a call in the journal. */
export function earlierOperation(
  key: DatabaseKey,
  sent: SentUpgrade,
  database: Database | undefined,
  wanted: string | undefined,
  now: number,
): OperationProgress {
  const { version, region, carries, at, isAccepted, wasQueued = false } = sent;
  const beforeSendingAgainMs = isAccepted ? HOUR : GRACE_MS;
  return {
    ...{ database: key, version, region, carries, role: 'replica', isMajor: false, after: [], status: 'running' },
    watch: { ...startWatch(at), progressAt: now },
    earlier: {
      silenceMs: wouldSendAgain(wanted, sent, database) ? beforeSendingAgainMs : REMEMBER_SILENT_UPGRADE_MS,
      ignoresPending: wasQueued && !isAccepted,
    },
  };
}
