// Which tasks run, and when.
import { digest } from '../../core/digest';
import type { TaskResult } from '../../core/result';
import type { TaskAim } from '../../core/tasks/aim';
import {
  decideTasks,
  type Fingerprint,
  hasPassedIn,
  type Launch,
  type LedgerEntry,
  ledgerKey,
  type PinnedTask,
  type TaskDecision,
} from '../../core/tasks/ledger';
import { movingImageOf, overridesDigest, type TaskDefinition, type TaskSpec } from '../../core/tasks/task-spec';
import { iso } from '../../core/time';
import { ledgerIdOf } from '../../workflow/ledger-id';
import { type Draft, greenOf, hasUpgradeLeft, type PlanContext } from '../../workflow/planning/draft';

export type Phase = 'tasksBeforeUpgrade' | 'tasksOnGreen' | 'tasks';

/** Tasks that run one after another. */
export interface TasksWork {
  names: string[];
  /** A success of this execution that ended before this does not count. */
  notBefore: number;
  /** Added to the environment of their work containers. */
  variables?: Record<string, string>;
  aim?: TaskAim;
  /** The database that they run against, where that is not yet the one that bears the name. */
  against?: Pick<Fingerprint, 'resourceId' | 'engineVersion'>;
  /** The task that is being watched. */
  running?: Launch;
}

export interface PlannedTask extends PinnedTask, TaskDecision {
  phase: Phase;
  /** It is running already, launched by an earlier execution. */
  adopts?: Launch;
}

export function fingerprintOf(spec: TaskSpec, taskDefinition: string, against: TasksWork['against']): Fingerprint {
  return { taskDefinition, overrides: overridesDigest(spec), ...against };
}

function phaseOf({ when }: TaskSpec, draft: Draft): Phase {
  if (when === 'before-upgrade') return 'tasksBeforeUpgrade';
  return when === 'before-switchover' && greenOf(draft) ? 'tasksOnGreen' : 'tasks';
}

/** The database as each phase will find it. */
export function databaseIn(phase: Phase, draft: Draft): TasksWork['against'] {
  const { tree, upgrade, progress } = draft;
  if (!tree) return {};
  const { resourceId, version } = tree.named;
  // A rollback gives the name to another database, whose resource id may not be known yet.
  if (phase === 'tasks' && progress.rollback?.phase === 'planned') return { engineVersion: progress.rollback.to };
  const isUpgraded =
    phase !== 'tasksBeforeUpgrade' && ['waiting', 'upgrading'].includes(progress.databases?.[0]?.status ?? '');
  return {
    resourceId: phase === 'tasksOnGreen' ? greenOf(draft)?.resourceId : resourceId,
    engineVersion: isUpgraded || phase === 'tasksOnGreen' ? upgrade?.upgradePath.target : version,
  };
}

/**
 * Every task of the request, in the order in which they would run.
 *
 * @param definitions Each task's task definition, by the task's name.
 */
export function planEachTask(
  specs: readonly TaskSpec[],
  definitions: ReadonlyMap<string, TaskDefinition>,
  draft: Draft,
  context: PlanContext,
): PlannedTask[] {
  const { state, ledger, run, runningTasks } = context;
  const ordered = specs.toSorted(
    (a, b) => Number(b.when === 'before-switchover') - Number(a.when === 'before-switchover'),
  );
  return (['tasksBeforeUpgrade', 'tasksOnGreen', 'tasks'] as const).flatMap((phase) => {
    const all = ordered
      .filter((spec) => phaseOf(spec, draft) === phase)
      .map((spec): PinnedTask => {
        const definition = definitions.get(spec.name);
        return {
          spec,
          fingerprint: fingerprintOf(spec, definition?.arn ?? spec.taskDefinition, databaseIn(phase, draft)),
          movingImage: definition && movingImageOf(spec, definition),
          testsGreen: spec.when === 'before-switchover' && state.request.strategy === 'blue-green',
        };
      });
    const tasks = all.filter((task) => !whyLeftOut(task, phase, draft, context));
    const adoptable = tasks.map(({ spec, fingerprint }) =>
      runningTasks.find(
        (launch) =>
          launch.ledgerId === ledgerIdOf(state) &&
          ledgerKey(launch) === ledgerKey(spec) &&
          digest(launch.fingerprint, 32) === digest(fingerprint, 32),
      ),
    );
    const resumeAt = adoptable.findIndex(Boolean);
    const decisions =
      phase === 'tasksBeforeUpgrade'
        ? tasks.map(({ spec }, index) => decideBeforeUpgrade(spec.name, index - resumeAt, draft, context))
        : decideTasks(tasks, { ledger, force: state.request.force ?? [], execution: run.execution, resumeAt });
    return all.map((task) => {
      const index = tasks.indexOf(task);
      const why = whyLeftOut(task, phase, draft, context);
      const decision = why ? { name: task.spec.name, runs: false, why } : (decisions[index] as TaskDecision);
      return {
        ...task,
        ...decision,
        phase,
        adopts: decision.runs && index === resumeAt ? adoptable[index] : undefined,
      };
    });
  });
}

