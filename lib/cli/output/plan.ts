import { describeStep } from '../../core/notices';
import { describeDowntime } from '../../core/progress/blue-green';
import type { DatabaseResult, PlanStep } from '../../core/result';
import { revisionOf } from '../../core/tasks/task-spec';
import { wayBackBefore } from '../../features/snapshot/restore-point';
import { sectionsAsMarkdown } from '../report/markdown';
import { parameterGroupsSection, wayBackSection } from '../report/plan-sections';
import type { Plan } from '../rollout/make-plan';
import { escapeMarkdown, fenced, markdownTable } from './markdown';
import { describeParameterGroups } from './parameter-groups';
import { versionsOf } from './progress';
import { describeRings, ringsAsMarkdown } from './rings';
import { type Line, styled } from './terminal';
import { drawTree } from './tree';

type Outline = Pick<
  Plan,
  'databases' | 'region' | 'targetVersion' | 'plan' | 'tasks' | 'parameterGroups' | 'warnings' | 'rings'
>;

const REMARKS: Partial<Record<DatabaseResult['status'], string>> = { 'given-up': 'left behind', upgraded: 'done' };

function treeOf({ databases, region, targetVersion }: Outline): string[] {
  return drawTree(databases, region, (row) => [versionsOf(row, targetVersion), REMARKS[row.status] ?? '']);
}

/** A step without its downtime, which has a place of its own. */
function sentenceOf(step: PlanStep, { tasks }: Outline): string {
  const task = step.action.endsWith('-task') ? tasks.find(({ name }) => name === step.name) : undefined;
  const name = task ? `${step.name} (${revisionOf(task.taskDefinition)})` : step.name;
  return `${describeStep({ ...step, name, downtime: undefined })}${step.isMajor ? ' This is a major upgrade.' : ''}`;
}

const paragraph = (lines: readonly Line[]): Line[] => (lines.length > 0 ? ['', ...lines] : []);

/** The tree, the steps with their downtime, and the warnings. */
export function describeOutline(outline: Outline): Line[] {
  const steps = (outline.plan ?? []).flatMap((step, index) => [
    `${String(index + 1).padStart(3)}. ${sentenceOf(step, outline)}`,
    ...(step.downtime ? [styled('yellow', `     Down: ${step.downtime}.`)] : []),
  ]);
  return [
    ...paragraph(treeOf(outline)),
    ...paragraph(describeRings(outline.rings)),
    ...paragraph(steps),
    ...describeParameterGroups(outline.parameterGroups),
    ...paragraph(outline.warnings.map((warning) => styled('yellow', `Warning: ${warning}`))),
  ];
}

export function describePlan(plan: Plan, caller: string): Line[] {
  const { account, region, request, error, cause = '', summary, notes } = plan;
  return [
    styled('bold', `Account ${account}, region ${region}`),
    styled('dim', `You are ${caller}${request?.roleArn ? `; the rollout assumes ${request.roleArn}` : ''}`),
    ...describeOutline(plan),
    ...paragraph(plan.estimate ? [`Downtime: ${plan.estimate.text}`] : []),
    ...paragraph(describeDowntime(plan.downtime)),
    ...paragraph(notes.map((note) => styled('dim', `Note: ${note}`))),
    '',
    ...(error
      ? [styled('red', `${summary} ${error}:`), ...cause.split('\n').map((line) => `  ${line}`)]
      : [styled('green', summary), ...(plan.pauses ?? [])]),
  ];
}

export function planAsMarkdown(plan: Plan): Line[] {
  const { account, region, error, cause = '', summary, warnings, notes } = plan;
  const subject = plan.database ?? (plan.rings ? 'the fleet' : 'tasks');
  const tree = treeOf(plan).map((line) => line.slice(2));
  const steps = (plan.plan ?? []).map((step, index) => [
    `${index + 1}`,
    sentenceOf(step, plan),
    step.downtime ?? 'nothing',
  ]);
  const remarks = [
    ...(plan.estimate ? [`**Downtime:** ${escapeMarkdown(plan.estimate.text)}`] : []),
    ...warnings.map((warning) => `**Warning:** ${escapeMarkdown(warning)}`),
    ...[...describeDowntime(plan.downtime), ...(plan.pauses ?? []), ...notes].map(escapeMarkdown),
  ];
  return [
    `### Rollout plan: ${escapeMarkdown(subject)}`,
    '',
    `**${escapeMarkdown(summary)}** Account ${account}, region ${region}.`,
    ...paragraph(error ? fenced('text', [`${error}:`, cause]) : []),
    ...paragraph(tree.length > 0 ? fenced('text', tree) : []),
    ...ringsAsMarkdown(plan.rings),
    ...paragraph(steps.length > 0 ? markdownTable(['', 'Step', 'Down meanwhile'], steps) : []),
    ...paragraph(remarks.map((remark) => `- ${remark}`)),
    ...sectionsAsMarkdown([parameterGroupsSection(plan.parameterGroups), wayBackSection(wayBackBefore(plan))], 4),
  ];
}
