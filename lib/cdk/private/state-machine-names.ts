import { ArnFormat, Stack } from 'aws-cdk-lib';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { CONSOLE_HOSTS } from '../../core/arn';
import { byPartition } from './partitions';

/** The IAM resource for every execution of a state machine. */
export function executionsOf(stateMachine: StateMachine): string {
  return Stack.of(stateMachine).formatArn({
    service: 'states',
    resource: 'execution',
    resourceName: `${stateMachine.stateMachineName}:*`,
    arnFormat: ArnFormat.COLON_RESOURCE_NAME,
  });
}

/** Each partition has a console of its own. */
export function consoleUrlOf(stateMachine: StateMachine): string {
  const stack = Stack.of(stateMachine);
  const host = byPartition(stack, CONSOLE_HOSTS);
  return `https://${host}/states/home?region=${stack.region}#/statemachines/view/${stateMachine.stateMachineArn}`;
}
