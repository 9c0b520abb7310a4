import { timingSteps } from '../lib/features/estimate/steps';
import { EARLIER_WORK, PLANNERS } from '../lib/features/planners';
import { describeRollout } from '../lib/features/sections';
import { trialPlanSteps } from '../lib/features/trial/plan-step';
import { lambdaHandler } from '../lib/workflow/handler';
import { sharedSteps } from '../lib/workflow/steps/steps';

export const handler = lambdaHandler({
  ...sharedSteps(PLANNERS, EARLIER_WORK, describeRollout),
  ...trialPlanSteps(PLANNERS),
  ...timingSteps,
});
