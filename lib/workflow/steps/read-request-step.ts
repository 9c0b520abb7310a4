import { Table } from '../../aws/table';
import { parseArn } from '../../core/arn';
import { RolloutError } from '../../core/errors';
import type { Settings } from '../../core/settings';
import { duration, MINUTE } from '../../core/time';
import { reportingFailures } from '../failure';
import { firstState, type Requested } from '../state';

/** Twice the age up to which a schedule retries its delivery. */
const LATEST_DELIVERY_MS = 20 * MINUTE;

export function readRequest(event: {
  execution: { Id: string; Input?: unknown };
  settings: string;
}): Promise<Requested> {
  const { execution, settings } = event;
  return reportingFailures(event, async () => {
    const { partition = '', account = '', region = '' } = parseArn(execution.Id) ?? {};
    const state = firstState(execution.Input, JSON.parse(settings) as Settings, { partition, account, region });
    const { schedule, window } = state.request;
    const valid = { ...state, progress: { ...state.progress, isRoutine: true } };
    if (!schedule) return valid;

    if (!(await new Table().claimOccurrence(schedule.arn, schedule.time, execution.Id))) {
      const summary = `Another execution has the occurrence of ${schedule.time}.`;
      return { ...state, progress: { ...state.progress, outcome: 'skipped', summary } };
    }
    const lateMs = Date.now() - Date.parse(schedule.time);
    // A request with a window keeps to the right hours by itself.
    if (lateMs <= LATEST_DELIVERY_MS || window) return valid;
    throw new RolloutError(
      'ScheduleLate',
      `The occurrence of ${schedule.time} arrived ${duration(lateMs)} late, which may be the wrong hour for an upgrade. ` +
        'Wait for the next one, or start the request by hand.',
    );
  });
}
