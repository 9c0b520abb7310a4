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
  Object.values(progress?.unfinished ?? {}).flatMap((sentence) =>
    sentence ? `${progress?.mayBeOutdated ? 'When last seen: ' : ''}${sentence}` : [],
  );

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
    // A redrive resumes from before the step that failed, and so may hold a change that has since failed.
    maintenance: seen.maintenance?.filter(({ status }) => status !== 'running'),
    plan: isOnlyPlanned ? plan : undefined,
    warnings: warningsAtEnd(progress, true),
  };
}

function summarize(progress: Progress): string {
  const { trial, database = '', tasks, maintenance, hasChanged } = progress;
  if (trial) return summarizeTrial(trial, database, tasks, maintenance);
  const sentences = [...describeWorkDone(progress), ...whyNoSwitchover(progress)];
  return sentences.join(' ') || (hasChanged ? 'Finished what an earlier rollout left.' : 'Nothing to do.');
}

/** For a rollout that worked on green, and succeeded without switching over to it. */
function whyNoSwitchover({ blueGreen, leavesSwitchoverToFleet, database, databases, maintenance }: Progress): string[] {
  if (leavesSwitchoverToFleet) return ['Green is ready, and the fleet switches over to it in the window.'];
  if (!blueGreen?.startedAt) return [];
  if (blueGreen.phase !== 'switched') return [`Made no switchover, because ${database} no longer needed one.`];
  const hasSeenIt = databases.some(({ status }) => status === 'upgraded') || maintenance?.length;
  return hasSeenIt ? [] : ['Something else switched over to green while this rollout waited.'];
}

/** Says only what this execution did, or saw to its end. */
export function describeWorkDone({ databases, tasks, region, maintenance, bake }: Progress): string[] {
  const upgraded = databases.filter(({ status }) => status === 'upgraded');
  const own = upgraded.filter(({ isAdopted }) => !isAdopted);
  const adopted = upgraded.filter(({ isAdopted }) => isAdopted);
  const ran = tasks.filter(({ status }) => status === 'succeeded').map(({ name }) => name);
  const rebooted = databases.filter(({ wasRebooted }) => wasRebooted).map((row) => labelOf(keyOf(row), region));
  return [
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
}
