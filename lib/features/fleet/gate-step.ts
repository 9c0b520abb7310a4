import { planWithin } from '../../core/progress/progress';
import { describeMaintenanceIn } from '../../core/request/changes-databases';
import { approvalTimeout } from '../../core/request/defaults';
import type { PlanStep } from '../../core/result';
import { iso, SECOND } from '../../core/time';
import { observeAlarms } from '../../workflow/alarms/alarm-facts';
import type { BakeVerdict } from '../../workflow/alarms/bake';
import { failOnceRecorded, recordReadings } from '../../workflow/alarms/watch-step';
import { defineStep } from '../../workflow/handler';
import { routine } from '../../workflow/routine';
import type { Step, Waiting } from '../../workflow/step';
import { alarmsOfRing, holdTrees, requireSameVersions } from './alarm-step';
import { bakePeriodOf, judgeRingBake } from './bake';
import { choose, isRedriven } from './choose-step';
import { nextTrees } from './decisions';
import { bakePollSeconds } from './pacing';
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
async function checkBakes(step: Step<Chosen>, earlier: readonly Ring[], next: Ring): Promise<Bakes | Waiting> {
  const { state, now } = step;
  const held = await step.journal();
  const journal = held.current.fleet ?? emptyFleetJournal();
  const waitingSince = now - step.waited('bakes');
  const bakes: Bakes = { passed: {} };
  for (const ring of earlier) {
    const { settledAt = now } = state.fleet.rings[ring.index] ?? {};
    const bake = journal.bakes[ring.index];
    const period = bakePeriodOf(ring, settledAt, bake);
    const { aws, arns } = alarmsOfRing(step, ring);
    const alarms = await observeAlarms(aws, arns, period.hasPassed ? undefined : period.from, period.mayClearUntil);
    recordReadings(step, alarms);
    const verdict = judgeRingBake(ring, period, alarms, { now, waitingSince });
    if (verdict.is === 'stopped') {
      const interrupted = { ...journal.bakes, [ring.index]: { ...bake, isInterrupted: true } };
      if (verdict.isRaised) await held.update({ fleet: { ...journal, bakes: interrupted } });
      const again = verdict.isRaised ? `; ring ${ring.name} then bakes again in full` : '';
      const advice = `Ring ${next.name} was held back. Remove the cause, then start the same request again${again}.`;
      return failOnceRecorded(step, { problem: verdict.problem, alarms, advice });
    }
    if (verdict.is === 'passed') bakes.passed[ring.index] = { ...bake, passed: { from: period.from, until: now } };
    else if (verdict.until > (bakes.baking?.until ?? 0)) bakes.baking = verdict;
  }
  step.resetTimer('last reading');
  return bakes;
}

function askForApproval(step: Step<Chosen>, ring: Ring, records: readonly TreeRecord[]): void {
  const maintenance = describeMaintenanceIn(ring.upgrade);
  const steps = records
    .filter(({ status }) => status === 'waiting')
    .flatMap(({ id, region, from, to, replicas }): PlanStep[] => {
      const name = `${id} (ring ${ring.name}, ${region})`;
      const upgrade: PlanStep = { action: 'upgrade', name, from, to };
      if (!maintenance) return [upgrade];
      const maintain: PlanStep = { action: 'maintain', name, why: maintenance };
      if (from !== to) return [upgrade, maintain];
      return [
        ring.upgrade.targetVersion && replicas
          ? { ...maintain, why: `upgrade replicas to ${to}, ${maintenance}` }
          : maintain,
      ];
    });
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
  const bakes = await checkBakes(step, earlier, ring);
  if ('waitSeconds' in bakes) return bakes;
  const { baking, passed } = bakes;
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
  // A tree that is adopted holds its own calls, and the next step must go on watching it.
  const hold = adopted.length === 0 ? await holdTrees(step, ring) : undefined;
  if (hold instanceof Error) throw hold;
  if (hold) return hold;
  for (const baked of earlier) await requireSameVersions(step, baked);
  return routine({ summary: `Ring ${ring.name} may start.`, adds: { fleet: { ...fleet, passedBakes: passed } } });
});
