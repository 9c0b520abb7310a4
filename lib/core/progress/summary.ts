import { keyOf, labelOf } from '../databases/database';
import { summarizeMaintenance } from '../maintenance';
import type { DatabaseResult, RolloutResult } from '../result';
import { formatList, pluralize, truncate } from '../text';
import { duration, MINUTE } from '../time';
import { type Progress, warningsAtEnd } from './progress';
import { summarizeTrial } from './trial-summary';

/** Some rows, by the version that each was last seen on. */
function byVersion(rows: readonly DatabaseResult[], homeRegion: string): [string, string[]][] {
  return [...new Set(rows.map(({ to }) => to))].map((version) => [
    version,
    rows.filter(({ to }) => to === version).map((row) => labelOf(keyOf(row), homeRegion)),
  ]);
}

/** "dev-replica on 13.3; dev on 13.2" */
export function describeVersions({ databases, region }: Progress): string {
  return byVersion(databases, region)
    .map(([version, names]) => `${formatList(names, 100)} on ${version}`)
    .join('; ');
}

export const describeUnfinished = (progress: Progress | undefined): string[] =>
  Object.values(progress?.unfinished ?? {}).flatMap((sentence) => sentence ?? []);

/**
 * Where things stand after a failure. It ends every cause.
 *
 * @param isChangeUnanswered A step that makes changes got no usable reply, so its last call may have taken effect.
 */
export function aftermath(progress: Progress | undefined, isChangeUnanswered: boolean): string {
  const when = progress?.mayBeOutdated ? 'when last seen' : 'now';
  const lines = progress?.targetVersion ? [`Versions ${when}: ${truncate(describeVersions(progress), 9000)}.`] : [];
  lines.push(...summarizeMaintenance(progress?.maintenance));
  if (progress?.snapshots.length) lines.push(`Snapshot from before the upgrade: ${formatList(progress.snapshots)}.`);
  lines.push(...describeUnfinished(progress));
  if (isChangeUnanswered)
    lines.push('The last call may have taken effect. The next run finds out, and does not repeat it.');
  else if (!progress?.hasChanged) lines.push('This execution changed nothing.');
  return lines.join('\n');
}

/** The fields of a progress that a result has too. */
export function resultFieldsOf(progress: Progress): Omit<RolloutResult, 'outcome'> & Pick<Progress, 'outcome'> {
  const {
    formatVersion,
    hasChanged,
    isSilent,
    isRoutine,
    fleetExecution,
    leavesSwitchoverToFleet,
    pause,
    mayBeOutdated,
    unfinished,
    advice,
    ...seen
  } = progress;
  return seen;
}

export function resultOf(progress: Progress): RolloutResult {
  const { outcome, summary, plan, ...seen } = resultFieldsOf(progress);
  const isOnlyPlanned = outcome === 'planned';
  const [named] = seen.databases;
  return {
    outcome: outcome ?? (progress.hasChanged ? 'changed' : 'unchanged'),
    summary: isOnlyPlanned || outcome === 'skipped' ? summary : summarize(progress),
    ...seen,
    engineVersion: seen.trial?.sourceVersion ?? named?.to,
    databases: seen.databases.map((row) =>
      isOnlyPlanned && row.status === 'waiting' ? { ...row, to: seen.targetVersion ?? row.to } : row,
    ),
    plan: isOnlyPlanned ? plan : undefined,
    warnings: warningsAtEnd(progress, true),
  };
}

/** Says only what this execution did, or saw to its end. */
function summarize({
  databases,
  tasks,
  region,
  hasChanged,
  trial,
  maintenance,
  blueGreen,
  leavesSwitchoverToFleet,
  bake,
  database = '',
}: Progress): string {
  if (trial) return summarizeTrial(trial, database, tasks, maintenance);
  const upgraded = databases.filter(({ status }) => status === 'upgraded');
  const own = upgraded.filter(({ isAdopted }) => !isAdopted);
  const adopted = upgraded.filter(({ isAdopted }) => isAdopted);
  const ran = tasks.filter(({ status }) => status === 'succeeded').map(({ name }) => name);
  const rebooted = databases.filter(({ wasRebooted }) => wasRebooted).map((row) => labelOf(keyOf(row), region));
  const sentences = [
    ...byVersion(
      databases.filter(({ status }) => status === 'rolled-back'),
      region,
    ).map(([version, names]) => `Rolled ${formatList(names, 3)} back to ${version}.`),
    ...(rebooted.length > 0 ? [`Rebooted ${formatList(rebooted, 3)}, which an earlier upgrade had left to do.`] : []),
    ...byVersion(adopted, region).map(
      ([version, names]) =>
        `Saw the upgrade of ${formatList(names, 3)} to ${version} through, which an earlier rollout began.`,
    ),
    ...byVersion(own, region).map(
      ([version, names]) => `Upgraded ${pluralize(names.length, 'database')} to ${version}.`,
    ),
    ...summarizeMaintenance(maintenance),
    ...(ran.length > 0 ? [`Ran ${formatList(ran)}.`] : []),
    ...(bake?.passedAt ? [`Baked for ${duration(bake.minutes * MINUTE)}.`] : []),
  ];
  if (leavesSwitchoverToFleet) sentences.push('Green is ready, and the fleet switches over to it in the window.');
  else if (blueGreen?.phase === 'ready')
    sentences.push(`Made no switchover, because ${database} no longer needed one.`);
  return sentences.join(' ') || (hasChanged ? 'Finished what an earlier rollout left.' : 'Nothing to do.');
}
