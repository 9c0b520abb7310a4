// When a fleet's trees may start: now, for the ring that is rolling, and ahead of time, for the plan.
import type { Finding } from '../../core/errors';
import { formatList } from '../../core/text';
import { iso, MINUTE } from '../../core/time';
import { nextOpening } from '../../core/window';
import { greenDates, greenLeadMs } from '../../workflow/window-rules';
import type { Launch, TreeRecord } from './records';
import type { Ring } from './rings';

/** What a rollout needs to check a green that is ready, before it switches over. */
const CHECK_OF_GREEN_MS = 2 * MINUTE;
/** A tree's whole turn in the window, from that check to the end of its verification. */
const SWITCHOVER_TURN_MS = 5 * MINUTE;

/** Whether the tree's next rollout only makes its green. Its switchover then waits for the window without holding a place. */
export const isGreenNext = ({ needsGreen, window }: TreeRecord, now: number): boolean =>
  Boolean(needsGreen && window && greenDates(window, 0, now));

/** Many trees have the same window, and an opening takes some work to find. */
function remembering(find: (record: TreeRecord) => number): (record: TreeRecord) => number {
  const found = new Map<string, number>();
  return (record) => {
    const key = JSON.stringify([record.window, record.outageMs, record.needsGreen, record.green !== undefined]);
    const time = found.get(key) ?? find(record);
    found.set(key, time);
    return time;
  };
}

/**
 * Gives the time at which a tree's next rollout may start. A tree whose window has passed starts at once, and its own
 * plan then refuses it, unless it has only a verification left.
 */
export const startTimes = ({ upgrade }: Ring, now: number): ((record: TreeRecord) => number) =>
  remembering(({ window, outageMs = 0, needsGreen, green }) => {
    if (!window) return now;
    if (needsGreen) return greenDates(window, greenLeadMs(upgrade), now)?.beginAt ?? now;
    return nextOpening(window, now, outageMs + (green ? CHECK_OF_GREEN_MS : 0))?.from ?? now;
  });

/** Leaves out the greens that one opening could not switch over to, which would be replicated to for a week more. */
export function withinOneOpening(
  { atOnce }: Ring,
  candidates: readonly TreeRecord[],
  { records, inFlight, now }: { records: readonly TreeRecord[]; inFlight: readonly Launch[]; now: number },
): TreeRecord[] {
  const placesFor = remembering(({ window }) => {
    const opening = window && nextOpening(window, greenDates(window, 0, now)?.opensAt ?? now);
    return opening ? atOnce * Math.max(1, Math.floor((opening.until - opening.from) / SWITCHOVER_TURN_MS)) : Infinity;
  });
  const taken = new Map<string, number>();
  const take = ({ window }: TreeRecord): number => {
    const count = (taken.get(JSON.stringify(window)) ?? 0) + 1;
    taken.set(JSON.stringify(window), count);
    return count;
  };
  const making = new Set(inFlight.filter(({ stopsAtGreen }) => stopsAtGreen).map(({ treeId }) => treeId));
  // A green that is held back, as behind a tree that failed before, must not keep that tree from getting its own.
  for (const record of [
    ...records.filter(({ treeId }) => making.has(treeId)),
    ...candidates.filter(({ green }) => green),
  ])
    take(record);
  return candidates.filter((record) => !record.needsGreen || take(record) <= placesFor(record));
}

export interface TreeDates {
  greenAt?: string;
  startsAt?: string;
}

/**
 * The earliest dates of the waiting trees, by their ids: each takes only as long as its outage, and nobody is slow to
 * approve. So a tree that finds no opening here would find none in a real run.
 */
export function planDates(
  rings: readonly Ring[],
  records: readonly TreeRecord[],
  now: number,
): { dates: Map<string, TreeDates>; findings: Finding[] } {
  const dates = new Map<string, TreeDates>();
  const findings: Finding[] = [];
  let ringStart = now;
  for (const ring of rings) {
    const firstStart = remembering(
      ({ window, outageMs }) => (window ? nextOpening(window, ringStart, outageMs)?.from : ringStart) ?? Infinity,
    );
    const waiting = records.filter((record) => record.ring === ring.index && record.status === 'waiting');
    const placesFreeAt = Array.from({ length: ring.atOnce }, () => ringStart);
    const missed: string[] = [];
    for (const { treeId, id, window, outageMs, needsGreen } of waiting.sort((a, b) => firstStart(a) - firstStart(b))) {
      const freeAt = Math.min(...placesFreeAt);
      const start = window ? nextOpening(window, freeAt, outageMs)?.from : freeAt;
      if (start === undefined) {
        if (outageMs !== undefined) missed.push(id);
        continue;
      }
      const greenAt = needsGreen ? iso(Math.max(ringStart, start - greenLeadMs(ring.upgrade))) : undefined;
      dates.set(treeId, { greenAt, startsAt: iso(start) });
      placesFreeAt[placesFreeAt.indexOf(freeAt)] = start + (outageMs ?? 0);
    }
    if (missed.length > ring.maxFailures)
      findings.push({
        problem: `Ring ${ring.name} cannot begin before ${iso(ringStart)}, and its window then has no room left for ${formatList(missed)}.`,
        fix: 'Give it a later or longer window, raise atOnce, or shorten the bakes before it.',
        failsWith: 'WindowMissed',
      });
    if (waiting.length > 0) ringStart = Math.max(...placesFreeAt) + ring.bakeMs;
  }
  return { dates, findings };
}
