import type { Finding } from '../errors';
import { formatList } from '../text';
import { changesDatabases } from './changes-databases';
import type { RolloutRequest } from './schema';

/** Mistakes in a request to roll back that no single field shows. */
export function* rollbackConflicts(request: RolloutRequest): Generator<Finding> {
  const { rollBack, database, rings, schedule, trial, preset } = request;
  if (!rollBack) return;
  if (!database || rings)
    yield { problem: 'rollBack takes one database back, and not a fleet.', fix: 'Set database, and no rings.' };
  if (changesDatabases(request)) {
    const others = Object.entries(request).filter(([field, value]) => changesDatabases({ [field]: value }));
    yield {
      problem: `The request has both rollBack and ${formatList(others.map(([field]) => field))}${preset ? ', perhaps from its preset' : ''}.`,
      fix: 'A rollback returns to what the database had before, so ask for other changes in a request of their own.',
    };
  }
  if (trial) yield { problem: 'The request has both rollBack and trial.', fix: 'To see what it would do, set dryRun.' };
  if (schedule)
    yield { problem: 'A schedule with rollBack would undo every later upgrade.', fix: 'Start the rollback yourself.' };
}
