import { anywhere, DESCRIBE_DATABASES, type FunctionSpec, READ_LAG } from '../../cdk/private/function-spec';
import { DEPLOYMENT_TAGS } from '../../core/databases/blue-green';
import { TRIAL_TAG } from '../../core/databases/trial-copy';
import type { steps } from './steps';

const CREATE = ['rds:CreateBlueGreenDeployment'];
const GROUPS = ['pg:*', 'cluster-pg:*', 'og:*'];

/** What RDS does with the caller's permissions, to make green and to switch. It uses names of its own, which no pattern covers. */
const DONE_BY_RDS = [
  'rds:AddTagsToResource',
  'rds:CreateDBInstanceReadReplica',
  'rds:CreateDBCluster',
  'rds:CreateDBInstance',
  'rds:CreateDBClusterEndpoint',
  'rds:ModifyDBInstance',
  'rds:ModifyDBCluster',
  'rds:PromoteReadReplica',
  'rds:PromoteReadReplicaDBCluster',
];

/** It can make a deployment only of an allowed database, can switch over only one that it tagged, and can delete nothing. */
export const BLUE_GREEN: FunctionSpec<typeof steps> = {
  code: 'blue-green',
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
  changes: ({ alsoNamed, lists, resources }) => [
    { actions: CREATE, types: ['db', 'cluster'] },
    { actions: CREATE, resources: alsoNamed('pg:*', 'cluster-pg:*') },
    {
      actions: [...CREATE, 'rds:AddTagsToResource'],
      resources: alsoNamed('deployment:*'),
      conditions: { Null: { [`aws:RequestTag/${DEPLOYMENT_TAGS.execution}`]: 'false' } },
    },
    {
      actions: ['rds:SwitchoverBlueGreenDeployment'],
      resources: alsoNamed('deployment:*'),
      conditions: { Null: { [`aws:ResourceTag/${DEPLOYMENT_TAGS.execution}`]: 'false' } },
    },
    {
      actions: DONE_BY_RDS,
      resources: alsoNamed('db:*', 'cluster:*', 'cluster-endpoint:*', 'subgrp:*', ...GROUPS),
      // That tag marks a database for deletion.
      conditions: { Null: { [`aws:RequestTag/${TRIAL_TAG}`]: 'true' } },
    },
    { actions: ['rds:RebootDBInstance'], resources: alsoNamed('db:*-green-*') },
    {
      actions: ['iam:PassRole'],
      resources: resources(lists.passableRoles, 'iam', 'role/'),
      conditions: { StringEquals: { 'iam:PassedToService': ['rds.amazonaws.com', 'monitoring.rds.amazonaws.com'] } },
    },
  ],
};
