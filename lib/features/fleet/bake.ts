import { formatList } from '../../core/text';
import { duration, iso, MINUTE } from '../../core/time';
import type { Bake } from './records';
import type { Ring } from './rings';

/** An upgrade can starve an alarm of data, so one that has none gets this long beyond the bake to find some. */
export const NO_DATA_PATIENCE_MS = 30 * MINUTE;

/** What CloudWatch said of one alarm. */
export interface AlarmObservation {
  name: string;
  /** Absent if it could not be read. */
  state?: string;
  whyUnreadable?: string;
  /** When its history first shows it raised during the bake. */
  raisedAt?: number;
  /** It has changed state during the bake, and its history does not yet say from which. */
  isHistoryBehind?: boolean;
}

export interface BakePeriod {
  from: number;
  until: number;
  /** The next ring has been let in on this very bake already, so its history need not be read again. */
  hasPassed: boolean;
}

/** @param settledAt When the ring's last upgrade ended. */
export function bakePeriodOf({ bakeMs }: Ring, settledAt: number, { restartedAt = 0, passed }: Bake = {}): BakePeriod {
  const from = Math.max(settledAt, restartedAt);
  const until = from + bakeMs;
  return { from, until, hasPassed: passed?.from === from && passed.until >= until };
}

export type BakeVerdict =
  | { is: 'passed' }
  | { is: 'baking'; until: number; summary: string }
  /** `isRaised`: what was baked so far counts for nothing. */
  | { is: 'stopped'; isRaised: boolean; problem: string };

/** @param waitingSince When this execution began to wait for the ring that comes next. */
export function judgeBake(
  { name }: Ring,
  { until }: BakePeriod,
  alarms: readonly AlarmObservation[],
  { now, waitingSince }: { now: number; waitingSince: number },
): BakeVerdict {
  const raised = alarms.flatMap(({ name: alarm, state, raisedAt }) => {
    if (state === 'ALARM') return `${alarm} is in ALARM`;
    return raisedAt === undefined ? [] : `${alarm} was in ALARM at ${iso(raisedAt)}`;
  });
  const unreadable = alarms.filter(({ state }) => state === undefined);
  const problems = [...raised, ...unreadable.map((alarm) => `${alarm.name} cannot be read (${alarm.whyUnreadable})`)];
  if (problems.length > 0)
    return {
      is: 'stopped',
      isRaised: raised.length > 0,
      problem: `After ring ${name}, the alarm ${formatList(problems)}.`,
    };
  if (now < until) return { is: 'baking', until, summary: `Ring ${name} bakes until ${iso(until)}.` };

  const silent = formatList(alarms.filter(({ state }) => state !== 'OK').map((alarm) => alarm.name));
  const behind = formatList(alarms.filter((alarm) => alarm.isHistoryBehind).map((alarm) => alarm.name));
  if (!silent && !behind) return { is: 'passed' };
  const deadline = Math.max(until, waitingSince) + NO_DATA_PATIENCE_MS;
  if (!silent) {
    const problem = `The alarm ${behind} changed state after ring ${name}, and its history does not show from which.`;
    // Baking again leaves that change behind.
    return now < deadline
      ? { is: 'baking', until: deadline, summary: `Waiting for the history of the alarm ${behind}.` }
      : { is: 'stopped', isRaised: true, problem };
  }
  if (now < deadline)
    return { is: 'baking', until: deadline, summary: `Waiting for the alarm ${silent} to have data.` };
  return {
    is: 'stopped',
    isRaised: false,
    problem: `The alarm ${silent} still has insufficient data ${duration(now - until)} after the bake of ring ${name}, so nothing shows that the ring is well.`,
  };
}

/** For an execution that starts or is redriven: a bake that an alarm interrupted begins again in full. */
export function restartInterrupted(bakes: Readonly<Record<number, Bake>>, now: number): Record<number, Bake> {
  return Object.fromEntries(
    Object.entries(bakes).map(([ring, bake]) => [ring, bake.isInterrupted ? { restartedAt: now } : bake]),
  );
}
