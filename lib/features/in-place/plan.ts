import { type DatabaseKey, lookUp, primaryOf, withParts } from '../../core/databases/database';
import { type Journal, keysWithGroupsDue } from '../../core/journal';
import { keptDatabases } from '../../core/plan/checks';
import { describeGroupChanges, describeVersionSteps } from '../../core/plan/describe-plan';
import { groupsToSend } from '../../core/plan/groups-to-send';
import type { VersionStep } from '../../core/plan/version-step';
import { replicasAtOnce } from '../../core/request/defaults';
import type { RolloutRequest } from '../../core/request/schema';
import { openChanges } from '../../core/sent-changes';
import { pluralize } from '../../core/text';
import type { Draft, PlanContext, PlannedUpgrade, Strategy } from '../../workflow/planning/draft';
import { hasUnfinishedUpgrade, PLANNED_LATER, type PlanItem, ROUND } from '../../workflow/planning/plan';
import type { Subject } from '../../workflow/state';
import { mayVerifyLater, verificationDue } from '../../workflow/verification';
import type { Work } from '../../workflow/work';
import type { UpgradesWork } from './decisions';
import { disruptionBy, type GroupsWork, groupWork } from './pending-groups';

const IN_PLACE: Strategy = { name: 'in-place', outage: "the primary's upgrade", heldByWindow: 'Upgrades start' };

export function findEarlierUpgrades(journal: Journal, _: Subject, now: number): Work {
  return openChanges(journal, 'upgrade').length > 0 ? { earlierUpgrades: { foundAt: now } } : {};
}

/** An upgrade that every database took is given its groups and verified before the next one, under any strategy. */
export function planUnfinishedUpgrade({ upgrade, plan }: Draft, { state, journal }: PlanContext): Partial<Draft> {
  const target = upgrade?.upgradePath.target;
  if (!upgrade || !target) return {};
  const { request } = state;
  const { tree, upgradePath, pendingGroups } = upgrade;
  const kept = keptDatabases(tree, upgradePath);
  const due = keysWithGroupsDue(pendingGroups).filter((key) => kept.some((database) => database.key === key));
  const mustProveGroups = due.length > 0 && upgradePath.versionSteps.length === 0;
  const verify =
    verificationDue(journal, upgrade, request) ?? (mustProveGroups ? { version: target, isFinal: true } : undefined);
  if (!verify || (due.length === 0 && mayVerifyLater(kept, verify.version, state))) return {};

  const round = ROUND.unfinished;
  const groups = groupsWorkFor(upgrade, request);
  const disrupts = disruptionBy(groupWork(pendingGroups, lookUp(tree.databases, due)), groups);
  const items: PlanItem[] = [];
  if (due.length > 0)
    items.push({ name: 'groups', round, steps: describeGroupChanges(pendingGroups, due), work: groups, disrupts });
  if (!plan.some(({ name }) => name === 'verify'))
    items.push({
      name: 'verify',
      round,
      steps: [],
      work: verify,
      summary: `The upgrade to ${verify.version} is still to be verified.`,
    });
  return { plan: items, journal: { pendingGroups } };
}

/** Every version on the path is a round of the plan. Only the next one is worked out in full. */
export function planInPlace({ upgrade, plan }: Draft, { state }: PlanContext): Partial<Draft> {
  const { request, place } = state;
  const [next] = upgrade?.upgradePath.versionSteps ?? [];
  if (!upgrade || !next || request.strategy === 'blue-green') return {};
  const { tree, upgradePath } = upgrade;
  const start = hasUnfinishedUpgrade(plan) ? undefined : startVersionStep(upgrade, next, request);
  const onward = upgradePath.versionSteps.length > 1 ? `, on the way to ${upgradePath.target}` : '';
  const summary = `The checks passed: ${pluralize(next.operations.length, 'upgrade')} to ${next.version}${onward}.`;

  const items = describeVersionSteps(upgrade, place.region).flatMap(({ replicas, primary, groups }, index) => {
    const round = ROUND.first + index;
    const work = index === 0 ? start?.work : undefined;
    const ofRound: PlanItem[] = [
      { name: 'replicas', round, steps: replicas, work: work?.replicas ?? PLANNED_LATER, disrupts: 'replica', summary },
      { name: 'primary', round, steps: primary, work: work?.primary ?? PLANNED_LATER, disrupts: 'primary', summary },
      { name: 'groups', round, steps: groups, work: work?.groups ?? PLANNED_LATER },
      { name: 'verify', round, steps: [], work: work?.verify ?? PLANNED_LATER },
    ];
    return ofRound.filter((item) => item.steps.length > 0 || item.work !== PLANNED_LATER);
  });
  return {
    strategy: IN_PLACE,
    plan: items,
    ...(start && { journal: { pendingGroups: start.pendingGroups }, needed: keptDatabases(tree, upgradePath) }),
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

function startVersionStep(
  upgrade: PlannedUpgrade,
  next: VersionStep,
  request: RolloutRequest,
): Pick<Journal, 'pendingGroups'> & { work: Work } {
  const { tree, upgradePath, catalog } = upgrade;
  const { version } = next;
  const later = upgradePath.versionSteps.slice(1);
  const atOnce = atOnceFor(upgrade, request);
  const laterWaits = later.reduce((sum, { operations }) => sum + Math.ceil(operations.length / atOnce) + 1, 0);
  // Choosing the groups to send adds changes for cluster members that are to end on another group.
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
  const groups = Object.keys(pendingGroups).length > 0 ? groupsWorkFor(upgrade, request) : undefined;
  return { pendingGroups, work: { replicas, primary, groups, verify: { version, isFinal: later.length === 0 } } };
}
