import { type Finding, RolloutError } from '../../core/errors';
import { asksForMaintenance } from '../../core/request/changes-databases';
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

/** The earlier rings in which every upgrade failed to a version that `next` is to take, each with those trees. */
function ringsThatHoldBack(
  next: Ring,
  rings: readonly Ring[],
  records: readonly TreeRecord[],
): { ring: Ring; failed: TreeRecord[] }[] {
  if (accepts(next.upgrade, 'untried-version')) return [];
  const recordsOf = ({ index }: Ring): TreeRecord[] => records.filter((record) => record.ring === index);
  const wanted = new Set(
    recordsOf(next)
      .filter(({ status }) => status === 'waiting')
      .map(versionOf),
  );
  return rings.slice(0, next.index).flatMap((ring) => {
    const failed = failuresWithoutSuccess(recordsOf(ring)).filter((record) => wanted.has(versionOf(record)));
    return failed.length > 0 ? { ring, failed } : [];
  });
}

/** For a plan: refusals within `maxFailures` still stop the fleet, if they leave a later ring's version untried. */
export function untriedVersionFindings(
  rings: readonly Ring[],
  records: readonly TreeRecord[],
  isRefused: (record: TreeRecord) => boolean,
): Finding[] {
  return rings.flatMap((next) => {
    const foreseen = records.map((record): TreeRecord => {
      if (record.ring >= next.index || record.status !== 'waiting') return record;
      return { ...record, status: isRefused(record) ? 'failed' : 'upgraded' };
    });
    return ringsThatHoldBack(next, rings, foreseen).map(({ ring, failed }) => ({
      problem: `Every ${failed.every(({ hadVersion }) => hadVersion) && asksForMaintenance(ring.upgrade) ? 'resize, reboot or patch on' : 'upgrade to'} ${formatList([...new Set(failed.map(versionOf))])} in ring ${ring.name} would be refused, so ring ${next.name} would be held back.`,
      fix: `Mend ${formatList(failed.map(({ id }) => id))}, or add "untried-version" to accept.`,
    }));
  });
}

/** The error that holds a ring back, if it is to take a version on which all the upgrades of an earlier ring failed. */
export function untriedVersionError(
  next: Ring,
  rings: readonly Ring[],
  records: readonly TreeRecord[],
): RolloutError | undefined {
  const lines = ringsThatHoldBack(next, rings, records).flatMap(({ ring, failed }) => [
    `Every upgrade to ${formatList([...new Set(failed.map(versionOf))])} in ring ${ring.name} failed, so ring ${next.name} was held back.`,
    ...failed.slice(0, 5).map(({ id, region, failure = '' }) => `- ${id} (${region}): ${quoteLines(failure)}`),
  ]);
  const fix = `Remove the causes, then start the same request again. To go on regardless, add "untried-version" to accept.`;
  return lines.length > 0 ? new RolloutError('RingFailed', [...lines, fix].join('\n')) : undefined;
}
