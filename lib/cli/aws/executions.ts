import { type DescribeExecutionOutput, paginateListExecutions, SFNClient } from '@aws-sdk/client-sfn';
import { unless } from '../../aws/call-error';
import { ownClient } from '../../aws/clients';
import { describeExecution, latestProgress, listRunning } from '../../aws/executions';
import { executionArnOf, executionName } from '../../core/arn';
import { awaitsApproval } from '../../core/progress/progress';
import { formatList } from '../../core/text';
import { UsageError } from '../../files/usage-error';
import type { Deployment } from './deployment';

/** The ARNs of the latest executions, newest first. */
export async function listRecent({ stateMachineArn }: Deployment, most: number): Promise<string[]> {
  const arns: string[] = [];
  for await (const { executions = [] } of paginateListExecutions(
    { client: ownClient(SFNClient) },
    { stateMachineArn },
  )) {
    arns.push(...executions.map(({ executionArn = '' }) => executionArn));
    if (arns.length >= most) break;
  }
  return arns.slice(0, most);
}

/** The execution with that name or ARN, or else the only one that fits. */
export async function chooseExecution(
  deployment: Deployment,
  given: string | undefined,
  fitting: 'running' | 'awaiting approval',
): Promise<DescribeExecutionOutput & { executionArn: string }> {
  const prefix = executionArnOf(deployment.stateMachineArn, '');
  const name = given ?? (await onlyExecution(deployment, fitting));
  const executionArn = name.startsWith('arn:') ? name : `${prefix}${name}`;
  const found =
    executionArn.startsWith(prefix) &&
    (await unless(/ExecutionDoesNotExist|InvalidArn|Validation/, describeExecution(executionArn)));
  if (found) return { ...found, executionArn };
  throw new UsageError(
    `The stack ${deployment.stack} has no execution ${name}. "rds-rollout status" lists those that it has; ` +
      'check --stack, --region and --profile too.',
  );
}

async function onlyExecution(deployment: Deployment, fitting: 'running' | 'awaiting approval'): Promise<string> {
  const arns: string[] = [];
  const running = await listRunning(deployment.stateMachineArn);
  for (const arn of running) {
    const progress = fitting === 'running' && running.length === 1 ? undefined : await latestProgress(arn);
    // A running fleet stands for its trees.
    if (fitting === 'running' ? !running.includes(progress?.fleetExecution ?? '') : awaitsApproval(progress))
      arns.push(arn);
  }
  const [only, ...others] = arns;
  if (!only) throw new UsageError(`No rollout is ${fitting}. "rds-rollout status" lists the recent ones.`);
  if (others.length === 0) return only;
  throw new UsageError(`${arns.length} rollouts are ${fitting}: ${formatList(arns.map(executionName))}. Name one.`);
}
