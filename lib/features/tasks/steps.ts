import { taskSpecs } from '../../core/tasks/task-spec';
import type { Step } from '../../workflow/step';
import { defineWork, done, donePreparing, type WorkOutcome } from '../../workflow/work-step';
import type { TasksWork } from './decisions';
import { outageSteps } from './outage/steps';
import { continueTask } from './run-task-step';

/** Takes the tasks as far as they can go now. Undefined once they have all succeeded. */
async function runTasks(work: TasksWork, step: Step): Promise<WorkOutcome<TasksWork> | undefined> {
  const specs = taskSpecs(step.state.request);
  for (const spec of work.names.flatMap((name) => specs.filter((task) => task.name === name))) {
    if (step.progress.tasks.some(({ name, status }) => name === spec.name && status === 'succeeded')) continue;
    const wait = await continueTask({ step, spec, work });
    if (wait) return wait;
  }
  return undefined;
}

const ALL_SUCCEEDED = 'Every task has succeeded.';

export const steps = {
  ...outageSteps,
  tasksBeforeUpgrade: defineWork(
    'tasksBeforeUpgrade',
    async (work, step) => (await runTasks(work, step)) ?? donePreparing(step, ALL_SUCCEEDED),
    { prepares: true },
  ),
  tasksOnGreen: defineWork('tasksOnGreen', async (work, step) => (await runTasks(work, step)) ?? done(ALL_SUCCEEDED)),
  tasks: defineWork('tasks', async (work, step) => (await runTasks(work, step)) ?? done(ALL_SUCCEEDED)),
};
