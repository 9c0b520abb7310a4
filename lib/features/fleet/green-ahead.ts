import { addToDraft, EMPTY_DRAFT, type Planner } from '../../workflow/planning/draft';
import { dueItems } from '../../workflow/planning/plan';

/** Ends a rollout that has `stopAtGreen` where the switchover would be next. The fleet starts another in the window. */
export function stoppingAtGreen(planner: Planner): Planner {
  return async (draft, context) => {
    if (!context.state.request.stopAtGreen) return planner(draft, context);
    const planned = addToDraft(EMPTY_DRAFT, await planner(draft, context));
    const leavesSwitchoverToFleet = dueItems(planned.plan).some(({ name }) => name === 'switchover');
    const progress = { ...planned.progress, leavesSwitchoverToFleet };
    return { ...planned, progress, plan: leavesSwitchoverToFleet ? [] : planned.plan };
  };
}
