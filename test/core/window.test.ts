import fc from 'fast-check';
import { isOpen, nextOpening } from '../../lib/core/window';

const opens = (weekly, timeZone, from) =>
  new Date(nextOpening({ weekly, timeZone }, Date.parse(from)).from).toISOString().slice(0, 16);

test.each([
  ['is now while it is open', 'mon:09:00-mon:11:00', 'UTC', '2026-03-02T10:00Z', '2026-03-02T10:00'],
  ['is next week from the moment it shuts', 'mon:09:00-mon:10:00', 'UTC', '2026-03-02T10:00Z', '2026-03-09T09:00'],
  ['can span the end of the week', 'sat:23:00-sun:01:00', 'UTC', '2026-03-01T00:30Z', '2026-03-01T00:30'],
  ['follows the clocks forward', 'sun:05:00-sun:06:00', 'Europe/Berlin', '2026-03-27T00:00Z', '2026-03-29T03:00'],
  ['follows the clocks back', 'sun:05:00-sun:06:00', 'Europe/Berlin', '2026-10-23T00:00Z', '2026-10-25T04:00'],
  ['is when the clocks jump into it', 'sun:02:15-sun:03:15', 'Europe/Berlin', '2026-03-28T23:00Z', '2026-03-29T01:00'],
  ['is so by five minutes too', 'sun:02:05-sun:03:05', 'America/New_York', '2026-03-02T00:00Z', '2026-03-08T07:00'],
  ['is the first of a repeated hour', 'sun:02:10-sun:02:50', 'Europe/Berlin', '2026-10-23T00:00Z', '2026-10-25T00:10'],
  [
    'is skipped when its hour does not exist',
    'sun:02:00-sun:03:00',
    'Europe/Berlin',
    '2026-03-27T00:00Z',
    '2026-04-05T00:00',
  ],
])('the next opening %s', (_name, weekly, timeZone, from, expected) => {
  expect(opens(weekly, timeZone, from)).toBe(expected);
});

test('the next opening is open, and the minute before it is not', () => {
  const zone = fc.constantFrom('UTC', 'America/New_York', 'Australia/Lord_Howe', 'Asia/Kathmandu');
  const time = fc.integer({ min: Date.parse('2026-01-01'), max: Date.parse('2027-01-01') });
  const holds = (timeZone, from) => {
    const window = { weekly: 'sun:03:00-sun:04:30', timeZone };
    const at = nextOpening(window, from).from;
    return at >= from && isOpen(window, at) && (at === from || !isOpen(window, at - 60_000));
  };

  expect(fc.check(fc.property(zone, time, holds), { seed: 1, numRuns: 300 }).counterexample).toBeNull();
});

const MONDAY = '2026-03-02T';
const weekly = (...ranges) => ({ weekly: ranges, timeZone: 'UTC' });
const freeze = (from, until) => ({ from: `${MONDAY}${from}Z`, until: `${MONDAY}${until}Z` });

test.each([
  [
    'the nearest of several ranges',
    weekly('fri:01:00-fri:02:00', 'tue:01:00-tue:02:00'),
    0,
    ['03-03T01:00', '03-03T02:00'],
  ],
  [
    'ranges that touch, as one',
    weekly('mon:10:30-mon:11:00', 'mon:10:00-mon:10:30'),
    45,
    ['03-02T10:00', '03-02T11:00'],
  ],
  [
    'ranges that touch at the end of the week',
    weekly('sat:23:00-sun:00:00', 'sun:00:00-sun:01:00'),
    90,
    ['03-07T23:00', '03-08T01:00'],
  ],
  [
    'a later range, if too little is left',
    weekly('mon:09:00-mon:10:05', 'wed:09:00-wed:10:00'),
    10,
    ['03-04T09:00', '03-04T10:00'],
  ],
  [
    'one date, in any zone',
    { from: '2026-03-04T23:00+01:00', until: '2026-03-05T02:00Z' },
    0,
    ['03-04T22:00', '03-05T02:00'],
  ],
  ['the time before a freeze', { except: [freeze('10:20', '12:00')] }, 20, ['03-02T10:00', '03-02T10:20']],
  [
    'the time after freezes that overlap',
    { ...weekly('mon:09:00-mon:13:00'), except: [freeze('10:30', '11:00'), freeze('10:05', '12:00')] },
    10,
    ['03-02T12:00', '03-02T13:00'],
  ],
  [
    'the first range after a long freeze',
    { ...weekly('mon:09:00-mon:13:00'), except: [{ from: '2026-03-01T00:00Z', until: '2026-06-02T00:00Z' }] },
    0,
    ['06-08T09:00', '06-08T13:00'],
  ],
  [
    'an hour less when the clocks go forward',
    { weekly: 'sun:01:00-sun:04:00', timeZone: 'Europe/Berlin', from: '2026-03-28T00:00Z' },
    0,
    ['03-29T00:00', '03-29T02:00'],
  ],
  [
    'the week after, if that hour was needed',
    { weekly: 'sun:01:00-sun:04:00', timeZone: 'Europe/Berlin', from: '2026-03-28T00:00Z' },
    150,
    ['04-04T23:00', '04-05T02:00'],
  ],
  [
    'an hour more when they go back',
    { weekly: 'sun:01:00-sun:04:00', timeZone: 'Europe/Berlin', from: '2026-10-24T00:00Z' },
    200,
    ['10-24T23:00', '10-25T03:00'],
  ],
  ['nothing once the date has passed', freeze('08:00', '10:00'), 0, undefined],
  [
    'nothing if no range lies within the dates',
    { ...weekly('sun:01:00-sun:04:00'), until: '2026-03-07T00:00Z' },
    0,
    undefined,
  ],
  ['nothing if no range is long enough', weekly('sun:01:00-sun:02:00'), 61, undefined],
])('on Monday at 10:00 there is room in %s', (_name, window, minutes, expected) => {
  const opening = nextOpening(window, Date.parse(`${MONDAY}10:00Z`), minutes * 60_000);

  expect(opening && [opening.from, opening.until].map((time) => new Date(time).toISOString().slice(5, 16))).toEqual(
    expected,
  );
});

test('ranges that cover the whole week never shut', () => {
  expect(nextOpening(weekly('sun:00:00-wed:00:00', 'wed:00:00-sun:00:00'), 1e12)).toEqual({
    from: 1e12,
    until: Infinity,
  });
});
