import { anywhere, type FunctionSpec } from '../../cdk/private/function-spec';
import type { steps } from './steps';

const CREATE = ['rds:CreateDBSnapshot', 'rds:CreateDBClusterSnapshot'];

export const SNAPSHOT: FunctionSpec<typeof steps> = {
  code: 'snapshot',
  table: { GetItem: ['tree', 'stop'], UpdateItem: ['tree'] },
  reads: () => [
    anywhere(
      'rds:DescribeDBInstances',
      'rds:DescribeDBClusters',
      'rds:DescribeDBSnapshots',
      'rds:DescribeDBClusterSnapshots',
    ),
  ],
  changes: ({ alsoNamed }) => [
    { actions: CREATE, types: ['db', 'cluster'] },
    {
      actions: [...CREATE, 'rds:AddTagsToResource'],
      resources: alsoNamed('snapshot:rollout-*', 'cluster-snapshot:rollout-*'),
    },
  ],
};
