import { describeTaskDefinition } from '../../aws/ecs';
import { lastLogLines } from '../../aws/logs';
import { lastSegment } from '../../core/arn';
import { RolloutError } from '../../core/errors';
import { logExcerpt } from '../../core/log-excerpt';
import type { Launch, TaskOutcome } from '../../core/tasks/ledger';
import { stopCommand } from '../../core/tasks/outcome';
import { revisionOf } from '../../core/tasks/task-spec';
import { truncate } from '../../core/text';
import { duration } from '../../core/time';
import type { Step } from '../../workflow/step';

const LOGS_QUOTED = 3;

const titleOf = ({ name, fingerprint }: Launch): string => `Task ${name} (${revisionOf(fingerprint.taskDefinition)})`;

export async function taskFailed(
  step: Step,
  launch: Launch,
  outcome: Exclude<TaskOutcome, { is: 'succeeded' }>,
  upgradeNote: readonly string[],
  isAroundOutage = false,
): Promise<RolloutError> {
  const tries = launch.number > 1 ? `, on try ${launch.number}` : '';
  const advice = isAroundOutage
    ? 'Remove the cause, then start the same request again. If the task itself is wrong, give that request a corrected one of the same name.'
    : outcome.is === 'unknown' && !step.state.subject.copy
      ? `Check its log and the database. It runs again only in a request with "force": ${JSON.stringify([launch.name])}.`
      : 'No later task was started. Remove the cause, then start the same request again.';
  const lines = [`${titleOf(launch)} failed${tries}: ${truncate(outcome.why, 3000).replace(/\.?$/, '.')}`, advice];
  const blamed = outcome.is === 'failed' ? (outcome.failedDependencies ?? []) : [];
  const logs = await whereToLook(step, launch, [...blamed, ...launch.containers]);
  return new RolloutError('TaskFailed', [...lines, ...upgradeNote, ...logs].join('\n'));
}

/** For a task whose work exited 0, although a container that it depends on did not. */
export async function failedDependencyWarnings(step: Step, launch: Launch, outcome: TaskOutcome): Promise<string[]> {
  if (outcome.is !== 'succeeded' || !outcome.warning) return [];
  const logs = await logsOf(step, launch, outcome.failedDependencies ?? []);
  const see = logs.map(({ where }) => ` ${where}.`).join('');
  return [`${titleOf(launch)} succeeded, but depends on what failed: ${truncate(outcome.warning, 500)}.${see}`];
}

export async function taskTimedOut(step: Step, launch: Launch, timeoutMs: number): Promise<RolloutError> {
  const lines = [
    `${titleOf(launch)} has not ended after ${duration(timeoutMs)}. It was left running, since killing it could leave its work half done.`,
    step.state.subject.copy
      ? 'It runs against the copy, and a new trial makes a new copy. Stop the task, raise its timeoutMinutes, and start the trial again.'
      : 'To go on waiting, start the same request again: it adopts the task. Until it ends, no upgrade or other task starts on this database.',
    `To stop it: ${stopCommand(launch, step.state.place.region)}`,
  ];
  return new RolloutError(
    'TaskTimedOut',
    [...lines, ...(await whereToLook(step, launch, launch.containers))].join('\n'),
  );
}

interface ContainerLog {
  group: string;
  region?: string;
  stream?: string;
  where: string;
}

/** A log that is missing or unreadable must never hide the failure itself. */
async function logsOf(
  { aws }: Step,
  { taskArn = '', fingerprint }: Launch,
  names: readonly string[],
): Promise<ContainerLog[]> {
  const definition = await describeTaskDefinition(aws, fingerprint.taskDefinition).catch(() => undefined);
  return names.flatMap((name) => {
    const log = definition?.containers.find((container) => container.name === name)?.log;
    const stream = log?.streamPrefix && `${log.streamPrefix}/${name}/${lastSegment(taskArn)}`;
    return log ? [{ ...log, stream, where: `Log group ${log.group}${stream ? `, stream ${stream}` : ''}` }] : [];
  });
}

async function whereToLook(step: Step, launch: Launch, names: readonly string[]): Promise<string[]> {
  if (!launch.taskArn) return [];
  const lines = [`Task ARN: ${launch.taskArn}`];
  for (const [index, { group, region, stream, where }] of (await logsOf(step, launch, names)).entries()) {
    lines.push(where);
    if (!stream || !step.state.settings.showTaskLogs || index >= LOGS_QUOTED) continue;
    const excerpt = logExcerpt(await lastLogLines(step.aws, region, group, stream).catch(() => []));
    if (excerpt) lines.push(excerpt);
  }
  return lines;
}
