import { lastSegment } from '../../core/arn';
import { list, paragraphs, type Section, table } from '../../core/document/document';
import { lengthIn, type SeenTask, statusIn, type View } from '../../core/document/view';
import { revisionOf } from '../../core/tasks/task-spec';

function logsOf({ name, taskArn, logs = [] }: SeenTask): string[] {
  if (!taskArn) return [];
  if (logs.length === 0) return [`${name} ran as ${taskArn}. Its task definition says where it logs.`];
  return logs.map(({ region, group, streamPrefix }) => {
    const stream = streamPrefix ? `, stream ${streamPrefix}/${lastSegment(taskArn)}` : '';
    return `The log of ${name}: group ${group} in ${region}${stream}`;
  });
}

const coverageOf = ({ script, coverage = [] }: SeenTask): string[] =>
  coverage.map((text) => `Coverage of ${script}: ${text}`);

/** Tasks that are still to run are steps of the plan, so a plan has no such section. */
export function tasksSection(view: View): Section | undefined {
  const { moment, rollout, hasStopped } = view;
  const { tasks } = rollout;
  const title = 'Tasks';
  if (moment === 'plan') return undefined;
  if (moment === 'approval') {
    const passed = tasks.filter(({ status }) => status === 'succeeded');
    const sentences = passed.map(
      (task) => `Task ${task.name} (${revisionOf(task.taskDefinition)}) has passed, in ${lengthIn(view, task)}.`,
    );
    return { title, blocks: paragraphs(...sentences, ...passed.flatMap(coverageOf)) };
  }
  const skipped = hasStopped ? [] : tasks.filter(({ status }) => status === 'skipped');
  const rows = tasks
    .filter((task) => !skipped.includes(task))
    .map((task) => [
      task.name,
      revisionOf(task.taskDefinition),
      statusIn(view, task.status),
      lengthIn(view, task),
      task.why,
    ]);
  return {
    title,
    blocks: paragraphs(...skipped.map(({ name, why }) => `Skipped ${name}: ${why}.`), ...tasks.flatMap(coverageOf)),
    details: [...table(['Task', 'Definition', 'Status', 'Took', 'Why'], rows), ...list(tasks.flatMap(logsOf))],
  };
}
