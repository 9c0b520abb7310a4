import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { anywhere, type FunctionSpec, type PermissionScope, useKeysThroughRds } from '../../cdk/private/function-spec';
import { executionsOf } from '../../cdk/private/state-machine-names';
import {
  FAILED_RESTORE_PREFIX,
  PRE_UPGRADE_PREFIX,
  TRIAL_COPY_PREFIX,
  TRIAL_TAG,
} from '../../core/databases/trial-copy';
import type { steps } from './steps';

const DESCRIBE = ['rds:DescribeDBInstances', 'rds:DescribeDBClusters'];
const FROM_DATABASE = ['rds:RestoreDBInstanceToPointInTime', 'rds:RestoreDBClusterToPointInTime'];
const CREATE = [...FROM_DATABASE, 'rds:RestoreDBInstanceFromDBSnapshot', 'rds:CreateDBInstance'];

const copies = ({ alsoNamed }: PermissionScope): string[] =>
  alsoNamed(`db:${TRIAL_COPY_PREFIX}*`, `cluster:${TRIAL_COPY_PREFIX}*`);

/** The lock and journal of a copy. A trial never locks production. */
const COPY_LOCKS = `tree#*/${TRIAL_COPY_PREFIX}*`;

export const TRIAL: FunctionSpec<typeof steps> = {
  code: 'trial',
  switch: 'trials',
  table: { GetItem: ['stop', COPY_LOCKS], UpdateItem: [COPY_LOCKS] },
  planReads: () => [anywhere('rds:DescribeDBSnapshots', 'rds:DescribeDBParameters', 'rds:DescribeDBClusterParameters')],
  reads: () => [anywhere(...DESCRIBE, 'rds:DescribeEvents')],
  changes: (scope) => [
    { actions: FROM_DATABASE, types: ['db', 'cluster'] },
    { actions: CREATE, resources: scope.alsoNamed('pg:*', 'cluster-pg:*', 'og:*', 'subgrp:*', 'snapshot:*') },
    {
      // RDS has no condition for tagging only at creation, so the name is what keeps the tag off other databases.
      actions: [...CREATE, 'rds:AddTagsToResource'],
      resources: copies(scope),
      conditions: {
        Null: { [`aws:RequestTag/${TRIAL_TAG}`]: 'false' },
        BoolIfExists: { 'rds:PubliclyAccessible': 'false' },
      },
    },
    { actions: FROM_DATABASE, resources: scope.alsoNamed('auto-backup:*', 'cluster-auto-backup:*') },
    useKeysThroughRds(scope),
  ],
  addsTo: {
    maintenance: (scope) => [{ actions: ['rds:ModifyDBInstance', 'rds:ModifyDBCluster'], resources: copies(scope) }],
    'in-place': (scope) => [
      {
        actions: [
          'rds:ModifyDBInstance',
          'rds:ModifyDBCluster',
          'rds:RebootDBInstance',
          'rds:RebootDBCluster',
          'rds:DescribeDBLogFiles',
          'rds:DownloadDBLogFilePortion',
        ],
        resources: copies(scope),
      },
    ],
  },
};

/** The only function that may delete a database, and then only one with both a copy's name and its tag. */
export const TRIAL_DELETION: FunctionSpec = {
  code: 'trial-deletion',
  switch: 'trials',
  reads: () => [anywhere(...DESCRIBE, 'rds:DescribeDBClusterSnapshots')],
  changes: (scope) => [
    {
      actions: ['rds:DeleteDBInstance', 'rds:DeleteDBCluster'],
      resources: copies(scope),
      conditions: { Null: { [`aws:ResourceTag/${TRIAL_TAG}`]: 'false' } },
    },
    // IAM may be asked about a final snapshot even when none is taken. Alone, this deletes nothing.
    { actions: ['rds:DeleteDBCluster'], resources: scope.alsoNamed('cluster-snapshot:*') },
    {
      actions: ['rds:DeleteDBClusterSnapshot'],
      resources: scope.alsoNamed(
        `cluster-snapshot:${PRE_UPGRADE_PREFIX}${TRIAL_COPY_PREFIX}*`,
        `cluster-snapshot:${FAILED_RESTORE_PREFIX}*${TRIAL_COPY_PREFIX}*`,
      ),
    },
  ],
  configure(handler, { stateMachine }) {
    handler.allowOnCaller(
      new PolicyStatement({ actions: ['states:DescribeExecution'], resources: [executionsOf(stateMachine)] }),
    );
  },
};
