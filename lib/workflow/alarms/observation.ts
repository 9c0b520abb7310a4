// What CloudWatch said of an alarm, and how that is told and remembered.
import type { AlarmReading } from '../../core/alarms';
import { withinBytes } from '../../core/progress/progress';
import { sanitize, truncate } from '../../core/text';
import { iso } from '../../core/time';

const READINGS_MAX_BYTES = 8 * 1024;
const REASON_MAX_CHARACTERS = 300;

export interface AlarmObservation {
  /** Its name and region. */
  name: string;
  /** Absent if it could not be read. */
  state?: string;
  whyUnreadable?: string;
  /** Why it is in its state, or else why it was raised at `raisedAt`. */
  reason?: string;
  /** When it came into its state. */
  changedAt?: number;
  /** When an `ALARM` from before a bake ended. */
  clearedAt?: number;
  /** When its history first shows it raised during a bake. */
  raisedAt?: number;
  /** It has changed state during a bake, and its history does not yet say from which. */
  isHistoryBehind?: boolean;
}

export const isRaised = ({ state, raisedAt }: AlarmObservation): boolean => state === 'ALARM' || raisedAt !== undefined;

/** An alarm that cannot be read proves nothing, so it counts as much as one that is raised. */
export const isRaisedOrUnreadable = (alarm: AlarmObservation): boolean => isRaised(alarm) || alarm.state === undefined;

/** Completes "The alarm ...". */
export function describeAlarm({ name, state, raisedAt, whyUnreadable }: AlarmObservation): string {
  if (state === undefined) return `${name} cannot be read (${whyUnreadable})`;
  if (state !== 'ALARM' && raisedAt !== undefined) return `${name} was in ALARM at ${iso(raisedAt)}`;
  return `${name} is in ${state}`;
}

/** Adds one look at some alarms. Looks that show the same state are joined, and the oldest give way to the newest. */
export function withReadings(
  earlier: readonly AlarmReading[],
  alarms: readonly AlarmObservation[],
  now: number,
): AlarmReading[] {
  const readings = [...earlier];
  const add = (alarm: string, state: string, time: number, why?: string): void => {
    const index = readings.findLastIndex((reading) => reading.alarm === alarm);
    const [last, at] = [readings[index], iso(time)];
    const reason = why && state !== 'OK' ? truncate(sanitize(why), REASON_MAX_CHARACTERS) : undefined;
    if (last?.state === state) readings[index] = { ...last, lastAt: at };
    else readings.push({ alarm, state, at, lastAt: at, ...(reason && { reason }) });
  };
  for (const { name, state = 'UNREADABLE', raisedAt, reason, whyUnreadable } of alarms) {
    const isOnlyInHistory =
      raisedAt !== undefined &&
      state !== 'ALARM' &&
      !readings.some((one) => one.alarm === name && one.state === 'ALARM' && one.lastAt >= iso(raisedAt));
    if (isOnlyInHistory) add(name, 'ALARM', raisedAt, reason);
    add(name, state, now, whyUnreadable ?? reason);
  }
  return withinBytes(readings.reverse(), READINGS_MAX_BYTES).reverse();
}
