import { EMPTY_DRAFT } from '../../../lib/workflow/planning/draft';
import {
  checkWindow,
  describeDates,
  isWindowShut,
  roomForDueWork,
  waitForWindow,
} from '../../../lib/workflow/window-rules';
import { NOW } from '../../support/estates';

const now = Date.parse(NOW);
const MINUTE = 60_000;
const until = (time) => ({ weekly: `mon:09:00-mon:${time}`, timeZone: 'UTC' });
const item = (name, action, disrupts = 'primary') => ({ name, steps: [{ action, name: 'app' }], work: {}, disrupts });
const primary = { key: 'app', kind: 'instance', engine: 'postgres', version: '16.13', parts: [] };
const upgradeTo = (version) => ({
  ...EMPTY_DRAFT,
  upgrade: {
    tree: { named: primary, databases: new Map([['app', primary]]) },
    upgradePath: { versionSteps: [{ version }] },
  },
  plan: [item('primary', 'upgrade')],
});
const doing = (...plan) => ({ ...EMPTY_DRAFT, plan });
const took = (minutes) => [{ isMajor: true, seconds: minutes * 60 }];
const GREEN = {
  ...doing({ name: 'green', steps: [], work: {} }, { ...item('switchover', 'switchover'), work: 'planned-later' }),
  strategy: { name: 'blue-green', green: { stage: 'to-create' } },
};

test.each([
  ['a major', '10:09', upgradeTo('17.11'), [], false],
  ['a major', '10:10', upgradeTo('17.11'), [], true],
  ['a minor', '10:05', upgradeTo('16.15'), took(50), true],
  ['a minor', '10:04', upgradeTo('16.15'), [], false],
  ['a major measured at 50 minutes', '10:40', upgradeTo('17.11'), took(50), false],
  ['a major measured at 4 minutes', '10:05', upgradeTo('17.11'), took(4), true],
  ['a major measured at more than the whole window', '10:40', upgradeTo('17.11'), took(101), true],
  ['a resize', '10:04', doing(item('maintenance', 'resize')), [], false],
  ["a replica's resize", '10:01', doing(item('maintenance', 'resize', 'replica')), [], true],
  ['a failover', '10:01', doing(item('maintenance', 'failover')), [], true],
  ['a rollback', '10:09', doing(item('rollback', 'move-names')), [], false],
])('at 10:00 the plan and the guard agree on whether %s fits before %s', (_name, end, draft, timings, fits) => {
  const [window, [{ name, disrupts }]] = [until(end), draft.plan];
  const input = { request: { window }, draft, timings, now };
  const state = { pauses: { window, roomNeeded: roomForDueWork(window, input) }, work: { [name]: {} } };

  expect([waitForWindow(window, input) === undefined, !isWindowShut(state, disrupts, now)]).toEqual([fits, fits]);
});

const checked = (window, draft, timings) => checkWindow(draft, { state: { request: { window } }, timings, now });

test('a date that has passed refuses only a plan that still has an outage', () => {
  const window = { from: '2026-03-01T01:00Z', until: '2026-03-01T04:00Z' };

  expect(checked(window, GREEN).findings).toMatchObject([{ failsWith: 'WindowMissed' }]);
  expect(checked(window, doing({ name: 'tasks', steps: [], work: {} }))).toEqual({});
});

test.each([
  [{ until: '2026-03-02T10:06Z' }, 'about 10m'],
  [{ from: '2062-03-02T10:00Z' }, 'cannot wait that long'],
  ['maintenance', 'no maintenance window'],
])('the window %j refuses a major', (window, words) => {
  expect(checked(window, upgradeTo('17.11')).findings[0].problem).toContain(words);
});

test('the plan says when a measured time is set aside', () => {
  expect(checked(until('10:40'), upgradeTo('17.11'), took(101)).warnings[0].text).toContain(
    'longer than the whole window',
  );
});

test.each([
  ['sun:02:00-sun:05:00', undefined, '2026-03-07T02:00'],
  ['sun:02:00-sun:05:00', 0, '2026-03-08T02:00'],
  ['mon:14:00-mon:15:00', undefined, undefined],
  ['mon:09:00-mon:12:00', 0, undefined],
  ['mon:09:00-mon:10:10', undefined, '2026-03-08T09:00'],
])('for %s with a lead of %s hours, green waits until %s, and the plan says so', (weekly, greenLeadHours, date) => {
  const window = { weekly, timeZone: 'UTC' };
  const input = { request: { window, greenLeadHours }, draft: GREEN, now };
  const greenAt = waitForWindow(window, input)?.greenAt;

  expect(greenAt && (greenAt - Date.parse(`${date}Z`)) / MINUTE).toBe(date && 0);
  expect(describeDates(input).pauses.join(' ')).toContain(`Green is begun at ${date ?? '2026-03-02T10:00'}`);
});
