import { isSameAttempt } from '../../../core/journal';
import { type Outage, type OutageMoment, type OutageRun, runOf, withRun } from '../../../core/outage';
import type { TaskSpec } from '../../../core/tasks/task-spec';
import { truncate } from '../../../core/text';
import { keepError } from '../../../workflow/outage/end-step';
import { inspectEarlierTask } from '../../../workflow/planning/earlier-task-facts';
import type { Step, Waiting } from '../../../workflow/step';
import { continueTask } from '../run-task-step';

/** Twenty tasks may fail, and the journal holds them all. */
const FAILURE_MAX_CHARACTERS = 4000;

export async function readOutage(step: Step): Promise<Outage> {
  const { outage } = (await step.journal()).current;
  if (!outage) throw new Error('the journal has no outage');
  return outage;
}

export async function updateOutage(step: Step, changes: Partial<Outage>): Promise<Outage> {
  const outage = { ...(await readOutage(step)), ...changes };
  await (await step.journal()).update({ outage });
  return outage;
}

async function recordRun(step: Step, run: OutageRun): Promise<OutageRun> {
  await updateOutage(step, { runs: withRun(await readOutage(step), run) });
  return run;
}

/**
 * An earlier launch may have failed while nobody watched, or ECS may have forgotten it. Adopting it would fail this
 * request with the application still paused, and an after-outage task is safe to repeat.
 */
async function dropUnsuccessfulLaunch(step: Step, name: string): Promise<void> {
  const held = await step.journal();
  const { task } = held.current;
  const earlier = task?.name === name ? await inspectEarlierTask(step.aws, task, step.now) : undefined;
  if (earlier?.is === 'ended' && earlier.outcome.is !== 'succeeded') await held.update({ task: undefined });
}

/** Takes one task as far as it can go now. A failure is returned, and only a later execution or a redrive tries again. */
export async function runOutageTask(step: Step, spec: TaskSpec, when: OutageMoment): Promise<OutageRun | Waiting> {
  const outage = await readOutage(step);
  const earlier = runOf(outage, spec.name);
  const own = earlier && isSameAttempt(earlier, step.attempt) ? earlier : undefined;
  const { name } = spec;
  if (own && own.status !== 'running') return own;
  if (!own && when === 'after-outage') await dropUnsuccessfulLaunch(step, name);
  const run = own ?? (await recordRun(step, { ...step.attempt, name, when, status: 'running', startedAt: step.now }));
  // The ledger's success from the outage before this one does not count.
  const work = { names: [name], notBefore: (outage.resumeFrom ?? outage.at) + 1 };
  let result: Pick<OutageRun, 'status' | 'failure'> = { status: 'succeeded' };
  try {
    const wait = await continueTask({ step, spec, work });
    if (wait) return { summary: wait.summary, waitSeconds: wait.waitSeconds };
  } catch (error) {
    const kept = keepError(error);
    result = { status: 'failed', failure: { ...kept, message: truncate(kept.message, FAILURE_MAX_CHARACTERS) } };
  }
  return recordRun(step, { ...run, ...result, finishedAt: step.now });
}
