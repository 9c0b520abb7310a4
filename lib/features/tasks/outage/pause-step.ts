import { type KeptError, runOf } from '../../../core/outage';
import { keepError } from '../../../workflow/outage/end-step';
import type { Step, Waiting } from '../../../workflow/step';
import { readOutage, runOutageTask, updateOutage } from './run-step';

/** Runs the before-outage tasks in order. Undefined once all have succeeded; the first failure, or a stop, ends them. */
export async function pause(step: Step): Promise<Waiting | KeptError | undefined> {
  const outage = await readOutage(step);
  // This step ran before, as far as the end of the outage, and its result was lost.
  const failure = outage.runs.find(({ when, failure }) => when === 'before-outage' && failure)?.failure;
  if (failure) return failure;
  for (const spec of outage.before) {
    const stop = runOf(outage, spec.name) ? undefined : await step.stopRequest();
    if (stop) return keepError(stop);
    const run = await runOutageTask(step, spec, 'before-outage');
    if ('waitSeconds' in run) return run;
    if (run.failure) return run.failure;
  }
  if (outage.endedAt !== undefined) return keepError(await step.stopRequest());
  await updateOutage(step, { pausedAt: outage.pausedAt ?? step.now });
  return undefined;
}
