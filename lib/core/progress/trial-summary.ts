import type { MaintenanceResult } from '../maintenance';
import type { TaskResult } from '../result';
import { formatList, pluralize } from '../text';
import { duration, SECOND } from '../time';
import type { TrialResult } from '../trial-result';

export function describeCopysFate({ copy, keepHours, endpoint }: TrialResult): string {
  const address = endpoint ? `, at ${endpoint},` : '';
  return keepHours > 0
    ? `The copy ${copy}${address} is kept for ${pluralize(keepHours, 'hour')}, and then deleted.`
    : `The copy ${copy} is being deleted.`;
}

function timed({ name, startedAt, finishedAt }: TaskResult): string {
  return startedAt && finishedAt ? `${name} in ${duration(Date.parse(finishedAt) - Date.parse(startedAt))}` : name;
}

export function summarizeTrial(
  trial: TrialResult,
  database: string,
  tasks: readonly TaskResult[],
  maintenance: readonly MaintenanceResult[] = [],
): string {
  const upgrades = trial.upgrades.map(({ to, seconds }) => `to ${to} in ${duration(seconds * SECOND)}`);
  const ran = tasks.filter(({ status }) => status === 'succeeded').map(timed);
  const leftOut = tasks.filter(({ status }) => status === 'skipped').map(({ name }) => name);
  return [
    `The trial passed, on a copy of ${database}.`,
    ...(trial.restoredVersion
      ? [
          `RDS brought the copy up on ${trial.restoredVersion}, so nothing was tried on or from ${trial.sourceVersion}, which ${database} runs.`,
        ]
      : []),
    ...(upgrades.length > 0 ? [`Upgraded it ${formatList(upgrades)}.`] : []),
    ...maintenance.flatMap(({ status, to, startedAt, finishedAt = startedAt }) =>
      status === 'done' ? `Resized it to ${to} in ${duration(Date.parse(finishedAt) - Date.parse(startedAt))}.` : [],
    ),
    ...(ran.length > 0 ? [`Ran ${formatList(ran, 5)}.`] : []),
    ...(leftOut.length > 0 ? [`Left out: ${formatList(leftOut, 5)}.`] : []),
    describeCopysFate(trial),
  ].join(' ');
}
