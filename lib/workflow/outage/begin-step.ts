// The sender's part in an outage: the before-outage tasks come first, and people are told directly before the call.
import { isSameAttempt } from '../../core/journal';
import { hasTasks, nameTasks, type Outage, type OutageMoment, openOutage } from '../../core/outage';
import { goingDownNotice } from '../../core/outage-notices';
import { type TaskSpec, taskSpecs } from '../../core/tasks/task-spec';
import { tellInPassing } from '../announce-step';
import type { Discovered } from '../state';
import type { Step, Waiting } from '../step';

/** The tasks may be what holds the change back, as when the pause raises an alarm. Trying for ever would pause for ever. */
const MAX_PAUSES_IN_VAIN = 3;

function pinnedTasks({ state, progress }: Step<Discovered>, when: OutageMoment): TaskSpec[] {
  return taskSpecs(state.request)
    .filter((spec) => spec.when === when)
    .map((spec) => {
      const row = progress.tasks.find(({ name }) => name === spec.name);
      if (!row) throw new Error(`the plan has not checked task ${spec.name}`);
      return { ...spec, taskDefinition: row.taskDefinition };
    });
}

/** Why the rollout gives up on a change, if it has paused for it too often and each time had to resume. */
export function whyNotPauseAgain({ progress, state }: Step<Discovered & { plannedAt?: number }>): string | undefined {
  const inVain = (progress.outages ?? []).filter(
    ({ startedAt, downAt, finishedAt }) => finishedAt && !downAt && Date.parse(startedAt) >= (state.plannedAt ?? 0),
  );
  if (inVain.length < MAX_PAUSES_IN_VAIN) return undefined;
  return `The before-outage tasks have run ${MAX_PAUSES_IN_VAIN} times, and each time the last look after them held the change back, so the after-outage tasks ran. The execution's history says what held it. If the tasks cause that, as by raising an alarm, change them or the request.`;
}

/**
 * Opens the outage for a change that every check has passed. A wait means that the before-outage tasks run first, and
 * the step then runs once more. Undefined means that the call must follow at once.
 */
export async function beginOutage(step: Step<Discovered>, change: string): Promise<Waiting | undefined> {
  const { subject, place } = step.state;
  // A trial's copy has no users.
  if (!subject.named || subject.copy) return undefined;
  const held = await step.journal();
  const open = openOutage(held.current.outage);
  const isOwn = open && isSameAttempt(open, step.attempt);
  if (open && !isOwn && hasTasks(open)) throw new Error('an earlier outage has not been ended');
  const outage: Outage = isOwn
    ? open
    : {
        ...{ ...step.attempt, at: step.now, database: subject.named.key, region: place.region, change, runs: [] },
        before: pinnedTasks(step, 'before-outage'),
        after: pinnedTasks(step, 'after-outage'),
      };
  if (outage.before.length > 0 && outage.pausedAt === undefined) {
    await held.update({ outage });
    step.outageSignal = 'needs-tasks';
    return { summary: `Ready to ${change}, after ${nameTasks(outage.before)}.`, waitSeconds: 1 };
  }
  step.outageSignal = undefined;
  if (outage.isAnnounced) return undefined;
  await held.update({ outage: { ...outage, isAnnounced: true } });
  await tellInPassing(step, goingDownNotice(step.progress, step.attempt.execution, change));
  return undefined;
}

/** The outage as the journal holds it from the call on. If AWS refuses the call, the sender puts the former one back. */
export const withCall = (outage: Outage, at: number): Outage => ({
  ...outage,
  downAt: outage.downAt ?? at,
  lastCallAt: at,
  isUnderWay: true,
  backAt: undefined,
});
