import { anywhere, DESCRIBE_DATABASES, type FunctionSpec, READ_LAG } from '../../cdk/private/function-spec';
import type { steps } from './steps';

const MODIFY = ['rds:ModifyDBInstance', 'rds:ModifyDBCluster'];

export const IN_PLACE: FunctionSpec<typeof steps> = {
  code: 'in-place',
  disrupts: true,
  table: { GetItem: ['tree', 'stop'], UpdateItem: ['tree'] },
  reads: () => [
    DESCRIBE_DATABASES,
    READ_LAG,
    anywhere('rds:DescribeEvents'),
    { actions: ['rds:DescribeDBLogFiles', 'rds:DownloadDBLogFilePortion'], types: ['db'] },
  ],
  changes: ({ alsoNamed }) => [
    { actions: [...MODIFY, 'rds:RebootDBInstance', 'rds:RebootDBCluster'], types: ['db', 'cluster'] },
    { actions: ['rds:ModifyGlobalCluster'], types: ['global-cluster'] },
    // IAM may be asked about the groups that a database has, as well as those that the call names.
    { actions: MODIFY, resources: alsoNamed('pg:*', 'cluster-pg:*', 'og:*', 'subgrp:*') },
  ],
};
