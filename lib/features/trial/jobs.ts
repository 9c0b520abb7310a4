import { isDefaultGroup, keyOf } from '../../core/databases/database';
import type { ParameterGroupRef, Parameters } from '../../core/databases/parameters';
import type { CopySpec } from '../../core/databases/trial-copy';
import type { Finding } from '../../core/errors';
import type { PendingGroups } from '../../core/journal';
import { formatList } from '../../core/text';

/** Libraries whose background workers run jobs, or replicate with other databases, as soon as the server starts. */
const JOB_LIBRARIES = ['pg_cron', 'pglogical', 'pgactive'];

export const JOBS_FIX =
  'Set trial.securityGroups to a group that lets your tasks in and has no outbound rules, or add "copy-runs-jobs" to accept.';

/** The custom parameter groups that a copy has at any time: its source's, and those of each version on the path. */
export function groupsOfCopy({ original }: CopySpec, pendingGroups: PendingGroups = {}): ParameterGroupRef[] {
  const { region } = original;
  const writers = original.members.map((member) => ({ ...member, region, kind: 'instance' as const }));
  return [original, ...writers].flatMap((database) => {
    const later = Object.values(pendingGroups[keyOf(database)]?.parameter?.byMajor ?? {});
    const type = database.kind === 'cluster' ? 'cluster parameter' : 'parameter';
    return [...new Set([database.parameterGroup, ...later])].flatMap((name) =>
      name && !isDefaultGroup(name) ? { type, region, name } : [],
    );
  });
}

export function* jobFindings({ type, name }: ParameterGroupRef, parameters: Parameters): Generator<Finding> {
  const preloaded = (parameters.get('shared_preload_libraries')?.value ?? '').toLowerCase().split(/[\s,'"/]+/);
  const libraries = JOB_LIBRARIES.filter((library) => preloaded.includes(library));
  const hasScheduler = /^(1|on|true)$/i.test(parameters.get('event_scheduler')?.value?.trim() ?? '');
  if (libraries.length === 0 && !hasScheduler) return;
  const does = hasScheduler ? 'switches event_scheduler on' : `preloads ${formatList(libraries)}`;
  yield {
    problem: `The ${type} group ${name} ${does}, so the copy would run production's jobs on production's network.`,
    fix: JOBS_FIX,
  };
}
