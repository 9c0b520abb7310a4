import {
  anywhere,
  DESCRIBE_DATABASES,
  type FunctionSpec,
  type OnResources,
  type PermissionScope,
  READ_LAG,
  useKeysThroughRds,
} from '../../cdk/private/function-spec';
import { DEPLOYMENT_TAGS } from '../../core/databases/blue-green';
import type { steps } from './steps';

const CREATE = ['rds:CreateBlueGreenDeployment'];
const ADD_TAGS = ['rds:AddTagsToResource'];
const REBOOT = ['rds:RebootDBInstance'];
const DATABASES = ['db:*', 'cluster:*', 'cluster-endpoint:*'];

/** RDS names a green instance after its blue one, with this ending. */
const GREEN_ENDING = '-green-??????';
const ANY_GREEN = `db:*${GREEN_ENDING}`;

/** What RDS does with the caller's permissions, to make green and to switch. It uses names of its own, which no pattern covers. */
const DONE_BY_RDS = [
  'rds:CreateDBInstanceReadReplica',
  'rds:CreateDBCluster',
  'rds:CreateDBInstance',
  'rds:CreateDBClusterEndpoint',
  'rds:ModifyDBInstance',
  'rds:ModifyDBCluster',
  'rds:PromoteReadReplica',
  'rds:PromoteReadReplicaDBCluster',
];

/**
 * RDS may cut a long name short to make room for green's ending. So a name of over 50 characters is matched by its first
 * 40, and a pattern by what comes before its first wildcard. scripts/terraform/samples.ts has the same rule in HCL.
 */
const greenOf = (entry: string): string =>
  entry.replace(/[*?][^:]*$/, '*').replace(/(^|:)([^:]{40})[^:]{11,}$/, '$1$2*') + GREEN_ENDING;

function rebootGreen({ lists, resources, arn, hasAllowedTags, isUnknown }: PermissionScope): OnResources[] {
  const greens = lists.databases.map((entry) => greenOf(isUnknown(entry) ? '*' : entry));
  return [
    { actions: REBOOT, resources: resources([...new Set(greens)], 'rds', 'db:') },
    // Green inherits blue's tags.
    { actions: REBOOT, resources: hasAllowedTags ? [arn('rds', ANY_GREEN)] : [], conditions: hasAllowedTags },
  ];
}

function accountWide({ alsoNamed, inListedAccounts }: PermissionScope): OnResources[] {
  return inListedAccounts(
    { actions: DONE_BY_RDS, resources: alsoNamed(...DATABASES, 'subgrp:*', 'pg:*', 'cluster-pg:*', 'og:*') },
    // Green may inherit any tags. The only ones that a call may spell out are the deployment's, which allow nothing.
    {
      actions: ADD_TAGS,
      resources: alsoNamed(...DATABASES),
      conditions: { BoolIfExists: { 'rds:TagsFromRequest': 'false' } },
    },
    {
      actions: ADD_TAGS,
      resources: alsoNamed(...DATABASES),
      conditions: { 'ForAllValues:StringEquals': { 'aws:TagKeys': Object.values(DEPLOYMENT_TAGS) } },
    },
    {
      actions: [...CREATE, ...ADD_TAGS],
      resources: alsoNamed('deployment:*'),
      conditions: { Null: { [`aws:RequestTag/${DEPLOYMENT_TAGS.execution}`]: 'false' } },
    },
    {
      actions: ['rds:SwitchoverBlueGreenDeployment'],
      resources: alsoNamed('deployment:*'),
      conditions: { Null: { [`aws:ResourceTag/${DEPLOYMENT_TAGS.execution}`]: 'false' } },
    },
  );
}

/** docs/security.md says how far IAM holds this function to the allow-lists. It can delete nothing. */
export const BLUE_GREEN: FunctionSpec<typeof steps> = {
  code: 'blue-green',
  disrupts: true,
  switch: 'blueGreen',
  table: { GetItem: ['tree', 'stop'], UpdateItem: ['tree'] },
  planReads: () => [anywhere('rds:DescribeDBParameters')],
  reads: () => [
    DESCRIBE_DATABASES,
    READ_LAG,
    anywhere(
      'rds:DescribeBlueGreenDeployments',
      'rds:DescribeEvents',
      'rds:DescribeDBProxies',
      'rds:DescribeDBProxyTargetGroups',
      'rds:DescribeDBProxyTargets',
    ),
  ],
  sessionLimits: ({ arn }) => [{ actions: REBOOT, resources: [arn('rds', ANY_GREEN)] }],
  changes: (scope) => [
    { actions: CREATE, types: ['db', 'cluster'] },
    { actions: CREATE, resources: scope.alsoNamed('pg:*', 'cluster-pg:*') },
    ...accountWide(scope),
    useKeysThroughRds(scope),
    ...rebootGreen(scope),
    {
      actions: ['iam:PassRole'],
      resources: scope.resources(scope.lists.passableRoles, 'iam', 'role/'),
      conditions: { StringEquals: { 'iam:PassedToService': ['rds.amazonaws.com', 'monitoring.rds.amazonaws.com'] } },
    },
  ],
};
