import { keyOf, labelOf } from '../databases/database';
import type { DatabaseResult } from '../result';
import { columns } from './lines';

/** Draws databases, listed depth first, as a tree. `detailOf` gives the columns after each name. */
export function drawTree(
  databases: readonly DatabaseResult[],
  homeRegion: string,
  detailOf: (database: DatabaseResult) => string[],
  indent = '  ',
): string[] {
  const hasLaterSibling = (index: number, depth: number): boolean =>
    databases.slice(index + 1).find((later) => later.depth <= depth)?.depth === depth;
  return columns(
    databases.map((database, index) => {
      const branches = Array.from({ length: database.depth }, (_, level) => {
        const continues = hasLaterSibling(index, level + 1);
        if (level + 1 < database.depth) return continues ? '│  ' : '   ';
        return continues ? '├─ ' : '└─ ';
      });
      const kind = database.kind === 'instance' ? '' : ` [${database.kind}]`;
      return [`${branches.join('')}${labelOf(keyOf(database), homeRegion)}${kind}`, ...detailOf(database)];
    }),
    indent,
  );
}

/** The versions that a database goes between, or the one that it stays on. */
export function versionsOf({ status, from, to }: DatabaseResult, target: string | undefined): string {
  const goal = ['waiting', 'upgrading', 'failed'].includes(status) ? (target ?? to) : to;
  return from === goal ? from : `${from} -> ${goal}`;
}
