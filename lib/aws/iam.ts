import { IAMClient, SimulatePrincipalPolicyCommand } from '@aws-sdk/client-iam';
import type { AccessAnswer, AccessQuestion } from '../core/access';
import type { Aws } from './clients';

/** @param extraPolicy A policy that counts as one more of the role's own. */
export async function simulateCall(
  aws: Aws,
  roleArn: string,
  { action, resource, context }: AccessQuestion,
  extraPolicy?: object,
): Promise<AccessAnswer | undefined> {
  const command = new SimulatePrincipalPolicyCommand({
    PolicySourceArn: roleArn,
    PolicyInputList: extraPolicy && [JSON.stringify(extraPolicy)],
    ActionNames: [action],
    ResourceArns: [resource],
    ContextEntries: Object.entries(context).map(([key, value]) => ({
      ContextKeyName: key,
      ContextKeyType: typeof value === 'string' ? 'string' : 'stringList',
      ContextKeyValues: [value].flat(),
    })),
  });
  const [result] = (await aws.client(IAMClient).send(command)).EvaluationResults ?? [];
  if (!result) return undefined;
  const details = [result, ...(result.ResourceSpecificResults ?? [])];
  return {
    isAllowed: result.EvalDecision === 'allowed',
    isDeniedByBoundary: details.some(
      (detail) => detail.PermissionsBoundaryDecisionDetail?.AllowedByPermissionsBoundary === false,
    ),
    isDeniedByOrganization: result.OrganizationsDecisionDetail?.AllowedByOrganizations === false,
    missingKeys: details.flatMap((detail) => detail.MissingContextValues ?? []),
  };
}
