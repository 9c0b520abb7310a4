import { AwsCallError } from '../../aws/call-error';
import { describePendingActions } from '../../aws/rds-pending-actions';
import { type Databases, labelOf, lookUp } from '../../core/databases/database';
import { keptDatabases } from '../../core/plan/checks';
import { beforeStart, type Warning } from '../../core/warnings';
import { greenOf, type Planner } from '../../workflow/planning/draft';
import { GRACE_MS } from '../../workflow/verification';
import type { DueChange } from './order';
import { dueActions, dueReboots, mentionPending, namesOf, refusalBesideBlueGreen } from './pending';
import type { Finder } from './plan';

export const findPending: Finder = async (draft, { aws, state }) => {
  const { applyPending: wanted = [], strategy } = state.request;
  const green = greenOf(draft);
  // Green is about to replace blue, so only what is pending after the switchover counts.
  if (wanted.length === 0 || (green && green.stage !== 'to-create')) return {};
  const kept = keptDatabases(draft.upgrade.tree, draft.upgrade.upgradePath);
  const databases = new Map(kept.map((database) => [database.key, database]));
  const actions = wanted.some((word) => word !== 'parameters') ? await describePendingActions(aws, kept) : [];
  const homeRegion = state.place.region;
  const facts = { wanted, databases, actions, history: state.progress.maintenance ?? [], homeRegion };

  const patches = dueActions(facts);
  const reboots = dueReboots(facts, patches.changes ?? []);
  const changes = [...(patches.changes ?? []), ...(reboots.changes ?? [])];
  if (changes.length > 0 && strategy === 'blue-green') {
    const refusal = refusalBesideBlueGreen(changes, homeRegion);
    // What became pending during the rollout must not keep it from finishing.
    return state.progress.hasChanged ? { warnings: [`${refusal.problem} ${refusal.fix}`] } : { findings: [refusal] };
  }
  // A group that is still being applied may yet end as pending-reboot.
  const applying = kept.filter(
    ({ groups }) => wanted.includes('parameters') && groups.parameter?.status === 'applying',
  );
  return {
    changes,
    warnings: [
      ...(patches.warnings ?? []),
      ...(reboots.warnings ?? []),
      ...adviceOnLoweredLimits(changes, databases, homeRegion),
    ],
    delays: applying.map(({ key }) => {
      const condition = `RDS is applying the parameter group of ${labelOf(key, homeRegion)}`;
      const finding = { problem: `${condition}.`, fix: 'Try again once it reads in-sync or pending-reboot.' };
      return { condition, limitMs: GRACE_MS, finding };
    }),
  };
};

/** A standby needs limits at least as high as its source's, and RDS does not show which values are in force. */
function adviceOnLoweredLimits(changes: readonly DueChange[], databases: Databases, homeRegion: string): Warning[] {
  const rebooted = changes.filter(({ action }) => action === 'reboot').map(({ database }) => database);
  const sources = lookUp(databases, rebooted).flatMap(({ engine, source }) =>
    engine === 'postgres' && source && rebooted.includes(source) ? source : [],
  );
  if (sources.length === 0) return [];
  return [
    beforeStart(
      'Replicas reboot first, which is the safe order unless you lowered a limit such as max_connections. ' +
        `If you did, reboot ${namesOf(sources, homeRegion)} yourself before you start.`,
    ),
  ];
}

/** Says in a dry run what is pending on the tree. Someone who may not read that still gets a plan. */
export const mentionWhatIsPending: Planner = async ({ tree }, { aws, run, state }) => {
  if (!tree || !run.isDry) return {};
  const facts = { wanted: state.request.applyPending ?? [], databases: tree.databases, homeRegion: state.place.region };
  try {
    return {
      warnings: mentionPending({ ...facts, actions: await describePendingActions(aws, tree.databases.values()) }),
    };
  } catch (error) {
    if (!(error instanceof AwsCallError)) throw error;
    const unread = `Pending maintenance actions are not shown: ${error.action} failed with ${error.code}.`;
    return { warnings: [...mentionPending({ ...facts, actions: [] }), beforeStart(unread)] };
  }
};
