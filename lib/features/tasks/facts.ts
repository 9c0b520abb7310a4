import { describeClusters, describeTaskDefinition } from '../../aws/ecs';
import { describeSecrets } from '../../aws/secrets';
import type { Finding } from '../../core/errors';
import { isAroundOutage } from '../../core/outage';
import { accepts } from '../../core/request/defaults';
import { overrideFindings, secretFindings, taskFindings } from '../../core/tasks/launch-checks';
import { type TaskDefinition, taskSpecs } from '../../core/tasks/task-spec';
import { type Draft, greenOf, hasUpgradeLeft, type PlanContext } from '../../workflow/planning/draft';
import { widestDisruption } from '../../workflow/planning/plan';
import { aimFindings, containerOverrides, otherHostFindings } from './aim';
import { type PlannedTask, planEachTask } from './decisions';
import { launchSettingsOf } from './launch-settings';
import { withLogs } from './logs';
import { draftOutageTasks } from './outage/plan';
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
  const inTurn = specs.filter((spec) => !isAroundOutage(spec));
  const tasks = planEachTask(inTurn, definitions, draft, context);
  const aroundOutages = specs.filter(isAroundOutage);
  const outage = draftOutageTasks(aroundOutages, definitions, draft, context);
  // Once anything is paused, it is too late to find that a task cannot be launched. A trial checks for the real run.
  const mayDisrupt = widestDisruption(draft.plan) !== undefined;
  const checked: (Pick<PlannedTask, 'spec' | 'runs'> & Partial<PlannedTask>)[] = [
    ...tasks,
    ...aroundOutages.map((spec) => ({ spec, runs: mayDisrupt })),
  ];

  const clusters =
    specs.length > 0
      ? await describeClusters(
          aws,
          specs.map(({ cluster }) => cluster),
        )
      : undefined;
  for (const { spec, phase, runs, adopts } of checked) {
    const definition = definitions.get(spec.name);
    if (!clusters?.has(spec.cluster))
      findings.push({
        problem: `The ECS cluster ${spec.cluster} does not exist ${where}.`,
        fix: 'Create it, or correct cluster.',
      });
    if (!definition || !runs || adopts) continue;
    const launch = phase ? launchSettingsOf(phase, draft, context) : {};
    const { aim } = launch;
    findings.push(
      ...taskFindings(spec, definition, clusters?.get(spec.cluster), state.settings),
      ...overrideFindings(spec, containerOverrides(spec, definition, launch)),
      ...(aim ? aimFindings(spec, definition, aim) : []),
      ...(aim && !accepts(state.request, 'other-hosts') ? otherHostFindings(spec, definition, aim) : []),
    );
    if (hasUpgradeLeft(draft) || greenOf(draft) || !phase)
      findings.push(...secretFindings(spec.name, await describeSecrets(aws, definition.secrets)));
  }
  const drafted = draftTasks(tasks, draft, context);
  const unordered = [...(drafted.progress?.tasks ?? []), ...outage.rows];
  const rows = specs.flatMap(({ name }) => unordered.filter((row) => row.name === name));
  const progress = {
    ...drafted.progress,
    tasks: withLogs(rows, specs, definitions, state.place.region),
  };
  return {
    ...drafted,
    progress,
    plan: [...(drafted.plan ?? []), ...outage.plan],
    findings: [...findings, ...(drafted.findings ?? [])],
    warnings: [...(drafted.warnings ?? []), ...outage.warnings],
  };
}
