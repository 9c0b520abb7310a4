// When a ring's bake begins and ends.
import type { Bake } from './records';
import type { Ring } from './rings';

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

/** For an execution that starts or is redriven: a bake that an alarm interrupted begins again in full. */
export function restartInterrupted(bakes: Readonly<Record<number, Bake>>, now: number): Record<number, Bake> {
  return Object.fromEntries(
    Object.entries(bakes).map(([ring, bake]) => [ring, bake.isInterrupted ? { restartedAt: now } : bake]),
  );
}
