import { primaryOf } from '../../core/databases/database';
import type { Finding } from '../../core/errors';
import type { Settings } from '../../core/settings';
import { SQL_ENGINES } from '../../core/tasks/sql-task-names';
import { beforeStart, type Warning } from '../../core/warnings';
import { isMajor, namesOf } from './checks';
import type { Targeted } from './versions';

/**
 * What a fleet's majors go without if the deployment has no `databaseAccess` at all. Where it has some, or a ring has a
 * role that may, each tree's own plan finds out.
 */
export function withoutAccess(
  members: readonly Targeted[],
  { hasDatabaseAccess }: Pick<Settings, 'hasDatabaseAccess'>,
): { findings: Finding[]; warnings: Warning[] } {
  const hasScripts = ({ tree }: Targeted): boolean => SQL_ENGINES.some((engine) => engine === primaryOf(tree).engine);
  const majors = hasDatabaseAccess
    ? []
    : members.filter((one) => isMajor(one) && hasScripts(one) && !one.ring.place.roleArn);
  const asking = majors.filter(({ ring }) => ring.upgrade.scripts?.length);
  const unchecked = majors.filter(({ ring }) => !ring.upgrade.scripts);
  const fix = "Add each to the deployment's databaseAccess.";
  const problem = `scripts is set, but no databaseAccess reaches ${namesOf(asking)}.`;
  const warning = `This rollout cannot look inside ${namesOf(unchecked)}, so it runs no precheck before the major, and gathers no statistics after it. ${fix}`;
  return {
    findings: asking.length > 0 ? [{ problem, fix: `${fix} To go without, remove scripts.` }] : [],
    warnings: unchecked.length > 0 ? [beforeStart(warning)] : [],
  };
}
