import { anywhere, type FunctionSpec, type OnResources, type PermissionScope } from '../../cdk/private/function-spec';
import { CARRIED_FROM_TAG, COMPLETED_AT_TAG, GROUP_PREFIX } from './own-groups';
import type { steps } from './steps';

const ownGroups = ({ alsoNamed }: PermissionScope): string[] =>
  alsoNamed(`pg:${GROUP_PREFIX}*`, `cluster-pg:${GROUP_PREFIX}*`);

const readTags = (scope: PermissionScope): OnResources => ({
  actions: ['rds:ListTagsForResource'],
  resources: ownGroups(scope),
});

export const PARAMETERS: FunctionSpec<typeof steps> = {
  code: 'parameters',
  switch: 'carryParameters',
  table: { GetItem: ['tree', 'stop'], UpdateItem: ['tree'] },
  planReads: (scope) => [
    anywhere('rds:DescribeEngineDefaultParameters', 'rds:DescribeEngineDefaultClusterParameters'),
    readTags(scope),
  ],
  reads: (scope) => [
    anywhere(
      'rds:DescribeDBParameterGroups',
      'rds:DescribeDBClusterParameterGroups',
      'rds:DescribeDBParameters',
      'rds:DescribeDBClusterParameters',
    ),
    readTags(scope),
  ],
  changes: (scope) => [
    {
      actions: ['rds:CreateDBParameterGroup', 'rds:CreateDBClusterParameterGroup', 'rds:AddTagsToResource'],
      resources: ownGroups(scope),
      conditions: { 'ForAllValues:StringEquals': { 'aws:TagKeys': [CARRIED_FROM_TAG, COMPLETED_AT_TAG] } },
    },
    {
      actions: ['rds:ModifyDBParameterGroup', 'rds:ModifyDBClusterParameterGroup'],
      resources: ownGroups(scope),
      conditions: { Null: { [`aws:ResourceTag/${CARRIED_FROM_TAG}`]: 'false' } },
    },
  ],
};
