// The request may take production down only in a weekly window.
import { describeCall, takesProductionDown } from '../calls';
import { later } from '../operator';

const WEEK_SECONDS = 7 * 24 * 3600;
const OPEN_SECONDS = 3 * 3600;
/** Each with the seconds after the start at which it opens. The last is about to shut. */
const WINDOWS = [
  ['mon:10:05-mon:13:05', 300],
  ['mon:11:00-mon:14:00', 3600],
  ['mon:11:00-mon:14:00', 3600],
  ['mon:07:01-mon:10:01', 60 - OPEN_SECONDS],
];

export function add(rollout, { chance, pick }) {
  if (!chance(0.4)) return;
  const [weekly, opensAt] = pick(WINDOWS);
  rollout.request.window = { weekly, timeZone: 'UTC' };
  rollout.errors.push('WindowMissed');
  rollout.invariants.push({
    *change({ call, request }) {
      const isOpen = (call.at - opensAt + WEEK_SECONDS) % WEEK_SECONDS < OPEN_SECONDS;
      if (request.window && takesProductionDown(call) && !isOpen) yield `${describeCall(call)} came outside the window`;
    },
  });
  if (opensAt < 3600) return;
  rollout.openings.push((stage) => {
    later(stage, 1500, () => {
      for (const pause of rollout.pauses) pause(stage);
    });
  });
}
