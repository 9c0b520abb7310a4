import { AwsCallError, orRefusal } from '../aws/call-error';
import type { Aws } from '../aws/clients';
import { describeProxies } from '../aws/rds-proxies';
import type { Database } from '../core/databases/database';
import type { DatabaseProxy } from '../core/databases/proxy';
import type { Finding } from '../core/errors';

/** The proxies in front of these databases. Proxies that cannot be read are a finding, since there may be some. */
export async function findProxies(
  aws: Aws,
  databases: Iterable<Database>,
): Promise<{ proxies: DatabaseProxy[]; findings: Finding[] }> {
  const reply = await orRefusal(describeProxies(aws, [...databases]));
  if (!(reply instanceof AwsCallError)) return { proxies: reply, findings: [] };
  const fix = /AccessDenied/.test(reply.code)
    ? 'Allow rds:DescribeDBProxies, rds:DescribeDBProxyTargetGroups and rds:DescribeDBProxyTargets in the role that it names, and in any permissions boundary.'
    : 'Try again once RDS describes every proxy of that region.';
  return { proxies: [], findings: [{ problem: `The database's proxies could not be checked. ${reply.message}`, fix }] };
}
