import { describeDatabases } from '../../aws/rds-databases';
import { describeEvents } from '../../aws/rds-events';
import { lookUp } from '../../core/databases/database';
import type { RdsEvent } from '../../core/databases/event';
import { isSettling } from '../../core/databases/statuses';
import { RolloutError } from '../../core/errors';
import { keptKeys } from '../../core/progress/database-rows';
import { upgradeTimeout } from '../../core/request/defaults';
import { findSent, withEnded } from '../../core/sent-changes';
import { duration, HOUR, MINUTE } from '../../core/time';
import type { Step } from '../step';
import { GRACE_MS } from '../verification';
import type { Judge, Reason } from './reason';
import { failed, hasFailed, isRunning, judgeByStatus, keysOf, type Running, type Turn } from './roll';

/** How a call is sent again after a failure that passes by itself. */
export const RETRY = { everyMs: 2 * MINUTE, forMs: 25 * MINUTE };
const WENT_DOWN = /applying modification|shutdown|restarted|failover/i;

/** The judge of a reason that has none of its own. */
export function statusJudge<T extends Turn>(reason: Reason<T>): Judge<T> {
  return {
    poll: (step, turns) => poll(reason, step, turns),
    wait(step, turns, laterWaits) {
      const running = turns.filter(isRunning);
      const waitedMs = step.now - Math.min(...running.map(({ watch }) => watch.sentAt));
      const summary = `${reason.words.doing} ${step.label(...running.map(({ database }) => database))}.`;
      // These changes take minutes and follow one another, so they are polled twice as often as an upgrade.
      return step.again(summary, {
        waitedMs: waitedMs / 2,
        leftMs: upgradeTimeout(step.state.request) - waitedMs,
        laterWaits,
      });
    },
    async failure(_, turns) {
      const failures = turns.filter(hasFailed);
      const name = failures.every(({ status }) => status === 'timed-out') ? 'UpgradeTimedOut' : 'UpgradeFailed';
      const advice = 'Nothing more was started. Remove the cause, then start the same request again.';
      return new RolloutError(name, [...failures.map(({ failure }) => failure), advice].join('\n'));
    },
  };
}

async function poll<T extends Turn>(reason: Reason<T>, step: Step, turns: readonly T[]): Promise<T[]> {
  if (!turns.some(isRunning)) return [...turns];
  const databases = await describeDatabases(step.aws, [
    ...new Set([...keptKeys(step.progress.databases), ...turns.flatMap(keysOf)]),
  ]);
  const { noun } = reason.words;
  const polled: T[] = [];
  for (const turn of turns) {
    if (!isRunning(turn)) {
      polled.push(turn);
      continue;
    }
    const label = step.label(turn.database);
    const lead = databases.get(turn.database);
    const verdict = judgeByStatus(turn, {
      own: lookUp(databases, keysOf(turn)),
      isDone: lead !== undefined && reason.isDone(lead, turn, databases),
      ...{ label, noun, limitMs: upgradeTimeout(step.state.request), now: step.now },
    });
    const isIdle = !lookUp(databases, keysOf(turn)).some(isSettling);
    const isDone = verdict !== 'no-effect' && verdict.status === 'done';
    const needsEvents = isIdle && (reason.workEvents || (reason.failureEvent && !isDone));
    const events = needsEvents ? await describeEvents(step.aws, [turn.database], turn.watch.sentAt) : [];
    const judged =
      judgeByEvents(reason, step, turn, events, isDone) ??
      (verdict === 'no-effect' ? await judgeWithoutEffect(reason, step, turn, events) : verdict);
    polled.push(judged);
    // A change that timed out may still be under way, so its entry stays open for the next rollout.
    if (reason.isCheckedAfterwards || isRunning(judged) || judged.status === 'timed-out') continue;
    const held = await step.journal();
    await held.update({ sent: withEnded(held.current, [reason.kind], turn.database) });
  }
  return polled;
}

/** Undefined unless the events say that the call has failed, or is still under way. */
function judgeByEvents<T extends Turn>(
  { failureEvent, workEvents, retriesAfter, words }: Reason<T>,
  step: Step,
  turn: Running<T>,
  events: readonly RdsEvent[],
  isDone: boolean,
): T | undefined {
  const { sentAt } = turn.watch;
  const said = events.findLast(({ message }) => failureEvent?.test(message))?.message;
  if (said === undefined) {
    const last = events.findLast(({ message }) => workEvents?.start.test(message) || workEvents?.end.test(message));
    const limitMs = isDone ? GRACE_MS : upgradeTimeout(step.state.request);
    return last && workEvents?.start.test(last.message) && step.now - last.at < limitMs ? turn : undefined;
  }
  if (isDone) return undefined;
  const firstSentAt = turn.firstSentAt ?? sentAt;
  const isWriter = turn.role === 'primary';
  // A writer is tried again only if no status and no event shows that this try stopped writes.
  const hasStoppedWrites =
    isWriter && (turn.watch.aliveAt > sentAt || events.some(({ message }) => WENT_DOWN.test(message)));
  if (hasStoppedWrites || !retriesAfter?.test(said) || step.now - firstSentAt >= RETRY.forMs)
    return failed(turn, `The ${words.noun} of ${step.label(turn.database)} failed. RDS says: ${said}`);
  const again = { ...turn, status: 'waiting', watch: undefined, firstSentAt };
  if (!isWriter) return step.now - sentAt < RETRY.everyMs ? turn : again;
  // The writer's turn ends at once, so that nothing stays paused. Each try pauses again, so the gaps double.
  const gapMs = Math.max(RETRY.everyMs, sentAt - firstSentAt);
  return { ...again, retryAt: Math.min(sentAt + gapMs, firstSentAt + RETRY.forMs) };
}

/** A call is sent again only if RDS never answered it, and no event shows that it arrived. */
async function judgeWithoutEffect<T extends Turn>(
  { kind, words, workEvents, isCheckedAfterwards }: Reason<T>,
  step: Step,
  turn: Running<T>,
  events: readonly RdsEvent[],
): Promise<T> {
  if (isCheckedAfterwards) return { ...turn, status: 'done', watch: undefined };
  const { sentAt } = turn.watch;
  const sent = findSent((await step.journal()).current, { kind, target: turn.database });
  const said = events.findLast(({ message }) => workEvents?.start.test(message) || workEvents?.end.test(message));
  const mayHaveArrived = sent?.isAccepted !== false || said !== undefined;
  const firstSentAt = turn.firstSentAt ?? sentAt;
  if (!mayHaveArrived && step.now - firstSentAt < HOUR)
    return { ...turn, status: 'waiting', watch: undefined, firstSentAt };
  const what = `the ${words.noun} of ${step.label(turn.database)}`;
  const quote = said ? ` RDS says: ${said.message}` : '';
  return failed(turn, `RDS shows no effect of ${what} after ${duration(GRACE_MS)}.${quote}`);
}
