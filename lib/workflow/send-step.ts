// The one way in which a rollout changes AWS: guard, record, call, classify the reply, and give up in AWS's own words.

import { AwsCallError, isBusyRefusal } from '../aws/call-error';
import type { Aws } from '../aws/clients';
import { RolloutError } from '../core/errors';
import { upgradeTimeout } from '../core/request/defaults';
import { type ChangeId, findSent, type SentChange, withoutSent, withSent } from '../core/sent-changes';
import { truncate } from '../core/text';
import { duration, MINUTE } from '../core/time';
import { bakeOwedFor } from './alarms/owed-bake';
import type { Change, ChangingCall, Refusal } from './change';
import { type Hold, reasonToHold } from './guard-step';
import { beginOutage, whyNotPauseAgain, withCall } from './outage/begin-step';
import type { Discovered } from './state';
import type { Step, Waiting } from './step';
import type { PlanAgain } from './work-step';

/** With the polls around it, a change that AWS never takes ends within half an hour. */
const BUSY_LIMIT_MS = 25 * MINUTE;
const REFUSAL_MAX_CHARACTERS = 1000;

export type Outcome<Reply> =
  /** AWS has the change. There is no `reply` if an earlier try took effect, or for an unrepeatable change may have. */
  | { is: 'sent'; at: number; reply?: Reply }
  | { is: 'held'; hold: Hold }
  | { is: 'busy'; wait: Waiting }
  /** AWS refused the change for good, or answered "busy" for too long. */
  | { is: 'refused'; refusal: Refusal; error: RolloutError; wasBusy: boolean };

/**
 * Sends a change. Undefined once AWS has it; otherwise what the step must return, to wait or to plan again.
 * It throws when the rollout must end, so a step that has other work in flight uses `trySend`.
 */
export function send<Reply>(
  step: Step<Discovered>,
  change: Change<Reply> & { disrupts?: undefined },
): Promise<Waiting | undefined>;
export function send<Reply>(step: Step<Discovered>, change: Change<Reply>): Promise<Waiting | PlanAgain | undefined>;
export async function send<Reply>(
  step: Step<Discovered>,
  change: Change<Reply>,
): Promise<Waiting | PlanAgain | undefined> {
  const outcome = await trySend(step, change);
  if (outcome.is === 'sent') return undefined;
  return outcome.is === 'held' && 'planAgain' in outcome.hold ? outcome.hold : waitOrThrow(outcome);
}

/** What a step does about a change that takes nothing down, and was not sent. */
export function waitOrThrow(outcome: Exclude<Outcome<unknown>, { is: 'sent' }>): Waiting {
  if (outcome.is === 'busy') return outcome.wait;
  if (outcome.is === 'refused') throw outcome.error;
  if ('waitSeconds' in outcome.hold) return outcome.hold;
  throw outcome.hold instanceof Error ? outcome.hold : new Error('the guard sent a harmless change back to the plan');
}

/** As `send`, but it returns a hold or a refusal. A transient fault is still thrown, so that the step is retried. */
export async function trySend<Reply>(step: Step<Discovered>, change: Change<Reply>): Promise<Outcome<Reply>> {
  const { kind, target, details, isUnrepeatable } = change;
  const held = await step.journal(change.lockId);
  const earlier = findSent(held.current, change);
  if (isUnrepeatable && earlier?.isOpen) return { is: 'sent', at: earlier.at };
  const hold = change.isOwed ? undefined : await reasonToHold(step, change.disrupts);
  if (hold) return { is: 'held', hold };

  if (change.disrupts === 'primary' && !change.isOwed) {
    const why = whyNotPauseAgain(step);
    if (why) return gaveUp(change, why);
    const tasksFirst = await beginOutage(step, change.describe);
    if (tasksFirst) return { is: 'held', hold: tasksFirst };
  }

  // Writing first confirms the lock, and tells a repeat or a later execution what may be under way.
  const before = held.current;
  const isOpen = change.isFollowed || isUnrepeatable || undefined;
  const entry: SentChange = { kind, target, ...step.attempt, at: Date.now(), isAccepted: false, isOpen, details };
  const owed = bakeOwedFor(change, before, step.state, step.attempt.execution);
  const outage = change.disrupts === 'primary' && step.outage ? withCall(step.outage, entry.at) : before.outage;
  await held.update({ ...owed, ...change.records, outage, sent: withSent({ ...before, ...change.records }, entry) });

  const answer = await callAws(step.aws, change).catch(async (error: unknown) => {
    // A call that throws one of the rollout's own errors has stopped short of the change.
    if (error instanceof RolloutError) await held.replace(before);
    throw error;
  });
  if (answer.is === 'accepted') {
    const sent = withSent(held.current, { ...entry, isAccepted: true });
    await held.update({ ...change.recordsOnceAccepted?.(answer.reply), sent });
    for (const timer of Object.values(busyTimers(change))) step.resetTimer(timer);
    return { is: 'sent', at: entry.at, reply: answer.reply };
  }
  if (answer.is === 'refused') {
    // AWS would have refused an earlier try, whose reply was lost, in the same way.
    await held.replace(earlier?.isAccepted === false ? { ...before, sent: withoutSent(before, change) } : before);
    return refused(change, answer.refusal);
  }
  if (!answer.mayBeTaken) await held.replace(before);
  if (change.disrupts === 'primary') step.outageSignal = 'busy';
  return waitWhileBusy(step, change, answer.refusal);
}

