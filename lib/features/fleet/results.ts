import { describeCounts, type RingResult, TREE_STATUSES, type TreeResult, totalCounts } from '../../core/fleet-result';
import { withinBytes } from '../../core/progress/progress';
import { describeMaintenanceIn } from '../../core/request/changes-databases';
import { formatList, pluralize, quoteLines } from '../../core/text';
import { MINUTE } from '../../core/time';
import type { Launch, TreeRecord } from './records';
import type { Ring } from './rings';

/** Step Functions passes on at most 256 KiB. Only a full fleet of very long names and versions needs more. */
const RESULT_TREES_MAX_BYTES = 180 * 1024;
const PROGRESS_TREES_MAX_BYTES = 40 * 1024;

function treeResultOf(record: TreeRecord, running: ReadonlySet<string>): TreeResult {
  const { treeId, id, region, engine, from, to, status, failure } = record;
  return { id, region, engine, from, to, status: running.has(treeId) ? 'running' : status, failure };
}

export function countsOf(trees: readonly TreeResult[]): RingResult['counts'] {
  const counts = TREE_STATUSES.map((wanted) => [wanted, trees.filter(({ status }) => status === wanted).length]);
  return Object.fromEntries(counts) as RingResult['counts'];
}

/** A ring with all of its trees. `records` may hold other rings' too. */
export function ringResultOf(ring: Ring, records: readonly TreeRecord[], inFlight: readonly Launch[]): RingResult {
  const running = new Set(inFlight.map(({ treeId }) => treeId));
  const trees = records.filter((record) => record.ring === ring.index).map((record) => treeResultOf(record, running));
  return {
    name: ring.name,
    account: ring.place.account,
    atOnce: ring.atOnce,
    bakeMinutes: ring.bakeMs / MINUTE,
    alarms: ring.alarms,
    needsApproval: ring.approval !== undefined,
    maintenance: describeMaintenanceIn(ring.upgrade),
    counts: countsOf(trees),
    trees,
  };
}

const needsAttention = ({ status }: TreeResult): boolean => status === 'running' || status === 'failed';

function keeping(rings: readonly RingResult[], trees: readonly TreeResult[], maxBytes: number): RingResult[] {
  const kept = new Set(withinBytes(trees, maxBytes));
  return rings.map((ring) => ({ ...ring, trees: ring.trees.filter((tree) => kept.has(tree)) }));
}

/** The rings as they pass from state to state: with only the trees that are running or have failed. */
export function forProgress(whole: readonly RingResult[]): RingResult[] {
  const rings = whole.map((ring) => ({ ...ring, trees: ring.trees.map(withoutDetails) }));
  const trees = rings.flatMap((ring) => ring.trees).filter(needsAttention);
  const runningFirst = trees.toSorted((a, b) => Number(b.status === 'running') - Number(a.status === 'running'));
  return keeping(rings, runningFirst, PROGRESS_TREES_MAX_BYTES);
}

const withoutDetails = ({ replicas, window, downtime, greenAt, startsAt, ...tree }: TreeResult): TreeResult => tree;

/** The rings as an execution's output. If they must be cut, the failed trees stay, and the counts are whole. */
export function forResult(whole: readonly RingResult[]): { rings: RingResult[]; warnings: string[] } {
  const isTooLarge = withinBytes([whole], RESULT_TREES_MAX_BYTES).length === 0;
  const rings = isTooLarge ? whole.map((ring) => ({ ...ring, trees: ring.trees.map(withoutDetails) })) : whole;
  const trees = rings.flatMap((ring) => ring.trees);
  const failedFirst = trees.toSorted((a, b) => Number(needsAttention(b)) - Number(needsAttention(a)));
  const cut = keeping(rings, failedFirst, RESULT_TREES_MAX_BYTES);
  const leftOut = trees.length - cut.flatMap((ring) => ring.trees).length;
  const warning = `${pluralize(leftOut, 'tree')} did not fit in this result. "rds-rollout plan" and "rds-rollout report EXECUTION" show all.`;
  const hadDetails = isTooLarge && whole.some((ring) => ring.trees.some(({ startsAt }) => startsAt));
  const onDetails =
    'The trees\' replicas, windows and dates did not fit in this result. "rds-rollout plan" shows them.';
  return { rings: cut, warnings: [...(leftOut > 0 ? [warning] : []), ...(hadDetails ? [onDetails] : [])] };
}

const hasWork = ({ counts }: RingResult): boolean => counts.waiting + counts.running > 0;

export const versionOf = ({ engine, to }: TreeResult): string => `${engine} ${to}`;

const failedIn = (rings: readonly RingResult[]): TreeResult[] =>
  rings.flatMap(({ trees }) => trees).filter(({ status }) => status === 'failed');

export function describeFailures(ring: RingResult): string[] {
  const lines = failedIn([ring]).map(({ id, region, failure = '' }) => `- ${id} (${region}): ${quoteLines(failure)}`);
  return lines.length > 20 ? [...lines.slice(0, 20), `- ...and ${lines.length - 20} more.`] : lines;
}

/** The index of the first ring that has a tree waiting or running. */
export function nextRingWithWork(rings: readonly RingResult[]): number | undefined {
  const index = rings.findIndex(hasWork);
  return index < 0 ? undefined : index;
}

/** What a ring's tolerated failures mean for those after it. */
export function toleratedFailures(ring: RingResult): string[] {
  const succeeded = new Set(ring.trees.filter(({ status }) => status !== 'failed').map(versionOf));
  const untried = new Set(
    failedIn([ring])
      .map(versionOf)
      .filter((version) => !succeeded.has(version)),
  );
  return [
    ...[...untried].map(
      (version) =>
        `Every ${ring.maintenance ? 'rollout on' : 'upgrade to'} ${version} in ring ${ring.name} failed, so that ring did not try it.`,
    ),
    ...describeFailures(ring).map((line) => `Failed in ring ${ring.name}, within maxFailures: ${line.slice(2)}`),
  ];
}

/** The approvals that a real run would wait for. */
export const describePauses = (rings: readonly RingResult[]): string[] =>
  rings.filter((ring) => ring.needsApproval && hasWork(ring)).map(({ name }) => `Ring ${name} waits for approval.`);

export function summaryOfPlan(rings: readonly RingResult[]): string {
  const { waiting, running } = totalCounts(rings);
  const withWork = rings.filter(hasWork);
  return withWork.length > 0
    ? `A real run would roll out ${pluralize(waiting + running, 'replica tree')} in ${pluralize(withWork.length, 'ring')}.`
    : 'A real run would have nothing to do.';
}

export function summaryOfEnd(rings: readonly RingResult[]): string {
  const failed = failedIn(rings).map(({ id }) => id);
  const tolerated = failed.length > 0 ? ` ${formatList(failed)} failed, which maxFailures allows.` : '';
  return `The fleet's ${pluralize(rings.length, 'ring')} ended with these replica trees: ${describeCounts(...rings)}.${tolerated}`;
}
