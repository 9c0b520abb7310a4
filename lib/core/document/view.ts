// What each capability is given to word its section: the rollout as it is known at one moment.
import { unwrapCause } from '../errors';
import type { RingResult } from '../fleet-result';
import { type Progress, warningsAtEnd, warningsForApprover } from '../progress/progress';
import { resultFieldsOf } from '../progress/summary';
import type { PlanStep, RolloutResult, TaskResult } from '../result';
import { duration } from '../time';
import type { Moment } from '../warnings';
import type { Section } from './document';

export type SeenTask = Omit<TaskResult, 'status'> & { status: TaskResult['status'] | 'failed' };

/** A result, or as much of one as an execution had when it was last seen. */
export interface Rollout extends Omit<RolloutResult, 'outcome' | 'tasks'> {
  outcome?: RolloutResult['outcome'] | 'refused';
  tasks: SeenTask[];
  /** RDS shows a switchover whose end the rollout did not see. */
  hasSwitchedSince?: boolean;
}

export interface View {
  moment: Moment;
  /** Its `plan` and `warnings` are those of the moment. */
  rollout: Rollout;
  /** The execution failed, was aborted or timed out, so the work that it shows as under way is not. */
  hasStopped?: boolean;
  /** When the execution ended, or when it was last looked at. */
  until?: string;
  /** A ring has just ended, and is all that `rollout` has of the fleet. */
  afterRing?: { next?: RingResult; isLast: boolean };
}

/** One capability's part of what people read. */
export type SectionWriter = (view: View) => Section | undefined;

/** Every capability's section, in the order in which they are shown. */
export type Describe = (view: View) => Section[];

/** How an execution ended, as Step Functions gives it. */
export interface Ending {
  status?: string;
  output?: string | null;
  error?: string | null;
  cause?: string | null;
}

/** @param plan What is left of the rollout, which is what the approver decides on. */
export function approvalView(progress: Progress, plan: PlanStep[]): View {
  return {
    moment: 'approval',
    rollout: { ...resultFieldsOf(progress), plan, warnings: warningsForApprover(progress) },
  };
}

/** Undefined if the execution never read its request. */
export function rolloutAt({ output, error, cause }: Ending, progress: Progress | undefined): Rollout | undefined {
  const result = output ? (JSON.parse(output) as RolloutResult) : undefined;
  if (!progress) return result;
  // The step that fails an execution leaves no progress, so the last progress still shows a failed task as running.
  const failure = error === 'TaskFailed' && cause ? unwrapCause(cause) : undefined;
  const tasks = progress.tasks.map(
    (task): SeenTask => (failure?.startsWith(`Task ${task.name} (`) ? { ...task, status: 'failed' } : task),
  );
  // A real run's result has no plan, so that comes from the progress.
  return { ...resultFieldsOf(progress), tasks, warnings: warningsAtEnd(progress, false), ...result };
}

export function endingView(rollout: Rollout, status: string | undefined, until?: string): View {
  return {
    moment: rollout.outcome === 'planned' ? 'plan' : 'afterwards',
    rollout,
    hasStopped: status !== 'SUCCEEDED' && status !== 'RUNNING',
    until,
  };
}

export const timeBetween = (from: string, to: string): string =>
  duration(Math.max(0, Date.parse(to) - Date.parse(from)));

/** "2026-03-02 10:00:00 UTC" */
export const utc = (time: string): string => `${time.slice(0, 19).replace('T', ' ')} UTC`;

const AFTER_STOP: Record<string, string> = {
  waiting: 'not started',
  upgrading: 'not seen to succeed',
  running: 'not seen to succeed',
};

/** The status of a database, task or replica tree, in words that hold for an execution that has stopped too. */
export function statusIn({ hasStopped }: View, status: string): string {
  if (status === 'given-up') return 'left behind';
  return (hasStopped && AFTER_STOP[status]) || status;
}

/** How long a database, task or replica tree took, or was watched for. */
export function lengthIn(
  { until }: View,
  { startedAt, finishedAt }: Pick<TaskResult, 'startedAt' | 'finishedAt'>,
): string {
  if (startedAt && finishedAt) return timeBetween(startedAt, finishedAt);
  return startedAt && until ? `watched for ${timeBetween(startedAt, until)}` : '';
}
