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
