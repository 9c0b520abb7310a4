import { isRecord } from '../core/digest';
import { unwrapCause } from '../core/errors';
import { answerApprovals } from './approver';
import type { Call, Estate, EstateView } from './model';
import { allowingRolesOf } from './open-deployment';
import { Stage, type StageOptions } from './stage';
import type { Execution, Status } from './step-functions/execution';

export interface ExecutionReport {
  status: Status;
  error?: string;
  cause?: string;
  output?: unknown;
  start: number;
  end: number;
  historyEvents: number;
}

/** What `rehearse --json` prints. Times are simulated seconds. */
export interface Report {
  executions: ExecutionReport[];
  calls: Pick<Call, 'at' | 'action' | 'region' | 'input' | 'error'>[];
  estate: EstateView;
  /** Where the model was lenient for want of data. */
  notes: string[];
}

export interface Rehearsal {
  stage: Stage;
  /** In the order of the requests. With `failFast`, only those that were started. */
  executions: Execution[];
}

export interface RehearsalOptions extends StageOptions {
  /** Start no further request once one has ended without success. @default false */
  failFast?: boolean;
}

export const hasFailed = ({ status }: Execution): boolean => status !== 'RUNNING' && status !== 'SUCCEEDED';

/**
 * Runs each request as one execution: after the one before it, unless the estate's `simulate` says when.
 * Time runs on until every execution that those started has ended too.
 */
export async function rehearse(
  estate: Estate,
  requests: readonly unknown[],
  { failFast = false, ...options }: RehearsalOptions = {},
): Promise<Rehearsal> {
  const rings = requests.flatMap((request) => (isRecord(request) ? (request.rings ?? []) : []));
  const mentionedVersions = [...requests, ...rings].flatMap((request) => {
    const version = isRecord(request) ? request.targetVersion : undefined;
    return typeof version === 'string' && /^\d/.test(version) ? [version] : [];
  });
  const open = options.template ? {} : allowingRolesOf([...requests, ...rings], estate, options.dist);
  const stage = await Stage.create(estate, { mentionedVersions, ...open, ...options });
  answerApprovals(stage, estate.simulate.approvals);
  const plans = estate.simulate.executions;
  const executions: Execution[] = [];

  const isCutShort = (): boolean => failFast && executions.some(hasFailed);
  const start = (index: number): void => {
    if (isCutShort()) return;
    const execution = stage.start(requests[index]);
    executions[index] = execution;
    const abortAt = plans[index]?.abortAt;
    if (abortAt !== undefined) stage.time.at(abortAt, () => stage.engine.stop(execution));
  };
  const followsAnother = (index: number): boolean =>
    index > 0 && index < requests.length && plans[index]?.startAt === undefined;
  for (const index of requests.keys()) {
    if (!followsAnother(index)) stage.time.at(plans[index]?.startAt ?? 0, () => start(index));
  }
  stage.engine.endListeners.push((ended) => {
    const next = executions.indexOf(ended) + 1;
    if (followsAnother(next)) stage.time.at(0, () => start(next));
  });
  const isAllStarted = (): boolean => requests.every((_, index) => index in executions);
  await stage.time.runUntil(() => stage.engine.isIdle && (isAllStarted() || isCutShort()));
  // Requests with a `startAt` may start out of order, so stopping early can leave gaps.
  return { stage, executions: Object.values(executions) };
}

export function reportOf({ stage: { time, model }, executions }: Rehearsal): Report {
  return {
    executions: executions.map(({ status, error, cause, output, startedAt, stoppedAt = startedAt, history }) => ({
      status,
      error,
      cause: cause && unwrapCause(cause),
      output: output && JSON.parse(output),
      start: time.secondsAt(startedAt),
      end: time.secondsAt(stoppedAt),
      historyEvents: history.length,
    })),
    calls: model.calls.map(({ at, action, region, input, error }) => ({ at, action, region, input, error })),
    estate: model.describeEstate(),
    notes: model.notes,
  };
}
