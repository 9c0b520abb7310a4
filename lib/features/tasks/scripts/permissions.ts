import type { FunctionSpec } from '../../../cdk/private/function-spec';
import { INSPECT, launching, TASKS } from '../permissions';
import type { steps } from './steps';

/** It may launch the built-in scripts and nothing else. Like every other function, it cannot read a secret. */
export const SCRIPTS: FunctionSpec<typeof steps> = {
  code: 'scripts',
  switch: 'scripts',
  table: TASKS.table,
  reads: ({ scripts }) => (scripts ? [INSPECT, { actions: ['logs:GetLogEvents'], resources: [scripts.logsArn] }] : []),
  changes: ({ scripts }) => (scripts ? launching([scripts.clusterArn], scripts.familyArns, scripts.roleArns) : []),
};
