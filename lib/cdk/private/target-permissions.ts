import { type Stack, Token } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { arnIn, resourcesFor, type TargetScope } from './allow-lists';
import type {
  FunctionSpec,
  OnDatabases,
  OnResources,
  PermissionScope,
  ScriptResources,
  TargetPermissions,
} from './function-spec';

export const WHY_WILDCARDS =
  'Describing calls filter by name or take no resource. Changes are held to the allow-lists, whose names hold in ' +
  'every region and revision, and to the groups and rollout-* snapshots that those calls name.';

export function permissionScope(stack: Stack, lists: TargetScope, scripts?: ScriptResources): PermissionScope {
  const tags = Object.entries(lists.databaseTags).map(([key, value]) => [`aws:ResourceTag/${key}`, value]);
  const arns = lists.databases.filter((entry) => entry.startsWith('arn:'));
  // Names and tags hold in the role's own account. So may a token, whose value is not known yet.
  const listsOwnAccount = tags.length > 0 || arns.length < lists.databases.length;
  const accounts = [...new Set(arns.map((arn) => arn.split(':')[4] ?? '*'))];
  const hasDatabases = lists.databases.length + tags.length > 0;
  return {
    lists,
    scripts,
    hasDatabases,
    hasAllowedTags: tags.length > 0 ? { StringEquals: Object.fromEntries(tags) } : undefined,
    arn: (service, resource, account) => arnIn(stack, service, resource, account),
    resources: (entries, service, type) => resourcesFor(stack, entries, service, [type]),
    alsoNamed: (...resources) => (hasDatabases ? resources.map((resource) => arnIn(stack, 'rds', resource)) : []),
    isUnknown: Token.isUnresolved,
    inListedAccounts: (...grants) => [
      ...(listsOwnAccount ? grants : []),
      ...(accounts.length > 0 ? grants : []).map(({ conditions, ...grant }) => ({
        ...grant,
        conditions: { ...conditions, StringLike: { 'aws:PrincipalAccount': accounts } },
      })),
    ],
  };
}

/** What a function may do where the databases are, with what the other capabilities of a deployment add to it. */
export function permissionsOf(spec: FunctionSpec, all: readonly FunctionSpec[]): (TargetPermissions | undefined)[] {
  return [spec.changes, ...all.flatMap(({ code, addsTo }) => [addsTo?.[spec.code], spec.changesBeside?.[code]])];
}

export const grantsIn = (
  scope: PermissionScope,
  permissions: readonly (TargetPermissions | undefined)[],
): (OnResources | OnDatabases)[] => permissions.flatMap((grant) => grant?.(scope) ?? []);

export const actionsOf = (grants: readonly { actions: string[] }[]): string[] => [
  ...new Set(grants.flatMap(({ actions }) => actions)),
];

/** The statements for some grants. */
export function statementsFor(
  scope: PermissionScope,
  grants: readonly (OnResources | OnDatabases)[],
): PolicyStatement[] {
  // These share a statement, so that a long list of databases is spelled out once. So do those that name no resource.
  const onDatabases = grants.filter((grant) => 'types' in grant);
  const onResources = grants.filter((grant) => 'resources' in grant);
  const unlimited = onResources.filter(({ resources, conditions }) => resources[0] === '*' && !conditions);
  const types = [...new Set(onDatabases.flatMap((grant) => grant.types))];
  const ofEachType = (entries: readonly string[]): string[] => [
    ...new Set(types.flatMap((type) => scope.resources(entries, 'rds', `${type}:`))),
  ];
  return [
    { actions: actionsOf(unlimited), resources: ['*'] },
    ...onResources.filter((grant) => !unlimited.includes(grant)),
    {
      actions: actionsOf(onDatabases),
      resources: ofEachType(scope.hasAllowedTags ? ['*'] : []),
      conditions: scope.hasAllowedTags,
    },
    { actions: actionsOf(onDatabases), resources: ofEachType(scope.lists.databases) },
  ]
    .filter(({ actions, resources }) => actions.length > 0 && resources.length > 0)
    .map((props) => new PolicyStatement(props));
}
