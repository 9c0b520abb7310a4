// The deployment that a rehearsal uses when it is given no config. It allows whatever the requests ask for.
import { parseArn } from '../core/arn';
import { isRecord } from '../core/digest';
import { builtTemplate } from './deployment';
import type { Estate } from './model';
import type { StageOptions } from './stage';

/** The settings are JSON inside the definition's JSON, which is a string in the template's. */
const asInTemplate = (roles: readonly { roleArn: string }[]): string =>
  JSON.stringify(JSON.stringify(`"roles":${JSON.stringify(roles)}`).slice(1, -1)).slice(1, -1);

/** @param parts The requests and their rings, unchecked. */
export function allowingRolesOf(parts: readonly unknown[], estate: Estate, dist?: string): StageOptions {
  const named = parts.flatMap((part) =>
    isRecord(part) && typeof part.roleArn === 'string' ? part.roleArn.trim() : [],
  );
  const roleArns = [...new Set(named)];
  if (roleArns.length === 0) return {};
  const built = JSON.stringify(builtTemplate(dist));
  if (!built.includes(asInTemplate([]))) throw new Error('the built template has no empty list of roles');
  const template = built.replaceAll(asInTemplate([]), () => asInTemplate(roleArns.map((roleArn) => ({ roleArn }))));

  // A database that no role reaches is in the deployment's own account.
  const reached = roleArns.map((roleArn) => parseArn(roleArn)?.account);
  const account = [
    ...estate.DBInstances.map(({ DBInstanceArn }) => DBInstanceArn),
    ...estate.DBClusters.map(({ DBClusterArn }) => DBClusterArn),
  ]
    .map((arn) => arn && parseArn(arn)?.account)
    .find((one) => one && !reached.includes(one));
  return { template: JSON.parse(template), home: { account } };
}
