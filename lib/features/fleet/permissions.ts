import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { anywhere, DESCRIBE_DATABASES, type FunctionSpec, WATCH_ALARMS } from '../../cdk/private/function-spec';
import type { HandlerFunction } from '../../cdk/private/handler-function';
import { executionsOf } from '../../cdk/private/state-machine-names';
import type { steps } from './steps';

/** It changes no database itself. It starts executions, which are held to the allow-lists like any other. */
export const FLEET: FunctionSpec<typeof steps> = {
  code: 'fleet',
  switch: 'fleets',
  table: {
    GetItem: ['tree#fleet', 'stop'],
    UpdateItem: ['tree#fleet'],
    BatchGetItem: ['tree'],
    Query: ['fleet'],
    BatchWriteItem: ['fleet'],
    // It stops its trees by stopping itself, and tells a tree that it has adopted it.
    PutItem: ['stop'],
  },
  reads: () => [
    DESCRIBE_DATABASES,
    anywhere(
      'rds:DescribeDBEngineVersions',
      'rds:DescribeDBMajorEngineVersions',
      'rds:DescribePendingMaintenanceActions',
    ),
    WATCH_ALARMS,
  ],
  configure(handler, { stateMachine, topic }) {
    handler.function.addEnvironment('TOPIC_ARN', topic.topicArn);
    topic.grantPublish(handler.role);
    handler.allowOnCaller(
      new PolicyStatement({
        actions: ['states:StartExecution', 'states:ListExecutions'],
        resources: [stateMachine.stateMachineArn],
      }),
      new PolicyStatement({ actions: ['states:DescribeExecution'], resources: [executionsOf(stateMachine)] }),
    );
  },
};

/** Before each change, a tree's rollout asks whether its fleet is still running. A trial is never part of a fleet. */
export function allowCheckingOnFleets(
  handlers: ReadonlyMap<FunctionSpec, HandlerFunction>,
  stateMachine: StateMachine,
): void {
  for (const [{ changes, code }, handler] of handlers) {
    if (!changes || code === 'trial') continue;
    handler.allowOnCaller(
      new PolicyStatement({ actions: ['states:DescribeExecution'], resources: [executionsOf(stateMachine)] }),
    );
  }
}
