// What a deployment that someone else made means for this rollout. It holds even where blue/green is switched off.
import { listDeployments } from '../../aws/blue-green';
import type { Aws } from '../../aws/clients';
import { describeDatabases, describeInstances } from '../../aws/rds-databases';
import {
  isMadeByRollout,
  isSwitchedOver,
  keyOfMember,
  openDeploymentsOn,
  productionKeysOf,
} from '../../core/databases/blue-green';
import { type DatabaseKey, type Databases, primaryOf } from '../../core/databases/database';
import type { Finding } from '../../core/errors';
import type { BlueGreenRecord } from '../../core/journal';
import { resizesOnGreen } from '../../core/plan/upgrade-path';
import { type Draft, hasUpgradeLeft, type PlanContext } from '../../workflow/planning/draft';
import { dueWork } from '../../workflow/planning/plan';
import { logicalReplicationFinding, replicatesLogically } from './checks';
import { withTargetVersion } from './decisions';
import { describePartialSwitchover, resultAfter } from './result';
import { isGreenServing, stayedOnBlue } from './switchover';

/** The databases that have the production names now. After a partial switchover, renaming blue aside is not enough. */
export async function readNames(
  aws: Aws,
  { plan, wasPartial }: BlueGreenRecord,
): Promise<{ databases: Databases; stayed: DatabaseKey[] }> {
  const databases = await describeDatabases(aws, productionKeysOf(plan));
  const nameless = plan.members
    .filter(({ key }) => wasPartial && !databases.has(key))
    .map(({ blueResourceId }) => blueResourceId);
  const survivors =
    nameless.length > 0 ? await describeInstances(aws, aws.place.region, 'dbi-resource-id', nameless) : [];
  return { databases, stayed: stayedOnBlue(plan, databases, survivors) };
}

export async function checkTasksUnderLogicalReplication(
  { tree, plan }: Draft,
  { aws, journal, rolloutAhead }: PlanContext,
): Promise<Partial<Draft>> {
  const blue = tree && primaryOf(tree);
  if (!tree || !blue?.engine.includes('postgres') || !dueWork(plan).tasks) return {};
  const findings: Finding[] = [];
  let queuesBehind: string | undefined;
  for (const deployment of openDeploymentsOn(tree, await listDeployments(aws, blue.region))) {
    const keys = [deployment.source, deployment.target].map((arn) => keyOfMember(arn) ?? '');
    const found = await describeDatabases(aws, keys.filter(Boolean));
    const [source, green] = keys.map((key) => found.get(key));
    const known = withTargetVersion(deployment, source ?? blue, green, journal.blueGreen);
    if (!replicatesLogically(source ?? blue, known, green?.version)) continue;
    // Only a green that a running rollout is to switch over goes away by itself.
    if (rolloutAhead && deployment.name === journal.blueGreen?.plan.name) queuesBehind = rolloutAhead;
    else findings.push(logicalReplicationFinding(deployment));
  }
  return { findings, queuesBehind };
}

/** A partial switchover holds up every upgrade until it is mended. A whole one is reported again, while old blue is kept. */
export async function checkEarlierSwitchover(
  { tree, upgrade }: Draft,
  { aws, state, journal }: PlanContext,
): Promise<Partial<Draft>> {
  if (!tree || !journal.blueGreen || !isGreenServing(journal.blueGreen, tree.databases)) return {};
  const { plan, verified } = journal.blueGreen;
  if (verified && (state.request.strategy !== 'blue-green' || state.progress.blueGreen)) return {};
  const [deployment] = await listDeployments(aws, aws.place.region, plan.name);
  if (verified) {
    const isSame = deployment && upgrade?.upgradePath.target === plan.to && !resizesOnGreen(upgrade.upgradePath);
    return isSame ? { progress: { blueGreen: resultAfter(plan, deployment, verified.switchoverSeconds) } } : {};
  }
  const { stayed } = await readNames(aws, journal.blueGreen);
  const finding = describePartialSwitchover(plan, stayed, deployment);
  if (!finding) return {};
  return upgrade ? { findings: [finding] } : { warnings: [finding.problem] };
}

/** Blue can reach the target in another way, and an earlier rollout's green then serves no purpose. */
export async function warnOfUnneededGreen(draft: Draft, { aws, journal }: PlanContext): Promise<Partial<Draft>> {
  if (!draft.upgrade?.upgradePath.target || hasUpgradeLeft(draft) || resizesOnGreen(draft.upgrade.upgradePath))
    return {};
  const open = journal.blueGreen?.verified ? undefined : journal.blueGreen?.plan.name;
  const deployment = draft.deployment ?? (open ? (await listDeployments(aws, aws.place.region, open))[0] : undefined);
  if (!deployment || !isMadeByRollout(deployment) || isSwitchedOver(deployment) || deployment.status === 'DELETING')
    return {};
  const { id, version } = draft.upgrade.tree.named;
  return {
    warnings: [
      `${id} is on ${version} without a switchover, and the green databases of ${deployment.name} are still there. They are billed, and ${id} keeps its logs for them, until \`rds-rollout cleanup\` deletes them.`,
    ],
  };
}
