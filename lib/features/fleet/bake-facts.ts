import type { Aws } from '../../aws/clients';
import { listDatabases } from '../../aws/rds-listing';
import { isBelow } from '../../core/databases/versions';
import type { TreeRecord } from './records';

/** A sentence for each tree whose root is below the version that it had reached. The calls grow with pages, not trees. */
export async function findTreesMovedBack(aws: Aws, records: readonly TreeRecord[]): Promise<string[]> {
  const settled = records.filter(({ status }) => status === 'upgraded' || status === 'unchanged');
  const versions = new Map<string, string>();
  for (const region of new Set(settled.map((record) => record.region))) {
    for (const { arn, kind, version } of await listDatabases(aws, region)) {
      // A global cluster's own version can lag behind its clusters'.
      if (kind !== 'global') versions.set(arn, version);
    }
  }
  return settled.flatMap(({ id, arn, to }) => {
    const version = versions.get(arn);
    return version && isBelow(version, to) ? `${id} went from ${to} back to ${version}` : [];
  });
}
