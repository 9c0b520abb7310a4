import { executionName } from '../../core/arn';
import { SESSION_PREFIXES } from '../../core/deployment';
import { RolloutError } from '../../core/errors';
import { planWithin } from '../../core/progress/progress';
import { approvalTimeout } from '../../core/request/defaults';
import { iso, SECOND } from '../../core/time';
import { defineStep } from '../../workflow/handler';
import { routine } from '../../workflow/routine';
import type { Step } from '../../workflow/step';
import { observeAlarms } from './alarm-facts';
import { type BakeVerdict, bakePeriodOf, judgeBake } from './bake';
import { choose, isRedriven } from './choose-step';
import { nextTrees } from './decisions';
import { bakePollSeconds } from './pacing';
import { reachFrom } from './reach-facts';
import { type Bake, emptyFleetJournal, type TreeRecord } from './records';
import type { Ring } from './rings';
import { type Chosen, homeOf, ringsIn } from './state';
import { partitionOf, readRecords } from './table-facts';

const APPROVAL_PLAN_MAX_BYTES = 32 * 1024;

interface Bakes {
  /** The one that ends last, if any is not over. */
  baking?: Extract<BakeVerdict, { is: 'baking' }>;
  passed: Record<number, Bake>;
}

/** Judges the bakes that stand before a ring. Throws `AlarmRaised`. */
async function checkBakes(step: Step<Chosen>, earlier: readonly Ring[], next: Ring): Promise<Bakes> {
  const { state, attempt, now } = step;
  const held = await step.journal();
  const journal = held.current.fleet ?? emptyFleetJournal();
  const reach = reachFrom(homeOf(attempt.execution), `${SESSION_PREFIXES.read}${executionName(attempt.execution)}`);
  const waitingSince = now - step.waited('bakes');
  const bakes: Bakes = { passed: {} };
  for (const ring of earlier) {
    const { settledAt = now, alarms = [] } = state.fleet.rings[ring.index] ?? {};
    const bake = journal.bakes[ring.index];
    const period = bakePeriodOf(ring, settledAt, bake);
    const verdict = judgeBake(ring, period, await observeAlarms(reach, ring, alarms, period), { now, waitingSince });
    if (verdict.is === 'stopped') {
      const interrupted = { ...journal.bakes, [ring.index]: { ...bake, isInterrupted: true } };
      if (verdict.isRaised) await held.update({ fleet: { ...journal, bakes: interrupted } });
      const again = verdict.isRaised ? `; ring ${ring.name} then bakes again in full` : '';
      throw new RolloutError(
        'AlarmRaised',
        `${verdict.problem} Ring ${next.name} was held back. Remove the cause, then start the same request again${again}.`,
      );
    }
    if (verdict.is === 'passed') bakes.passed[ring.index] = { ...bake, passed: { from: period.from, until: now } };
    else if (verdict.until > (bakes.baking?.until ?? 0)) bakes.baking = verdict;
  }
  return bakes;
}

function askForApproval(step: Step<Chosen>, ring: Ring, records: readonly TreeRecord[]): void {
  const steps = records
    .filter(({ status }) => status === 'waiting')
    .map(({ id, region, from, to }) => ({
      action: 'upgrade' as const,
      name: `${id} (ring ${ring.name}, ${region})`,
      from,
      to,
    }));
  const timeoutSeconds = approvalTimeout({ approval: ring.approval }) / SECOND;
  step.record({ pause: { for: 'approval', plan: planWithin(steps, APPROVAL_PLAN_MAX_BYTES), timeoutSeconds } });
}

/**
 * Holds a ring until the rings before it have baked, someone has approved it, and the window of one of its trees is
 * open. The alarms are read at every poll, so they cover the whole of that time.
 */
export const waitForRing = defineStep<Chosen, Partial<Chosen>>(async (step) => {
  if (isRedriven(step)) return { ...(await choose(step)), waitSeconds: 1 };
  const { state, table, attempt, now } = step;
  const { fleet } = state;
  const rings = ringsIn(state, homeOf(attempt.execution));
  const ring = rings[fleet.ring ?? rings.length];
  if (!ring) return { summary: 'No ring has work left.', adds: {} };
  const stop = await step.stopRequest();
  if (stop) throw stop;

  const earlier = rings.slice(fleet.bakedBefore, ring.index);
  const { baking, passed } = await checkBakes(step, earlier, ring);
  if (baking) {
    step.record({ pause: { for: 'bake' } });
    return { summary: baking.summary, waitSeconds: bakePollSeconds(rings, baking.until - now) };
  }
  // An alarm that loses its data during a long wait for the window gets its time to find some again.
  step.resetTimer('bakes');

  const records = await readRecords(table, partitionOf(fleet.treesKey, ring.index));
  if (ring.approval && !step.progress.approval) {
    askForApproval(step, ring, records);
    return { summary: `Waiting for someone to approve or reject ring ${ring.name}.`, adds: {} };
  }
  const adopted = ((await step.journal()).current.fleet?.inFlight ?? []).filter((launch) => launch.ring === ring.index);
  const { start, opensAt } = nextTrees(ring, records, adopted, { room: 1, now });
  if (start.length === 0 && adopted.length === 0 && opensAt !== undefined) {
    step.record({ pause: { for: 'window' } });
    const summary = `Ring ${ring.name} waits for a window to open at ${iso(opensAt)}.`;
    return { summary, waitSeconds: bakePollSeconds(rings, opensAt - now) };
  }
  step.record({ pause: undefined });
  return routine({ summary: `Ring ${ring.name} may start.`, adds: { fleet: { ...fleet, passedBakes: passed } } });
});
