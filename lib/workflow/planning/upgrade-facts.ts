// The planners that every strategy shares: the way to the target version, and the checks on it.

import { listDeployments } from '../../aws/blue-green';
import { describeCatalog, describeClusterParameters, describeGroup } from '../../aws/rds-facts';
import { Catalog } from '../../core/databases/catalog';
import { labelOf, primaryOf, regionsOf, type Tree } from '../../core/databases/database';
import { isReplicationEnded, NOT_FOUND_MS } from '../../core/databases/statuses';
import { clusterGroupsToRead } from '../../core/plan/aurora-checks';
import { groupKey } from '../../core/plan/group-context';
import { groupsToDescribe, planGroups } from '../../core/plan/groups';
import { planUpgradePath, resizesOnGreen, type UpgradePath, unsupported } from '../../core/plan/upgrade-path';
import { adviceOn, findingsOn } from '../../core/plan/upgrade-plan';
import type { PathPreference } from '../../core/plan/version-path';
import { listDatabases } from '../../core/progress/database-rows';
import { changesDatabases } from '../../core/request/changes-databases';
import { accepts } from '../../core/request/defaults';
import type { RolloutRequest } from '../../core/request/schema';
import { rediscover } from '../subject-facts';
import { lowestVersion } from '../verification';
import { unofferedClassFindings } from './class-facts';
import type { Draft, PlanContext } from './draft';

/** The replica tree as it is now. */
export async function findTree(_: Draft, { aws, state }: PlanContext): Promise<Partial<Draft>> {
  const discovery = await rediscover(aws, state);
  if (!discovery) return {};
  const { tree, missing } = discovery;
  return { tree, missing, progress: { databases: listDatabases(tree, undefined, state.progress.databases) } };
}

export async function findUpgradePath(draft: Draft, context: PlanContext): Promise<Partial<Draft>> {
  const { tree, missing = [] } = draft;
  const { aws, state, journal } = context;
  const { request, place, progress } = state;
  if (!tree || !changesDatabases(request)) return {};
  const findings = [...unsupported(tree.named, place.region)];
  if (findings.length > 0) return { findings };
  if (!request.targetVersion) return keepingVersions(tree, context);

  const catalog = await describeCatalog(aws, primaryOf(tree).engine, regionsOf(tree.databases.values()));
  // The version that the first plan chose holds for the whole execution, and is judged anew each time.
  const pinned = progress.targetVersion ?? draft.versionUnderWay;
  const upgradePath = acceptingEndedReplicas(
    await choosePath(tree, catalog, request.targetVersion, pinned, context),
    tree,
    request,
  );
  const unseen = missing.map(
    (key) => `RDS lists ${labelOf(key, place.region)} in the replica tree, but cannot describe it`,
  );
  const isUpgrading = upgradePath.versionSteps.length > 0;
  return {
    upgrade: { tree, catalog, upgradePath, pendingGroups: journal.pendingGroups },
    progress: {
      targetVersion: upgradePath.target ?? progress.targetVersion,
      databases: listDatabases(tree, upgradePath, progress.databases),
    },
    delays: unseen.map((condition) => ({
      condition,
      limitMs: NOT_FOUND_MS,
      finding: isUpgrading
        ? { problem: `${condition}.`, fix: 'Try again once it is fully created or deleted.' }
        : undefined,
    })),
    warnings: isUpgrading ? [] : unseen.map((condition) => `${condition}.`),
  };
}

/** Maintenance alone has an empty path. It too must finish and verify what earlier rollouts left in the tree. */
function keepingVersions(tree: Tree, { state, journal }: PlanContext): Partial<Draft> {
  const target = lowestVersion(tree.databases.values());
  const staying: UpgradePath = { target, versionSteps: [], leftBehind: new Map(), findings: [], warnings: [] };
  const upgradePath = acceptingEndedReplicas(staying, tree, state.request);
  const catalog = new Catalog(primaryOf(tree).engine, {});
  return {
    upgrade: { tree, catalog, upgradePath, pendingGroups: journal.pendingGroups },
    progress: { databases: listDatabases(tree, upgradePath, state.progress.databases) },
  };
}

