import { anywhere, DESCRIBE_DATABASES, type FunctionSpec, READ_LAG } from '../../cdk/private/function-spec';
import type { steps } from './steps';

const MODIFY = ['rds:ModifyDBInstance', 'rds:ModifyDBCluster'];

export const MAINTENANCE: FunctionSpec<typeof steps> = {
  code: 'maintenance',
  disrupts: true,
  switch: 'maintenance',
  table: { GetItem: ['tree', 'stop'], UpdateItem: ['tree'] },
  reads: () => [DESCRIBE_DATABASES, READ_LAG, anywhere('rds:DescribeEvents', 'rds:DescribePendingMaintenanceActions')],
  changes: ({ alsoNamed }) => [
    // A failover is checked against its target instance as well as the cluster.
    { actions: [...MODIFY, 'rds:FailoverDBCluster'], types: ['db', 'cluster'] },
    {
      actions: ['rds:RebootDBInstance', 'rds:RebootDBCluster', 'rds:ApplyPendingMaintenanceAction'],
      types: ['db', 'cluster'],
    },
    // IAM may be asked about the groups that a database has.
    { actions: MODIFY, resources: alsoNamed('pg:*', 'cluster-pg:*', 'og:*', 'subgrp:*') },
  ],
};
