import type { DescribeExecutionOutput } from '@aws-sdk/client-sfn';
import { executionLink, executionName, lastSegment } from '../../core/arn';
import { isRecord } from '../../core/digest';
import { unwrapCause } from '../../core/errors';
import type { RolloutResult } from '../../core/result';
import { iso } from '../../core/time';
import type { WayBack } from '../../core/way-back';
import { wayBackAfter, wayBackBefore } from '../../features/snapshot/restore-point';
import type { History } from '../aws/history';
import { type SeenTask, withFailedTask } from '../output/ending';
import { withoutEnvironmentValues } from '../output/request';

/** An execution's result, or as much of one as it had when it failed or was last seen. */
export interface Rollout extends Omit<RolloutResult, 'outcome' | 'tasks'> {
  outcome?: RolloutResult['outcome'];
  tasks: SeenTask[];
}

/** What `report --json` prints. Every other format is written from this alone. */
export interface Report {
  formatVersion: 1;
  name: string;
  executionArn: string;
  link: string;
  status: string;
  startedAt: string;
  /** When it ended. For one that is running, when the report was made. */
  until: string;
  redrives: number;
  /** As the request says. CloudTrail has the proof. */
  startedBy?: string;
  retryOf?: string;
  error?: string;
  cause?: string;
  /** What an execution that did not succeed left half done. */
  unfinished: string[];
  request: unknown;
  /** Absent if the request was never read. */
  rollout?: Rollout;
  wayBack?: WayBack;
  history: { at: string; step: string; summary: string }[];
  phases: { step: string; startedAt: string; finishedAt?: string }[];
}

/** The input is whatever someone sent, and may be no valid request. */
function originOf(request: unknown): Pick<Report, 'startedBy' | 'retryOf'> {
  const { origin, schedule, fleetExecution } = isRecord(request) ? request : {};
  const textIn = (record: unknown, key: string): string | undefined =>
    isRecord(record) && typeof record[key] === 'string' ? record[key] : undefined;
  const scheduleArn = textIn(schedule, 'arn');
  const fleet = typeof fleetExecution === 'string' ? `the fleet ${executionName(fleetExecution)}` : undefined;
  return {
    startedBy: fleet ?? (scheduleArn ? `the schedule ${lastSegment(scheduleArn)}` : textIn(origin, 'by')),
    retryOf: textIn(origin, 'retryOf'),
  };
}

function rolloutOf(execution: DescribeExecutionOutput, { progress }: History): Rollout | undefined {
  const result = execution.output ? (JSON.parse(execution.output) as RolloutResult) : undefined;
  if (!progress) return result;
  const { formatVersion, hasChanged, isSilent, fleetExecution, pause, unfinished, ...seen } = progress;
  // Only a dry run's result has the plan.
  return { ...seen, tasks: withFailedTask(seen.tasks, execution), ...result };
}

function wayBackOf(rollout: Rollout): WayBack | undefined {
  if (rollout.trial) return undefined;
  return rollout.outcome === 'planned' ? wayBackBefore(rollout) : (rollout.blueGreen?.wayBack ?? wayBackAfter(rollout));
}

export function makeReport(execution: DescribeExecutionOutput, history: History, now: number): Report {
  const { executionArn = '', status = '', startDate, stopDate, input, output, error, cause } = execution;
  const request: unknown = JSON.parse(input ?? '{}');
  const rollout = rolloutOf(execution, history);
  return {
    formatVersion: 1,
    name: executionName(executionArn),
    executionArn,
    link: executionLink(executionArn),
    status,
    startedAt: iso(startDate?.getTime() ?? now),
    until: iso(stopDate?.getTime() ?? now),
    redrives: execution.redriveCount ?? 0,
    ...originOf(request),
    error,
    cause: cause && unwrapCause(cause),
    unfinished: output ? [] : Object.values(history.progress?.unfinished ?? {}).flatMap((sentence) => sentence ?? []),
    request: withoutEnvironmentValues(request),
    rollout,
    wayBack: rollout && wayBackOf(rollout),
    history: history.entries.map((entry) => ({ ...entry, at: iso(entry.at) })),
    phases: history.phases.map(({ step, start, end }) => ({
      step,
      startedAt: iso(start),
      finishedAt: end === undefined ? undefined : iso(end),
    })),
  };
}