/** Why a task does not run, whatever `force` says. */
function whyLeftOut(
  task: PinnedTask,
  phase: Phase,
  draft: Draft,
  { state, ledger, run }: PlanContext,
): string | undefined {
  const { spec, testsGreen } = task;
  const entry = ledger.get(ledgerKey(spec));
  if (phase === 'tasksOnGreen' || hasPassedIn(entry, task, run.execution)) return undefined;
  if (testsGreen) return 'it runs only on green, and there is none';
  if (state.subject.copy && !spec.hostVariable) return 'it has no hostVariable, so it cannot be aimed at the copy';
  // A schedule without runTasks keeps the tasks that guard an upgrade, and only for an upgrade.
  const { schedule } = state.request;
  const isUpgrading =
    hasUpgradeLeft(draft) || greenOf(draft) || draft.progress.databases?.some(({ status }) => status === 'upgraded');
  const guardsNothing = schedule && !schedule.runTasks && !isUpgrading && !entry?.unfinished;
  return guardsNothing ? 'nothing is to be upgraded' : undefined;
}

/**
 * These tasks run whatever the ledger says: once before this execution's first upgrade, and again if it pauses before that.
 *
 * @param afterAdopted How many places it comes after a task that is running already.
 */
function decideBeforeUpgrade(name: string, afterAdopted: number, draft: Draft, { state }: PlanContext): TaskDecision {
  const hasBegun = state.progress.databases.some(({ startedAt, isAdopted }) => startedAt && !isAdopted);
  if (hasBegun || state.polling.finishedWork.includes('tasksBeforeUpgrade'))
    return { name, runs: false, why: 'it runs only before the first change' };
  // A green that only changes classes replicates as any other does, so it needs the same checks first.
  const green = greenOf(draft);
  if (!hasUpgradeLeft(draft) && !green) return { name, runs: false, why: 'nothing is to be upgraded' };
  if (green && green.stage !== 'to-create') return { name, runs: false, why: 'green has been made already' };
  if (afterAdopted < 0) return { name, runs: false, why: 'it ran before the task that is still running' };
  return {
    name,
    runs: true,
    why: afterAdopted === 0 ? 'it was already running, and was adopted' : 'it runs before every upgrade',
  };
}

export function successOf({ last: { launch, endedAt } }: LedgerEntry): Partial<TaskResult> {
  return {
    status: 'succeeded',
    why: launch.why,
    taskArn: launch.taskArn,
    startedAt: iso(launch.at),
    finishedAt: iso(endedAt),
  };
}

/** A task's row in the result. One that this execution has already run shows that run. */
export function rowOf(task: PlannedTask, { state, ledger, run, journal }: PlanContext): TaskResult {
  const { spec, fingerprint, runs, why, testsGreen } = task;
  const entry = ledger.get(ledgerKey(spec));
  // The ledger keeps only the latest run, which may be that of another rollout while this one waited.
  const ran = state.progress.tasks.find(({ name, status }) => name === spec.name && status === 'succeeded');
  // A pass on another green must not read as a test of the green that waits, or that has become production.
  const isAboutGreen =
    task.phase === 'tasksOnGreen' ||
    journal.blueGreen?.plan.members.every(({ blueResourceId }) => blueResourceId !== fingerprint.resourceId);
  const isUntested = testsGreen && isAboutGreen && entry?.success?.fingerprint.resourceId !== fingerprint.resourceId;
  if (ran && !runs && !isUntested && !hasPassedIn(entry, task, run.execution)) return ran;
  return {
    name: spec.name,
    taskDefinition: fingerprint.taskDefinition,
    status: runs ? 'waiting' : 'skipped',
    why,
    ...(!runs && hasPassedIn(entry, task, run.execution) && successOf(entry)),
  };
}
