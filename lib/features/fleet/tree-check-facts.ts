// Makes each tree's own plan, as its rollout would, before the fleet starts any.
import { AwsCallError } from '../../aws/call-error';
import type { Aws } from '../../aws/clients';
import { RememberingAws } from '../../aws/remembering';
import type { Table } from '../../aws/table';
import { primaryOf } from '../../core/databases/database';
import { SESSION_PREFIXES } from '../../core/deployment';
import { RolloutError } from '../../core/errors';
import type { Journal } from '../../core/journal';
import type { Place } from '../../core/request/place';
import { MINUTE } from '../../core/time';
import { dueAt } from '../../core/warnings';
import { type Draft, EMPTY_DRAFT, greenOf, type PlanContext, type Planner } from '../../workflow/planning/draft';
import { describeLockHolder, dryRun } from '../../workflow/planning/dry-run-facts';
import { outageTimeOf } from '../../workflow/planning/outage-times';
import { nextDisruption } from '../../workflow/planning/plan';
import { firstState, type Requested } from '../../workflow/state';
import { firstOutageIn, roomFor, windowOf } from '../../workflow/window-rules';
import { isBehind } from './checks';
import { keptVersions } from './choice-facts';
import { chooseMembers } from './facts';
import { withOwnClasses } from './maintenance-facts';
import { reachFrom } from './reach-facts';
import { emptyFleetJournal } from './records';
import { lockIdOf, treeRequestOf } from './rings';
import { ringsIn } from './state';
import {
  MOST_CHECKS_AT_ONCE,
  type PlannedOutage,
  slowedDown,
  type TreeChecks,
  type TreePlan,
  withTreePlan,
} from './tree-checks';
import type { Targeted } from './versions';

/** A function has four minutes, in which it must also list the databases and finish the trees that it has begun. */
const ROUND_MS = 1.5 * MINUTE;
/** With pauses of up to half a minute, this is about ten minutes in which not one tree could be checked. */
const MOST_SETBACKS = 24;

export interface CheckContext {
  planners: readonly Planner[];
  state: Requested;
  home: Place;
  /** Ends the name of the sessions in which roles are assumed. */
  caller: string;
  table?: Table;
}

/** The trees that the fleet would start. None if it is refused as a whole, since each would only repeat the reason. */
export async function treesToCheck({ state, home, caller, table }: CheckContext): Promise<Targeted[]> {
  const rings = ringsIn(state, home);
  const journal = (await table?.readTree(lockIdOf(rings)))?.journal.fleet ?? emptyFleetJournal();
  const { members, findings } = await chooseMembers(reachFrom(home, `${SESSION_PREFIXES.read}${caller}`), rings, {
    settings: state.settings,
    kept: keptVersions(journal, Date.now())?.versions ?? {},
  });
  const isInFlight = (member: Targeted): boolean => journal.inFlight.some(({ treeId }) => treeId === member.treeId);
  const due = findings.length > 0 ? [] : members.filter((member) => isBehind(member) && !isInFlight(member));
  return due.sort((a, b) => (a.treeId < b.treeId ? -1 : 1));
}

function outageOf(draft: Draft, { state: { request }, timings, now }: PlanContext): PlannedOutage | undefined {
  const item = firstOutageIn(draft);
  const time = item && outageTimeOf(item, draft, timings);
  if (!time) return undefined;
  const window = windowOf(request, draft.tree);
  return {
    outageMs: window ? roomFor(time, window, now) : (time.measuredMs ?? time.typicalMs),
    measuredMs: time.measuredMs,
    needsGreen: window && greenOf(draft)?.stage === 'to-create' && !nextDisruption(draft.plan),
  };
}

/** A rollout follows such a change to its end before it checks anything, so what a plan finds meanwhile proves nothing. */
const isChanging = ({ sent, blueGreen }: Journal): boolean =>
  sent.some(({ isOpen }) => isOpen) || Boolean(blueGreen?.switchover && !blueGreen.verified);

