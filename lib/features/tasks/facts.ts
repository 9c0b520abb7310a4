import { describeClusters, describeTaskDefinition } from '../../aws/ecs';
import { describeSecrets } from '../../aws/secrets';
import type { Finding } from '../../core/errors';
import { accepts } from '../../core/request/defaults';
import { overrideFindings, secretFindings, taskFindings } from '../../core/tasks/launch-checks';
import { type TaskDefinition, taskSpecs } from '../../core/tasks/task-spec';
import { type Draft, hasUpgradeLeft, type PlanContext } from '../../workflow/planning/draft';
import { aimFindings, containerOverrides, otherHostFindings } from './aim';
import { planEachTask } from './decisions';
import { launchSettingsOf } from './launch-settings';
import { withLogs } from './logs';
import { draftTasks } from './plan';

/** Pins each task's revision, decides which run, and checks those that do. */
export async function planTasks(draft: Draft, context: PlanContext): Promise<Partial<Draft>> {
  const { aws, state } = context;
  const specs = taskSpecs(state.request);
  const where = `in ${state.place.region} of account ${state.place.account}`;
  const findings: Finding[] = [];

  const definitions = new Map<string, TaskDefinition>();
  for (const { name, taskDefinition } of specs) {
    const pinned = state.progress.tasks.find((row) => row.name === name)?.taskDefinition;
    const definition = await describeTaskDefinition(aws, pinned ?? taskDefinition);
    if (definition) definitions.set(name, definition);
    else
      findings.push({
        problem: `Task ${name} names the task definition ${taskDefinition}, which does not exist ${where}.`,
        fix: 'Register it, or correct taskDefinition.',
      });
  }
  const tasks = planEachTask(specs, definitions, draft, context);

  const clusters =
    specs.length > 0
      ? await describeClusters(
          aws,
          specs.map(({ cluster }) => cluster),
        )
      : undefined;
  for (const { spec, phase, runs, adopts } of tasks) {
    const definition = definitions.get(spec.name);
    if (!clusters?.has(spec.cluster))
      findings.push({
        problem: `The ECS cluster ${spec.cluster} does not exist ${where}.`,
        fix: 'Create it, or correct cluster.',
      });
    if (!definition || !runs || adopts) continue;
    const launch = launchSettingsOf(phase, draft, context);
    const { aim } = launch;
    findings.push(
      ...taskFindings(spec, definition, clusters?.get(spec.cluster), state.settings),
      ...overrideFindings(spec, containerOverrides(spec, definition, launch)),
      ...(aim ? aimFindings(spec, definition, aim) : []),
      ...(aim && !accepts(state.request, 'other-hosts') ? otherHostFindings(spec, definition, aim) : []),
    );
    if (hasUpgradeLeft(draft))
      findings.push(...secretFindings(spec.name, await describeSecrets(aws, definition.secrets)));
  }
  const drafted = draftTasks(tasks, draft, context);
  const progress = {
    ...drafted.progress,
    tasks: withLogs(drafted.progress?.tasks ?? [], specs, definitions, state.place.region),
  };
  return { ...drafted, progress, findings: [...findings, ...(drafted.findings ?? [])] };
}
