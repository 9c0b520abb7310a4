// A target role is one role for all functions. Each function can open only a session that bears its name, and the
// role's statements go by that name.
import { Effect, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { changeSessionPrefix, SESSION_PREFIXES } from '../../core/deployment';
import { CAPABILITY_FUNCTIONS } from '../../features/functions';
import type { FunctionSpec, OnDatabases, PermissionScope } from './function-spec';
import { actionsOf, grantsIn, permissionsOf, statementsFor } from './target-permissions';

/** The names of the sessions that a function may open, as a pattern. */
export const sessionsOf = ({ code, changes }: FunctionSpec): string =>
  `${changes ? changeSessionPrefix(code) : SESSION_PREFIXES.read}*`;

const userIdOf = (sessions: string): { 'aws:userid': string } => ({ 'aws:userid': `*:${sessions}` });

function onlyIn(sessions: string, statements: PolicyStatement[]): PolicyStatement[] {
  return statements.map((statement) => {
    const { conditions } = statement;
    const StringLike = { ...conditions.StringLike, ...userIdOf(sessions) };
    return statement.copy({ conditions: { ...conditions, StringLike } });
  });
}

/** The statements of a target role, which give each function's session no more changes than its own role has. */
export function sessionStatements(scope: PermissionScope, functions: readonly FunctionSpec[]): PolicyStatement[] {
  const changing = functions.filter(({ changes }) => changes);
  const onDatabases: OnDatabases[] = [];
  const reads = functions.flatMap((spec) => {
    const own = grantsIn(scope, [spec.reads]);
    if (spec.changes) onDatabases.push(...own.filter((grant) => 'types' in grant));
    return [...own.filter((grant) => !spec.changes || 'resources' in grant), ...grantsIn(scope, [spec.planReads])];
  });
  const ownChanges = changing.flatMap((spec) => {
    const grants = grantsIn(scope, permissionsOf(spec, functions));
    onDatabases.push(...grants.filter((grant) => 'types' in grant));
    const others = grants.filter((grant) => 'resources' in grant);
    return onlyIn(sessionsOf(spec), statementsFor(scope, others));
  });
  const limits = changing.flatMap((spec) =>
    (spec.sessionLimits?.(scope) ?? []).map(
      ({ actions, resources }) =>
        new PolicyStatement({
          effect: Effect.DENY,
          actions,
          notResources: resources,
          conditions: { StringLike: userIdOf(sessionsOf(spec)) },
        }),
    ),
  );
  // A list of databases for each session would outgrow IAM's limits. So the list is allowed once, to every changing
  // session, and each of its actions is denied to the sessions that have no use for it.
  return [
    ...(scope.hasDatabases ? [...limits, ...denialsToOthers(scope, actionsOf(onDatabases))] : []),
    ...statementsFor(scope, reads),
    ...ownChanges,
    ...onlyIn(`${SESSION_PREFIXES.change}*`, statementsFor(scope, onDatabases)),
  ];
}

/** Functions that are switched off count too, since the role's trust policy keeps their sessions out. */
function denialsToOthers(scope: PermissionScope, actions: readonly string[]): PolicyStatement[] {
  const actionsByUsers = new Map<string, string[]>();
  for (const action of actions) {
    const users = CAPABILITY_FUNCTIONS.filter((spec) =>
      actionsOf(grantsIn(scope, [spec.reads, spec.planReads, ...permissionsOf(spec, CAPABILITY_FUNCTIONS)])).includes(
        action,
      ),
    );
    const key = users.map((spec) => `*:${sessionsOf(spec)}`).join();
    actionsByUsers.set(key, [...(actionsByUsers.get(key) ?? []), action]);
  }
  return [...actionsByUsers].map(
    ([users, denied]) =>
      new PolicyStatement({
        effect: Effect.DENY,
        actions: denied,
        resources: ['*'],
        conditions: { StringNotLike: { 'aws:userid': users.split(',') } },
      }),
  );
}
