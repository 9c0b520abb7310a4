import { Stack } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Construct } from 'constructs';
import type { AssumableRole } from '../../core/settings';
import { type Capabilities, type FunctionSpec, READ_ALARMS, type ScriptResources } from './function-spec';
import { HandlerFunction } from './handler-function';
import { functionsFor, PLAN } from './plan-permissions';
import { allowInParts } from './role-policies';
import { sessionsOf } from './session-permissions';
import { tableStatements } from './table-permissions';
import { grantsIn, permissionScope, permissionsOf, statementsFor } from './target-permissions';
import type { Targets } from './targets';

/** The rest of a role's 10,240 inline characters is for its rights to the table, its logs, the topic and executions. */
const INLINE_LIST_CHARACTERS = 6000;

export interface WorkflowFunctionsProps {
  readonly switches: Capabilities;
  readonly scripts?: ScriptResources;
  readonly roles: readonly AssumableRole[];
  readonly targets: Targets;
  readonly table: ITable;
  readonly logRetention: RetentionDays;
}

/** One function, with a role of its own, for each set of permissions that the deployment's capabilities need. */
export function addWorkflowFunctions(
  scope: Construct,
  { switches, scripts, roles, targets, table, logRetention }: WorkflowFunctionsProps,
): Map<FunctionSpec, HandlerFunction> {
  const specs = functionsFor(switches);
  return new Map(
    specs.map((spec) => {
      const { code, reads, changes } = spec;
      const id = `${code.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase())}Steps`;
      const handler = new HandlerFunction(scope, id, {
        code,
        logRetention,
        environment: { TABLE_NAME: table.tableName },
      });
      const planReads = spec === PLAN ? specs.map((other) => other.planReads) : [];
      // The sender's guard reads the alarms. A target role has that right from the function that plans.
      const guardReads = spec.disrupts && (() => [READ_ALARMS]);
      handler.allow(...tableStatements(table.tableArn, spec.table));
      const sessions = new PolicyStatement({
        actions: ['sts:AssumeRole'],
        resources: roles.map(({ roleArn }) => roleArn),
        conditions: { StringLike: { 'sts:RoleSessionName': sessionsOf(spec) } },
      });
      targets.atSynthesis((lists) => {
        const allowed = permissionScope(Stack.of(scope), lists, scripts);
        const statements = statementsFor(
          allowed,
          grantsIn(allowed, [reads, guardReads, ...planReads, ...permissionsOf(spec, specs)]),
        );
        const opensSessions = (reads || changes) && roles.length > 0;
        allowInParts(handler.role, [...statements, ...(opensSessions ? [sessions] : [])], INLINE_LIST_CHARACTERS);
      });
      return [spec, handler];
    }),
  );
}
