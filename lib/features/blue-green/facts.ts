// The planners that make or adopt this rollout's own green.
import { listDeployments } from '../../aws/blue-green';
import type { Aws } from '../../aws/clients';
import { describeParameters } from '../../aws/parameter-groups';
import { type BlueGreenPlan, greenKeysOf } from '../../core/databases/blue-green';
import { type Database, isDefaultGroup } from '../../core/databases/database';
import { groupKey } from '../../core/plan/group-context';
import { listDatabases } from '../../core/progress/database-rows';
import { type Draft, hasUpgradeLeft, type PlanContext } from '../../workflow/planning/draft';
import { hasUnfinishedUpgrade } from '../../workflow/planning/plan';
import {
  adoptionFindings,
  consentFindings,
  NOT_SWITCHED_ON,
  permissionFindings,
  topologyFindings,
  unsupportedDatabase,
  versionFindings,
} from './checks';
import { deploymentNameOf, planBlueGreen, versionToAdopt, withoutGreen } from './decisions';
import { type Parameters, parameterFindings, parameterWarnings } from './parameter-checks';
import { draftAdoption, draftCreation, versionsOnPath } from './plan';
import { observe } from './readiness-facts';
import { switchoverWarnings } from './warnings';

/** Finds the deployment that an earlier plan or rollout made, and takes its green out of the tree. */
export async function findGreen({ tree, missing }: Draft, { aws, state }: PlanContext): Promise<Partial<Draft>> {
  const { request, settings, progress } = state;
  if (request.strategy !== 'blue-green') return {};
  if (!settings.blueGreen) return { findings: [NOT_SWITCHED_ON] };
  if (!tree || !request.targetVersion) return {};
  const [deployment] = await listDeployments(aws, aws.place.region, deploymentNameOf(tree.named));
  if (!deployment) return {};
  const blue = withoutGreen(tree, deployment);
  return {
    deployment,
    tree: blue,
    versionUnderWay: versionToAdopt(deployment, blue.named, request.targetVersion),
    missing: missing?.filter((key) => !greenKeysOf(deployment).includes(key)),
    progress: { databases: listDatabases(blue, undefined, progress.databases) },
  };
}

export async function planGreen(draft: Draft, context: PlanContext): Promise<Partial<Draft>> {
  const { upgrade, deployment } = draft;
  const { aws, state } = context;
  const { request, settings } = state;
  const target = upgrade?.upgradePath.target;
  if (request.strategy !== 'blue-green' || !upgrade || !target || !hasUpgradeLeft(draft)) return {};
  const { tree, catalog, pendingGroups } = upgrade;
  const unsupported = [...unsupportedDatabase(tree.named)];
  if (unsupported.length > 0) return { findings: unsupported };

  const plan = planBlueGreen(tree, target, catalog, pendingGroups);
  // The checks wait until an earlier upgrade is finished, since its reboots can change what they find.
  if (hasUnfinishedUpgrade(draft.plan) && !deployment) return { ...draftCreation(plan, tree, state), needed: [] };
  const findings = [
    ...topologyFindings(tree),
    ...versionFindings(tree, versionsOnPath(upgrade)),
    ...consentFindings(plan, request),
    ...permissionFindings(tree, settings),
  ];
  const warnings = [...switchoverWarnings(plan, tree)];
  if (deployment) {
    const adoption = draftAdoption(plan, tree, await observe(aws, plan, deployment), state);
    return { ...adoption, findings: [...findings, ...adoptionFindings(plan, deployment)], warnings };
  }
  const parameters = await readParameters(aws, plan, tree.named, draft);
  const creation = draftCreation(plan, tree, state);
  return {
    ...creation,
    findings: [...findings, ...(creation.findings ?? []), ...parameterFindings(plan, tree.named, parameters)],
    warnings: [...warnings, ...parameterWarnings(plan, parameters)],
  };
}

async function readParameters(
  aws: Aws,
  { replication, members: [{ blueParameterGroup, greenGroups }] }: BlueGreenPlan,
  { kind, region }: Database,
  { carried }: Draft,
): Promise<Parameters> {
  const valuesIn = async (name: string | undefined): Promise<Parameters['blue'] | undefined> => {
    // Physical replication depends on no parameter.
    if (!name || isDefaultGroup(name) || replication === 'physical') return {};
    const group = { type: kind === 'cluster' ? 'cluster parameter' : 'parameter', region, name } as const;
    // A carried group may not exist yet, or be only half made.
    const toCarry = carried?.groups.find((other) => groupKey(other) === groupKey(group));
    if (toCarry) return toCarry.settings;
    const found = await describeParameters(aws, group);
    return found && Object.fromEntries([...found].map(([parameter, { value }]) => [parameter, value]));
  };
  const blue = (await valuesIn(blueParameterGroup)) ?? {};
  const green = greenGroups.parameter === blueParameterGroup ? blue : await valuesIn(greenGroups.parameter);
  // Another check reports a group that is missing.
  return { blue, green: green ?? blue };
}
