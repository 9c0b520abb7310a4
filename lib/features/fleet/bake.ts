// When a ring's bake begins and ends.
import { alarmTimeout } from '../../core/request/defaults';
import { formatList } from '../../core/text';
import { MINUTE } from '../../core/time';
import { type BakeVerdict, judgeBake } from '../../workflow/alarms/bake';
import { type AlarmObservation, describeAlarm } from '../../workflow/alarms/observation';
import type { Bake } from './records';
import type { Ring } from './rings';

export interface BakePeriod {
  from: number;
  /** The ring's own downtime may have raised an alarm, which has until then to clear. */
  mayClearUntil: number;
  /** The next ring has been let in on this very bake already, so its history need not be read again. */
  hasPassed: boolean;
}

/** @param settledAt When the ring's last upgrade ended. */
export function bakePeriodOf(
  { bakeMs, upgrade }: Ring,
  settledAt: number,
  { restartedAt = 0, passed }: Bake = {},
): BakePeriod {
  const from = Math.max(settledAt, restartedAt);
  const hasPassed = passed?.from === from && passed.until >= from + bakeMs;
  const mayClearUntil = from === settledAt ? from + alarmTimeout(upgrade) : from;
  return { from, mayClearUntil, hasPassed };
}

/** An alarm that was raised when the ring ended is waited out, and the bake then counts from when it cleared. */
export function judgeRingBake(
  { name, bakeMs }: Ring,
  { from, mayClearUntil }: BakePeriod,
  alarms: readonly AlarmObservation[],
  times: { now: number; waitingSince: number },
): BakeVerdict {
  const { now } = times;
  const lingering = alarms.filter(
    ({ state, changedAt = 0 }) => state === 'ALARM' && changedAt <= from && now < mayClearUntil,
  );
  const others = alarms.filter((alarm) => !lingering.includes(alarm));
  const quietFrom = Math.max(from, ...alarms.map(({ clearedAt = from }) => clearedAt));
  const verdict = judgeBake(`ring ${name}`, quietFrom + bakeMs, others, times);
  if (verdict.is === 'stopped' || lingering.length === 0) return verdict;
  const summary = `The bake of ring ${name} waits: the alarm ${formatList(lingering.map(describeAlarm))}.`;
  return {
    is: 'baking',
    until: Math.min(now + Math.max(MINUTE, (mayClearUntil - from) / 100), mayClearUntil),
    summary,
  };
}

/** For an execution that starts or is redriven: a bake that an alarm interrupted begins again in full. */
export function restartInterrupted(bakes: Readonly<Record<number, Bake>>, now: number): Record<number, Bake> {
  return Object.fromEntries(
    Object.entries(bakes).map(([ring, bake]) => [ring, bake.isInterrupted ? { restartedAt: now } : bake]),
  );
}
