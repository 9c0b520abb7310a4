import { MINUTE } from '../core/time';
import { defineStep, type StepHandler } from './handler';
import { withinOutage } from './outage/end-step';
import { isRoutine, routine } from './routine';
import type { Locked, Subject } from './state';
import type { Step, StepFunction, Waiting } from './step';
import type { Work, WorkName } from './work';

/** The rest of the plan is withdrawn, so every Choice answers "no" until "More to do?". */
export interface PlanAgain {
  summary: string;
  planAgain: true;
  /** For a step that has changed which database bears the name. */
  subject?: Subject;
}

/** Polls again, with the item as it now stands; or is done; or asks for a new plan. */
export type WorkOutcome<Item> = (Waiting & { work?: Item }) | { summary: string; isDone: true } | PlanAgain;

export const done = (summary: string): WorkOutcome<never> => ({ summary, isDone: true });

export const planAgain = (summary: string): PlanAgain => ({ summary, planAgain: true });

const FRESH_PLAN_MS = MINUTE;

/** Ends work that comes before an upgrade. If it took a while, the checks are made again before the upgrade starts. */
export function donePreparing({ now, state }: Step, summary: string): WorkOutcome<never> {
  return now - state.plannedAt > FRESH_PLAN_MS ? planAgain(summary) : done(summary);
}

interface WorkOptions {
  /** After a redrive the step goes on, where others ask for a new plan. */
  survivesRedrive?: boolean;
  /** Its `planAgain` always comes from `donePreparing`, so the work counts as finished. */
  prepares?: boolean;
}

/** The step that does one item of a plan's work. The item leaves the state when it is done. */
export function defineWork<Name extends WorkName>(
  name: Name,
  doWork: (item: NonNullable<Work[Name]>, step: Step) => Promise<WorkOutcome<NonNullable<Work[Name]>>>,
  { survivesRedrive, prepares }: WorkOptions = {},
): StepHandler<Locked, Partial<Locked>> {
  const withdrawn = { work: { anotherPlan: true } } as const;
  const poll: StepFunction<Locked, Partial<Locked>> = async (step) => {
    const { work, subject, polling } = step.state;
    const { [name]: item, ...rest } = work;
    const outcome = await doWork(item as NonNullable<Work[Name]>, step);
    const said = isRoutine(outcome) ? routine({ summary: outcome.summary }) : { summary: outcome.summary };
    if ('waitSeconds' in outcome)
      return { ...said, waitSeconds: outcome.waitSeconds, adds: { work: { ...work, [name]: outcome.work ?? item } } };
    const finished = { polling: { ...polling, finishedWork: [...new Set([...polling.finishedWork, name])] } };
    if ('isDone' in outcome) return { ...said, adds: { ...finished, work: rest } };
    return { ...said, adds: { ...(prepares && finished), ...withdrawn, subject: outcome.subject ?? subject } };
  };
  return defineStep<Locked, Partial<Locked>>(async (step) =>
    step.isRedriven && !survivesRedrive
      ? { summary: 'Redriven: looking at everything again.', adds: withdrawn }
      : withinOutage(step, name, () => poll(step)),
  );
}
