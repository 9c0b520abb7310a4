import type { Attempt } from '../journal';
import { type Dependency, revisionOf, type TaskSpec } from './task-spec';

/** Everything whose change makes an `on-change` task run again. */
export interface Fingerprint {
  taskDefinition: string;
  overrides?: string;
  resourceId?: string;
  engineVersion?: string;
}

/** A task that was, or is about to be, launched. It is written to the journal before the call. */
export interface Launch extends Attempt {
  name: string;
  cluster: string;
  /** The ledger partition that its outcome belongs in. */
  ledgerId: string;
  fingerprint: Fingerprint;
  containers: string[];
  dependencies?: Dependency[];
  why: string;
  /** The client token, which is also its `startedBy`. */
  token: string;
  /** 1 for the first launch of an attempt, and one more for each relaunch. */
  number: number;
  at: number;
  taskArn?: string;
}

export type TaskOutcome =
  /** `warning` describes the containers that run beside the work, such as a log router, and that failed. */
  | { is: 'succeeded'; warning?: string; failedDependencies?: string[] }
  /** The work began, or may have. */
  | { is: 'failed' | 'unknown'; why: string; failedDependencies?: string[] }
  | { is: 'not-started'; why: string; mayPass: boolean };

/** What is remembered of one task of one environment. */
export interface LedgerEntry {
  name: string;
  cluster: string;
  last: { launch: Launch; outcome: TaskOutcome; endedAt: number };
  success?: { fingerprint: Fingerprint; launchedAt: number };
  /** When its work last began, whatever came of it. */
  beganAt?: number;
  /** How the last run that began ended, if not in success. */
  unfinished?: 'failed' | 'unknown';
}

/** A ledger partition's entries, by `ledgerKey`. */
export type Ledger = Map<string, LedgerEntry>;

export const ledgerKey = ({ cluster, name }: { cluster: string; name: string }): string => `${cluster}#${name}`;

export function recordOutcome(
  entry: LedgerEntry | undefined,
  launch: Launch,
  outcome: TaskOutcome,
  endedAt: number,
): LedgerEntry {
  const recorded = { ...entry, name: launch.name, cluster: launch.cluster, last: { launch, outcome, endedAt } };
  if (outcome.is === 'not-started') return recorded;
  if (outcome.is !== 'succeeded') return { ...recorded, beganAt: launch.at, unfinished: outcome.is };
  return {
    ...recorded,
    beganAt: launch.at,
    unfinished: undefined,
    success: { fingerprint: launch.fingerprint, launchedAt: launch.at },
  };
}

export interface TaskDecision {
  name: string;
  runs: boolean;
  why: string;
  /** Its last outcome is unknown, and nobody has forced it. */
  isInDoubt?: boolean;
}

export interface PinnedTask {
  spec: TaskSpec;
  fingerprint: Fingerprint;
  /** An image of its work that may have moved since its last run. */
  movingImage?: string;
  /** It tests green, so a success counts only for the database that has the fingerprint's resource id. */
  testsGreen?: boolean;
}

export interface DecisionContext {
  ledger: Ledger;
  force: readonly string[];
  /** A task that this execution has already run to success never runs again. A dry run has none. */
  execution?: string;
  /** The position of a task that is running already. Those before it have had their turn, even `always` ones. */
  resumeAt?: number;
}

/** Which tasks run, and why. */
export function decideTasks(
  tasks: readonly PinnedTask[],
  { ledger, force, execution, resumeAt = -1 }: DecisionContext,
): TaskDecision[] {
  const decisions: TaskDecision[] = [];
  for (const [index, task] of tasks.entries()) {
    const { spec, movingImage } = task;
    const { name } = spec;
    const entry = ledger.get(ledgerKey(spec));
    const earlier = tasks.slice(0, index).findLast((other, at) => {
      const beganAt = ledger.get(ledgerKey(other.spec))?.beganAt ?? 0;
      return decisions[at]?.runs || beganAt > (entry?.success?.launchedAt ?? Infinity);
    });
    const demand = force.includes(name)
      ? 'it was forced'
      : spec.run === 'always'
        ? 'it is set to run always'
        : undefined;
    const why =
      (index === resumeAt ? 'it was already running, and was adopted' : undefined) ??
      (index > resumeAt ? demand : undefined) ??
      whatChanged(entry, task) ??
      (index > resumeAt && movingImage ? `its image ${movingImage} may have moved` : undefined) ??
      (earlier && `${earlier.spec.name} runs before it, or has run since its last success`);
    if (hasPassedIn(entry, task, execution))
      decisions.push({ name, runs: false, why: 'it has succeeded in this rollout' });
    else if (!why) decisions.push({ name, runs: false, why: 'nothing has changed since its last success' });
    else
      decisions.push({
        name,
        runs: true,
        why,
        isInDoubt: entry?.unfinished === 'unknown' && !force.includes(name) && index !== resumeAt,
      });
  }
  return decisions;
}

export function hasSucceededIn(
  entry: LedgerEntry | undefined,
  execution: string | undefined,
): entry is LedgerEntry & Required<Pick<LedgerEntry, 'success'>> {
  return entry?.last.outcome.is === 'succeeded' && entry.last.launch.execution === execution;
}

/** Whether the execution has run the task to success, and for a test of green on this very green. */
export function hasPassedIn(
  entry: LedgerEntry | undefined,
  { fingerprint, testsGreen }: PinnedTask,
  execution: string | undefined,
): entry is LedgerEntry & Required<Pick<LedgerEntry, 'success'>> {
  return (
    hasSucceededIn(entry, execution) && (!testsGreen || entry.success.fingerprint.resourceId === fingerprint.resourceId)
  );
}

function whatChanged(entry: LedgerEntry | undefined, { fingerprint: now, testsGreen }: PinnedTask): string | undefined {
  const was = entry?.success?.fingerprint;
  if (!was) return 'it has never succeeded';
  if (was.taskDefinition !== now.taskDefinition) {
    return `its revision changed from ${revisionOf(was.taskDefinition)} to ${revisionOf(now.taskDefinition)}`;
  }
  if (was.overrides !== now.overrides) return 'its overrides changed';
  if (was.resourceId !== now.resourceId)
    return testsGreen ? 'it has not passed on this green' : 'the database was recreated';
  if (was.engineVersion !== now.engineVersion)
    return `the engine version changed from ${was.engineVersion} to ${now.engineVersion}`;
  return entry?.unfinished ? 'its last run did not succeed' : undefined;
}
