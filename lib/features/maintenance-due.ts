// What a fleet needs to know of maintenance, kept here so that neither capability imports the other.
import type { Tree } from '../core/databases/database';
import type { PendingAction } from '../core/databases/pending-maintenance';
import type { RolloutRequest } from '../core/request/schema';
import { resizesIn } from './maintenance/classes';
import { dueActions, dueReboots } from './maintenance/pending';

/** Whether a request's `instanceClass` or `applyPending` has anything to do in a tree. */
export function hasMaintenanceDue(tree: Tree, request: RolloutRequest, actions: readonly PendingAction[]): boolean {
  const { databases, named } = tree;
  const facts = { wanted: request.applyPending ?? [], databases, actions, history: [], homeRegion: named.region };
  const found = [resizesIn(tree, request), dueActions(facts).changes, dueReboots(facts, []).changes];
  return found.some((changes) => changes?.length);
}
