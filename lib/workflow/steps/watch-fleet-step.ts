import { hasBegunUpgrading } from '../../core/progress/database-rows';
import { HOUR, MINUTE, SECOND } from '../../core/time';
import { fleetEnding } from '../fleet-facts';
import { defineStep } from '../handler';
import { routine } from '../routine';
import type { Locked } from '../state';

/** At nine history events for each look, the first week of waiting takes 6,000 of the 25,000, and each later one 1,500. */
const lookEveryMs = (historyEvents: number): number => (historyEvents < 6_500 ? 15 * MINUTE : HOUR);

/** A fleet's tree waits for its window here, and not in one long Wait state, so that it soon notices the fleet's end. */
export const watchFleet = defineStep<Locked, Partial<Locked>>(async (step) => {
  const { work, pauses, polling } = step.state;
  const { window, ...rest } = work;
  const waitedMs = step.waited('window');
  const leftMs = window ? Date.parse(window.opensAt) - step.now : 0;
  if (leftMs <= 0 || step.isRedriven)
    return routine({ summary: 'The wait for the window is over.', adds: { work: rest } });

  const ending = await fleetEnding(step);
  if (ending && !hasBegunUpgrading(step.progress.databases)) throw ending;
  // Only a plan can tell whether the window is for an upgrade, or for a reboot that the tree still owes.
  if (ending && waitedMs > 0) {
    const adds = { work: rest, pauses: { ...pauses, windowsWaited: pauses.windowsWaited - 1 } };
    return routine({ summary: 'The fleet has ended.', adds });
  }
  const waitMs = Math.min(leftMs, lookEveryMs(polling.historyEvents));
  return routine({ summary: step.progress.summary, waitSeconds: Math.ceil((ending ? leftMs : waitMs) / SECOND) });
});
