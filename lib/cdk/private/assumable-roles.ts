import { Token } from 'aws-cdk-lib';
import type { AssumableRole } from '../../core/settings';

export const ROLE_ARN = {
  pattern: /^arn:[\w-]+:iam::\d{12}:role\/[\w+=,.@/-]+$/,
  expected: 'the exact ARN of one IAM role',
};
export const EXTERNAL_ID = {
  pattern: /^[\w+=,.@:/-]{2,1224}$/,
  expected: '2 to 1,224 letters, digits and _+=,.@:/- characters',
};
export const ROLE_NAME = { pattern: /^[\w+=,.@-]{1,64}$/, expected: '1 to 64 letters, digits and _+=,.@- characters' };
export const TRUSTED_ROLE = {
  pattern: /^arn:[\w*-]+:iam::[\d*]+:role\/[\w+=,.@/*?-]+$/,
  expected: 'like "arn:aws:iam::111122223333:role/RdsRollout-*"',
};

export function checkRoles(roles: readonly AssumableRole[]): void {
  for (const [index, { roleArn, externalId }] of roles.entries()) {
    if (!Token.isUnresolved(roleArn) && !ROLE_ARN.pattern.test(roleArn)) {
      throw new Error(`roles has "${roleArn}". Each roleArn must be ${ROLE_ARN.expected}.`);
    }
    if (roles.findIndex((role) => role.roleArn === roleArn) < index) {
      throw new Error(`roles has "${roleArn}" twice. Keep one.`);
    }
    checkExternalId(`The externalId for ${roleArn}`, externalId);
  }
}

export function checkExternalId(what: string, externalId: string | undefined): void {
  if (externalId === undefined || Token.isUnresolved(externalId) || EXTERNAL_ID.pattern.test(externalId)) return;
  throw new Error(`${what} must be ${EXTERNAL_ID.expected}.`);
}
