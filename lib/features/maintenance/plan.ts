import { isAutoScaledReader, lookUp, primaryOf } from '../../core/databases/database';
import type { Finding } from '../../core/errors';
import type { Journal } from '../../core/journal';
import { deniedDatabases, health, keptDatabases } from '../../core/plan/checks';
import { replicasAtOnce } from '../../core/request/defaults';
import { pluralize } from '../../core/text';
import type { Warning } from '../../core/warnings';
import {
  type Delay,
  type Draft,
  hasUpgradeLeft,
  type PlanContext,
  type PlannedUpgrade,
  type Strategy,
} from '../../workflow/planning/draft';
import { PLANNED_LATER, type PlanItem, ROUND } from '../../workflow/planning/plan';
import type { Roll } from '../../workflow/rolling/roll';
import type { Work } from '../../workflow/work';
import { afterFailovers, type Batch, type DueChange, inBatches, type MaintenanceTurn } from './order';

/** Calls that all have one action. */
export type MaintenanceWork = Roll<MaintenanceTurn>;

/** What one reason to roll finds to do. */
export interface Due {
  changes?: readonly DueChange[];
  findings?: readonly Finding[];
  warnings?: readonly Warning[];
  delays?: readonly Delay[];
}

/** `upgrade` has the tree. Its path is empty if the request has no `targetVersion`. */
export type Finder = (draft: Draft & { upgrade: PlannedUpgrade }, context: PlanContext) => Promise<Due> | Due;

/** The journal keeps the turn with each call, so that any later rollout can follow the call to its end. */
export interface SentMaintenance {
  turn?: MaintenanceTurn;
}

export const openMaintenance = ({ sent }: Journal): { turn: MaintenanceTurn; at: number; execution: string }[] =>
  sent.flatMap(({ isOpen, details, at, execution }) => {
    const turn = isOpen ? (details as SentMaintenance | undefined)?.turn : undefined;
    return turn ? { turn, at, execution } : [];
  });

export const findEarlierMaintenance = (journal: Journal): Work =>
  openMaintenance(journal).length > 0 ? { earlierMaintenance: {} } : {};

const MAINTENANCE: Strategy = { name: 'in-place', outage: 'writes stop', heldByWindow: 'Changes start' };

/**
 * One item for each batch, and a new plan after each. That plan verifies the tree, reads the roles again, and asks for
 * the window and the approval that the next batch needs.
 */
export function draftMaintenance(
  changes: readonly DueChange[],
  draft: Draft & { upgrade: PlannedUpgrade },
  { state: { request, settings, place } }: PlanContext,
): Partial<Draft> {
  const { tree, upgradePath } = draft.upgrade;
  // An upgrade is judged by its version, so a last plan reads back each class that went with one.
  const isReadBack = [...(upgradePath.newClasses?.values() ?? [])].some(({ way }) => way === 'with-upgrade');
  const readBack: PlanItem[] = isReadBack
    ? [{ name: 'maintenance', round: ROUND.last, steps: [], work: PLANNED_LATER }]
    : [];
  if (changes.length === 0) return { plan: readBack };
  const kept = keptDatabases(tree, upgradePath).filter((database) => !isAutoScaledReader(database, tree.databases));
  const atOnce = replicasAtOnce(request, kept.filter((one) => one.source && one !== primaryOf(tree)).length);
  const roundOf = ({ isBeforeUpgrade, upgradesFirst = 0 }: DueChange): number =>
    isBeforeUpgrade && hasUpgradeLeft(draft) ? ROUND.first + upgradesFirst : ROUND.last;
  const batches: { turns: Batch; round: number }[] = [];
  for (const round of [...new Set(changes.map(roundOf))].sort((a, b) => a - b)) {
    const due = changes.filter((change) => roundOf(change) === round);
    const then = afterFailovers(
      tree,
      batches.flatMap(({ turns }) => turns),
    );
    batches.push(...inBatches(due, then, place.region).map((turns) => ({ turns, round })));
  }
  const summary = `The checks passed: ${pluralize(batches.flatMap(({ turns }) => turns).length, 'change')} to make.`;
  const plan = batches.map(
    ({ turns, round }, index): PlanItem => ({
      ...{ name: 'maintenance', round, summary, thenPlanAgain: true as const },
      steps: turns.map(({ step }) => step),
      work: { operations: turns, atOnce, laterWaits: batches.slice(index + 1).flatMap((later) => later.turns).length },
      disrupts: turns[0].role,
    }),
  );
  const changed = batches.flatMap(({ turns }) =>
    turns.flatMap(({ database, step, to }) => [database, step.action === 'failover' ? to : undefined]),
  );
  const checked = { request, tree, upgradePath, homeRegion: place.region };
  return {
    plan: [...plan, ...readBack],
    strategy: draft.strategy ?? MAINTENANCE,
    needed: kept,
    findings: [...health(checked), ...deniedDatabases(lookUp(tree.databases, changed), settings)],
  };
}
