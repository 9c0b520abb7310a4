import { type DatabaseKey, primaryOf } from '../../core/databases/database';
import { isBelow } from '../../core/databases/versions';
import type { Draft, PlanContext } from '../../workflow/planning/draft';
import { dueWork } from '../../workflow/planning/plan';
import { estimateOf } from './decisions';

/** The primary's upgrade in this plan is to be timed. */
export interface TimingWork {
  /** The databases that may show the upgrade's times. */
  rows: DatabaseKey[];
  engine: string;
  from: string;
  to: string;
  isFinal: boolean;
}

/** A dry run gets the estimate, and a real run times its upgrade for the next one. */
export function planEstimate({ upgrade, plan }: Draft, { state, run, timings = [] }: PlanContext): Partial<Draft> {
  if (!upgrade) return {};
  const primary = primaryOf(upgrade.tree);
  const path = upgrade.upgradePath.versionSteps
    .map(({ version }) => version)
    .filter((to) => isBelow(primary.version, to));
  const [to] = path;
  if (!to) return {};
  const isFinal = path.length === 1;
  const isTimed = dueWork(plan).primary && (isFinal || state.subject.copy);
  const timing = {
    rows: [primary.key, upgrade.tree.named.key],
    engine: primary.engine,
    from: primary.version,
    to,
    isFinal,
  };
  return {
    progress: run.isDry ? { estimate: estimateOf({ primary, path }, timings) } : {},
    plan: isTimed ? [{ name: 'timing', steps: [], work: timing }] : [],
  };
}
