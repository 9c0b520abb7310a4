import { type DatabaseKey, lookUp, primaryOf, withParts } from '../../core/databases/database';
import { isBelow } from '../../core/databases/versions';
import { keysWithGroupsDue } from '../../core/journal';
import { keptDatabases } from '../../core/plan/checks';
import { describeUpgrades } from '../../core/plan/describe-plan';
import { groupsToSend } from '../../core/plan/groups-to-send';
import type { VersionStep } from '../../core/plan/version-step';
import { replicasAtOnce } from '../../core/request/defaults';
import type { RolloutRequest } from '../../core/request/schema';
import type { Draft, PlanContext, PlannedUpgrade } from '../../workflow/planning/draft';
import { unverifiedVersion } from '../../workflow/verification';
import type { UpgradesWork } from './decisions';
import { disruptionBy, type GroupsWork, groupWork } from './pending-groups';

/** One plan takes the tree one version further, or else finishes and verifies the version that it has reached. */
export function planInPlace({ upgrade }: Draft, { state, journal }: PlanContext): Partial<Draft> {
  const target = upgrade?.upgradePath.target;
  if (!upgrade || !target) return {};
  const { request, place } = state;
  const { tree, upgradePath, pendingGroups } = upgrade;
  const [next] = upgradePath.versionSteps;
  const steps = { upgrade: describeUpgrades(upgrade, place.region) };
  const kept = keptDatabases(tree, upgradePath);

  // Every database took an upgrade that nobody has verified. That gate comes before the next upgrade.
  const unverified = unverifiedVersion(journal, tree.databases, request);
  const isAtGate = unverified !== undefined && !kept.some(({ version }) => isBelow(version, unverified));
  if (next && !isAtGate && request.strategy === 'blue-green') return {};
  if (next && !isAtGate) return { ...startVersionStep(upgrade, next, request), steps, needed: kept };

  const due = keysWithGroupsDue(pendingGroups).filter((key) => kept.some((database) => database.key === key));
  if (unverified === undefined && due.length === 0) return { steps };
  const groups = groupsWorkFor(upgrade, request);
  return {
    steps,
    disruption: disruptionBy(groupWork(pendingGroups, lookUp(tree.databases, due)), groups),
    journal: { pendingGroups },
    work: {
      ...(due.length > 0 && { groups }),
      verify: { version: next ? unverified || primaryOf(tree).version : target, isFinal: !next },
      ...(next && { anotherPlan: true }),
    },
  };
}

/** "Half" is half of the replicas that there are, so that a run which resumes goes as fast as the first. */
function atOnceFor({ tree, upgradePath }: PlannedUpgrade, request: RolloutRequest): number {
  const replicas = keptDatabases(tree, upgradePath).filter(({ key, source }) => source && key !== primaryOf(tree).key);
  return replicasAtOnce(request, replicas.length);
}

function groupsWorkFor(upgrade: PlannedUpgrade, request: RolloutRequest): GroupsWork {
  const { tree } = upgrade;
  const primary: DatabaseKey[] = withParts(tree.databases, primaryOf(tree)).map(({ key }) => key);
  return { atOnce: atOnceFor(upgrade, request), primary };
}

function startVersionStep(upgrade: PlannedUpgrade, next: VersionStep, request: RolloutRequest): Partial<Draft> {
  const { tree, upgradePath, catalog } = upgrade;
  const { version } = next;
  const later = upgradePath.versionSteps.slice(1);
  const atOnce = atOnceFor(upgrade, request);
  const laterWaits = later.reduce((sum, { operations }) => sum + Math.ceil(operations.length / atOnce) + 1, 0);
  // Choosing the groups to send adds changes for cluster members that are to end on another.
  const pendingGroups = structuredClone(upgrade.pendingGroups);
  const workFor = (role: 'replica' | 'primary'): UpgradesWork | undefined => {
    const operations = next.operations
      .filter((operation) => operation.role === role)
      .map((operation) => ({
        ...operation,
        groups: groupsToSend(operation, version, tree, catalog, pendingGroups),
        version,
        status: 'waiting' as const,
      }));
    return operations.length > 0 ? { version, operations, atOnce, laterWaits } : undefined;
  };
  const [replicas, primary] = [workFor('replica'), workFor('primary')];
  return {
    startsUpgrade: true,
    disruption: replicas ? 'replica' : 'primary',
    journal: { pendingGroups },
    work: {
      ...(replicas && { replicas }),
      ...(primary && { primary }),
      ...(Object.keys(pendingGroups).length > 0 && { groups: groupsWorkFor(upgrade, request) }),
      verify: { version, isFinal: later.length === 0 },
      ...(later.length > 0 && { anotherPlan: true }),
    },
  };
}
