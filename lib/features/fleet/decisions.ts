import { primaryOf } from '../../core/databases/database';
import { wasStoppedWithFleet } from '../../core/fleet-ending';
import { withinBytes } from '../../core/progress/progress';
import { sanitize, truncate } from '../../core/text';
import { nextOpening } from '../../core/window';
import { windowOf } from '../../workflow/window-rules';
import { isBehind } from './checks';
import type { Launch, TreeRecord } from './records';
import type { Ring } from './rings';
import type { Targeted } from './versions';

/** A rollout that ends with one of these has met nothing wrong with its tree, and carries on when started again. */
const TRANSIENT_ERRORS = ['AwsUnavailable', 'HistoryFull'];
const MAX_RETRIES = 5;
const MAX_FAILURE_CHARACTERS = 600;
const MAX_WARNING_CHARACTERS = 1000;
const WARNINGS_MAX_BYTES = 6 * 1024;

/** How a tree's execution ended. */
export interface Ending {
  status: string;
  startedAt: number;
  stoppedAt: number;
  outcome?: string;
  engineVersion?: string;
  warnings?: string[];
  error?: string;
  cause?: string;
}

const isTransient = ({ error = '' }: Ending): boolean => TRANSIENT_ERRORS.includes(error);

/** The lines after the first in a cause say where things stand, such as the versions and a green that is billed. */
function warningsOf(ending: Ending): string[] | undefined {
  const left = wasStoppedWithFleet(ending) ? ending.cause?.split('\n').slice(1).join(' ') : undefined;
  const warnings = left ? [`It stopped with the fleet. ${left}`] : ending.warnings;
  if (!warnings?.length) return undefined;
  return withinBytes(
    warnings.map((warning) => truncate(sanitize(warning), MAX_WARNING_CHARACTERS)),
    WARNINGS_MAX_BYTES,
  );
}

/** A tree's record after its rollout has ended. Applying the same ending twice changes nothing more. */
export function afterEnding(record: TreeRecord, launch: Launch, ending: Ending): TreeRecord {
  if (record.execution === launch.execution) return record;
  const { startedAt, stoppedAt: settledAt, status, error, cause } = ending;
  const { retries = 0 } = record;
  const ended = { ...record, execution: launch.execution, startedAt, settledAt, warnings: warningsOf(ending) };
  if (status === 'SUCCEEDED') {
    // An adopted rollout may have had another target than the request has now.
    if (launch.to !== record.to) return { ...ended, status: 'waiting', hasFailedBefore: undefined };
    if (ending.outcome === 'changed' || (retries > 0 && record.from !== record.to))
      return { ...ended, status: 'upgraded', hasFailedBefore: undefined };
    // Something else upgraded or deleted it while it waited for its turn.
    const version = ending.engineVersion ?? record.from;
    return { ...ended, from: version, to: version, status: 'unchanged', hasFailedBefore: undefined };
  }
  const isBlameless = isTransient(ending) || wasStoppedWithFleet(ending);
  if (isBlameless && retries < MAX_RETRIES) return { ...ended, status: 'waiting', retries: retries + 1 };
  const failure = truncate(sanitize([error ?? status, cause].filter(Boolean).join(': ')), MAX_FAILURE_CHARACTERS);
  return { ...ended, status: 'failed', hasFailedBefore: undefined, failure };
}

export function withEndings(records: readonly TreeRecord[], ended: ReadonlyMap<Launch, Ending>): TreeRecord[] {
  const byTree = new Map([...ended].map((entry) => [entry[0].treeId, entry]));
  return records.map((record) => {
    const found = byTree.get(record.treeId);
    return found ? afterEnding(record, ...found) : record;
  });
}

export const lastSettledAt = (records: readonly TreeRecord[]): number =>
  Math.max(0, ...records.map(({ settledAt = 0 }) => settledAt));

/**
 * A tree's record at the start of an execution. Being on its version is not enough to be skipped: its last rollout
 * must not have failed or been left unfinished.
 *
 * @param earlier Its record under the fleet's last execution.
 * @param isResumed That execution did not finish, so it may not have passed on the tree's warnings.
 * @param isUnfinished A rollout of it is in flight, or its own journal shows work that was begun and not verified.
 */
export function firstRecord(
  member: Targeted,
  {
    earlier,
    isResumed,
    isUnfinished,
    now,
  }: { earlier?: TreeRecord; isResumed: boolean; isUnfinished: boolean; now: number },
): TreeRecord {
  const { treeId, ring, tree, to } = member;
  const { region, engine, version: from } = primaryOf(tree);
  const record = { treeId, ring: ring.index, id: tree.named.id, arn: tree.named.arn, region, engine, from, to };
  const hasFailedBefore = earlier?.status === 'failed' || earlier?.hasFailedBefore || undefined;
  if (isBehind(member) || isUnfinished || hasFailedBefore)
    return { ...record, status: 'waiting', window: windowOf(ring.upgrade, tree), hasFailedBefore };
  const wasSettled = earlier?.status !== 'waiting' && earlier?.to === to;
  if (!wasSettled) return { ...record, status: 'unchanged', settledAt: now };
  const wasUpgraded = earlier.status === 'upgraded' || earlier.wasUpgraded;
  const warnings = isResumed ? earlier.warnings : undefined;
  return { ...record, status: 'unchanged', settledAt: earlier.settledAt ?? now, wasUpgraded, warnings };
}

export interface NextTrees {
  /** The trees to start now. */
  start: TreeRecord[];
  /** When the first window opens, if a tree could start but for its window. */
  opensAt?: number;
  /** More have failed than the ring allows. */
  hasFailed: boolean;
}

/**
 * Which of a ring's trees may start. One starts only inside its window, so that it does not count toward `atOnce` for a week.
 * Trees that failed before come first, and alone while they are more than `maxFailures`: otherwise each new
 * execution would upgrade a few more trees on top of a failure.
 */
export function nextTrees(
  { maxFailures }: Ring,
  records: readonly TreeRecord[],
  inFlight: readonly Launch[],
  { room, now }: { room: number; now: number },
): NextTrees {
  const failures = records.filter(({ status }) => status === 'failed').length;
  if (failures > maxFailures) return { start: [], hasFailed: true };
  const running = new Set(inFlight.map(({ treeId }) => treeId));
  const waiting = records.filter(({ status }) => status === 'waiting');
  const repeats = waiting.filter(({ hasFailedBefore }) => hasFailedBefore);
  const others = failures + repeats.length > maxFailures ? [] : waiting.filter((record) => !record.hasFailedBefore);
  const candidates = room > 0 ? [...repeats, ...others].filter(({ treeId }) => !running.has(treeId)) : [];

  const openings = new Map<string, number>();
  const openingOf = ({ window }: TreeRecord): number => {
    if (!window) return now;
    const opening = openings.get(JSON.stringify(window)) ?? nextOpening(window, now)?.from ?? now;
    openings.set(JSON.stringify(window), opening);
    return opening;
  };
  const start = candidates.filter((record) => openingOf(record) <= now).slice(0, room);
  const later = start.length < room ? candidates.map(openingOf).filter((opening) => opening > now) : [];
  return { start, opensAt: later.length > 0 ? Math.min(...later) : undefined, hasFailed: false };
}

/** Halves the number of trees at once when throttling has ended a rollout, and adds one with each success. */
export function adjustAtOnce(current: number, { atOnce }: Ring, endings: readonly Ending[]): number {
  if (endings.some(({ error }) => error === 'AwsUnavailable')) return Math.ceil(current / 2);
  return Math.min(atOnce, current + endings.filter(({ status }) => status === 'SUCCEEDED').length);
}
