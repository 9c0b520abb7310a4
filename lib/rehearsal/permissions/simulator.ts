import { createRequire } from 'node:module';
import type * as Simulator from '@cloud-copilot/iam-simulate';
import { distFile } from '../deployment';
import type { AccessCheck } from '../model';
import type { PolicyDocument, Role } from './roles';

/** Never bundled: it is large, and its licence is the AGPL. Whoever wants it installs it. */
export const SIMULATOR_PACKAGE = '@cloud-copilot/iam-simulate';

/** An estate has no key policies, so each key is taken to leave the decision to the IAM of the caller's account. */
function keyPolicyFor(roleArn: string): object {
  const Principal = { AWS: roleArn.replace(/:role\/.*/, ':root') };
  return { Version: '2012-10-17', Statement: [{ Effect: 'Allow', Principal, Action: 'kms:*', Resource: '*' }] };
}

/** Undefined if IAM never checks that action against that type of resource. */
export async function isAllowed(
  role: Role,
  check: AccessCheck,
  resourcePolicy?: PolicyDocument,
): Promise<boolean | undefined> {
  const { runSimulation }: typeof Simulator = createRequire(distFile('index.js'))(SIMULATOR_PACKAGE);
  const { action, resource, context } = check;
  const [principalAccount = '', resourceAccount] = [role.arn, resource].map((arn) => arn.split(':')[4]);
  const response = await runSimulation(
    {
      request: {
        principal: role.arn,
        action,
        resource: { resource, accountId: resourceAccount || principalAccount },
        contextVariables: { 'aws:PrincipalArn': role.arn, 'aws:PrincipalAccount': principalAccount, ...context },
      },
      identityPolicies: role.policies.map((policy, index) => ({ name: `${index}`, policy })),
      serviceControlPolicies: [],
      resourceControlPolicies: [],
      permissionBoundaryPolicies: role.boundary && [{ name: 'boundary', policy: role.boundary }],
      resourcePolicy: resourcePolicy ?? (action.startsWith('kms:') ? keyPolicyFor(role.arn) : undefined),
    },
    {},
  );
  if (response.resultType === 'single') return response.overallResult === 'Allowed';
  // Asked about `*`, the simulator tells whether any resource at all is allowed. AWS wants `*` itself to be.
  if (response.resultType === 'wildcard') {
    return response.results.some(
      ({ resourcePattern, analysis }) => resourcePattern === resource && analysis.result === 'Allowed',
    );
  }
  if (response.errors.message === 'no.resource.types') return undefined;
  if (response.errors.message === 'must.use.wildcard') return isAllowed(role, { ...check, resource: '*' });
  throw new Error(`The IAM simulator cannot judge ${action} on ${resource}: ${JSON.stringify(response.errors)}`);
}
