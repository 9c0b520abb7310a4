// The polls of a bake, after one tree's rollout and after a ring alike.
import type { Aws } from '../../aws/clients';
import type { BakeResult } from '../../core/alarms';
import { formatList } from '../../core/text';
import { duration, iso, MINUTE, SECOND } from '../../core/time';
import type { Requested } from '../state';
import type { Step, Waiting } from '../step';
import { observeAlarms } from './alarm-facts';
import { bakePollMs, judgeBake } from './bake';
import { type AlarmFailure, alarmRaised } from './failure';
import { type AlarmObservation, describeAlarm, isRaised, withReadings } from './observation';

/** Some alarms by ARN, and how long a raised one is waited out. */
export interface WatchedAlarms {
  aws: Aws;
  arns: readonly string[];
  timeoutMs: number;
}

export function recordReadings(step: Step<Requested>, alarms: readonly AlarmObservation[]): void {
  if (alarms.length > 0)
    step.record({ alarmReadings: withReadings(step.progress.alarmReadings ?? [], alarms, step.now) });
}

/**
 * A step that fails leaves no progress, so the report would lack the very reading that ended the bake.
 * For a raised alarm, which its history keeps showing, this therefore polls once more before it throws `AlarmRaised`.
 */
export function failOnceRecorded(step: Step<Requested>, failure: AlarmFailure): Waiting {
  const isSeenAgain = failure.alarms.some(isRaised);
  if (isSeenAgain && step.waited('last reading') === 0) return { summary: failure.problem, waitSeconds: 1 };
  throw alarmRaised(failure, step.progress, step.attempt.execution);
}

export interface Baking extends WatchedAlarms, Pick<AlarmFailure, 'wayBack'> {
  /** What bakes: "ring prod" or "the change". */
  subject: string;
  minutes: number;
}

/**
 * One poll of the bake that ends a rollout. It waits for every alarm to read OK, since the change's own downtime may
 * have raised one, and then watches them. Undefined once the bake has passed. Throws `AlarmRaised`.
 */
export async function watchBake(step: Step<Requested>, baking: Baking): Promise<Waiting | undefined> {
  const { aws, arns, timeoutMs, subject, minutes, wayBack } = baking;
  const { now, progress } = step;
  const stop = await step.stopRequest();
  if (stop) throw stop;
  const bake: BakeResult = progress.bake ?? { minutes };
  const since = bake.startedAt ? Date.parse(bake.startedAt) : undefined;
  const alarms = await observeAlarms(aws, arns, since);
  recordReadings(step, alarms);
  step.record({ pause: { for: 'bake' } });
  const advice = 'Remove the cause, then start the same request again, which bakes in full.';

  const unwell = formatList(alarms.filter(({ state }) => state !== 'OK').map(describeAlarm));
  if (since === undefined && unwell) {
    const summary = `The bake waits for OK: the alarm ${unwell}.`;
    const wait = step.waitUpTo('alarms', timeoutMs, summary, { longestMs: Math.max(MINUTE, timeoutMs / 100) });
    const problem = `The alarm ${unwell}, ${duration(timeoutMs)} after ${subject}, so the bake could not begin.`;
    return wait ?? failOnceRecorded(step, { problem, alarms, advice, wayBack });
  }

  const from = since ?? now;
  const verdict = judgeBake(subject, from + minutes * MINUTE, alarms, { now, waitingSince: from });
  step.record({ bake: { minutes, startedAt: iso(from), ...(verdict.is === 'passed' && { passedAt: iso(now) }) } });
  if (verdict.is === 'stopped') return failOnceRecorded(step, { problem: verdict.problem, alarms, advice, wayBack });
  step.resetTimer('last reading');
  if (verdict.is === 'passed') return undefined;
  const waitMs = Math.min(bakePollMs(minutes * MINUTE), verdict.until - now);
  return { summary: verdict.summary, waitSeconds: Math.max(1, Math.ceil(waitMs / SECOND)) };
}
