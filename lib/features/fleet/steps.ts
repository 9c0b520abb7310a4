import { executionName } from '../../core/arn';
import { refusal } from '../../core/errors';
import { totalCounts } from '../../core/fleet-result';
import { type Progress, withWarnings } from '../../core/progress/progress';
import { resultOf } from '../../core/progress/summary';
import type { RolloutResult } from '../../core/result';
import { pluralize } from '../../core/text';
import { defineLastStep, defineStep } from '../../workflow/handler';
import { routine } from '../../workflow/routine';
import type { Discovered, Requested, Subject } from '../../workflow/state';
import type { Step } from '../../workflow/step';
import { bakeLastRing } from './alarm-step';
import { dryRunFleet } from './choice-facts';
import { choose } from './choose-step';
import { waitForRing } from './gate-step';
import { emptyFleetJournal } from './records';
import { forResult, ringResultOf, summaryOfEnd } from './results';
import { rollOutRing } from './ring-step';
import { lockIdOf } from './rings';
import { type Chosen, type Fleet, homeOf, ringsIn } from './state';
import { readAllRecords } from './table-facts';
import type { Checked } from './tree-check-step';

function fleetResultOf(progress: Progress): RolloutResult {
  const { rings, warnings } = forResult(progress.rings ?? []);
  return { ...resultOf(withWarnings({ ...progress, rings }, warnings)), summary: progress.summary };
}

const readRings = defineStep<Requested, { subject: Subject }>(async ({ state, attempt }) => {
  const rings = ringsIn(state, homeOf(attempt.execution));
  return routine({
    summary: `The fleet has ${pluralize(rings.length, 'ring')}.`,
    adds: { subject: { lockIds: [lockIdOf(rings)] } },
  });
});

const planFleetOnly = defineLastStep(
  async ({ state, table, attempt: { execution }, now }: Step<Requested & Checked>) => {
    const context = {
      state,
      home: homeOf(execution),
      caller: executionName(execution),
      table,
      checks: state.checks,
      now,
    };
    const { progress, findings } = await dryRunFleet(context);
    if (findings.length > 0) throw refusal('PreflightFailed', findings);
    return fleetResultOf(progress);
  },
);

const finishFleet = defineLastStep(async (step: Step<Chosen>) => {
  const { state, table, attempt, progress } = step;
  const rings = ringsIn(state, homeOf(attempt.execution));
  const records = await readAllRecords(table, state.fleet.treesKey, rings.length);
  const results = rings.map((ring) => ({ ...progress.rings?.[ring.index], ...ringResultOf(ring, records, []) }));
  const { waiting, upgraded, failed } = totalCounts(results);
  if (waiting > 0) throw new Error(`${pluralize(waiting, 'tree')} of the fleet had no turn`);

  const [lockId] = state.subject.lockIds;
  if (lockId === undefined) throw new Error('the fleet has no lock');
  const { journal } = await table.readTree(lockId);
  // A repeat of this step no longer holds the lock, and then neither call changes anything.
  const fleet = { ...(journal.fleet ?? emptyFleetJournal()), resolved: undefined };
  await table.writeJournal(lockId, attempt.execution, { ...journal, fleet });
  await table.releaseLock(lockId, attempt.execution);
  return fleetResultOf({
    ...progress,
    rings: results,
    // Starting a tree's rollout changes nothing by itself, so a fleet's outcome is that of its trees.
    // After a redrive the trees are chosen anew, and only the journal knows that this execution started some.
    outcome: upgraded + failed > 0 || (attempt.redrives > 0 && progress.hasChanged) ? 'changed' : 'unchanged',
    summary: summaryOfEnd(results),
  });
});

const chooseTrees = defineStep<Discovered & Checked, { fleet: Fleet }>(choose);

export const steps = { readRings, planFleetOnly, chooseTrees, waitForRing, rollOutRing, bakeLastRing, finishFleet };
