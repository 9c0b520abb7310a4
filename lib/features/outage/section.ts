import { paragraphs, type Section, table } from '../../core/document/document';
import { lengthIn, statusIn, timeBetween, utc, type View } from '../../core/document/view';
import { nameTasks, type OutageResult } from '../../core/outage';

function describeOutage({ change, startedAt, downAt, finishedAt, tasks }: OutageResult): string | undefined {
  const resumed = tasks.filter(({ when, status }) => when === 'after-outage' && status === 'succeeded');
  if (!finishedAt || resumed.length === 0) return undefined;
  const what = downAt ? `The outage to ${change} took` : `The call to ${change} was not made, after a pause of`;
  return `${what} ${timeBetween(startedAt, finishedAt)} with its tasks, and ended with ${nameTasks(resumed)}.`;
}

export function outagesSection(view: View): Section | undefined {
  const { outages = [] } = view.rollout;
  if (view.moment !== 'afterwards' || outages.length === 0) return undefined;
  const rows = outages.flatMap(({ change, downAt, backAt, tasks }) => {
    const rowsAt = (moment: string): string[][] =>
      tasks
        .filter(({ when }) => when === moment)
        .map((task) => [utc(task.startedAt), `task ${task.name}`, statusIn(view, task.status), lengthIn(view, task)]);
    const call = downAt && [
      utc(downAt),
      change,
      backAt ? 'the writer served again' : 'the writer was not seen to serve',
      lengthIn(view, { startedAt: downAt, finishedAt: backAt }),
    ];
    return [...rowsAt('before-outage'), ...(call ? [call] : []), ...rowsAt('after-outage')];
  });
  return {
    title: 'Around the outage',
    blocks: paragraphs(...outages.map(describeOutage)),
    details: table(['Began', 'What', 'Outcome', 'Took'], rows),
  };
}
