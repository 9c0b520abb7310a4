// What the plans of a fleet's single trees have found. It passes from state to state, so its size has a bound.
import { digest } from '../../core/digest';
import type { Finding } from '../../core/errors';
import { withinBytes } from '../../core/progress/progress';
import { pluralize } from '../../core/text';
import { SECOND } from '../../core/time';
import type { TreeRecord } from './records';
import type { Ring } from './rings';

const FINDINGS_MAX_BYTES = 20 * 1024;
const WARNINGS_MAX_BYTES = 10 * 1024;
const NAMES_SHOWN = 10;
export const MOST_CHECKS_AT_ONCE = 8;

/** What a tree's plan says of its writer's outage. */
export type PlannedOutage = Pick<TreeRecord, 'outageMs' | 'measuredMs' | 'needsGreen'>;

export interface TreePlan {
  treeId: string;
  id: string;
  ring: number;
  findings: readonly Finding[];
  warnings: readonly string[];
  outage?: PlannedOutage;
}

/** Something that the plans of one or more trees of a ring say in the same words. */
interface Shared<Said> {
  ring: number;
  said: Said;
  /** The first of them. */
  names: string[];
  count: number;
}

export interface TreeChecks {
  /** Trees are checked in the order of their ids, and this is the last that is done. */
  lastTreeId: string;
  checked: number;
  atOnce: number;
  /** How many times in a row AWS has throttled or failed before another tree was done. */
  setbacks: number;
  /** By the ring's index, how many trees would be refused. */
  refused: Record<number, number>;
  findings: Shared<Finding>[];
  warnings: Shared<string>[];
  hasMoreWarnings?: boolean;
  /** By a digest of the tree's id, and without field names, since there may be 1,000. */
  outages: Record<string, [seconds: number, measuredSeconds: number, needsGreen: number]>;
}

export const NO_CHECKS: TreeChecks = {
  ...{ lastTreeId: '', checked: 0, atOnce: MOST_CHECKS_AT_ONCE, setbacks: 0 },
  ...{ refused: {}, findings: [], warnings: [], outages: {} },
};

const keyOf = (treeId: string): string => digest(treeId, 10);

function joined<Said>(
  earlier: readonly Shared<Said>[],
  added: readonly Said[],
  { ring, id }: TreePlan,
): Shared<Said>[] {
  const all = new Map(earlier.map((shared) => [JSON.stringify([shared.ring, shared.said]), shared]));
  for (const [key, said] of new Map(added.map((one) => [JSON.stringify([ring, one]), one]))) {
    const { names = [], count = 0 } = all.get(key) ?? {};
    all.set(key, { ring, said, names: [...names, id].slice(0, NAMES_SHOWN), count: count + 1 });
  }
  return [...all.values()];
}

export function withTreePlan(checks: TreeChecks, plan: TreePlan): TreeChecks {
  const { treeId, ring, findings, outage } = plan;
  const { outageMs = 0, measuredMs = 0, needsGreen = false } = outage ?? {};
  const warnings = joined(checks.warnings, plan.warnings, plan);
  const kept = withinBytes(warnings, WARNINGS_MAX_BYTES);
  return {
    ...checks,
    lastTreeId: treeId,
    checked: checks.checked + 1,
    setbacks: 0,
    refused: { ...checks.refused, [ring]: (checks.refused[ring] ?? 0) + Math.min(1, findings.length) },
    findings: withinBytes(joined(checks.findings, findings, plan), FINDINGS_MAX_BYTES),
    warnings: kept,
    hasMoreWarnings: checks.hasMoreWarnings || kept.length < warnings.length,
    outages: outage
      ? { ...checks.outages, [keyOf(treeId)]: [outageMs / SECOND, measuredMs / SECOND, Number(needsGreen)] }
      : checks.outages,
  };
}

export function outageIn({ outages }: TreeChecks, treeId: string): PlannedOutage | undefined {
  const found = outages[keyOf(treeId)];
  if (!found) return undefined;
  const [seconds, measuredSeconds, needsGreen] = found;
  return {
    outageMs: seconds * SECOND,
    measuredMs: measuredSeconds * SECOND || undefined,
    needsGreen: needsGreen === 1 || undefined,
  };
}

const namesOf = ({ names, count }: Shared<unknown>): string =>
  `${names.join(', ')}${count > names.length ? ` and ${count - names.length} more` : ''}`;

/** As far as the findings name the trees. One that they leave out is still refused when its turn comes. */
export const isRefusedIn = ({ findings }: TreeChecks, { ring, id }: TreeRecord): boolean =>
  findings.some((shared) => shared.ring === ring && shared.names.includes(id));

/** Refused trees refuse the fleet once they are more than their ring's `maxFailures`, since that ring would fail. */
export function judgeChecks(checks: TreeChecks, rings: readonly Ring[]): { findings: Finding[]; tolerated: Finding[] } {
  const findings: Finding[] = [];
  const tolerated: Finding[] = [];
  for (const { index, name, maxFailures } of rings) {
    const refused = checks.refused[index] ?? 0;
    const own = checks.findings
      .filter(({ ring }) => ring === index)
      .map((shared) => ({ ...shared.said, problem: `${namesOf(shared)} (ring ${name}): ${shared.said.problem}` }));
    const named = checks.findings.reduce((sum, { ring, count }) => sum + (ring === index ? count : 0), 0);
    if (named < refused) {
      const problem = `In all, ${pluralize(refused, 'tree')} of ring ${name} would be refused.`;
      own.unshift({ problem, fix: 'Mend those that are named, then plan again to see the rest.' });
    }
    (refused > maxFailures ? findings : tolerated).push(...own);
  }
  return { findings, tolerated };
}

export const warningsOfChecks = ({ warnings, hasMoreWarnings }: TreeChecks): string[] => [
  ...warnings.map((shared) => `${namesOf(shared)}: ${shared.said}`),
  ...(hasMoreWarnings ? ['The trees have more warnings than fit here. Plan a tree alone to see all of its own.'] : []),
];

/** Halves the number of trees that are checked at once, and doubles the pause, up to half a minute. */
export function slowedDown(checks: TreeChecks): { checks: TreeChecks; waitSeconds: number } {
  return {
    checks: { ...checks, atOnce: Math.ceil(checks.atOnce / 2), setbacks: checks.setbacks + 1 },
    waitSeconds: Math.min(30, 2 ** checks.setbacks),
  };
}