/** The path with the fewest majors, unless the request's groups were chosen for the majors of the one with fewest steps. */
async function choosePath(
  tree: Tree,
  catalog: Catalog,
  wanted: string,
  pinned: string | undefined,
  { aws, state, journal }: PlanContext,
): Promise<UpgradePath> {
  const { request, place } = state;
  const plan = (preference: PathPreference): UpgradePath =>
    planUpgradePath(tree, catalog, wanted, pinned, place.region, preference);
  const preferred = plan('fewest-majors');
  if (preferred.versionSteps.length < 2 || !(request.parameterGroups || request.optionGroups)) return preferred;

  const hasItsGroups = async (upgradePath: UpgradePath): Promise<boolean> => {
    const context = { tree, upgradePath, request, pendingGroups: journal.pendingGroups, homeRegion: place.region };
    const facts = await fetchEach(groupsToDescribe(context), groupKey, (ref) => describeGroup(aws, ref));
    return planGroups(context, catalog, facts).findings.length === 0;
  };
  const shortest = plan('fewest-steps');
  const isAnother = shortest.versionSteps.length < preferred.versionSteps.length;
  return isAnother && !(await hasItsGroups(preferred)) && (await hasItsGroups(shortest)) ? shortest : preferred;
}

/** Once the upgrades are over, consent to losing replicas covers one that reached the target and then stopped for good. */
function acceptingEndedReplicas(upgradePath: UpgradePath, tree: Tree, request: RolloutRequest): UpgradePath {
  if (upgradePath.versionSteps.length > 0 || !accepts(request, 'replica-loss')) return upgradePath;
  const ended = [...tree.databases.values()].filter(
    (database) => database !== primaryOf(tree) && isReplicationEnded(database),
  );
  const reasons = ended.map(({ key }) => [key, 'its replication is terminated'] as const);
  return { ...upgradePath, leftBehind: new Map([...reasons, ...upgradePath.leftBehind]) };
}

/** Picks the groups for each major on the path, fetches what the checks need to know, and runs them. */
export async function checkUpgrade(
  { upgrade, deployment, scripts, carried }: Draft,
  { aws, state, journal }: PlanContext,
): Promise<Partial<Draft>> {
  if (!upgrade) return {};
  const { tree, upgradePath, catalog } = upgrade;
  const { request, settings, place, progress } = state;
  const groupContext = { tree, upgradePath, request, pendingGroups: upgrade.pendingGroups, homeRegion: place.region };
  const groupFacts = await fetchEach(groupsToDescribe(groupContext), groupKey, (ref) => describeGroup(aws, ref));
  const { pendingGroups, ...groups } = planGroups(
    { ...groupContext, carried: carried?.replacements },
    catalog,
    groupFacts,
  );

  const regions =
    upgradePath.versionSteps.length > 0 || resizesOnGreen(upgradePath) ? regionsOf(tree.databases.values()) : [];
  const deployments = await fetchEach(regions, String, (region) => listDeployments(aws, region));
  const parameters = await fetchEach(
    clusterGroupsToRead(tree, upgradePath, pendingGroups),
    ({ region, group }) => `${region}/${group}`,
    async ({ region, group }) => {
      const key = groupKey({ type: 'cluster parameter', region, name: group });
      return (
        carried?.groups.find((made) => groupKey(made) === key)?.settings ??
        describeClusterParameters(aws, region, group)
      );
    },
  );
  const findings = findingsOn({
    ...groupContext,
    allowLists: settings,
    catalog,
    pendingGroups,
    blueGreenDeployments: [...deployments.values()].flat().filter(({ id }) => !deployment || id !== deployment.id),
    clusterParameters: (region, group) => parameters.get(`${region}/${group}`) ?? {},
  });
  return {
    upgrade: { ...upgrade, pendingGroups },
    findings: [...findings, ...(await unofferedClassFindings(aws, upgrade, place.region)), ...groups.findings],
    warnings: [
      ...adviceOn(groupContext, progress.databases[0]?.from, journal.unverified[tree.named.key], scripts),
      ...groups.warnings,
    ],
  };
}

/** One call at a time, since RDS throttles bursts, and one for each distinct key. */
export async function fetchEach<Need, Fact>(
  needs: readonly Need[],
  keyOf: (need: Need) => string,
  fetch: (need: Need) => Promise<Fact | undefined>,
): Promise<Map<string, Fact>> {
  const facts = new Map<string, Fact>();
  for (const [key, need] of new Map(needs.map((item) => [keyOf(item), item]))) {
    const fact = await fetch(need);
    if (fact !== undefined) facts.set(key, fact);
  }
  return facts;
}
