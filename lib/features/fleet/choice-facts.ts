import { isLockHeld } from '../../aws/executions';
import type { Table } from '../../aws/table';
import { executionName } from '../../core/arn';
import { SESSION_PREFIXES } from '../../core/deployment';
import type { Finding } from '../../core/errors';
import type { RingResult } from '../../core/fleet-result';
import { withWarnings } from '../../core/progress/progress';
import type { Place } from '../../core/request/place';
import { HOUR } from '../../core/time';
import { beforeStart } from '../../core/warnings';
import { type DryRun, describeLockHolder } from '../../workflow/planning/dry-run-facts';
import type { Requested } from '../../workflow/state';
import { isBehind } from './checks';
import { planDates } from './dates';
import { firstRecord, withEndings } from './decisions';
import { observeLaunches } from './execution-facts';
import { type FleetPlan, planFleet } from './facts';
import { plannedRing } from './planned-trees';
import { reachFrom } from './reach-facts';
import { emptyFleetJournal, type FleetJournal, type Launch, type TreeRecord } from './records';
import { describePauses, summaryOfPlan } from './results';
import { lockIdOf } from './rings';
import { ringsIn } from './state';
import { readAllRecords } from './table-facts';
import { isRefusedIn, judgeChecks, NO_CHECKS, outageIn, type TreeChecks, warningsOfChecks } from './tree-checks';
import { hasUnfinishedChange } from './unfinished';
import { untriedVersionFindings } from './untried-versions';

/** After this, a fleet that never finished takes the newest versions again, and bakes them again. */
const VERSIONS_KEPT_MS = 30 * 24 * HOUR;

export const keptVersions = ({ resolved }: FleetJournal, now: number): FleetJournal['resolved'] =>
  resolved && now - resolved.at < VERSIONS_KEPT_MS ? resolved : undefined;

export interface Choice extends Pick<FleetPlan, 'alarms' | 'findings' | 'warnings'> {
  records: TreeRecord[];
  /** The rollouts of an earlier execution that are still running. */
  adopted: Launch[];
  resolved: FleetJournal['resolved'];
  /** As a plan shows them. */
  rings: RingResult[];
}

export interface ChoiceContext {
  state: Requested;
  home: Place;
  /** Ends the name of the sessions in which roles are assumed. */
  caller: string;
  /** Absent before anything is deployed. */
  table?: Table;
  journal: FleetJournal;
  /** Absent after a redrive. Each tree's rollout then makes its own checks, as it does in any case. */
  checks?: TreeChecks;
  now: number;
}

const stillRunning = ({ id, execution }: Launch): Finding => ({
  problem: `This fleet's rollout of ${id} is still running, as ${executionName(execution)}, but no ring holds ${id} now.`,
  fix: 'Wait until it has ended.',
});

/** A fleet's plan, joined with what its last execution left. It only reads. */
export async function gatherChoice({
  state,
  home,
  caller,
  table,
  journal,
  checks = NO_CHECKS,
  now,
}: ChoiceContext): Promise<Choice> {
  const rings = ringsIn(state, home);
  // Before the listing, so that no tree is seen behind whose rollout is then seen to have ended.
  const launches = await observeLaunches(
    journal.inFlight.map((launch) => ({ ...launch, isAdopted: true })),
    now,
  );
  const stored = table && journal.treesKey ? await readAllRecords(table, journal.treesKey, rings.length) : [];
  const earlier = new Map(withEndings(stored, launches.ended).map((record) => [record.treeId, record]));
  const kept = keptVersions(journal, now);
  const { members, versions, ...plan } = await planFleet(reachFrom(home, `${SESSION_PREFIXES.read}${caller}`), rings, {
    settings: state.settings,
    kept: kept?.versions ?? {},
    now,
  });

  const upToDate = members.filter((member) => !isBehind(member)).map(({ treeId }) => treeId);
  const items = plan.findings.length === 0 ? await table?.readTrees(upToDate) : undefined;
  const records = members.map((member) => {
    const item = items?.get(member.treeId);
    const isInFlight = launches.inFlight.some(({ treeId }) => treeId === member.treeId);
    const isUnfinished = isInFlight || (item !== undefined && hasUnfinishedChange(item.journal, member.ring.upgrade));
    return firstRecord(member, {
      earlier: earlier.get(member.treeId),
      outage: outageIn(checks, member.treeId),
      isUnfinished,
      isResumed: journal.resolved !== undefined,
      now,
    });
  });
  const adopted = launches.inFlight.flatMap((launch) => {
    const record = records.find(({ treeId }) => treeId === launch.treeId);
    return record ? { ...launch, ring: record.ring } : [];
  });
  // During a switchover, for one, a listing may lack a tree. Its ring must not count as done without it.
  const unlisted = launches.inFlight.filter((launch) => !records.some(({ treeId }) => treeId === launch.treeId));
  const { findings: ofTrees, tolerated } = judgeChecks(checks, rings);
  const untried = ofTrees.length > 0 ? [] : untriedVersionFindings(rings, records, (one) => isRefusedIn(checks, one));
  const [refusing, warning] = untried.length > 0 ? [[...untried, ...tolerated], []] : [ofTrees, tolerated];
  const unstarted = records.filter((record) => !adopted.some(({ treeId }) => treeId === record.treeId));
  const { dates, findings: missed } = planDates(rings, unstarted, now);
  return {
    ...plan,
    findings: [...plan.findings, ...unlisted.map(stillRunning), ...refusing, ...missed],
    warnings: [
      ...warning.map(({ problem, fix }) => beforeStart(`Would fail, within maxFailures: ${problem} ${fix}`)),
      ...plan.warnings,
    ],
    records,
    adopted,
    resolved: { at: kept?.at ?? now, versions },
    rings: rings.map((ring) => plannedRing(ring, records, adopted, dates)),
  };
}

/** The real run's choice of trees and versions, with no lock and no write. */
export async function dryRunFleet(context: Omit<ChoiceContext, 'journal'>): Promise<DryRun> {
  const { state, home, table } = context;
  const item = await table?.readTree(lockIdOf(ringsIn(state, home)));
  const lockHolder = item && (await isLockHeld(item)) ? item.holder : undefined;
  const { rings, findings, warnings } = await gatherChoice({
    ...context,
    journal: item?.journal.fleet ?? emptyFleetJournal(),
  });
  const planned = { rings, outcome: 'planned', summary: summaryOfPlan(rings), pauses: describePauses(rings) } as const;
  const held = lockHolder ? [describeLockHolder(lockHolder, state.request.lockTimeoutMinutes)] : [];
  return {
    progress: withWarnings({ ...state.progress, ...planned, lockHolder }, [
      ...held,
      ...warnings,
      ...warningsOfChecks(context.checks ?? NO_CHECKS),
    ]),
    findings,
  };
}
