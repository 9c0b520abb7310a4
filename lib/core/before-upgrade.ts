import type { Database } from './databases/database';
import { isBelow } from './databases/versions';
import type { Journal } from './journal';
import type { BeforeUpgrade } from './rollback';

/**
 * For the journal, just before a call that upgrades some databases in place. A database that is part of the way to the
 * same target keeps its first entry, since a rollback undoes the whole rollout.
 */
export function withBeforeUpgrade(
  { beforeUpgrade = {}, snapshot }: Journal,
  databases: readonly Database[],
  target: string,
  now: number,
): Journal['beforeUpgrade'] {
  const entries = databases.map(({ key, resourceId, version, groups, instanceClass }): [string, BeforeUpgrade] => {
    const earlier = beforeUpgrade[key];
    if (earlier?.resourceId === resourceId && earlier.target === target && isBelow(earlier.version, version))
      return [key, earlier];
    const isSnapshotOfIt = snapshot?.resourceId === resourceId && snapshot.target === target;
    const settings = { parameterGroup: groups.parameter?.name, optionGroup: groups.option?.name, instanceClass };
    return [
      key,
      { resourceId, version, target, at: now, snapshot: isSnapshotOfIt ? snapshot.name : undefined, ...settings },
    ];
  });
  return { ...beforeUpgrade, ...Object.fromEntries(entries) };
}
