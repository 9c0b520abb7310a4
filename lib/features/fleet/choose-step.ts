import { executionName } from '../../core/arn';
import { digest } from '../../core/digest';
import { refusal } from '../../core/errors';
import { describeCounts } from '../../core/fleet-result';
import { pluralize } from '../../core/text';
import type { Discovered } from '../../workflow/state';
import type { Done, Step } from '../../workflow/step';
import { restartInterrupted } from './bake';
import { gatherChoice } from './choice-facts';
import { lastSettledAt } from './decisions';
import { roundsLeft } from './pacing';
import { emptyFleetJournal } from './records';
import { forProgress, nextRingWithWork } from './results';
import { type Chosen, type Fleet, homeOf, ringsIn } from './state';
import { partitionOf } from './table-facts';
import type { Checked } from './tree-check-step';
import { treeWarnings } from './tree-warnings';
import { writeRecords } from './write-records-step';

/** Chooses the trees and versions, and writes them to the table. Nothing later in the execution chooses again. */
export async function choose(step: Step<Discovered & Checked>): Promise<Done<{ fleet: Fleet } & Checked>> {
  const { state, table, attempt, now } = step;
  const held = await step.journal();
  const journal = held.current.fleet ?? emptyFleetJournal();
  const home = homeOf(attempt.execution);
  const choice = await gatherChoice({
    state,
    home,
    caller: executionName(attempt.execution),
    table,
    journal,
    checks: state.checks,
    now,
  });
  if (choice.findings.length > 0) throw refusal('PreflightFailed', choice.findings);

  const treesKey = digest([attempt, now], 16);
  await writeRecords(table, treesKey, choice.records);
  const bakes = restartInterrupted(journal.bakes, now);
  await held.update({ fleet: { treesKey, resolved: choice.resolved, inFlight: choice.adopted, bakes } });

  const results = choice.rings.map((ring, index) => ({
    ...ring,
    // After a redrive, the report still says who approved the rings that have run.
    approval: step.progress.rings?.[index]?.approval,
    tableKey: partitionOf(treesKey, index),
  }));
  step.record({ rings: forProgress(results), approval: undefined, pause: undefined, bake: undefined });
  // A ring with work left tells of its trees when it ends.
  const inFinishedRings = choice.records.filter(
    ({ ring }) => results[ring]?.counts.waiting === 0 && results[ring].counts.running === 0,
  );
  step.warn(...choice.warnings, ...treeWarnings(inFinishedRings));
  const rings = ringsIn(state, home).map((ring) => {
    const records = choice.records.filter((record) => record.ring === ring.index);
    const alarms = choice.alarms[ring.index] ?? [];
    return { alarms, settledAt: lastSettledAt(records), rounds: roundsLeft(ring, records) };
  });
  return {
    summary: `Chose ${pluralize(choice.records.length, 'replica tree')}: ${describeCounts(...results)}.`,
    adds: {
      checks: undefined,
      fleet: { redrives: attempt.redrives, treesKey, rings, ring: nextRingWithWork(results), bakedBefore: 0 },
    },
  };
}

/** A redrive resumes with a choice that may be two weeks old, so it counts as starting again. */
export const isRedriven = ({ state, attempt }: Step<Chosen>): boolean => state.fleet.redrives !== attempt.redrives;
