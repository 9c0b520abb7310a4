import { unwrapCause } from '../../core/errors';
import { describeStep } from '../../core/notices';
import { describeDowntime, describeSwitchover } from '../../core/progress/blue-green';
import type { RolloutResult, TaskResult } from '../../core/result';
import { describeParameterGroups } from './parameter-groups';
import { describeRings } from './rings';
import { type Line, styled } from './terminal';

interface Ending {
  status?: string;
  output?: string;
  error?: string;
  cause?: string;
}

export type SeenTask = Omit<TaskResult, 'status'> & { status: TaskResult['status'] | 'failed' };

/** The step that fails an execution leaves no progress, so the last one still shows a failed task as running. */
export function withFailedTask(tasks: readonly TaskResult[], { error, cause = '' }: Ending): SeenTask[] {
  const hasFailed = (name: string): boolean =>
    error === 'TaskFailed' && unwrapCause(cause).startsWith(`Task ${name} (`);
  return tasks.map((task) => (hasFailed(task.name) ? { ...task, status: 'failed' } : task));
}

/** How an execution ended: its result and warnings, or its error and cause. */
export function describeEnding({ status = '', output, error, cause }: Ending, took: string): Line[] {
  if (status !== 'SUCCEEDED') {
    const lines = cause ? unwrapCause(cause).split('\n') : [];
    return [styled('red', `${status} after ${took}${error ? `: ${error}` : ''}`), ...lines.map((line) => `  ${line}`)];
  }
  const {
    summary,
    plan = [],
    snapshots,
    parameterGroups,
    tasks,
    approval,
    blueGreen,
    downtime,
    rings,
    warnings,
  } = JSON.parse(output ?? '') as RolloutResult;
  return [
    styled('green', `SUCCEEDED after ${took}. ${summary}`),
    ...plan.map((step, index) => `  ${index + 1}. ${describeStep(step)}`),
    ...describeRings(rings),
    ...describeParameterGroups(parameterGroups).map((line) => line && `  ${line}`),
    ...snapshots.map((name) => `  Snapshot: ${name}`),
    ...tasks
      .filter((task) => task.status === 'skipped' && plan.length === 0)
      .map(({ name, why }) => `  Skipped ${name}: ${why}.`),
    ...(approval ? [`  Approved by ${approval.by}.`] : []),
    ...[...describeSwitchover(blueGreen), ...describeDowntime(downtime)].map((line) => `  ${line}`),
    ...warnings.map((warning) => styled('yellow', `  Warning: ${warning}`)),
  ];
}
