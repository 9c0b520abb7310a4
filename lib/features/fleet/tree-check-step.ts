import { executionName } from '../../core/arn';
import { refusal } from '../../core/errors';
import { pluralize } from '../../core/text';
import { defineStep, type StepHandler } from '../../workflow/handler';
import type { Planner } from '../../workflow/planning/draft';
import { routine } from '../../workflow/routine';
import type { Requested } from '../../workflow/state';
import { homeOf, ringsIn } from './state';
import { checkSomeTrees, treesToCheck } from './tree-check-facts';
import { judgeChecks, NO_CHECKS, type TreeChecks } from './tree-checks';

/** A fleet's state has `checks` from "Check trees" until the trees are chosen. */
export interface Checked {
  readonly checks?: TreeChecks;
}

export interface TreeCheckSteps {
  checkTrees: StepHandler<Requested & Checked, Checked>;
}

/** These run in the function that plans, which has the rights that a tree's plan needs. */
export const treeCheckSteps = (planners: readonly Planner[]): TreeCheckSteps => ({
  checkTrees: defineStep<Requested & Checked, Checked>(async (step) => {
    const { state, table, attempt } = step;
    const home = homeOf(attempt.execution);
    const context = { planners, state, home, caller: executionName(attempt.execution), table };
    const trees = await treesToCheck(context);
    const before = (step.isRedriven ? undefined : state.checks) ?? NO_CHECKS;
    const { checks, waitSeconds } = await checkSomeTrees(trees, before, context);
    const summary = `Checked ${checks.checked} of ${pluralize(trees.length, 'replica tree')}.`;
    if (waitSeconds) return { summary, waitSeconds, adds: { checks } };
    const { findings } = judgeChecks(checks, ringsIn(state, home));
    if (findings.length > 0) throw refusal('PreflightFailed', findings);
    return routine({ summary, adds: { checks } });
  }),
});
