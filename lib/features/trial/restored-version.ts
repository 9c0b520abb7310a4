// RDS upgrades a database on a deprecated version as it restores it, so a copy may not start where production is.
import { isBelow } from '../../core/databases/versions';
import type { Progress } from '../../core/progress/progress';
import type { RolloutRequest } from '../../core/request/schema';

/** Whether a copy that RDS brought up on `version` still has an upgrade, or a task that needs none, to go through. */
export function hasAnythingToTry(
  version: string,
  { targetVersion, tasks: rows }: Pick<Progress, 'targetVersion' | 'tasks'>,
  { tasks = [] }: RolloutRequest,
): boolean {
  const isDue = (name: string): boolean => rows.some((row) => row.name === name && row.status === 'waiting');
  return (
    (targetVersion !== undefined && isBelow(version, targetVersion)) ||
    tasks.some(({ name, when }) => when !== 'before-upgrade' && isDue(name))
  );
}
