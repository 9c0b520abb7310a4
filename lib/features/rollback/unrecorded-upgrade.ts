// An upgrade in place by a release whose journal kept nothing for a rollback. Its timing and its result may still tell.
import { type Database, keyOf, type Tree } from '../../core/databases/database';
import { isBelow, isSameVersion } from '../../core/databases/versions';
import type { RolloutResult } from '../../core/result';
import type { BeforeUpgrade } from '../../core/rollback';
import { SECOND } from '../../core/time';
import type { Timing } from '../../core/timing';
import type { Upgrades } from './decisions';

/** A database that was made after the upgrade only has the name of the one that was upgraded. */
const existedAt = ({ createdAt = 0 }: Database, time: number): boolean => createdAt <= time;

export function upgradesInResult({ named: root, databases }: Tree, result: RolloutResult): Upgrades | undefined {
  const { original, snapshots, trial, blueGreen } = result;
  const row = result.databases.find((found) => keyOf(found) === root.key);
  const at = Date.parse(row?.startedAt ?? '');
  if (!original || !row || trial || blueGreen || keyOf(original) !== root.key || !existedAt(root, at)) return undefined;
  if (!isSameVersion(row.to, root.version) || !isBelow(original.version, root.version)) return undefined;

  const { version, parameterGroup, optionGroup, instanceClass } = original;
  const shared = { version, target: root.version, at };
  const members = original.members.flatMap((member): [string, BeforeUpgrade][] => {
    const found = databases.get(keyOf({ region: root.region, kind: 'instance', id: member.id }));
    const settings = { parameterGroup: member.parameterGroup, instanceClass: member.instanceClass };
    return found ? [[found.key, { ...shared, ...settings, resourceId: found.resourceId }]] : [];
  });
  const settings = { parameterGroup, optionGroup, instanceClass };
  return {
    ...Object.fromEntries(members),
    [root.key]: { ...shared, ...settings, resourceId: root.resourceId, snapshot: snapshots[0] },
  };
}

export const isTimingOf = (root: Database, { of, to, at }: Timing): boolean =>
  of === 'rollout' && isSameVersion(to, root.version) && existedAt(root, Date.parse(at));

/** A minor replaces no group, so its timing tells all. A major's does not tell which groups the database had. */
export function upgradesInTiming(root: Database, { isMajor, from, at, seconds }: Timing): Upgrades | undefined {
  if (isMajor) return undefined;
  const { key, resourceId, version, groups } = root;
  // The timing is rounded to seconds, and the restore must not fall after the call.
  const startedAt = Date.parse(at) - (seconds + 1) * SECOND;
  const settings = { parameterGroup: groups.parameter?.name, optionGroup: groups.option?.name };
  return { [key]: { resourceId, version: from, target: version, at: startedAt, ...settings } };
}
