import { windowFrom } from '../../../lib/cli/input/window-flags';
import { parseRequest } from '../../../lib/core/request/parse';
import { ringsOf } from '../../../lib/features/fleet/rings';

const HOME = { partition: 'aws', account: '111122223333', region: 'us-east-2' };
const parsed = (window) => parseRequest({ database: 'app', targetVersion: '17', window }).window;
const [EARLY, LATE] = ['2026-03-04T22:00Z', '2026-03-05T02:00:00+01:00'];

test.each([
  [{}, 'window.weekly is missing'],
  [{ weekly: 'sun:02:00-sun:05:00' }, 'window.timeZone is missing'],
  [{ weekly: [], timeZone: 'UTC' }, 'window.weekly is a list of 0'],
  [{ weekly: ['sun:02:00-sun:05:00', 'sat:23:00-sat:01:00'], timeZone: 'UTC' }, /window.weekly\[1\].*names both days/],
  [{ weekly: 'sat:23:00-sat:01:00', timeZone: 'UTC' }, 'names both days'],
  [{ from: '2026-03-04T22:00:00' }, /window.from is .*with its zone/],
  [{ until: '2026-02-30T22:00Z' }, 'window.until is'],
  [{ from: LATE, until: EARLY }, /window.until is .*after from/],
  [{ except: [{ from: LATE, until: EARLY }] }, /window.except\[0\].until is .*after from/],
  [{ except: [{ from: EARLY }] }, 'window.except[0].until is missing'],
  [{ from: EARLY, untill: LATE }, 'Did you mean until?'],
])('the window %j is refused with %s', (window, words) => {
  expect(() => parsed(window)).toThrow(words);
});

test("flags replace the parts of a file's window that they name, and keep its freezes", () => {
  const inFile = { weekly: 'sun:02:00-sun:05:00', timeZone: 'UTC', except: [{ from: EARLY, until: LATE }] };
  const flags = { window: ['mon:01:00-mon:02:00, tue:01:00-tue:02:00'], freeze: [`${EARLY}/${LATE}`] };

  expect(parsed(windowFrom(flags, inFile))).toEqual({
    weekly: ['mon:01:00-mon:02:00', 'tue:01:00-tue:02:00'],
    timeZone: 'UTC',
    except: [...inFile.except, ...inFile.except],
  });
  expect(parsed(windowFrom({ until: LATE }, 'maintenance'))).toEqual({ weekly: 'maintenance', until: LATE });
});

describe("a window on top of a preset's, or a ring's on top of the request's", () => {
  const [SUNDAY, MONDAY] = ['sun', 'mon'].map((day) => ({ weekly: `${day}:02:00-${day}:05:00`, timeZone: 'UTC' }));
  const [own, theirs] = [
    { from: EARLY, until: LATE },
    { from: '2026-12-20T00:00Z', until: '2027-01-04T00:00Z' },
  ];
  const frozen = { ...SUNDAY, except: [theirs] };

  test.each([
    [SUNDAY, MONDAY, MONDAY],
    [SUNDAY, 'maintenance', 'maintenance'],
    [frozen, MONDAY, { ...MONDAY, except: [theirs] }],
    [frozen, frozen, frozen],
    [frozen, own, { ...own, except: [theirs] }],
    [frozen, 'maintenance', { weekly: 'maintenance', except: [theirs] }],
    [frozen, { except: [own] }, { ...SUNDAY, except: [theirs, own] }],
    [SUNDAY, { from: EARLY }, { ...SUNDAY, from: EARLY }],
    ['maintenance', { except: [own] }, { weekly: 'maintenance', except: [own] }],
  ])('%j beneath %j gives %j', (beneath, window, expected) => {
    const presets = { prod: { database: 'app', targetVersion: '17', window: beneath } };
    const fleet = parseRequest({
      targetVersion: '17',
      window: beneath,
      rings: [{ name: 'a', databases: ['*'], window }],
    });

    expect(parseRequest({ preset: 'prod', window }, presets).window).toEqual(expected);
    expect(ringsOf(fleet, HOME, [])[0].upgrade.window).toEqual(expected);
  });
});
