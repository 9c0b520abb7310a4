import { formatList } from '../text';
import { MINUTE } from '../time';
import type { Launch, TaskOutcome } from './ledger';

interface ObservedContainer {
  name: string;
  exitCode?: number;
  reason?: string;
}

/** A task as ECS describes it. */
export interface ObservedTask {
  arn: string;
  lastStatus: string;
  stopCode?: string;
  stoppedReason?: string;
  stoppedAt?: number;
  containers: ObservedContainer[];
}

/** ECS advises allowing five minutes for a new task to show. */
export const MISSING_TOLERANCE_MS = 6 * MINUTE;
/** ECS shows a stopped task for at least an hour. */
export const STOPPED_VISIBLE_MS = 55 * MINUTE;

/** The exit codes of a container that ECS stopped with SIGKILL or SIGTERM. */
const STOPPED_BY_ECS = [137, 143];

/**
 * Reasons for which a task did not start that can pass by themselves.
 * @see https://docs.aws.amazon.com/AmazonECS/latest/developerguide/api_failures_messages.html
 */
const TRANSIENT_REASONS = [
  // A shortage of container instances. With a capacity provider it comes as a stopped reason, behind a prefix.
  /^(TaskFailedToStart: *)?(RESOURCE:|AGENT\b|LOCATION\b|NO ACTIVE INSTANCES|EMPTY CAPACITY PROVIDER)/im,
  /No Container Instances were found|provisioning capacity limit exceeded/i,
  // A shortage on Fargate, or of the account's quota.
  /capacity is unavailable|limit on the number of (vcpus|tasks)/i,
  /timeout waiting for (network interface|ephemeralstorage)|unexpected EC2 error|^InternalError/im,
  /CannotPullContainerError.*(i\/o timeout|\bEOF\b|toomanyrequests|too many requests|invalid argument)/is,
  // IAM takes some seconds to spread a new role.
  /unable to assume/i,
];

export function launchRefused(reason: string): TaskOutcome {
  const mayPass = TRANSIENT_REASONS.some((pattern) => pattern.test(reason));
  return { is: 'not-started', why: `ECS did not start it: ${reason}`, mayPass };
}

export const OUTCOME_UNKNOWN: TaskOutcome = { is: 'unknown', why: 'ECS reports it MISSING, so its outcome is unknown' };

/** Undefined while it runs. Success is an explicit exit code 0 from each work container, and no failed init container. */
export function outcomeOf(
  task: ObservedTask,
  { containers, dependencies = [] }: Pick<Launch, 'containers' | 'dependencies'>,
): TaskOutcome | undefined {
  if (task.lastStatus !== 'STOPPED' && task.lastStatus !== 'DELETED') return undefined;
  const observed = (name: string): ObservedContainer =>
    task.containers.find((found) => found.name === name) ?? { name };
  const work = containers.map(observed);
  const failed = dependencies
    .filter(({ name, runsToEnd }) => hasFailed(observed(name), runsToEnd))
    .map(({ name }) => observed(name));
  const failedDependencies = failed.length > 0 ? failed.map(({ name }) => name) : undefined;
  // A container that is told to stop may exit 0 with its work half done.
  const wasInterrupted = task.stopCode !== undefined && task.stopCode !== 'EssentialContainerExited';
  // Under the condition COMPLETE the work starts after a failed init container, which may have been the migration.
  const hasFailedInit = dependencies.some(({ name, runsToEnd }) => runsToEnd && failedDependencies?.includes(name));
  if (work.every(({ exitCode }) => exitCode === 0) && !wasInterrupted && !hasFailedInit) {
    if (failed.length === 0) return { is: 'succeeded' };
    return { is: 'succeeded', warning: formatList(failed.map(describeExit)), failedDependencies };
  }

  // A container that the work waits for may itself be the migration, so once it has run the task has begun.
  const hasBegun = [
    ...work,
    ...dependencies.filter(({ runsToEnd }) => runsToEnd).map(({ name }) => observed(name)),
  ].some(({ exitCode }) => exitCode !== undefined);
  if (task.stopCode === 'TaskFailedToStart' && !hasBegun) {
    const reasons = [task.stoppedReason, ...work.map(({ reason }) => reason), ...failed.map(describeExit)];
    return launchRefused(reasons.filter(Boolean).join('\n') || task.stopCode);
  }
  const exits = formatList([...failed, ...work].map(describeExit));
  return {
    is: 'failed',
    why: `${exits}. ECS says: ${[task.stopCode, task.stoppedReason].filter(Boolean).join(': ') || 'nothing'}`,
    failedDependencies,
  };
}

/** One that runs beside the work is stopped when that ends, which is no failure. */
function hasFailed({ exitCode, reason }: ObservedContainer, runsToEnd: boolean): boolean {
  if (exitCode === undefined) return Boolean(reason);
  return exitCode !== 0 && (runsToEnd || Boolean(reason) || !STOPPED_BY_ECS.includes(exitCode));
}

function describeExit({ name, exitCode, reason }: ObservedContainer): string {
  const exit = exitCode === undefined ? 'has no exit code' : `ended with exit code ${exitCode}`;
  return `container ${name} ${exit}${reason ? ` (${reason})` : ''}`;
}

export function stopCommand({ cluster, taskArn = 'TASK-ARN' }: Launch, region: string): string {
  return `aws ecs stop-task --region ${region} --cluster ${cluster} --task ${taskArn}`;
}
