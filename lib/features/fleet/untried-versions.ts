import { RolloutError } from '../../core/errors';
import { accepts } from '../../core/request/defaults';
import { formatList, quoteLines } from '../../core/text';
import { hasPassedUpgrade, type TreeRecord } from './records';
import type { Ring } from './rings';

const versionOf = ({ engine, to }: TreeRecord): string => `${engine} ${to}`;

/**
 * The failed trees of a ring in which no upgrade to the same version succeeded. A tree that had the version already
 * proves nothing of an upgrade, even if it was resized, rebooted or patched.
 */
function failuresWithoutSuccess(records: readonly TreeRecord[]): TreeRecord[] {
  const changed = new Set(records.filter(({ status }) => status === 'upgraded').map(versionOf));
  const upgraded = new Set(records.filter(hasPassedUpgrade).map(versionOf));
  const isAnswered = (record: TreeRecord): boolean =>
    upgraded.has(versionOf(record)) || (record.hadVersion === true && changed.has(versionOf(record)));
  return records.filter((record) => record.status === 'failed' && !isAnswered(record));
}

/** The error that holds a ring back, if it is to take a version on which all the upgrades of an earlier ring failed. */
export function untriedVersionError(
  next: Ring,
  rings: readonly Ring[],
  records: readonly TreeRecord[],
): RolloutError | undefined {
  if (accepts(next.upgrade, 'untried-version')) return undefined;
  const recordsOf = ({ index }: Ring): TreeRecord[] => records.filter((record) => record.ring === index);
  const wanted = new Set(
    recordsOf(next)
      .filter(({ status }) => status === 'waiting')
      .map(versionOf),
  );
  const lines = rings.slice(0, next.index).flatMap((ring) => {
    const failed = failuresWithoutSuccess(recordsOf(ring)).filter((record) => wanted.has(versionOf(record)));
    if (failed.length === 0) return [];
    return [
      `Every upgrade to ${formatList([...new Set(failed.map(versionOf))])} in ring ${ring.name} failed, so ring ${next.name} was held back.`,
      ...failed.slice(0, 5).map(({ id, region, failure = '' }) => `- ${id} (${region}): ${quoteLines(failure)}`),
    ];
  });
  const fix = `Remove the causes, then start the same request again. To go on regardless, add "untried-version" to accept.`;
  return lines.length > 0 ? new RolloutError('RingFailed', [...lines, fix].join('\n')) : undefined;
}
