// Alarms hold every disruptive call, and the start of every tree of a ring.
import { AwsCallError } from '../aws/call-error';
import { alarmArnIn, alarmLabel } from '../core/alarms';
import type { RolloutError } from '../core/errors';
import { alarmTimeout } from '../core/request/defaults';
import { formatList } from '../core/text';
import { duration } from '../core/time';
import { observeAlarms } from './alarms/alarm-facts';
import { alarmRaised } from './alarms/failure';
import { type AlarmObservation, describeAlarm, isRaisedOrUnreadable } from './alarms/observation';
import { recordReadings, type WatchedAlarms } from './alarms/watch-step';
import type { Pace } from './pacing';
import type { Discovered } from './state';
import type { Step, Waiting } from './step';

/** A step asks the guard before each of its calls, and CloudWatch answers only nine describes a second. */
const readInStep = new WeakMap<object, Promise<AlarmObservation[]>>();

/** The request's own alarms. Production's alarms say nothing about a trial's copy. */
export function alarmsOfRequest({ aws, state: { request, place, subject } }: Step<Discovered>): WatchedAlarms {
  const arns = subject.copy ? [] : (request.alarms ?? []).map((alarm) => alarmArnIn(place, alarm));
  return { aws, arns, timeoutMs: alarmTimeout(request) };
}

/** An outage of CloudWatch is waited out like a raised alarm, while the step goes on watching what is in flight. */
function observeOrUnreadable({ aws, arns }: WatchedAlarms): Promise<AlarmObservation[]> {
  return observeAlarms(aws, arns).catch((error: unknown) => {
    if (!(error instanceof AwsCallError)) throw error;
    return arns.map((arn) => ({ name: alarmLabel(arn), whyUnreadable: error.message }));
  });
}

/**
 * A wait while an alarm is raised or cannot be read, and after `alarmTimeoutMinutes` the error to end with.
 *
 * @param held Says what does not happen meanwhile, as the end of a sentence.
 */
export async function holdForAlarms(
  step: Step<Discovered>,
  watched: WatchedAlarms = alarmsOfRequest(step),
  { held = 'no database is taken down', ...pace }: { held?: string } & Partial<Pace> = {},
): Promise<Waiting | RolloutError | undefined> {
  if (watched.arns.length === 0) return undefined;
  const reading = readInStep.get(step) ?? observeOrUnreadable(watched);
  readInStep.set(step, reading);
  const all = await reading;
  recordReadings(step, all);
  const alarms = all.filter(isRaisedOrUnreadable);
  if (alarms.length === 0) {
    step.resetTimer('alarms');
    return undefined;
  }
  const condition = `The alarm ${formatList(alarms.map(describeAlarm))}, so ${held}.`;
  const wait = step.waitUpTo('alarms', watched.timeoutMs, condition, pace);
  if (wait) return wait;
  const problem = `${condition} That has lasted ${duration(watched.timeoutMs)}, which is alarmTimeoutMinutes.`;
  const advice = step.state.request.rollBack
    ? 'To roll back in spite of it, leave alarms out of the request.'
    : 'Remove the cause, then start the same request again.';
  return alarmRaised({ problem, alarms, advice }, step.progress, step.attempt.execution);
}
