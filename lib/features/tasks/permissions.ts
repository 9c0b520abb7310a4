import { Effect } from 'aws-cdk-lib/aws-iam';
import { anywhere, DESCRIBE_DATABASES, type FunctionSpec, type OnResources } from '../../cdk/private/function-spec';
import { SCRIPT_FAMILY_PREFIX, SCRIPT_ROLE_PATH } from '../../core/tasks/built-in-scripts';
import type { steps } from './steps';

export const INSPECT = anywhere(
  'ecs:DescribeTaskDefinition',
  'ecs:DescribeTasks',
  'ecs:ListTasks',
  'secretsmanager:DescribeSecret',
);

export const TASKS: FunctionSpec<typeof steps> = {
  code: 'tasks',
  table: { GetItem: ['tree', 'stop'], UpdateItem: ['tree'], Query: ['ledger'], PutItem: ['ledger'] },
  planReads: () => [INSPECT, anywhere('ecs:DescribeClusters')],
  reads: ({ lists, arn }) => [
    // After-outage tasks wait for the writer to serve.
    DESCRIBE_DATABASES,
    INSPECT,
    {
      actions: ['logs:GetLogEvents'],
      resources: lists.taskLogGroups.map((group) => arn('logs', `log-group:${group}:log-stream:*`)),
    },
  ],
  changes: ({ lists, resources, arn }) => {
    const clusters = resources(lists.ecsClusters, 'ecs', 'cluster/');
    const families = resources(lists.taskFamilies, 'ecs', 'task-definition/');
    const roles = resources(lists.passableRoles, 'iam', 'role/');
    // An allow-list such as "*" must not reach the built-in scripts, whose roles can read a master user's secret.
    const deny = (action: string, allowed: string[], resource: string): OnResources => ({
      effect: Effect.DENY,
      actions: [action],
      resources: allowed.length > 0 ? [resource] : [],
    });
    return [
      ...launching(clusters, families, roles),
      deny('ecs:RunTask', families, arn('ecs', `task-definition/${SCRIPT_FAMILY_PREFIX}*`)),
      deny('iam:PassRole', roles, arn('iam', `role${SCRIPT_ROLE_PATH}*`)),
    ];
  },
};

/** The right to launch some families in some clusters, with their roles. */
export function launching(clusters: string[], families: string[], roles: string[]): OnResources[] {
  return [
    {
      actions: ['ecs:RunTask'],
      resources: clusters.length > 0 ? families.map((family) => `${family}:*`) : [],
      conditions: { ArnLike: { 'ecs:cluster': clusters } },
    },
    {
      actions: ['iam:PassRole'],
      resources: roles,
      conditions: { StringEquals: { 'iam:PassedToService': 'ecs-tasks.amazonaws.com' } },
    },
  ];
}
