import { refusal } from '../../core/errors';
import { emptyJournal } from '../../core/journal';
import { planWithin } from '../../core/progress/progress';
import { defineStep, type StepHandler } from '../../workflow/handler';
import { draftPlan, type Planner } from '../../workflow/planning/draft';
import { dueWork, stepsOf } from '../../workflow/planning/plan';
import type { Discovered, Locked } from '../../workflow/state';
import { FIRST_PLAN_MAX_BYTES } from '../../workflow/steps/plan-step';

export interface TrialPlanSteps {
  planTrial: StepHandler<Discovered, Pick<Locked, 'work'>>;
}

/** It runs in the function that plans, and only reads production: it takes no lock and opens no journal. */
export function trialPlanSteps(planners: readonly Planner[]): TrialPlanSteps {
  return {
    planTrial: defineStep<Discovered, Pick<Locked, 'work'>>(async (step) => {
      const { aws, state, now, attempt } = step;
      const past = { journal: emptyJournal(), ledger: new Map(), runningTasks: [] };
      const draft = await draftPlan(planners, {
        aws,
        state,
        now,
        run: { isDry: false, execution: attempt.execution },
        ...past,
      });
      step.record(draft.progress);
      if (draft.findings.length > 0) throw refusal('PreflightFailed', draft.findings);
      step.warn(...draft.warnings);
      step.record({ plan: planWithin(stepsOf(draft.plan), FIRST_PLAN_MAX_BYTES) });
      const work = dueWork(draft.plan);
      return { summary: work.copy ? 'The checks passed.' : 'There is nothing to try.', adds: { work } };
    }),
  };
}
