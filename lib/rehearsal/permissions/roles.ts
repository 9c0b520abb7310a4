import type { Deployment } from '../deployment';

export interface PolicyDocument {
  Statement: { Action?: string | string[] }[];
}

export interface Role {
  arn: string;
  /** The handler of the function that runs as this role, if one does. */
  code?: string;
  trust: PolicyDocument;
  policies: PolicyDocument[];
  boundary?: PolicyDocument;
}

interface RoleProperties {
  AssumeRolePolicyDocument: PolicyDocument;
  Policies?: { PolicyDocument: PolicyDocument }[];
  ManagedPolicyArns?: string[];
  PermissionsBoundary?: string;
}

/** Each role of a template, with the policies that the template gives it. A template has only a boundary's ARN. */
export function rolesIn(deployment: Deployment, boundary?: PolicyDocument): Role[] {
  const functions = deployment.resources<{ Role: string; Handler: string }>('AWS::Lambda::Function');
  const policies = ['AWS::IAM::Policy', 'AWS::IAM::ManagedPolicy'].flatMap((type) =>
    deployment.resources<{ Roles?: string[]; PolicyDocument: PolicyDocument }>(type),
  );
  return deployment.resources<RoleProperties>('AWS::IAM::Role').map(({ name, arn, properties }) => {
    const attached = policies.filter(
      (policy) => policy.properties.Roles?.includes(name) || properties.ManagedPolicyArns?.includes(policy.name),
    );
    return {
      arn,
      code: functions.find((found) => found.properties.Role === arn)?.properties.Handler.split('.')[0],
      boundary: properties.PermissionsBoundary ? boundary : undefined,
      trust: properties.AssumeRolePolicyDocument,
      policies: [...(properties.Policies ?? []), ...attached.map((policy) => policy.properties)].map(
        (policy) => policy.PolicyDocument,
      ),
    };
  });
}
