import { Stack, Token } from 'aws-cdk-lib';
import { ManagedPolicy, type PolicyStatement, type Role } from 'aws-cdk-lib/aws-iam';

/** IAM's limit, which does not count white space, less the JSON around a policy's statements. */
const MANAGED_POLICY_CHARACTERS = 6144 - 40;
/** IAM's default quota for one role. */
const MAX_MANAGED_POLICIES = 10;
/** What the CDK allows for an ARN that it cannot know. */
const TOKEN_CHARACTERS = 150;
/** A longer list of ECS clusters in a condition is shared out among copies of its statement. */
const CLUSTER_LIST_CHARACTERS = 2000;

const TOO_LONG = `The allow-lists are too long for the ${MAX_MANAGED_POLICIES} policies that IAM lets a role have. Put patterns, such as "shop-*", in place of names.`;

/**
 * Gives a role statements whose lists may be long. They fill `inlineCharacters` of its own policy, and then managed
 * policies, since the CDK moves whole statements to stay within IAM's sizes but never splits one.
 * terraform/modules/deployment/policies.tf does the same for the Terraform module.
 */
export function allowInParts(role: Role, statements: readonly PolicyStatement[], inlineCharacters: number): void {
  const stack = Stack.of(role);
  const policies: Map<PolicyStatement, string[]>[] = [new Map()];
  let left = inlineCharacters;
  for (const statement of statements.flatMap((whole) => withShortClusterLists(stack, whole))) {
    const { actions, conditions, notResources, resources } = statement;
    const frame = { Effect: 'Allow', Action: actions, Condition: conditions, Resource: notResources };
    const frameSize = sizeOf(stack, frame) + 4;
    // A statement with NotResource cannot be split, so all of it counts as its frame.
    for (const added of resources.length > 0 ? resources.map((resource) => [resource]) : [[]]) {
      const size = (): number =>
        (policies.at(-1)?.has(statement) ? 0 : frameSize) +
        // The CDK would move a statement out of the role's own policy by its own, higher estimate.
        Math.max(
          sizeOf(stack, added) - 1,
          policies.length === 1 && Token.isUnresolved(added[0]) ? TOKEN_CHARACTERS : 0,
        );
      if (size() > left) {
        policies.push(new Map());
        left = MANAGED_POLICY_CHARACTERS;
      }
      if (size() > left || policies.length > 1 + MAX_MANAGED_POLICIES) throw new Error(TOO_LONG);
      left -= size();
      policies.at(-1)?.set(statement, [...(policies.at(-1)?.get(statement) ?? []), ...added]);
    }
  }

  const [inline = [], ...managed] = policies.map((policy) =>
    [...policy].map(([statement, resources]) => statement.copy({ resources })),
  );
  for (const statement of inline) role.addToPrincipalPolicy(statement);
  for (const [index, part] of managed.entries())
    new ManagedPolicy(role, `AllowList${index + 1}`, { statements: part, roles: [role] });
}

function withShortClusterLists(stack: Stack, statement: PolicyStatement): PolicyStatement[] {
  const { conditions } = statement;
  const clusters: string[] | undefined = conditions.ArnLike?.['ecs:cluster'];
  if (!clusters || clusters.length === 1 || sizeOf(stack, clusters) <= CLUSTER_LIST_CHARACTERS) return [statement];
  const half = Math.ceil(clusters.length / 2);
  return [clusters.slice(0, half), clusters.slice(half)].flatMap((some) =>
    withShortClusterLists(stack, statement.copy({ conditions: { ...conditions, ArnLike: { 'ecs:cluster': some } } })),
  );
}

/** The length of some JSON once it is deployed, at most. */
function sizeOf(stack: Stack, value: unknown): number {
  return JSON.stringify(value)
    .replaceAll(`arn:${stack.partition}:`, 'arn:aws-us-gov:')
    .replaceAll(stack.account, '0'.repeat(12))
    .replace(/\$\{Token\[.+?\]\}/g, '.'.repeat(TOKEN_CHARACTERS)).length;
}
