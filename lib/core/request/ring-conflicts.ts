import type { Finding } from '../errors';
import { changesDatabases } from './changes-databases';
import type { RolloutRequest } from './schema';

/** Mistakes in a fleet's request that no single field shows. */
export function* ringConflicts(request: RolloutRequest): Generator<Finding> {
  const { rings, database, tasks, approval } = request;
  if (!rings) return;
  if (database) yield { problem: 'The request has both database and rings.', fix: 'Keep one of them.' };
  if (tasks?.length) {
    const fix = 'Run them in a request that names their database.';
    yield { problem: 'The request has both rings and tasks, and a task serves only one database.', fix };
  }
  if ('trial' in request && request.trial)
    yield { problem: 'The request has both rings and trial.', fix: 'Try one database of the fleet by itself.' };
  if (approval?.before && approval.before !== 'first-change')
    yield { problem: `approval.before is "${approval.before}", but a ring is approved as a whole.`, fix: 'Remove it.' };

  for (const [index, ring] of rings.entries()) {
    const field = `rings[${index}] (${ring.name})`;
    if (rings.findIndex(({ name }) => name === ring.name) < index)
      yield { problem: `rings[${index}].name repeats "${ring.name}".`, fix: 'Give each ring its own name.' };
    if (ring.tags && ring.databases)
      yield { problem: `${field} has both tags and databases.`, fix: 'Keep one of them.' };
    if (!ring.databases && Object.keys(ring.tags ?? {}).length === 0) {
      const fix = 'Give it tags or databases. To choose every database, write "databases": ["*"].';
      yield { problem: `${field} does not say which databases it holds.`, fix };
    }
    if (!changesDatabases({ ...request, ...ring }))
      yield {
        problem: `${field} has no targetVersion, instanceClass or applyPending.`,
        fix: 'Set one in the request, or in the ring.',
      };
  }
}
