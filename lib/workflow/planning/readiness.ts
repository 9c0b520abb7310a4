import { labelOf } from '../../core/databases/database';
import {
  describeFailedGroup,
  describeReplication,
  isBusy,
  isReplicationBroken,
  isStuck,
} from '../../core/databases/statuses';
import { describeGroupsDue } from '../../core/journal';
import { keptDatabases, statusFinding } from '../../core/plan/checks';
import { upgradedByOthers } from '../../core/progress/database-rows';
import { changesDatabases } from '../../core/request/changes-databases';
import { upgradeTimeout } from '../../core/request/defaults';
import { formatList } from '../../core/text';
import { duration } from '../../core/time';
import { type Draft, hasUpgradeLeft, type PlanContext } from './draft';
import { hasUnfinishedUpgrade } from './plan';

/** The databases that the plan needs must be ready. A fault of any other database is a warning. */
export function checkReadiness(draft: Draft, context: PlanContext): Partial<Draft> {
  const { request, place } = context.state;
  const busy = draft.needed.filter(isBusy).map(({ key, status }) => `${labelOf(key, place.region)} is ${status}`);
  const condition = formatList(busy, 5);
  const limitMs = upgradeTimeout(request);
  const finding = {
    problem: `After ${duration(limitMs)}, ${condition}.`,
    fix: 'Try again once that has passed, or raise upgradeTimeoutMinutes.',
  };
  return {
    findings: draft.needed.filter(isStuck).map((database) => statusFinding(database, place.region)),
    delays: busy.length > 0 ? [{ condition, limitMs, finding }] : [],
    warnings: [...ailments(draft, place.region), ...doneByOthers(draft), ...leftUnfinished(draft, context)],
  };
}

/** With nothing to upgrade or verify, a sick replica is no reason to refuse. */
function ailments(draft: Draft, homeRegion: string): string[] {
  const { upgrade, plan } = draft;
  if (!upgrade || hasUpgradeLeft(draft) || hasUnfinishedUpgrade(plan)) return [];
  return keptDatabases(upgrade.tree, upgrade.upgradePath).flatMap((database) => {
    const label = labelOf(database.key, homeRegion);
    if (isStuck(database)) return [`${label} is ${database.status}.`];
    const fault = isReplicationBroken(database) ? describeReplication(database) : describeFailedGroup(database);
    return fault ? [`${label} has ${fault}.`] : [];
  });
}

function doneByOthers({ progress }: Draft): string[] {
  const moved = upgradedByOthers(progress.databases ?? []).map(({ id, from, to }) => `${id} from ${from} to ${to}`);
  return moved.length > 0 ? [`While this rollout waited, something else upgraded ${formatList(moved, 5)}.`] : [];
}

/** A request with only tasks is not held up by an earlier upgrade's loose ends, and does not tie them up either. */
function leftUnfinished({ tree }: Draft, { journal, state }: PlanContext): string[] {
  if (!tree || changesDatabases(state.request) || state.request.rollBack) return [];
  const unverified = Object.entries(journal.unverified)
    .filter(([, { health }]) => health)
    .map(([key]) => labelOf(key, state.place.region));
  return [
    ...unverified.map(
      (name) => `An earlier upgrade of ${name} was never verified. Start its request again to verify it.`,
    ),
    ...[describeGroupsDue(journal, state.place.region) ?? []].flat(),
  ];
}
