import { type Database, type DatabaseKey, labelOf, lookUp, type Tree } from '../databases/database';
import { majorOf } from '../databases/versions';
import type { PendingGroups } from '../journal';
import type { PlanStep } from '../result';
import { formatList } from '../text';
import { familyOf } from './order-rules';
import type { UpgradePath } from './upgrade-path';
import { type Operation, treeAfter, upgradedBy, type VersionStep } from './version-step';

export interface UpgradeOutline {
  tree: Tree;
  upgradePath: UpgradePath;
  pendingGroups: PendingGroups;
}

/** For each version on the path, its upgrades and groups as people and tools read them, with what goes down. */
export function describeVersionSteps(
  { tree, upgradePath, pendingGroups }: UpgradeOutline,
  homeRegion: string,
): Record<'replicas' | 'primary' | 'groups', PlanStep[]>[] {
  return upgradePath.versionSteps.map((versionStep, index) => {
    const before = upgradePath.versionSteps.slice(0, index).reduce(treeAfter, tree);
    const upgradesOf = (role: Operation['role']): PlanStep[] =>
      versionStep.operations
        .filter((operation) => operation.role === role)
        .map((operation) => upgradeStep(operation, versionStep.version, before, homeRegion));
    const groups = groupSteps(groupsOn(versionStep, before, pendingGroups));
    return { replicas: upgradesOf('replica'), primary: upgradesOf('primary'), groups };
  });
}

/** The parameter groups that some databases must still be given, after an upgrade that they have taken. */
export function describeGroupChanges(pendingGroups: PendingGroups, keys: readonly DatabaseKey[]): PlanStep[] {
  const changes = keys.map((key) => pendingGroups[key]?.parameter);
  return groupSteps(changes.flatMap((change) => (change?.due && change.byMajor[change.due.major]) ?? []));
}

function upgradeStep(operation: Operation, version: string, tree: Tree, homeRegion: string): PlanStep {
  const [lead, ...alsoUpgraded] = lookUp(tree.databases, upgradedBy(operation));
  if (!lead) throw new Error(`${operation.database} is to be upgraded, but is not in the replica tree`);
  return {
    action: 'upgrade',
    name: labelOf(lead.key, homeRegion),
    from: lead.version,
    to: version,
    isMajor: operation.isMajor,
    carries: alsoUpgraded.length > 0 ? alsoUpgraded.map(({ key }) => labelOf(key, homeRegion)) : undefined,
    why: operation.instanceClass && `and resize it to ${operation.instanceClass} in the same call`,
    downtime: downtimeOf(operation, lead, alsoUpgraded),
  };
}

function groupsOn(versionStep: VersionStep, tree: Tree, pendingGroups: PendingGroups): string[] {
  const databases = lookUp(tree.databases, versionStep.operations.filter(({ isMajor }) => isMajor).flatMap(upgradedBy));
  return databases.flatMap(
    ({ key, engine }) => pendingGroups[key]?.parameter?.byMajor[majorOf(engine, versionStep.version)] ?? [],
  );
}

function groupSteps(groups: string[]): PlanStep[] {
  if (groups.length === 0) return [];
  const downtime = 'a reboot of each database on which the group ends pending-reboot, replicas first';
  return [{ action: 'apply-groups', name: formatList([...new Set(groups)], 5), downtime }];
}

function downtimeOf({ role, isMajor }: Operation, lead: Database, alsoUpgraded: readonly Database[]): string {
  if (role === 'replica') return 'reads from this replica';
  if (lead.kind === 'global') return 'reads and writes in every region';
  if (familyOf(lead) === 'multi-az-cluster' && !isMajor) return 'writes, during one failover';
  if (lead.kind === 'cluster') return 'reads and writes on the cluster';
  return alsoUpgraded.length > 0
    ? 'reads and writes, and reads from the replicas that RDS upgrades with it'
    : 'reads and writes on this database';
}
