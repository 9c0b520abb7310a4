// Which way back a rollout has, or would have.
import { keyOf } from '../../core/databases/database';
import type { Original } from '../../core/databases/original';
import { isSameMajor } from '../../core/databases/versions';
import type { RolloutResult } from '../../core/result';
import { formatList } from '../../core/text';
import { type WayBack, withoutSteps } from '../../core/way-back';
import { isSnapshotFrom } from './decisions';
import { wayBack } from './way-back';

type Rollout = Pick<RolloutResult, 'original' | 'databases' | 'snapshots' | 'targetVersion' | 'plan'>;

function wayBackTo(original: Original, target: string, points: Parameters<typeof wayBack>[1]): WayBack {
  const { engine, version } = original;
  const found = wayBack(original, points);
  if (!engine.startsWith('aurora') || !isSameMajor(engine, version, target)) return found;
  if (engine === 'aurora-postgresql')
    return withoutSteps(
      'There is no way back: Aurora PostgreSQL cannot return to an earlier minor, even by a restore.',
    );
  const doubt =
    'Aurora may restore onto a later minor than the one of that time. Look at the version before the renames.';
  return { ...found, cautions: [doubt, ...found.cautions] };
}

/** For a plan. Undefined if it leaves the primary's version alone. */
export function wayBackBefore({ original, plan = [], targetVersion = '' }: Rollout): WayBack | undefined {
  if (!original) return undefined;
  const snapshot = plan.some(({ action }) => action === 'snapshot') ? 'SNAPSHOT' : undefined;
  const found = wayBackTo(original, targetVersion, { time: 'UPGRADE-START', snapshot });
  const note =
    'After the rollout, "rds-rollout report EXECUTION" has these commands with the words in capitals filled in.';
  return found.steps.length > 0 ? { ...found, cautions: [...found.cautions, note] } : found;
}

/** For an execution, however it ended. Undefined if it has nothing to do with an upgrade. */
export function wayBackAfter({ original, databases, snapshots, targetVersion = '' }: Rollout): WayBack | undefined {
  const begun = databases.filter(({ startedAt }) => startedAt);
  if (!original) {
    if (!begun.some(({ depth }) => depth === 0) && snapshots.length === 0) return undefined;
    const snapshot = snapshots.length > 0 ? ` The snapshot to restore is ${formatList(snapshots)}.` : '';
    return withoutSteps(
      `This execution has no record of the database's groups and network from before the upgrade.${snapshot} ` +
        'If an earlier execution began the upgrade, its report has the commands.',
    );
  }

  const { id, version } = original;
  const primary = databases.find((row) => keyOf(row) === keyOf(original));
  // A step that fails leaves no record, so the upgrade may have been sent although it was not seen to start.
  const time = primary?.startedAt;
  const snapshot = snapshots.findLast((name) => isSnapshotFrom(name, original, time));
  const replicas = time ? [] : begun.map((row) => row.id);
  const unchanged =
    `${id} was last seen on ${version}.` +
    (replicas.length > 0 ? ` To take ${formatList(replicas, 5)} back, create them anew from it.` : '');
  if (!time && !snapshot) return withoutSteps(unchanged);
  const found = wayBackTo(original, targetVersion, { time, snapshot });
  if (primary?.to !== version) return found;
  return { ...found, summary: `${unchanged} If it stays there, it needs no way back. ${found.summary}` };
}