async function planTree(member: Targeted, context: CheckContext, reach: (place: Place) => Aws): Promise<TreePlan> {
  const { treeId, ring, tree, to } = member;
  const { id, arn, key, resourceId } = tree.named;
  const plan = { treeId, id, ring: ring.index };
  let seen: { draft: Draft; outage?: PlannedOutage; isChanging?: boolean } = { draft: EMPTY_DRAFT };
  const keepDraft: Planner = (draft, planned) => {
    seen = { draft, outage: outageOf(draft, planned), isChanging: isChanging(planned.journal) };
    return {};
  };
  try {
    const request = withOwnClasses(treeRequestOf(ring, { arn, region: primaryOf(tree).region, to }), tree);
    const requested = firstState(request, context.state.settings, context.home);
    const state = { ...requested, subject: { named: { key, resourceId }, lockIds: [treeId] } };
    const { progress, findings } = await dryRun(
      [...context.planners, keepDraft],
      reach(state.place),
      state,
      context.table,
    );
    const { lockHolder } = progress;
    if (lockHolder)
      return { ...plan, findings: [], warnings: [describeLockHolder(lockHolder, request.lockTimeoutMinutes)] };
    const delays = seen.draft.delays.map(({ condition }) => `Its rollout would wait while ${condition}.`);
    const warnings = [...dueAt(seen.draft.warnings, 'plan'), ...delays];
    return { ...plan, findings: seen.isChanging ? [] : findings, warnings, outage: seen.outage };
  } catch (error) {
    if (!(error instanceof RolloutError)) throw error;
    const problem = error.message.replace(/^Refused, for .*\n- /, '').replaceAll('\n- ', ' ');
    return { ...plan, findings: [{ problem, fix: 'Or leave the tree out with exclude.' }], warnings: [] };
  }
}

/** One reader for each role and region. A global database is always described anew, since only that shows its lag. */
function readersFor(trees: readonly Targeted[], caller: string): (place: Place) => Aws {
  const readers = new Map<string, Aws>();
  return (place) => {
    const key = `${place.roleArn} ${place.region}`;
    const listed = (): Targeted[] =>
      trees.filter(({ ring, tree }) => ring.place.account === place.account && tree.named.kind !== 'global');
    const reader =
      readers.get(key) ??
      new RememberingAws(
        place,
        `${SESSION_PREFIXES.read}${caller}`,
        new Map(listed().flatMap(({ tree }) => [...tree.databases])),
      );
    readers.set(key, reader);
    return reader;
  };
}

/**
 * Checks the trees that are left, until all are done, the round's time is up, or AWS throttles.
 * With `waitSeconds`, the caller is to wait that long and call again.
 */
export async function checkSomeTrees(
  trees: readonly Targeted[],
  before: TreeChecks,
  context: CheckContext,
  onProgress?: (checks: TreeChecks) => void,
): Promise<{ checks: TreeChecks; waitSeconds?: number }> {
  const endsAt = Date.now() + ROUND_MS;
  const reach = readersFor(trees, context.caller);
  const left = trees.filter(({ treeId }) => treeId > before.lastTreeId);
  let checks = before;
  while (left.length > 0) {
    if (Date.now() >= endsAt) return { checks, waitSeconds: 1 };
    const batch = left.splice(0, checks.atOnce);
    for (const result of await Promise.allSettled(batch.map((member) => planTree(member, context, reach)))) {
      if (result.status === 'fulfilled') {
        checks = withTreePlan(checks, result.value);
        continue;
      }
      const mayPass = result.reason instanceof AwsCallError && result.reason.isTransient;
      if (!mayPass || checks.setbacks >= MOST_SETBACKS) throw result.reason;
      return slowedDown(checks);
    }
    checks = { ...checks, atOnce: Math.min(MOST_CHECKS_AT_ONCE, checks.atOnce + 1) };
    onProgress?.(checks);
  }
  return { checks };
}
