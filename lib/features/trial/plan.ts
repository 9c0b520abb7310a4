import { primaryOf, type Tree } from '../../core/databases/database';
import { isBelow, isSameMajor } from '../../core/databases/versions';
import type { PlanStep } from '../../core/result';
import { pluralize } from '../../core/text';
import type { Draft } from '../../workflow/planning/draft';
import { stepsOf } from '../../workflow/planning/plan';
import type { Requested } from '../../workflow/state';
import type { WorkName } from '../../workflow/work';
import { copyFindings, emptyTrialFindings, trialWarnings } from './checks';
import { type CopyWork, describeOrigin, inRealRun, optionsOf } from './decisions';

/** What the copy goes through: the versions of the real path that its source has not reached. */
function upgradesOfCopy({ upgrade }: Draft, tree: Tree): PlanStep[] {
  const { version, engine } = primaryOf(tree);
  const path = (upgrade?.upgradePath.versionSteps ?? [])
    .map((step) => step.version)
    .filter((to) => isBelow(version, to));
  return path.map((to, index) => {
    const from = path[index - 1] ?? version;
    return { action: 'upgrade', name: 'the copy', from, to, isMajor: !isSameMajor(engine, from, to) };
  });
}

/** Turns the plan for production into the plan of a trial, whose one item is the copy. The copy then gets its own plan. */
export function draftTrial(real: Draft, tree: Tree, work: CopyWork, { request, settings }: Requested): Partial<Draft> {
  const { spec } = work;
  const { databases = [], targetVersion, tasks = [] } = real.progress;
  const progress = {
    databases: databases.map((row) => ({ ...row, status: 'unchanged' as const })),
    targetVersion,
    tasks,
  };
  const findings = [...real.findings, ...copyFindings(tree, spec, settings), ...emptyTrialFindings(request)];
  const upgrades = upgradesOfCopy(real, tree);
  const { key, writer = key } = primaryOf(tree);
  const newClasses = real.upgrade?.upgradePath.newClasses;
  const newClass = newClasses?.get(key) ?? newClasses?.get(writer);
  if (newClass)
    upgrades.splice(Math.min(newClass.stepsBefore, upgrades.length), 0, {
      action: 'resize',
      name: 'the copy',
      from: newClass.from,
      to: newClass.to,
    });
  if (upgrades.length === 0 && !tasks.some(({ status }) => status === 'waiting'))
    return { tree, progress, findings, warnings: real.warnings };

  const checks = real.plan.filter(({ name }) => name === 'scriptsBeforeTrial');
  const { keepHours = 0 } = optionsOf(request);
  const kept = keepHours > 0 ? `${pluralize(keepHours, 'hour')} after the trial ends` : 'when the trial ends';
  const stepsNamed = (...names: WorkName[]): PlanStep[] =>
    stepsOf(real.plan.filter(({ name }) => names.includes(name)));
  const steps: PlanStep[] = [
    { action: 'restore-copy', name: describeOrigin(spec) },
    ...stepsNamed('tasksBeforeUpgrade', 'parameterGroups'),
    ...upgrades,
    ...stepsNamed('scriptsAfterUpgrade', 'tasks'),
    { action: 'delete-copy', name: 'the copy', why: `${kept}, however it ends` },
  ];
  return {
    tree,
    progress,
    findings,
    warnings: [
      ...trialWarnings(tree, spec, request, checks.length > 0 && (request.scripts?.includes('precheck') ?? true)),
      ...real.warnings.flatMap(inRealRun),
    ],
    plan: [...checks, { name: 'copy', steps, work: { ...work, instanceClass: newClass?.to } }],
  };
}
