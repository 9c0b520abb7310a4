import { bakeSteps } from '../lib/features/alarms/steps';
import { timingSteps } from '../lib/features/estimate/steps';
import { stoppingAtGreen } from '../lib/features/fleet/green-ahead';
import { treeCheckSteps } from '../lib/features/fleet/tree-check-step';
import { EARLIER_WORK, PLANNERS } from '../lib/features/planners';
import { describeRollout, wayBackOf } from '../lib/features/sections';
import { trialPlanSteps } from '../lib/features/trial/plan-step';
import { lambdaHandler } from '../lib/workflow/handler';
import { sharedSteps } from '../lib/workflow/steps/steps';

export const handler = lambdaHandler({
  ...sharedSteps(PLANNERS.map(stoppingAtGreen), EARLIER_WORK, describeRollout),
  ...trialPlanSteps(PLANNERS),
  ...timingSteps,
  ...bakeSteps(wayBackOf),
  ...treeCheckSteps(PLANNERS),
});
