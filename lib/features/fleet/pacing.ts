import { HOUR, SECOND } from '../../core/time';
import { BAKE_POLLS, bakePollMs } from '../../workflow/alarms/bake';
import { pollsLeft } from '../../workflow/pacing';
import type { TreeRecord } from './records';
import type { Ring } from './rings';

const SHORTEST_MS = 5 * SECOND;
const LONGEST_MS = 6 * HOUR;
/** The next tree starts half an interval late on average, so this costs a fleet 1% of its time. */
const SHARE_OF_A_TREE = 0.02;

const toSeconds = (ms: number): number => Math.max(1, Math.ceil(ms / SECOND));

/** How many batches the ring still takes: `atOnce` trees at a time, or one window after another. */
export function roundsLeft({ atOnce }: Ring, records: readonly TreeRecord[]): number {
  const waiting = records.filter(({ status }) => status === 'waiting');
  return Math.max(
    Math.ceil(waiting.length / atOnce),
    new Set(waiting.map(({ window }) => String(window?.weekly))).size,
  );
}

/** How long the rollout of an upgraded tree took on average. 0 before the first has ended. */
export function typicalMsOf(records: readonly TreeRecord[]): number {
  const took = records.flatMap(({ status, startedAt, settledAt }) =>
    status === 'upgraded' && startedAt && settledAt ? settledAt - startedAt : [],
  );
  return took.reduce((sum, ms) => sum + ms, 0) / Math.max(1, took.length);
}

export interface RingPace {
  typicalMs: number;
  sinceLastStartMs: number;
  /** In this ring and those after it. */
  rounds: number;
  historyEvents: number;
  /** Until a window opens that a tree is waiting for. */
  leftMs?: number;
}

/** Seconds until the trees in flight are polled again: a share of a tree's time, and more if the history requires. */
export function ringPollSeconds(pace: RingPace): number {
  const { typicalMs, sinceLastStartMs, rounds, historyEvents, leftMs = LONGEST_MS } = pace;
  const pollsEach = Math.max(1, pollsLeft(historyEvents) - BAKE_POLLS) / Math.max(1, rounds);
  const interval = Math.max(typicalMs, sinceLastStartMs) * Math.max(SHARE_OF_A_TREE, 1 / pollsEach);
  return toSeconds(Math.min(Math.max(SHORTEST_MS, interval), leftMs, LONGEST_MS));
}

/** Seconds until the alarms are read again, in a wait of which `leftMs` remain. */
export function bakePollSeconds(rings: readonly Ring[], leftMs: number): number {
  const allBakesMs = rings.reduce((sum, { bakeMs }) => sum + bakeMs, 0);
  // The wait for a window can be much longer than the bakes.
  const interval = Math.max(bakePollMs(allBakesMs), leftMs > allBakesMs + HOUR ? leftMs / 4 : 0);
  return toSeconds(Math.min(interval, leftMs));
}
