// The tasks around an outage go by no ledger: they run whenever the plan takes the writer down.
import { hasBegun, nameTasks, type OutageMoment, openOutage, owedTasks, runOf } from '../../../core/outage';
import type { PlanStep, TaskResult } from '../../../core/result';
import type { TaskDefinition, TaskSpec } from '../../../core/tasks/task-spec';
import { beforeStart } from '../../../core/warnings';
import type { Draft, PlanContext } from '../../../workflow/planning/draft';
import { type PlanItem, ROUND, widestDisruption } from '../../../workflow/planning/plan';

const WHY: Record<OutageMoment, string> = {
  'before-outage': 'it runs directly before the writer goes down',
  'after-outage': 'it runs as soon as the writer serves again, whether the change worked or not',
};

/** @param specs The request's before-outage and after-outage tasks. */
export function draftOutageTasks(
  specs: readonly TaskSpec[],
  definitions: ReadonlyMap<string, TaskDefinition>,
  draft: Draft,
  { state, journal, run }: PlanContext,
): Pick<Draft, 'plan' | 'warnings'> & { rows: TaskResult[] } {
  const whyNot = state.subject.copy
    ? 'a trial does not take production down'
    : widestDisruption(draft.plan) !== 'primary' && 'nothing takes the writer down';
  const rows = specs.map(({ name, when, taskDefinition }): TaskResult => {
    const ran = state.progress.tasks.find((row) => row.name === name && row.status === 'succeeded');
    const isPausedAlready = when === 'before-outage' && openOutage(journal.outage) !== undefined;
    if (ran && (whyNot || isPausedAlready)) return ran;
    // This execution may have run it for an outage that an earlier one, or its own before a redrive, left open.
    const owed = journal.outage && runOf(journal.outage, name);
    const pinned = { name, taskDefinition: definitions.get(name)?.arn ?? taskDefinition };
    if (whyNot && owed?.status === 'succeeded' && owed.execution === run.execution)
      return { ...pinned, status: 'succeeded', why: 'an earlier run left its outage unfinished' };
    return { ...pinned, status: whyNot ? 'skipped' : 'waiting', why: whyNot || WHY[when as OutageMoment] };
  });
  if (specs.length === 0) return { rows, plan: [], warnings: [] };
  if (whyNot) {
    const steps = specs.map(({ name }) => ({ action: 'skip-task' as const, name, why: whyNot }));
    return { rows, plan: [{ name: 'tasks', round: ROUND.last, steps }], warnings: [] };
  }
  const stepsAt = (moment: OutageMoment): PlanStep[] =>
    specs.filter(({ when }) => when === moment).map(({ name }) => ({ action: 'run-task', name, why: WHY[moment] }));
  const [before, after] = [stepsAt('before-outage'), stepsAt('after-outage')];
  const item: PlanItem = { name: 'tasks', steps: [], aroundOutages: { before, after } };
  const unpaired = `The request has no after-outage task, so nothing undoes ${nameTasks(before)} if the change fails.`;
  return { rows, plan: [item], warnings: after.length === 0 ? [beforeStart(unpaired)] : [] };
}

/** A real run has finished an earlier outage by the time that it plans, so only a dry run can find one. */
export function warnOfOwedTasks(_: Draft, { journal: { outage }, run }: PlanContext): Partial<Draft> {
  const owed = run.isDry && outage && hasBegun(outage) ? owedTasks(outage) : [];
  if (owed.length === 0) return {};
  return {
    warnings: [
      `Another rollout has not finished its outage. If it has ended, a real run first runs its ${nameTasks(owed)}.`,
    ],
  };
}
