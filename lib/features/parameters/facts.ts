import { AwsCallError, unless } from '../../aws/call-error';
import type { Aws } from '../../aws/clients';
import { describeEngineDefaults, describeParameters } from '../../aws/parameter-groups';
import { describeGroup } from '../../aws/rds-facts';
import { lookUp } from '../../core/databases/database';
import { groupKey } from '../../core/plan/group-context';
import { type GroupMove, parameterGroupMoves } from '../../core/plan/group-moves';
import { groupsToDescribe } from '../../core/plan/groups';
import { hasBegunUpgrading } from '../../core/progress/database-rows';
import type { RolloutRequest } from '../../core/request/schema';
import type { Draft, PlanContext } from '../../workflow/planning/draft';
import { fetchEach } from '../../workflow/planning/upgrade-facts';
import { findProxies } from '../../workflow/proxy-facts';
import { knownLockOutWarnings } from './changed-defaults';
import { switchedOff, tooManySettings } from './checks';
import { type ParameterFacts, type ParameterPlan, parameterNeeds, planParameters } from './decisions';
import { describeStates } from './existing-facts';
import { isSettled } from './own-groups';
import { hasStartupParameters, initQueryFindings, mayHaveInitQuery } from './startup-sql';

async function readFacts(aws: Aws, moves: readonly GroupMove[], request: RolloutRequest): Promise<ParameterFacts> {
  const { groups, defaults } = parameterNeeds(moves, request);
  const newFamilies = moves.flatMap(({ steps }) => steps.map(({ family }) => family));
  return {
    groups: await fetchEach(groups, groupKey, (group) => describeParameters(aws, group)),
    defaults: await fetchEach(defaults, groupKey, (family) => {
      // RDS may not describe a family that it has retired, nor list cluster defaults for one that is not Aurora's.
      const mayBeRefused =
        !newFamilies.includes(family.name) ||
        (family.type === 'cluster parameter' && !family.name.startsWith('aurora'));
      const call = describeEngineDefaults(aws, family, family.name);
      return mayBeRefused ? unless(/^InvalidParameter/, call) : call;
    }),
  };
}

/** A group that may not be read refuses the upgrade only where it could hold SQL that the new version rejects. */
async function compareNamedGroups(
  aws: Aws,
  moves: readonly GroupMove[],
  request: RolloutRequest,
): Promise<Pick<ParameterPlan, 'findings' | 'warnings'>> {
  try {
    return planParameters(moves, await readFacts(aws, moves, request), request);
  } catch (error) {
    if (!(error instanceof AwsCallError && /AccessDenied/.test(error.code))) throw error;
    const problem = `The new parameter groups were not compared with the old, since rds:${error.action} is not allowed.`;
    if (!moves.some(({ current }) => hasStartupParameters(current.family)))
      return { findings: [], warnings: [problem] };
    return { findings: [{ problem, fix: 'Allow it, so that init_connect can be checked.' }], warnings: [] };
  }
}

/** Works out the groups that the majors on the path need. It comes before the checks, which take those to exist. */
export async function findParameterGroups({ upgrade }: Draft, planContext: PlanContext): Promise<Partial<Draft>> {
  if (!upgrade) return {};
  const { aws, state } = planContext;
  const { request, place } = state;
  const context = { ...upgrade, request, homeRegion: place.region };
  const named = groupsToDescribe(context).filter(({ type }) => type !== 'option');
  const moves = parameterGroupMoves(
    context,
    upgrade.catalog,
    await fetchEach(named, groupKey, (ref) => describeGroup(aws, ref)),
  );
  if (moves.length === 0) return {};
  const added = await planMoves(moves, planContext);
  const behindProxies = moves.filter(mayHaveInitQuery).map(({ database }) => database);
  const { proxies, findings } = await findProxies(aws, lookUp(upgrade.tree.databases, behindProxies));
  return { ...added, findings: [...(added.findings ?? []), ...findings, ...initQueryFindings(proxies, moves)] };
}

async function planMoves(moves: readonly GroupMove[], { aws, state, now }: PlanContext): Promise<Partial<Draft>> {
  const { request, settings, progress } = state;
  if (!request.carryParameters) {
    const { findings, warnings } = await compareNamedGroups(aws, moves, request);
    return { findings, warnings: [...warnings, ...new Set(moves.flatMap(knownLockOutWarnings))] };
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