/** Counts a change that an earlier execution sent as this one's too, because this one sees it through. */
export async function adopt(step: Step<Discovered>, id: ChangeId, lockId?: string): Promise<void> {
  const held = await step.journal(lockId);
  if (step.progress.hasChanged) return;
  const entry = findSent(held.current, id) ?? { ...id, ...step.attempt, at: step.now, isAccepted: true };
  await held.update({ sent: withSent(held.current, { ...entry, adoptedBy: step.attempt.execution }) });
}

type Answer<Reply> =
  | { is: 'accepted'; reply?: Reply }
  | { is: 'refused'; refusal: Refusal }
  /** `mayBeTaken`: the SDK tried more than once, and its own first try may be what keeps the database busy. */
  | { is: 'busy'; refusal: Refusal; mayBeTaken: boolean };

/** Makes the call and classifies the reply. Used alone only outside a rollout, where there is no lock and no stop. */
export async function callAws<Reply>(aws: Aws, change: ChangingCall<Reply>): Promise<Answer<Reply>> {
  try {
    const reply = await change.call(change.isUnrepeatable ? aws.withoutRetries() : aws);
    const message = change.refusalIn?.(reply);
    return message === undefined ? { is: 'accepted', reply } : { is: 'refused', refusal: { code: '', message } };
  } catch (error) {
    if (!(error instanceof AwsCallError)) throw error;
    // A throttled call did nothing, so even an unrepeatable change may be sent again.
    if (error.isThrottled && change.isUnrepeatable) return { is: 'busy', refusal: error, mayBeTaken: false };
    if (error.isTransient || !error.isFromAws) throw error;
    if (change.alreadyTakenCodes?.test(error.code)) return { is: 'accepted' };
    return isBusyRefusal(error) || change.busyCodes?.test(error.code)
      ? { is: 'busy', refusal: error, mayBeTaken: error.wasRetried }
      : { is: 'refused', refusal: error };
  }
}

const busyTimers = ({ kind, target }: ChangeId): Record<'explained' | 'unexplained', string> => ({
  explained: `busy ${kind} ${target}`,
  unexplained: `refused ${kind} ${target}`,
});

function waitWhileBusy<Reply>(step: Step<Discovered>, change: Change<Reply>, refusal: Refusal): Outcome<Reply> {
  const { service = 'RDS', describe, isBusyExplained, busyLimitMs = BUSY_LIMIT_MS } = change;
  const { explained, unexplained } = busyTimers(change);
  if (isBusyExplained) step.resetTimer(unexplained);
  const limitMs = isBusyExplained ? upgradeTimeout(step.state.request) : busyLimitMs;
  const summary = `Waiting to ${describe}, which ${service} refuses for now: ${refusal.message}`;
  const wait = step.waitUpTo(isBusyExplained ? explained : unexplained, limitMs, summary);
  return wait ? { is: 'busy', wait } : refused(change, refusal, ` for ${duration(limitMs)}`);
}

function gaveUp<Reply>({ describe, failsWith }: Change<Reply>, why: string): Outcome<Reply> {
  const refusal = { code: '', message: why };
  const name = typeof failsWith === 'function' ? failsWith(refusal) : failsWith;
  const error = new RolloutError(name, `The rollout gave up trying to ${describe}. ${why}`);
  return { is: 'refused', refusal, wasBusy: false, error };
}

function refused<Reply>(change: Change<Reply>, refusal: Refusal, howLong = ''): Outcome<Reply> {
  const { service = 'RDS', describe, failsWith } = change;
  const advice = change.advice?.(refusal) ?? 'Remove the cause, then start the same request again.';
  const message = `${service} refused${howLong} to ${describe}: ${truncate(refusal.message, REFUSAL_MAX_CHARACTERS)} ${advice}`;
  const name = typeof failsWith === 'function' ? failsWith(refusal) : failsWith;
  return { is: 'refused', refusal, wasBusy: howLong !== '', error: new RolloutError(name, message.trim()) };
}
