import { parseRequest } from '../../../lib/core/request/parse';
import { judgeBake } from '../../../lib/workflow/alarms/bake';
import { withReadings } from '../../../lib/workflow/alarms/observation';

const MINUTE = 60_000;

test.each([
  [59, { state: 'OK' }, { is: 'baking', until: 60 * MINUTE }],
  [60, { state: 'OK' }, { is: 'passed' }],
  [1, { state: 'ALARM' }, { is: 'stopped', isRaised: true }],
  [600, { state: 'OK', raisedAt: 9 }, { is: 'stopped', isRaised: true }],
  [1, { whyUnreadable: 'denied' }, { is: 'stopped', isRaised: false }],
  [1, { state: 'INSUFFICIENT_DATA' }, { is: 'baking' }],
  [89, { state: 'INSUFFICIENT_DATA' }, { is: 'baking', until: 90 * MINUTE }],
  [90, { state: 'INSUFFICIENT_DATA' }, { is: 'stopped', isRaised: false }],
])('a bake of an hour, after %i minutes with the alarm %j', (minutes, alarm, verdict) => {
  const clock = { now: minutes * MINUTE, waitingSince: 0 };
  expect(judgeBake('ring dev', 60 * MINUTE, [{ name: 'errors', ...alarm }], clock)).toMatchObject(verdict);
});

describe('the readings', () => {
  const after = (looks) =>
    looks.reduce((readings, look, minute) => withReadings(readings, [{ name: 'a', ...look }], minute * MINUTE), []);
  const briefly = ({ state, at, lastAt, reason = '' }) => `${state} ${at[15]}-${lastAt[15]} ${reason}`.trim();

  test('join looks that are alike, and keep a brief alarm from the history once', () => {
    const flapped = { state: 'OK', raisedAt: 1.5 * MINUTE, reason: 'errors > 5' };
    const looks = [{ state: 'OK' }, { state: 'OK' }, flapped, flapped, { whyUnreadable: 'denied' }];
    expect(after(looks).map(briefly)).toEqual(['OK 0-1', 'ALARM 1-1 errors > 5', 'OK 2-3', 'UNREADABLE 4-4 denied']);
  });

  test('of an alarm that flaps for ever stay small, and keep the newest', () => {
    const readings = after(
      Array.from({ length: 500 }, (_, n) => ({ state: n % 2 ? 'ALARM' : 'OK', reason: 'x'.repeat(999) })),
    );
    expect(JSON.stringify(readings).length).toBeLessThan(8200);
    expect(readings.at(-1).at).toBe(new Date(499 * MINUTE).toISOString());
  });
});

test.each([
  [{ alarms: ['arn:aws:sns:us-east-2:111122223333:topic'] }, 'It must be the name or ARN of a CloudWatch alarm'],
  [{ alarms: Array.from({ length: 21 }, (_, n) => `a${n}`) }, 'has 21 alarms, and the limit is 20'],
  [{ alarms: 'errors' }, 'alarms'],
  [{ bakeMinutes: 1.5 }, 'bakeMinutes'],
  [{ alarmTimeoutMinutes: -1 }, 'alarmTimeoutMinutes'],
])('a request with %j is refused', (fields, says) => {
  expect(() => parseRequest({ database: 'app', targetVersion: '17', ...fields })).toThrow(says);
});
