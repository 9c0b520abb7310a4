// Upgrades that an earlier execution sent, and that nobody saw end.
import type { Database } from '../../core/databases/database';
import { mayResolveTo } from '../../core/plan/version-target';
import type { SentChange } from '../../core/sent-changes';
import { HOUR } from '../../core/time';
import { GRACE_MS } from '../../workflow/verification';
import type { OperationProgress, SentUpgrade } from './decisions';
import { startWatch } from './verdict';

/** AWS gives no bound on the time between accepting an upgrade and showing a sign of it. */
export const REMEMBER_SILENT_UPGRADE_MS = 2 * HOUR;

/** Whether a request leads to the same call, so that the request would then watch the upgrade as its own. */
function wouldSendAgain(wanted: string | undefined, version: string, database: Database | undefined): boolean {
  return !!wanted && !!database && mayResolveTo(wanted, version, database);
}

/** The operation that stands for a call in the journal. */
export function earlierOperation(
  { target, at, isAccepted, details }: SentChange<SentUpgrade>,
  database: Database | undefined,
  wanted: string | undefined,
  now: number,
): OperationProgress {
  if (!details) throw new Error(`the journal does not say to which version ${target} was being upgraded`);
  const { version, region, alsoChanges, wasQueued = false } = details;
  const beforeSendingAgainMs = isAccepted ? HOUR : GRACE_MS;
  return {
    ...{
      database: target,
      version,
      region,
      alsoChanges,
      role: 'replica',
      isMajor: false,
      after: [],
      status: 'running',
    },
    watch: { ...startWatch(at), progressAt: now },
    earlier: {
      silenceMs: wouldSendAgain(wanted, version, database) ? beforeSendingAgainMs : REMEMBER_SILENT_UPGRADE_MS,
      ignoresPending: wasQueued && !isAccepted,
    },
  };
}
