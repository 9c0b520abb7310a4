import { NOT_FOUND_MS } from '../core/databases/statuses';
import { RolloutError } from '../core/errors';
import { sanitize, truncate } from '../core/text';
import { reportingFailures } from './failure';
import { EVENTS_AFTER_LAST_POLL, EVENTS_PER_POLL, LAST_SAFE_EVENT } from './pacing';
import { isRoutine } from './routine';
import type { Requested } from './state';
import { type Done, Step, type StepEvent, type StepFunction, type Waiting } from './step';

/** What a function does for one Task state. The types of a step travel with it, so that the graph can check them. */
export type StepHandler<Needs extends Requested, Adds> = (event: StepEvent<Needs>) => Promise<Needs & Adds>;

/** The Lambda handler for some steps. The graph names the one that it wants. */
export function lambdaHandler(
  steps: Record<string, (event: never) => Promise<unknown>>,
): (event: StepEvent) => Promise<unknown> {
  return (event) => {
    const step = steps[event.step];
    if (!step) throw new RolloutError('InternalError', `This function has no step ${event.step}. Deploy again.`);
    return step(event as never);
  };
}

/** A step whose output is not the state, such as an execution's result. */
export function defineLastStep<Needs extends Requested, Output>(
  work: (step: Step<Needs>, event: StepEvent<Needs>) => Promise<Output>,
): (event: StepEvent<Needs>) => Promise<Output> {
  return (event) => {
    const step = new Step(event);
    return reportingFailures({ ...event, progress: () => step.progress }, () =>
      work(step, event).catch(async (error: unknown) => {
        // A failure says whether anything was changed. If the table cannot be read, the failure itself matters more.
        if (event.changesAs && !step.progress.hasChanged) await step.readOwnJournals().catch(() => undefined);
        throw error;
      }),
    );
  };
}

/** A step that passes the state on, with what it adds. */
export function defineStep<Needs extends Requested, Adds>(work: StepFunction<Needs, Adds>): StepHandler<Needs, Adds> {
  return defineLastStep(async (step: Step<Needs>, event) => {
    const outcome = await toleratingNotFound(step, work);
    const state = { ...step.state, ...outcome.adds } as Needs & Adds;
    const waitSeconds = 'waitSeconds' in outcome ? outcome.waitSeconds : 0;
    const isDone = !('waitSeconds' in outcome);
    const historyEvents = state.polling.historyEvents + (isDone ? EVENTS_AFTER_LAST_POLL : EVENTS_PER_POLL);
    if (historyEvents > LAST_SAFE_EVENT) {
      throw new RolloutError(
        'HistoryFull',
        'This execution has nearly used up its history. Start the same request again; it carries on from here.',
      );
    }
    const summary = truncate(sanitize(outcome.summary), 1000);
    console.info({ execution: event.execution.Id, step: event.step, waitSeconds, summary });
    const polling = {
      isDone,
      waitSeconds,
      since: 'waitSeconds' in outcome ? step.timers : (outcome.timers ?? {}),
      historyEvents,
      redrives: step.attempt.redrives,
      finishedWork: step.isRedriven ? [] : state.polling.finishedWork,
    };
    const pauses = step.isRedriven ? { ...state.pauses, windowsWaited: 0 } : state.pauses;
    const progress = { ...step.progress, summary, isRoutine: isRoutine(outcome) || undefined };
    return { ...state, progress, polling, pauses };
  });
}

/** RDS's describes are eventually consistent, so a database that exists can go unfound for a moment. */
async function toleratingNotFound<Needs extends Requested, Adds>(
  step: Step<Needs>,
  work: StepFunction<Needs, Adds>,
): Promise<Done<Adds> | (Waiting & { adds?: Partial<Needs> })> {
  try {
    const outcome = await work(step);
    step.resetTimer('found again');
    return outcome;
  } catch (error) {
    const isUnfound = error instanceof RolloutError && error.name === 'DatabaseNotFound' && 'subject' in step.state;
    const wait =
      isUnfound && step.waitUpTo('found again', NOT_FOUND_MS, `${step.progress.database} is not found for now.`);
    if (wait) return wait;
    throw error;
  }
}
