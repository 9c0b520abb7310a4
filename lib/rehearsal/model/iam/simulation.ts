// https://docs.aws.amazon.com/IAM/latest/APIReference/API_SimulatePrincipalPolicy.html
import {
  type EvaluationResult,
  type SimulatePolicyResponse,
  SimulatePrincipalPolicy$,
  type SimulatePrincipalPolicyRequest,
} from '@aws-sdk/client-iam';
import { parseArn } from '../arn';
import { AwsError } from '../wire/aws-error';
import type { Context, Service } from '../wire/service';
import type { World } from '../world';
import type { AccessCheck } from './access-check';

/** What a role's policies say of a check. `byBoundary` is absent for a role that has no boundary. */
export type PolicyJudge = (
  roleArn: string,
  check: AccessCheck,
  extraPolicies: string[],
) => Promise<{ isAllowed: boolean; byBoundary?: boolean }> | undefined;

/** IAM's policy simulator. Where `judge` gives nothing, everything is allowed. */
export function iamService(world: World, judge: PolicyJudge): Service {
  async function SimulatePrincipalPolicy(
    input: SimulatePrincipalPolicyRequest,
    caller: Context,
  ): Promise<SimulatePolicyResponse> {
    const { PolicySourceArn = '', ActionNames = [], ResourceArns = ['*'], ContextEntries = [] } = input;
    if (parseArn(PolicySourceArn)?.account !== caller.account)
      throw new AwsError('NoSuchEntity', `The role ${PolicySourceArn} cannot be found.`, { status: 404 });
    const context: AccessCheck['context'] = {};
    for (const { ContextKeyName: key = '', ContextKeyType: type, ContextKeyValues: values = [] } of ContextEntries) {
      if (key !== 'aws:userid' || !world.follows('simulator-ignores-session'))
        context[key] = type?.endsWith('List') ? values : values.join();
    }
    const isVetoed = world.follows('simulator-misreads-organization');

    const EvaluationResults: EvaluationResult[] = [];
    for (const check of ActionNames.flatMap((action) => ResourceArns.map((resource) => ({ action, resource })))) {
      const { isAllowed = true, byBoundary } =
        (await judge(PolicySourceArn, { ...check, context }, input.PolicyInputList ?? [])) ?? {};
      EvaluationResults.push({
        EvalActionName: check.action,
        EvalResourceName: check.resource,
        EvalDecision: isAllowed && !isVetoed ? 'allowed' : 'implicitDeny',
        OrganizationsDecisionDetail: { AllowedByOrganizations: !isVetoed },
        ...(byBoundary !== undefined && {
          PermissionsBoundaryDecisionDetail: { AllowedByPermissionsBoundary: byBoundary },
        }),
      });
    }
    return { EvaluationResults, IsTruncated: false };
  }

  return {
    signingName: 'iam',
    protocol: 'query',
    xmlNamespace: 'https://iam.amazonaws.com/doc/2010-05-08/',
    schemas: [SimulatePrincipalPolicy$],
    operations: { SimulatePrincipalPolicy },
  };
}
