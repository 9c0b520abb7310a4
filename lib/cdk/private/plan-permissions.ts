import { type IRole, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { CAPABILITY_FUNCTIONS } from '../../features/functions';
import type { SharedSteps } from '../../workflow/steps/steps';
import {
  anywhere,
  type Capabilities,
  DESCRIBE_DATABASES,
  type FunctionSpec,
  READ_LAG,
  WATCH_ALARMS,
} from './function-spec';
import { executionsOf } from './state-machine-names';

/** The function for the steps that every rollout has. It can change no database and launch no task. */
export const PLAN: FunctionSpec<SharedSteps> = {
  code: 'plan',
  table: {
    GetItem: ['tree', 'stop', 'rollback', 'schedule'],
    UpdateItem: ['tree'],
    Query: ['ledger', 'timing'],
    PutItem: ['ledger', 'timing', 'schedule', 'approval'],
  },
  reads: () => [
    DESCRIBE_DATABASES,
    READ_LAG,
    WATCH_ALARMS,
    anywhere(
      'rds:DescribeDBEngineVersions',
      'rds:DescribeDBMajorEngineVersions',
      'rds:DescribeOrderableDBInstanceOptions',
      'rds:DescribeDBParameterGroups',
      'rds:DescribeDBClusterParameterGroups',
      'rds:DescribeDBParameters',
      'rds:DescribeDBClusterParameters',
      'rds:DescribeOptionGroups',
      'rds:DescribeBlueGreenDeployments',
      'rds:DescribePendingMaintenanceActions',
      'rds:DescribeDBProxies',
      'rds:DescribeDBProxyTargetGroups',
      'rds:DescribeDBProxyTargets',
    ),
  ],
  configure(handler, { stateMachine, topic }) {
    handler.function.addEnvironment('TOPIC_ARN', topic.topicArn);
    handler.function.addEnvironment('ROLE_ARN', handler.role.roleArn);
    topic.grantPublish(handler.role);
    handler.allowOnCaller(
      new PolicyStatement({ actions: ['states:DescribeExecution'], resources: [executionsOf(stateMachine)] }),
    );
  },
};

/** Lets a plan ask IAM, before any change, what this one role and its boundary allow. */
export const simulateOwnPolicies = ({ roleArn }: IRole): PolicyStatement =>
  new PolicyStatement({ actions: ['iam:SimulatePrincipalPolicy'], resources: [roleArn] });

/** The workflow's functions for some switches. */
export function functionsFor(switches: Capabilities): FunctionSpec[] {
  return [PLAN, ...CAPABILITY_FUNCTIONS.filter((spec) => !spec.switch || switches[spec.switch])];
}
