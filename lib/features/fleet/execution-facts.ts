import { findExecution, isRunning, listRunning, NEW_EXECUTION_MS } from '../../aws/executions';
import { stateMachineArnOf } from '../../core/arn';
import { unwrapCause } from '../../core/errors';
import type { RolloutResult } from '../../core/result';
import type { Ending } from './decisions';
import type { Launch } from './records';

export interface Launches {
  /** Those that are running, or may be. */
  inFlight: Launch[];
  ended: Map<Launch, Ending>;
  /** Of those in flight: recorded by this execution, and perhaps never started. Starting one twice is harmless. */
  unconfirmed: Launch[];
}

/** One listing, and a call for each execution that it does not show. An old launch that never started is dropped. */
export async function observeLaunches(launches: readonly Launch[], now: number): Promise<Launches> {
  const observed: Launches = { inFlight: [], ended: new Map(), unconfirmed: [] };
  const running = new Set(launches[0] ? await listRunning(stateMachineArnOf(launches[0].execution)) : []);
  for (const launch of launches) {
    const found = running.has(launch.execution)
      ? { status: 'RUNNING' as const }
      : await findExecution(launch.execution);
    if (!found) {
      if (!launch.isAdopted) observed.unconfirmed.push(launch);
      if (!launch.isAdopted || now - launch.at < NEW_EXECUTION_MS) observed.inFlight.push(launch);
    } else if (isRunning(found) || !('startDate' in found)) {
      observed.inFlight.push(launch);
    } else {
      const { status = '', startDate, stopDate, output, error, cause } = found;
      const { outcome, engineVersion, warnings } = JSON.parse(output ?? '{}') as Partial<RolloutResult>;
      observed.ended.set(launch, {
        status,
        startedAt: startDate?.getTime() ?? launch.at,
        stoppedAt: stopDate?.getTime() ?? now,
        outcome,
        engineVersion,
        warnings,
        error,
        cause: cause && unwrapCause(cause),
      });
    }
  }
  return observed;
}
