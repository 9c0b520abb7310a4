import type { DescribeExecutionOutput } from '@aws-sdk/client-sfn';
import { executionLink, executionName, lastSegment } from '../../core/arn';
import { isRecord } from '../../core/digest';
import { endingView, type Rollout, rolloutAt } from '../../core/document/view';
import { unwrapCause } from '../../core/errors';
import { describeUnfinished } from '../../core/progress/summary';
import { iso } from '../../core/time';
import type { WayBack } from '../../core/way-back';
import { wayBackOf } from '../../features/sections';
import type { History } from '../aws/history';
import { withoutCredentials } from '../output/request';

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

/** @param rollout The rollout with what the caller has read from AWS since, if it has read anything. */
export function makeReport(
  execution: DescribeExecutionOutput,
  history: History,
  now: number,
  rollout = rolloutAt(execution, history.progress),
): Report {
  const { executionArn = '', status = '', startDate, stopDate, input, output, error, cause } = execution;
  const request: unknown = JSON.parse(input ?? '{}');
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
    unfinished: output ? [] : describeUnfinished(history.progress),
    request: withoutCredentials(request),
    rollout,
    wayBack: rollout && wayBackOf(endingView(rollout, status)),
    history: history.entries.map(({ at, step, summary }) => ({ at: iso(at), step, summary })),
    phases: history.phases.map(({ step, start, end }) => ({
      step,
      startedAt: iso(start),
      finishedAt: end === undefined ? undefined : iso(end),
    })),
  };
}
