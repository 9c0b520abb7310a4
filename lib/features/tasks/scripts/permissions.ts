import type { FunctionSpec, OnResources, PermissionScope } from '../../../cdk/private/function-spec';
import { INSPECT, launching, TASKS } from '../permissions';
import type { steps } from './steps';

const readLogs = ({ scripts }: PermissionScope): OnResources[] =>
  scripts ? [{ actions: ['logs:GetLogEvents'], resources: [scripts.logsArn] }] : [];

/** It may launch the built-in scripts and nothing else. Like every other function, it cannot read a secret. */
export const SCRIPTS: FunctionSpec<typeof steps> = {
  code: 'scripts',
  switch: 'scripts',
  table: TASKS.table,
  planReads: readLogs,
  reads: (scope) => (scope.scripts ? [INSPECT, ...readLogs(scope)] : []),
  changes: ({ scripts }) => (scripts ? launching([scripts.clusterArn], scripts.familyArns, scripts.roleArns) : []),
};
