// A switchover moves names and endpoints. Resource ids, which IAM logins depend on, and attached roles stay behind.
import type { Database, Tree } from '../../core/databases/database';
import type { Finding } from '../../core/errors';
import { accepts } from '../../core/request/defaults';
import type { RolloutRequest } from '../../core/request/schema';
import { formatList } from '../../core/text';
import { mirroredBy } from './decisions';
import type { Twin } from './green';

/** A policy names an Aurora cluster's resource id, and never those of its instances. */
const withIamLogins = (tree: Tree): Database[] =>
  mirroredBy(tree).filter(({ configuration, partOf }) => configuration?.hasIamAuthentication && !partOf);

const twinOf = ({ key }: Database, twins: readonly Twin[]): Database | undefined =>
  twins.find(({ member }) => member.key === key)?.green;

/**
 * What the switchover would break, each with what prevents it.
 *
 * @param twins Empty until RDS has made green.
 */
export function* iamNotCarried(tree: Tree, twins: readonly Twin[]): Generator<Finding> {
  const logins = withIamLogins(tree);
  if (logins.length > 0) {
    const ids = logins.flatMap((blue) => {
      const green = twinOf(blue, twins);
      return green ? `${green.resourceId} beside ${blue.resourceId}` : [];
    });
    yield {
      problem: `IAM logins to ${formatList(
        logins.map(({ id }) => id),
        5,
      )} fail after the switchover, unless every rds-db:connect policy allows green's resource id.`,
      fix:
        ids.length > 0
          ? `Allow ${formatList(ids)}.`
          : 'That id is shown once green is ready, and "approval": {"before": "switchover"} leaves time to allow it.',
    };
  }
  for (const blue of mirroredBy(tree)) {
    const green = twinOf(blue, twins);
    const roles = blue.configuration?.roleArns?.filter((role) => !green?.configuration?.roleArns?.includes(role)) ?? [];
    if (roles.length === 0) continue;
    yield {
      problem: `RDS does not give green the IAM roles of ${blue.id}: ${formatList(roles, 5)}.`,
      fix: `Attach them to ${green?.id ?? 'green'} before the switchover, or to ${blue.id} after it.`,
    };
  }
}

export function iamFindings(tree: Tree, twins: readonly Twin[], request: RolloutRequest): Finding[] {
  if (accepts(request, 'iam-not-carried')) return [];
  return [...iamNotCarried(tree, twins)].map(({ problem, fix }) => ({
    problem,
    fix: `${fix} Add "iam-not-carried" to accept, or set "strategy": "in-place".`,
  }));
}
