// "Run outage tasks": the before-outage tasks or the after-outage ones, and then back to the step that was interrupted.
import { RolloutError } from '../../../core/errors';
import { hasBegun, type KeptError, type Outage } from '../../../core/outage';
import { defineStep, type StepHandler } from '../../../workflow/handler';
import { type OutageTasksWork, quickly } from '../../../workflow/outage/rules';
import type { Locked } from '../../../workflow/state';
import type { Done, Step, Waiting } from '../../../workflow/step';
import { pause } from './pause-step';
import { resume } from './resume-step';
import { errorAfterResuming } from './sentences';

type Outcome = Done<Partial<Locked>> | (Waiting & { adds?: Partial<Locked> });

async function runOutageTasks(step: Step): Promise<Outcome> {
  const { outageTasks: work } = step.state.work;
  if (!work) throw new Error('the outage has no work');
  // The kept error is out of date. "Take lock" finds in the journal whatever is still owed.
  if (step.isRedriven)
    return { summary: 'Redriven: looking at everything again.', adds: { work: { anotherPlan: true } } };
  if (work.isOver && work.error) throw new RolloutError(work.error.name, work.error.message);
  const goOn = (summary: string): Outcome => ({ summary, adds: { work: work.goOnWith }, timers: work.timers });

  if (work.when === 'before-outage') {
    const paused = await pause(step);
    if (!paused) return goOn('The before-outage tasks have succeeded.');
    if ('waitSeconds' in paused) return again(step, paused, work);
    return afterOutage(step, { ...work, when: 'after-outage', error: paused }, goOn);
  }
  return afterOutage(step, work, goOn);
}

async function afterOutage(step: Step, work: OutageTasksWork, goOn: (summary: string) => Outcome): Promise<Outcome> {
  const resumed = await resume(step, work);
  if ('waitSeconds' in resumed) return again(step, resumed, work);
  const error: KeptError | undefined = errorAfterResuming(resumed, step.attempt, work.error);
  if (!error) return goOn(summaryOf(resumed));
  // A step that fails leaves no progress, so one more poll puts the tasks' outcomes where the report finds them.
  return again(step, { summary: summaryOf(resumed), waitSeconds: 1 }, { ...work, error, isOver: true });
}

function summaryOf(outage: Outage): string {
  if (!hasBegun(outage)) return 'Nothing was paused.';
  return outage.endedAt === undefined ? 'Not everything could be resumed.' : 'No after-outage task is owed any more.';
}

function again({ state }: Step, { summary, waitSeconds }: Waiting, outageTasks: OutageTasksWork): Outcome {
  return { summary, waitSeconds: quickly(waitSeconds, state.polling.historyEvents), adds: { work: { outageTasks } } };
}

const inOwnRegion = defineStep<Locked, Partial<Locked>>(runOutageTasks);

/** A request that names a replica in another region shares the tree's lock, and so may owe tasks of the primary's region. */
const outageTasks: StepHandler<Locked, Partial<Locked>> = async (event) => {
  const { place, work } = event.state;
  const region = work.outageTasks?.region ?? place.region;
  return { ...(await inOwnRegion({ ...event, state: { ...event.state, place: { ...place, region } } })), place };
};

export const outageSteps = { outageTasks };
