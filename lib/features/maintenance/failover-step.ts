import { failOver } from '../../aws/rds-changes';
import type { Reason } from '../../workflow/rolling/reason';
import type { MaintenanceTurn } from './order';

/** Moves an Aurora cluster's writes to the reader `to`. The status can read `available` before anything has started. */
export const FAILOVER: Reason<MaintenanceTurn> = {
  kind: 'failover',
  words: { noun: 'failover', doing: 'Failing over', done: 'failed over' },
  isDone: ({ writer }, { to }) => writer === to,
  change({ database, to }, { step }) {
    if (!to) throw new Error(`the failover of ${database} has no target`);
    return {
      call: (aws) => failOver(aws, database, to),
      describe: `fail ${step.label(database)} over to ${step.label(to)}`,
      isUnrepeatable: true,
    };
  },
  statusAtWork: 'failing-over',
  workEvents: { start: /started .*failover/i, end: /completed .*failover/i },
  failureEvent: /failover failed|promoting previous primary/i,
};
