import { type Database, lookUp, needsWriter, primaryOf, type Tree } from '../../core/databases/database';
import type { PlanStep } from '../../core/result';
import { MINUTE } from '../../core/time';
import { beforeStart } from '../../core/warnings';
import { fitsInHistory, pollsReservedForTasks } from '../../workflow/pacing';
import { type Delay, type Draft, greenOf, type PlanContext } from '../../workflow/planning/draft';
import { PLANNED_LATER, type PlanItem, ROUND } from '../../workflow/planning/plan';
import { overtakenTasks, tasksInDoubt, tasksStillRunning } from './checks';
import { databaseIn, type Phase, type PlannedTask, rowOf, type TasksWork } from './decisions';
import { launchSettingsOf } from './launch-settings';

/** Terraform creates a cluster's instances straight after the cluster, so a writer that is coming shows soon. */
const NEW_WRITER_MS = 30 * MINUTE;

/** What the tasks add to a plan: an item for each phase, and their rows. */
export function draftTasks(tasks: readonly PlannedTask[], draft: Draft, context: PlanContext): Partial<Draft> {
  const { request } = context.state;
  const due = tasks.filter(({ runs }) => runs);
  const rows = (request.tasks ?? []).flatMap(({ name }) =>
    tasks.filter((task) => task.name === name).map((task) => rowOf(task, context)),
  );
  const phases = [...new Set(tasks.map(({ phase }) => phase))];
  const tree = due.length > 0 ? draft.tree : undefined;
  return {
    progress: { tasks: rows },
    plan: phases.map((phase) =>
      itemFor(
        phase,
        tasks.filter((task) => task.phase === phase),
        draft,
        context,
      ),
    ),
    needed: tree ? servingTasks(tree) : [],
    delays: tree ? waitForWriter(tree) : [],
    findings: [...overtakenTasks(due, context), ...tasksInDoubt(due), ...tasksStillRunning(due, draft, context)],
    warnings: fitsInHistory(pollsReservedForTasks(request, rows))
      ? []
      : [
          beforeStart(
            'If every task ran until its timeout, the execution would end with HistoryFull. Starting it again would adopt the running task.',
          ),
        ],
  };
}

function itemFor(phase: Phase, tasks: readonly PlannedTask[], draft: Draft, context: PlanContext): PlanItem {
  const round = phase === 'tasks' ? ROUND.last : ROUND.first;
  const due = tasks.filter(({ runs }) => runs);
  if (due.length === 0)
    return { name: phase, round, steps: tasks.map(({ name, why }) => ({ action: 'skip-task', name, why })) };
  const steps = tasks.map(({ name, runs, why }): PlanStep => ({ action: runs ? 'run-task' : 'skip-task', name, why }));
  const work = workFor(phase, due, draft, context);
  if (phase !== 'tasksOnGreen') return { name: phase, round, steps, work };
  // Nobody is asked to approve a switchover, and no window is waited for, until green has passed its tasks.
  const summary = 'The checks passed, and green is ready.';
  return { name: phase, steps, work: greenOf(draft)?.aim ? work : PLANNED_LATER, thenPlanAgain: true, summary };
}

function workFor(phase: Phase, due: readonly PlannedTask[], draft: Draft, context: PlanContext): TasksWork {
  return {
    names: due.map(({ name }) => name),
    // A test that is due on green again has passed, if at all, on a green that has since been replaced.
    notBefore: phase === 'tasks' ? 0 : context.now,
    ...launchSettingsOf(phase, draft, context),
    against: phase === 'tasksOnGreen' ? databaseIn(phase, draft) : undefined,
  };
}

/** Tasks need the named database and its writer, and no replica or reader. */
function servingTasks(tree: Tree): Database[] {
  const primary = primaryOf(tree);
  return lookUp(tree.databases, [primary.key, primary.writer]);
}

function waitForWriter(tree: Tree): Delay[] {
  const primary = primaryOf(tree);
  const { id, writer = '' } = primary;
  if (!needsWriter(primary) || tree.databases.has(writer)) return [];
  const finding = {
    problem: `The cluster ${id} has no writer instance for the tasks to use.`,
    fix: 'Add an instance to it.',
  };
  return [{ condition: `${id} has no writer yet`, limitMs: NEW_WRITER_MS, finding }];
}
