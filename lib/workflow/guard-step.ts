import type { RolloutError } from '../core/errors';
import { holdForAlarms } from './alarm-step';
import { fleetEndingBeforeChange } from './fleet-facts';
import { needsApproval } from './pauses';
import type { Disruption } from './planning/plan';
import type { Discovered } from './state';
import type { Step, Waiting } from './step';
import { isWindowShut } from './window-rules';
import { type PlanAgain, planAgain } from './work-step';

/** An error to end with, a return to the plan, or a wait. A step acts on the first two once nothing is in flight. */
export type Hold = RolloutError | PlanAgain | Waiting;

/**
 * The one place that holds a change back, since hours may have passed since the plan. The sender asks before every
 * change that is not owed. A step may ask sooner too, so as not to wait for a change that will be held anyway.
 *
 * @param next What the change takes down. A change that takes nothing down is never sent back to the plan.
 */
export async function reasonToHold(step: Step<Discovered>, next?: Disruption): Promise<Hold | undefined> {
  const { request } = step.state;
  const stop = (await step.stopRequest()) ?? (await fleetEndingBeforeChange(step));
  if (stop || !next) return stop;
  if (isWindowShut(step.state, next, step.now))
    return planAgain('The window has shut, or has no room left for the outage.');
  if (!step.progress.approval && needsApproval(request, next)) return planAgain('The primary needs approval.');
  const { task } = (await step.journal()).current;
  if (task) return planAgain(`Task ${task.name} may still be running.`);
  return holdForAlarms(step);
}
