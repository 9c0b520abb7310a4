import type { Finding } from '../../core/errors';
import { isScriptDefinition } from '../../core/tasks/built-in-scripts';
import { ledgerKey } from '../../core/tasks/ledger';
import { stopCommand } from '../../core/tasks/outcome';
import { familyOfTask, revisionOf } from '../../core/tasks/task-spec';
import { type Draft, hasUpgradeLeft, type PlanContext } from '../../workflow/planning/draft';
import { hasUnfinishedUpgrade, nextDisruption } from '../../workflow/planning/plan';
import type { PlannedTask } from './decisions';

/**
 * A request that was written long ago, in a schedule, before a wait or before a retry, must not run an old revision
 * after a newer one. One that someone starts now may: that is a rollback.
 */
export function* overtakenTasks(
  due: readonly PlannedTask[],
  { state: { request, pauses }, ledger }: PlanContext,
): Generator<Finding> {
  const retriedAt = request.origin?.writtenAt ? Date.parse(request.origin.writtenAt) : undefined;
  const writtenAt = request.schedule ? 0 : (retriedAt ?? pauses.firstUnlockedAt ?? Infinity);
  const number = (arn: string): number => Number(arn.split(':').at(-1));
  for (const { spec, fingerprint } of due) {
    const entry = ledger.get(ledgerKey(spec));
    // The rollout that this one queued behind launched its task before the wait began, and ended it during the wait.
    const ranAt = entry?.last.outcome.is === 'succeeded' ? entry.last.endedAt : (entry?.success?.launchedAt ?? 0);
    if (!entry?.success || ranAt < writtenAt || request.force?.includes(spec.name)) continue;
    const [ran, wanted] = [entry.success.fingerprint.taskDefinition, fingerprint.taskDefinition];
    if (familyOfTask(ran) !== familyOfTask(wanted) || number(ran) <= number(wanted)) continue;
    yield {
      problem: `Task ${spec.name} would run ${revisionOf(wanted)}, but ${revisionOf(ran)} has run since this request was written.`,
      fix: `Name ${revisionOf(ran)} in the request or the schedule.`,
    };
  }
}

export function* tasksInDoubt(due: readonly PlannedTask[]): Generator<Finding> {
  for (const { name } of due.filter(({ isInDoubt }) => isInDoubt)) {
    yield {
      problem: `The outcome of the last run of task ${name} is unknown, so it may or may not have done its work.`,
      fix: `Check its log and the database. To run it again, add "force": ${JSON.stringify([name])}.`,
    };
  }
}

/** Nothing is upgraded, rebooted or launched beside a running task. It may be adopted if it comes before all of that. */
export function* tasksStillRunning(
  due: readonly PlannedTask[],
  draft: Draft,
  { runningTasks, state }: PlanContext,
): Generator<Finding> {
  const disrupts = hasUpgradeLeft(draft) || nextDisruption(draft.plan) !== undefined;
  const [first] = due;
  const comesFirst = { tasksBeforeUpgrade: !hasUnfinishedUpgrade(draft.plan), tasksOnGreen: true, tasks: !disrupts };
  const adopted = first && comesFirst[first.phase] ? first.adopts : undefined;
  // A built-in script is waited for instead.
  const others = runningTasks.filter(
    (task) => task !== adopted && !isScriptDefinition(task.fingerprint.taskDefinition),
  );
  for (const launch of disrupts || first ? others : []) {
    yield {
      problem: `Task ${launch.name}, from an earlier rollout, is still running against this database.`,
      fix: `Wait for it to end, or stop it: ${stopCommand(launch, state.place.region)}`,
    };
  }
}
