import type { Tree } from '../../core/databases/database';
import { pluralize } from '../../core/text';
import { topologyFindings, unsupportedDatabase, versionFindings } from './checks';
import { replicationMethodOf } from './decisions';

export const switchoverDowntime = (timeoutSeconds: number): string =>
  `writes, usually for under a minute; RDS rolls the switchover back after ${timeoutSeconds} s`;

/**
 * What stops under each strategy, or undefined where only one of them applies.
 *
 * @param path The versions that the upgrade passes through, ending on the target.
 */
export function compareDowntime(
  tree: Tree,
  path: readonly string[],
  timeoutSeconds: number,
): { inPlace: string; blueGreen: string } | undefined {
  const target = path.at(-1);
  const { named } = tree;
  if (!target || [...unsupportedDatabase(named)].length > 0) return undefined;
  if ([...topologyFindings(tree), ...versionFindings(tree, path)].length > 0) return undefined;
  const needs = {
    logical: ' It needs logical replication.',
    physical: '',
    binlog: named.kind === 'cluster' ? ' It needs binary logging.' : '',
  };
  const instances = [...tree.databases.values()].filter(({ kind }) => kind === 'instance');
  const cost = `A second set of ${pluralize(instances.length, 'instance')} is billed until you delete the old one.`;
  return {
    inPlace: `reads and writes on ${named.id}, for as long as RDS takes to upgrade it.`,
    blueGreen: `${switchoverDowntime(timeoutSeconds)}. ${cost}${needs[replicationMethodOf(named, target)]}`,
  };
}
