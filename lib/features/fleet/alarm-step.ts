// A ring's own alarms: they hold the start of each of its trees, and are watched after the last ring.
import { executionName } from '../../core/arn';
import { SESSION_PREFIXES } from '../../core/deployment';
import { RolloutError } from '../../core/errors';
import { alarmTimeout } from '../../core/request/defaults';
import { formatList } from '../../core/text';
import { duration, MINUTE, SECOND } from '../../core/time';
import { holdForAlarms } from '../../workflow/alarm-step';
import { type WatchedAlarms, watchBake } from '../../workflow/alarms/watch-step';
import { defineStep } from '../../workflow/handler';
import { routine } from '../../workflow/routine';
import type { Step, Waiting } from '../../workflow/step';
import { findTreesMovedBack } from './bake-facts';
import { choose, isRedriven } from './choose-step';
import { reachFrom } from './reach-facts';
import { emptyFleetJournal } from './records';
import type { Ring } from './rings';
import { type Chosen, homeOf, ringsIn } from './state';
import { partitionOf, readRecords } from './table-facts';

/** Each look reads all of the ring's records, and each batch of trees may raise the alarms anew. */
const HOLD_POLL_MS = 30 * SECOND;

export function alarmsOfRing({ state, attempt: { execution } }: Step<Chosen>, ring: Ring): WatchedAlarms {
  const reach = reachFrom(homeOf(execution), `${SESSION_PREFIXES.read}${executionName(execution)}`);
  const arns = state.fleet.rings[ring.index]?.alarms ?? [];
  return { aws: reach(ring), arns, timeoutMs: alarmTimeout(ring.upgrade) };
}

export function holdTrees(step: Step<Chosen>, ring: Ring): Promise<Waiting | RolloutError | undefined> {
  const held = `no tree of ring ${ring.name} starts`;
  return holdForAlarms(step, alarmsOfRing(step, ring), { held, shortestMs: HOLD_POLL_MS });
}

/** A bake counts only for the versions that the ring was on, and a tree can be rolled back meanwhile. */
export async function requireSameVersions(step: Step<Chosen>, ring: Ring): Promise<void> {
  if (ring.bakeMs === 0) return;
  const records = await readRecords(step.table, partitionOf(step.state.fleet.treesKey, ring.index));
  const moved = await findTreesMovedBack(alarmsOfRing(step, ring).aws, records);
  if (moved.length === 0) return;
  throw new RolloutError(
    'BakeInterrupted',
    `During the bake of ring ${ring.name}, ${formatList(moved)}. So the bake cannot show that the new version is well. ` +
      'If that version is still wanted, start the same request again.',
  );
}

/** No ring waits for the last one's bake, so the journal says whether it is owed. */
export const bakeLastRing = defineStep<Chosen, Partial<Chosen>>(async (step) => {
  if (isRedriven(step)) return { ...(await choose(step)), waitSeconds: 1 };
  const { state, attempt } = step;
  const ring = ringsIn(state, homeOf(attempt.execution)).at(-1);
  if (!ring) throw new Error('the fleet has no ring');
  const held = await step.journal();
  const journal = held.current.fleet ?? emptyFleetJournal();
  // A repeat of the poll that recorded the pass finds nothing owed, and must still report the pass.
  const isOwed = journal.bakes[ring.index]?.isOwed || step.progress.bake !== undefined;
  if (!isOwed || ring.bakeMs === 0 || state.fleet.ring !== undefined)
    return routine({ summary: 'No bake is due.', adds: {} });

  step.noteUnfinished(
    'bake',
    `The bake of ring ${ring.name} has not passed. The same request, started again, bakes in full.`,
  );
  const subject = `ring ${ring.name}`;
  const wait = await watchBake(step, { ...alarmsOfRing(step, ring), subject, minutes: ring.bakeMs / MINUTE });
  if (wait) return wait;
  await requireSameVersions(step, ring);
  await held.update({ fleet: { ...journal, bakes: { ...journal.bakes, [ring.index]: {} } } });
  step.record({ pause: undefined });
  step.noteUnfinished('bake', undefined);
  return { summary: `Ring ${ring.name} has baked for ${duration(ring.bakeMs)}.`, adds: {} };
});
