// A schedule can deliver one occurrence twice, or late, and anyone can start its input again by hand.
import { findExecution, isRunning } from '../../aws/executions';
import { claimOccurrence } from '../../aws/signals';
import { Table } from '../../aws/table';
import { executionName } from '../../core/arn';
import { RolloutError, refusal } from '../../core/errors';
import type { RolloutRequest } from '../../core/request/schema';
import { duration, MINUTE } from '../../core/time';

/** Twice the age up to which a schedule retries its delivery. */
const LATEST_DELIVERY_MS = 20 * MINUTE;
/** The scheduler's clock may be a little ahead of the function's. */
const EARLIEST_DELIVERY_MS = MINUTE;

type Occurrence = NonNullable<RolloutRequest['schedule']>;

/** False if another execution has the request's occurrence, and is running or has succeeded. A dry run takes none. */
export async function takeOccurrence(
  { schedule, window, dryRun }: RolloutRequest,
  execution: string,
): Promise<boolean> {
  if (!schedule) return true;
  const lateMs = Date.now() - Date.parse(schedule.time);
  if (!dryRun && -lateMs > EARLIEST_DELIVERY_MS) {
    const problem = `schedule.time is ${schedule.time}, which is ${duration(-lateMs)} away, and running now would use up that occurrence.`;
    const fix = 'To run the request now, leave schedule out. To run it later, give it a window.';
    throw refusal('PreflightFailed', [{ problem, fix }]);
  }
  if (!dryRun && !(await claim(schedule, execution))) return false;
  // A window keeps to the right hours by itself, unless it has only freezes or one date.
  const keepsHours = window === 'maintenance' || window?.weekly || (window?.from && window.until);
  if (lateMs <= LATEST_DELIVERY_MS || keepsHours) return true;
  throw new RolloutError(
    'ScheduleLate',
    `The occurrence of ${schedule.time} arrived ${duration(lateMs)} late, which may be the wrong hour for an upgrade. ` +
      'Wait for the next one, or start the request by hand.',
  );
}

/** Throws if the execution that has the occurrence did not succeed, since skipping it would read as a success. */
async function claim({ arn, time }: Occurrence, execution: string): Promise<boolean> {
  const owner = await claimOccurrence(new Table(), arn, time, execution);
  if (owner === execution) return true;
  const found = await findExecution(owner);
  // An execution that is not found has only just started.
  if (!found || isRunning(found) || found.status === 'SUCCEEDED') return false;
  const name = executionName(owner);
  const problem = `Execution ${name} ran the occurrence of ${time}, and ended ${found.status}${found.error ? ` with ${found.error}` : ''}. An occurrence runs only once.`;
  throw refusal('PreflightFailed', [{ problem, fix: `Remove the cause, then run \`rds-rollout retry ${name}\`.` }]);
}
