import { hasUnfinishedSwitchover, type Journal, keysWithGroupsDue } from '../../core/journal';
import type { RolloutRequest } from '../../core/request/schema';
import { isUnfinished } from '../../core/rollback';
import { openChanges } from '../../core/sent-changes';
import { isDueFor } from '../../workflow/verification';

/** Whether a tree's journal shows a change that was sent and not seen through, by whichever rollout. */
export function hasUnfinishedChange(journal: Journal, request: RolloutRequest): boolean {
  return (
    isUnfinished(journal.rollback) ||
    hasUnfinishedSwitchover(journal.blueGreen) ||
    openChanges(journal, 'upgrade').length > 0 ||
    Object.values(journal.unverified).some((entry) => isDueFor(request, entry)) ||
    keysWithGroupsDue(journal.pendingGroups).length > 0
  );
}
