import { isDefaultGroup, keyOf } from '../../core/databases/database';
import type { ParameterGroupRef, Parameters } from '../../core/databases/parameters';
import type { CopySpec } from '../../core/databases/trial-copy';
import type { Finding } from '../../core/errors';
import { formatList } from '../../core/text';
import type { PlannedUpgrade } from '../../workflow/planning/draft';

/** Libraries whose background workers run jobs, or replicate with other databases, as soon as the server starts. */
const JOB_LIBRARIES = ['pg_cron', 'pglogical', 'pgactive'];

export const JOBS_FIX =
  'Set trial.securityGroups to a group that lets your tasks in and has no outbound rules, or add "copy-runs-jobs" to accept.';

/** The custom parameter groups that a copy has at any time: its source's, and those of each version on the path. */
export function groupsOfCopy({ original }: CopySpec, upgrade: PlannedUpgrade | undefined): ParameterGroupRef[] {
  const { region, kind, parameterGroup, members } = original;
  const later = (upgrade?.upgradePath.versionSteps ?? [])
    .flatMap(({ operations }) => operations)
    .filter(({ database, alsoChanges }) => [database, ...alsoChanges].includes(keyOf(original)))
    .map(({ groups }) => groups);
  const named = (type: ParameterGroupRef['type'], names: (string | undefined)[]): ParameterGroupRef[] =>
    [...new Set(names)].flatMap((name) => (name && !isDefaultGroup(name) ? { type, region, name } : []));
  return [
    ...named(kind === 'cluster' ? 'cluster parameter' : 'parameter', [
      parameterGroup,
      ...later.map((groups) => groups?.parameter),
    ]),
    ...named('parameter', [members[0]?.parameterGroup, ...later.map((groups) => groups?.memberParameter)]),
  ];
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
