import { isBelow } from '../databases/versions';
import { isRecord } from '../digest';
import type { PlanStep, RolloutResult } from '../result';
import { type Advice, dueAt, type Warning } from '../warnings';

/** What `approve` and `reject` send back. */
export interface Decision {
  approved: boolean;
  by: string;
  comment?: string;
}

/** A wait during which nothing is in flight. */
export type Pause =
  | { for: 'window' | 'lock' | 'bake' }
  | {
      for: 'approval';
      plan: PlanStep[];
      timeoutSeconds: number;
      /** The approver's answer, or the error with which the wait for it ended. Step Functions writes it. */
      answer?: Partial<Decision> & { Error?: string };
    };

/**
 * What an execution has seen and done so far. It is all that the CLI and the notifier read of a running execution,
 * and they may be of another release: add fields freely, and raise `formatVersion` to change one.
 */
export interface Progress extends Omit<RolloutResult, 'outcome' | 'engineVersion'> {
  formatVersion: 1;
  /** Set when the outcome is not simply "changed" or "unchanged". */
  outcome?: RolloutResult['outcome'];
  /** True from the first upgrade, snapshot, reboot or launch on. */
  hasChanged: boolean;
  /** Nobody is to be told how it ends, as for a dry run that a person started. */
  isSilent?: boolean;
  /** The fleet that started it, which tells people how it ends. */
  fleetExecution?: string;
  /** Green is ready, and the fleet starts another execution for the switchover. */
  leavesSwitchoverToFleet?: boolean;
  pause?: Pause;
  /** It has given the lock up since its last plan, so another rollout may have changed the versions. */
  mayBeOutdated?: boolean;
  /** The summary is bookkeeping, which someone who is watching need not read. */
  isRoutine?: boolean;
  /** The warnings that wait for their moment. Those that always hold are in `warnings`. */
  advice?: Advice[];
  /** By capability, a sentence on what it has left unfinished. A failure or an abort says them all. */
  unfinished?: Record<string, string | undefined>;
}

/** The progress in the data between two states. Undefined for an execution's input, or its result. */
export function progressIn(data: unknown): Progress | undefined {
  const progress = isRecord(data) ? data.progress : undefined;
  return isRecord(progress) && progress.formatVersion === 1 ? (progress as unknown as Progress) : undefined;
}

export function awaitsApproval(
  progress: Progress | undefined,
): progress is Progress & { pause: Extract<Pause, { for: 'approval' }> } {
  return progress?.pause?.for === 'approval' && progress.pause.answer === undefined;
}

/** The leading items that fit in so many bytes of JSON. Step Functions passes at most 256 KiB between states. */
export function withinBytes<Item>(items: readonly Item[], maxBytes: number): Item[] {
  let room = maxBytes;
  return items.filter((item) => {
    room -= Buffer.byteLength(JSON.stringify(item)) + 1;
    return room >= 0;
  });
}

const WARNINGS_MAX_BYTES = 12 * 1024;
const MORE_WARNINGS = 'There were more warnings than fit here. "rds-rollout plan" shows those of a plan in full.';

/** Each sentence once, and no more of them than fit. */
function joinWarnings(earlier: readonly string[], added: readonly string[]): string[] {
  const all = [...new Set([...earlier, ...added])].filter((warning) => warning !== MORE_WARNINGS);
  const kept = withinBytes(all, WARNINGS_MAX_BYTES);
  return kept.length < all.length || earlier.includes(MORE_WARNINGS) ? [...kept, MORE_WARNINGS] : kept;
}

/** A dry run's result is a plan, so it takes the plan's warnings at once. A real run keeps advice for its moment. */
export function withWarnings(progress: Progress, warnings: readonly Warning[]): Progress {
  if (progress.outcome === 'planned')
    return { ...progress, warnings: joinWarnings(progress.warnings, dueAt(warnings, 'plan')) };
  const advice = [...(progress.advice ?? []), ...warnings.filter((warning) => typeof warning !== 'string')];
  const distinct = [...new Map(advice.map((item) => [item.text, item])).values()];
  return {
    ...progress,
    warnings: joinWarnings(progress.warnings, dueAt(warnings)),
    advice: distinct.length > 0 ? withinBytes(distinct, WARNINGS_MAX_BYTES) : undefined,
  };
}

/** An approver who is asked before the first change may not have seen the plan, and gets its advice too. */
export function warningsForApprover({ warnings, advice = [], hasChanged }: Progress): string[] {
  return joinWarnings(warnings, hasChanged ? dueAt(advice, 'approval') : dueAt(advice, 'plan', 'approval'));
}

/**
 * What is left to do after an upgrade is said only if production was upgraded, or the rollout has finished one.
 *
 * @param hasSwitchedSince RDS shows a switchover whose end the rollout did not see.
 */
export function warningsAtEnd(progress: Progress, hasSucceeded: boolean, hasSwitchedSince = false): string[] {
  const { warnings, advice = [], databases, trial, blueGreen, leavesSwitchoverToFleet } = progress;
  const isUpgraded = databases.some(({ depth, from, to }) => depth === 0 && isBelow(from, to));
  const phase = blueGreen?.phase;
  const hasSwitched =
    hasSwitchedSince || phase === 'switched' || (phase === 'switching' && isUpgraded && !hasSucceeded);
  const isDue = !trial && !leavesSwitchoverToFleet && (hasSucceeded || isUpgraded || hasSwitched);
  const holding = advice.filter(({ needsSwitchover }) => hasSwitched || !needsSwitchover);
  return joinWarnings(warnings, isDue ? dueAt(holding, 'afterwards') : []);
}

/** A plan cut to size, with a last step that counts what was cut. */
export function planWithin(plan: readonly PlanStep[], maxBytes: number): PlanStep[] {
  const kept = withinBytes(plan, maxBytes);
  return kept.length < plan.length ? [...kept, { action: 'more', name: String(plan.length - kept.length) }] : kept;
}
