// The names that a rollback gives. IAM, `cleanup` and fleets all know its databases by them.
import { digest } from '../digest';
import { type Database, isDefaultGroup } from './database';
import { withSuffix } from './identifier';

/** An upgraded database that has given up its production name. */
export const ABANDONED_PREFIX = 'rds-rollout-abandoned-';
/** A database on the old version that is waiting to take a production name. */
export const RESTORED_PREFIX = 'rds-rollout-restored-';
/** A copy of old blue's parameter group that lets it take writes. */
export const WRITABLE_GROUP_PREFIX = 'rds-rollout-writable-';

/** On an abandoned database: the production name that it had. */
export const ABANDONED_TAG = 'rds-rollout:abandoned-name';

const DIGEST_LENGTH = 6;

export const abandonedName = (name: string, resourceId: string): string =>
  withSuffix(`${ABANDONED_PREFIX}${name}`, digest(resourceId, DIGEST_LENGTH));

/** @param origin Tells this rollback's databases from those that another one left. */
export const restoredName = (name: string, origin: unknown): string =>
  withSuffix(`${RESTORED_PREFIX}${name}`, digest([name, origin], DIGEST_LENGTH));

/** The name ends in a digest of the database's own resource id, so a copy or a namesake does not pass for it. */
export const isAbandoned = ({ id, resourceId }: Pick<Database, 'id' | 'resourceId'>): boolean =>
  id.startsWith(ABANDONED_PREFIX) && id.endsWith(`-${digest(resourceId, DIGEST_LENGTH)}`);

export const isRestored = ({ id }: Pick<Database, 'id'>): boolean => id.startsWith(RESTORED_PREFIX);

/** The production name within the name of an abandoned or restored database. A long one is cut short there. */
export const productionNameIn = (id: string): string =>
  id.slice((id.startsWith(ABANDONED_PREFIX) ? ABANDONED_PREFIX : RESTORED_PREFIX).length, -DIGEST_LENGTH - 1);

const WRITABLE_GROUP = new RegExp(`^${WRITABLE_GROUP_PREFIX}[0-9a-f]{${DIGEST_LENGTH}}(?:-(.+))?$`);

/** What a writable group is a copy of. `name` is absent for a default group, and the result for any other group. */
export function originOfWritableGroup(group: string): { name?: string } | undefined {
  const match = WRITABLE_GROUP.exec(group);
  return match ? { name: match[1] } : undefined;
}

/** The name ends in that of the user's own group, so that a later request's `parameterGroups` still applies. */
export function writableGroupName(group: string, abandonedResourceId: string): string {
  const { name } = originOfWritableGroup(group) ?? { name: isDefaultGroup(group) ? undefined : group };
  return `${WRITABLE_GROUP_PREFIX}${digest(abandonedResourceId, DIGEST_LENGTH)}${name ? `-${name}` : ''}`;
}

/** The parameter that keeps an old blue instance read-only until it is set to 0. */
export const readOnlyParameterOf = (engine: string): string =>
  engine === 'postgres' ? 'default_transaction_read_only' : 'read_only';
