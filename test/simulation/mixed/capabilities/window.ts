// The request may take production down only in its window: weekly ranges, dates and freezes.
import { NOW } from '../../../support/estates';
import { describeCall, isSwitchover, takesProductionDown } from '../calls';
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

/** A second range, likewise. */
const THURSDAY = ['thu:10:00-thu:13:00', 3 * 24 * 3600];
const THAT_AFTERNOON = ['mon:14:30-mon:17:30', 4.5 * 3600];

/** Each as seconds after the start: the window's own dates, and its freezes. */
const datesWith = (longFreezeUntil) => [
  {},
  {},
  { except: [[0, 2 * 3600]] },
  { except: [[900, longFreezeUntil]] },
  { from: 4000, until: 9000 },
  { until: 1200 },
];
/** Even the shortest outage needs this much of the window. */
const LEAST_ROOM_SECONDS = 60;

const timeAt = (seconds) =>
  seconds === undefined ? undefined : new Date(Date.parse(NOW) + seconds * 1000).toISOString();

export function add(rollout, { chance, pick }) {
  if (!chance(0.4)) return;
  const [weekly, opensAt] = pick(WINDOWS);
  // A fleet and its trees poll while a tree waits for its window, so few fleets are made to wait for days.
  const isBrief = rollout.kind === 'fleet' && chance(0.9);
  const [second, secondAt] = isBrief ? THAT_AFTERNOON : THURSDAY;
  const { from, until, except } = pick(datesWith((isBrief ? secondAt : WEEK_SECONDS) - 3600));
  const freezes = except?.map(([start, end]) => ({ from: timeAt(start), until: timeAt(end) }));
  const ranges = isBrief || chance(0.5) ? [weekly, second] : weekly;
  const openings = Array.isArray(ranges) ? [opensAt, secondAt] : [opensAt];
  const window = { weekly: ranges, timeZone: 'UTC', from: timeAt(from), until: timeAt(until), except: freezes };
  rollout.request.window = JSON.parse(JSON.stringify(window));
  const whyShut = (at, hasEnd) => {
    if (except?.some(([start, end]) => at >= start && at < end)) return 'in a freeze';
    if (at < (from ?? 0) || (hasEnd && at >= until)) return 'outside the dates';
    return openings.some((opening) => (at - opening + WEEK_SECONDS) % WEEK_SECONDS < OPEN_SECONDS)
      ? undefined
      : 'outside the window';
  };
  rollout.errors.push('WindowMissed');
  // A window that has passed refuses every run, until someone gives it a later end or none.
  rollout.repairs.push(() => {
    delete rollout.request.window.until;
  });
  rollout.invariants.push({
    *change({ call, request }) {
      if (!request.window || !takesProductionDown(call)) return;
      const shut = whyShut(call.at, request.window.until);
      if (shut) yield `${describeCall(call)} came ${shut}`;
      else if (isSwitchover(call) && whyShut(call.at + LEAST_ROOM_SECONDS - 5, request.window.until))
        yield `${describeCall(call)} did not fit`;
    },
  });
  if (opensAt < 3600) return;
  rollout.openings.push((stage) => {
    later(stage, 1500, () => {
      for (const pause of rollout.pauses) pause(stage);
    });
  });
}
