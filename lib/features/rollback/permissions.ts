import {
  anywhere,
  type FunctionSpec,
  type OnResources,
  type PermissionScope,
  useKeysThroughRds,
} from '../../cdk/private/function-spec';
import { OLD_BLUE_TAG } from '../../core/databases/blue-green';
import {
  ABANDONED_PREFIX,
  ABANDONED_TAG,
  RESTORED_PREFIX,
  WRITABLE_GROUP_PREFIX,
} from '../../core/databases/rollback-names';
import { EXECUTION_TAG } from '../../core/databases/tags';
import type { steps } from './steps';

const MODIFY = ['rds:ModifyDBInstance', 'rds:ModifyDBCluster'];
const FROM_DATABASE = ['rds:RestoreDBInstanceToPointInTime', 'rds:RestoreDBClusterToPointInTime'];
const FROM_SNAPSHOT = ['rds:RestoreDBInstanceFromDBSnapshot', 'rds:RestoreDBClusterFromSnapshot'];
const ADD_INSTANCE = ['rds:CreateDBInstance', 'rds:CreateDBInstanceReadReplica'];
const CREATE = [...FROM_DATABASE, ...FROM_SNAPSHOT, ...ADD_INSTANCE];
const REBOOT = 'rds:RebootDBInstance';
const OLD_BLUE = ['*-old?', '*-old??'];
const ADD_TAGS = 'rds:AddTagsToResource';

const named = ({ alsoNamed }: PermissionScope, ...patterns: string[]): string[] =>
  alsoNamed(...patterns.flatMap((pattern) => [`db:${pattern}`, `cluster:${pattern}`]));

const onlyTags = (...keys: string[]): OnResources['conditions'] => ({
  'ForAllValues:StringEquals': { 'aws:TagKeys': keys },
});

/** docs/security.md says how far IAM holds this function to the allow-lists. It can delete no database. */
export const ROLLBACK: FunctionSpec<typeof steps> = {
  code: 'rollback',
  disrupts: true,
  switch: 'rollbacks',
  table: { GetItem: ['tree', 'stop'], UpdateItem: ['tree'], PutItem: ['rollback'] },
  planReads: () => [anywhere('rds:DescribeDBSnapshots', 'rds:DescribeDBClusterSnapshots')],
  reads: () => [anywhere('rds:DescribeDBInstances', 'rds:DescribeDBClusters', 'rds:DescribeBlueGreenDeployments')],
  sessionLimits: ({ arn }) => [
    { actions: [REBOOT], resources: [`${RESTORED_PREFIX}*`, ...OLD_BLUE].map((name) => arn('rds', `db:${name}`)) },
  ],
  changes: (scope) => [
    { actions: [...MODIFY, ...FROM_DATABASE], types: ['db', 'cluster'] },
    {
      actions: [...MODIFY, ...CREATE],
      resources: scope.alsoNamed('pg:*', 'cluster-pg:*', 'og:*', 'subgrp:*'),
    },
    { actions: FROM_DATABASE, resources: scope.alsoNamed('auto-backup:*', 'cluster-auto-backup:*') },
    { actions: FROM_SNAPSHOT, resources: scope.alsoNamed('snapshot:rollout-*', 'cluster-snapshot:rollout-*') },
    { actions: [...MODIFY, ...CREATE, REBOOT, ADD_TAGS], resources: named(scope, `${RESTORED_PREFIX}*`) },
    { actions: MODIFY, resources: named(scope, `${ABANDONED_PREFIX}*`) },
    {
      actions: [ADD_TAGS],
      resources: named(scope, `${ABANDONED_PREFIX}*`),
      conditions: onlyTags(ABANDONED_TAG, EXECUTION_TAG),
    },
    useKeysThroughRds(scope),
  ],
  changesBeside: { 'blue-green': onOldBlue },
};

/**
 * What the function needs for old blue, which it gets only where blue/green is switched on too. RDS chooses old blue's
 * name, and may cut production's short to do so, so the ending is all that IAM can go by.
 */
export function onOldBlue(scope: PermissionScope): OnResources[] {
  const oldBlue = named(scope, ...OLD_BLUE);
  const writableGroups = scope.alsoNamed(`pg:${WRITABLE_GROUP_PREFIX}*`);
  return scope.inListedAccounts(
    { actions: [...MODIFY, ...ADD_INSTANCE, REBOOT], resources: oldBlue },
    // A partial switchover leaves a replica of production under green's name.
    { actions: ['rds:ModifyDBInstance'], resources: scope.alsoNamed('db:*-green-??????') },
    { actions: [ADD_TAGS], resources: oldBlue, conditions: onlyTags(OLD_BLUE_TAG) },
    { actions: ['rds:RemoveTagsFromResource'], resources: named(scope, '*'), conditions: onlyTags(OLD_BLUE_TAG) },
    { actions: ['rds:CreateDBParameterGroup', 'rds:ModifyDBParameterGroup', ADD_TAGS], resources: writableGroups },
    { actions: ['rds:CopyDBParameterGroup'], resources: scope.alsoNamed('pg:*') },
    {
      actions: ['rds:DeleteBlueGreenDeployment'],
      resources: scope.alsoNamed('deployment:*'),
      conditions: { Null: { [`aws:ResourceTag/${EXECUTION_TAG}`]: 'false' } },
    },
  );
}
