// RDS upgrades a database on a deprecated version as it restores it, so a copy may not start where production is.
import { isBelow } from '../../core/databases/versions';
import type { Progress } from '../../core/progress/progress';
import type { RolloutRequest } from '../../core/request/schema';

/** Whether a copy that RDS brought up on `version` still has an upgrade, a new class or a task to go through. */
export function hasAnythingToTry(
  { sourceVersion, version, newClass }: { sourceVersion: string; version: string; newClass?: string },
  { targetVersion, tasks: rows }: Pick<Progress, 'targetVersion' | 'tasks'>,
  { tasks = [] }: RolloutRequest,
): boolean {
  // A copy that is past the target would pass on a version that production neither has nor gets.
  if (targetVersion && isBelow(sourceVersion, targetVersion) && isBelow(targetVersion, version)) return false;
  const isDue = (name: string): boolean => rows.some((row) => row.name === name && row.status === 'waiting');
  return (
    newClass !== undefined ||
    (targetVersion !== undefined && isBelow(version, targetVersion)) ||
    tasks.some(({ name, when }) => when !== 'before-upgrade' && isDue(name))
  );
}
