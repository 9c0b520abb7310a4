import { AwsCallError } from '../../aws/call-error';
import type { Aws } from '../../aws/clients';
import { describeEngineDefaults, describeParameters } from '../../aws/parameter-groups';
import { describeGroup } from '../../aws/rds-facts';
import { groupKey } from '../../core/plan/group-context';
import { type GroupMove, parameterGroupMoves } from '../../core/plan/group-moves';
import { groupsToDescribe } from '../../core/plan/groups';
import { hasBegunUpgrading } from '../../core/progress/database-rows';
import type { RolloutRequest } from '../../core/request/schema';
import type { Draft, PlanContext } from '../../workflow/planning/draft';
import { fetchEach } from '../../workflow/planning/upgrade-facts';
import { knownLockOutWarnings } from './changed-defaults';
import { switchedOff, tooManySettings } from './checks';
import { type ParameterFacts, parameterNeeds, planParameters } from './decisions';
import { describeStates } from './existing-facts';
import { isSettled } from './own-groups';

async function readFacts(aws: Aws, moves: readonly GroupMove[], request: RolloutRequest): Promise<ParameterFacts> {
  const { groups, defaults } = parameterNeeds(moves, request);
  return {
    groups: await fetchEach(groups, groupKey, (group) => describeParameters(aws, group)),
    defaults: await fetchEach(defaults, groupKey, (family) => describeEngineDefaults(aws, family, family.name)),
  };
}

/** A role from an earlier release may not read instance groups, and a warning is no reason to refuse an upgrade. */
async function compareNamedGroups(aws: Aws, moves: readonly GroupMove[], request: RolloutRequest): Promise<string[]> {
  try {
    return planParameters(moves, await readFacts(aws, moves, request), request).warnings;
  } catch (error) {
    if (!(error instanceof AwsCallError && /AccessDenied/.test(error.code))) throw error;
    return [`The new parameter groups were not compared with the old, since rds:${error.action} is not allowed.`];
  }
}

/** Works out the groups that the majors on the path need. It comes before the checks, which take those to exist. */
export async function findParameterGroups(
  { upgrade }: Draft,
  { aws, state, now }: PlanContext,
): Promise<Partial<Draft>> {
  if (!upgrade) return {};
  const { request, settings, place, progress } = state;
  const context = { ...upgrade, request, homeRegion: place.region };
  const named = groupsToDescribe(context).filter(({ type }) => type !== 'option');
  const moves = parameterGroupMoves(
    context,
    upgrade.catalog,
    await fetchEach(named, groupKey, (ref) => describeGroup(aws, ref)),
  );
  if (moves.length === 0) return {};
  if (!request.carryParameters) {
    const known = new Set(moves.flatMap(knownLockOutWarnings));
    return { warnings: [...(await compareNamedGroups(aws, moves, request)), ...known] };
  }
  if (!settings.carryParameters) return switchedOff(moves);

  const { groups, replacements, findings, warnings } = planParameters(
    moves,
    await readFacts(aws, moves, request),
    request,
  );
  const states = await describeStates(aws, groups);
  // Once an upgrade has begun, a plan no longer has the groups of the majors that are behind it.
  const earlier = hasBegunUpgrading(progress.databases) ? (progress.parameterGroups ?? []) : [];
  const all = [...new Map([...groups, ...earlier].map((group) => [groupKey(group), group])).values()];
  const excess = tooManySettings(all);
  return {
    carried: {
      groups,
      replacements,
      unready: states.filter(([, groupState]) => !isSettled(groupState, now)).map(([group]) => groupKey(group)),
    },
    progress: { parameterGroups: excess.length > 0 ? undefined : all },
    findings: [
      ...findings,
      ...excess,
      ...states.flatMap(([, found]) => (found.is === 'unusable' ? found.finding : [])),
    ],
    warnings,
  };
}
