import type { Database } from './database';
import { asTagValue, EXECUTION_TAG, type Tags } from './tags';

const MAX_TAGS = 50;

/**
 * A call that names any tag stops RDS from copying the database's own, so they are named too.
 * `cleanup` knows a rollout's snapshot by the execution's tag, which is the only one that takes another tag's place.
 */
export function snapshotTags(
  { tags = {}, copiesTagsToSnapshots }: Pick<Database, 'tags' | 'copiesTagsToSnapshots'>,
  execution: string,
  target: string,
): { tags: Tags; leftOut: string[] } {
  const copied = Object.entries(copiesTagsToSnapshots === false ? {} : tags).filter(
    ([key]) => !/^(aws|rds|rds-rollout):/i.test(key),
  );
  const all = [[EXECUTION_TAG, asTagValue(execution)], ...copied, ['rds-rollout:target-version', target]];
  return { tags: Object.fromEntries(all.slice(0, MAX_TAGS)), leftOut: copied.slice(MAX_TAGS - 1).map(([key]) => key) };
}
