import { dueTurns, heldBack, judgeByStatus, obstacleTo } from '../../../lib/workflow/rolling/roll';
import { PAIR, REGION } from '../../support/estates';
import { treeOf } from '../../support/trees';

const MINUTE = 60_000;
const key = (id) => `${REGION}/instance/${id}`;
const turn = (database, status = 'waiting', order = {}) => ({
  database,
  status,
  watch: status === 'running' ? { sentAt: 0, aliveAt: 0 } : undefined,
  ...order,
});

test.each([
  ['the longest chain first', [turn('a'), turn('leaf'), turn('b', 'waiting', { after: ['leaf'] })], 9, ['leaf', 'a']],
  ['a source once its replica is done', [turn('leaf', 'done'), turn('b', 'waiting', { after: ['leaf'] })], 1, ['b']],
  [
    'the lowest stage alone',
    [turn('a'), turn('b', 'waiting', { stage: -1 }), turn('c', 'running', { stage: -1 })],
    9,
    ['b'],
  ],
  ['a stage once the lower ones are done', [turn('a', 'waiting', { stage: 1 }), turn('b', 'done')], 9, ['a']],
  ['none while every slot is taken', [turn('a', 'running'), turn('b')], 1, []],
  ['none after a failure', [turn('a', 'failed'), turn('b')], 9, []],
])('due: %s', (_, turns, atOnce, due) => {
  expect(dueTurns(turns, atOnce).map(({ database }) => database)).toEqual(due);
});

test.each([
  [{}, {}, undefined],
  [{ status: 'backing-up' }, {}, 1440 * MINUTE],
  [{}, { status: 'storage-full' }, 0],
  [{}, { replication: { status: 'terminated' } }, 0],
  [{}, { replication: { status: 'error' } }, 10 * MINUTE],
  [{}, { status: 'backing-up' }, undefined],
])('a primary with %j, whose replica has %j, is held for %s ms', (primary, replica, limitMs) => {
  const { databases } = treeOf(PAIR);
  Object.assign(databases.get(key('app')), primary);
  Object.assign(databases.get(key('read')), replica);

  expect(obstacleTo(turn(key('app')), databases, {}, REGION)?.limitMs).toBe(limitMs);
});

test.each([
  [{ limitMs: 10 }, 9, 'waiting'],
  [{ limitMs: 10 }, 10, 'failed'],
  [{ limitMs: 10, isBusy: true }, 10, 'timed-out'],
])('held by %j for %d ms, a turn is %s', (held, now, status) => {
  const words = { noun: 'reboot', done: 'rebooted', label: 'app' };

  expect(heldBack({ ...turn('app'), heldSince: 0 }, { why: '', ...held }, words, now).status).toBe(status);
});

test.each([
  ['available', true, 1, 'done'],
  ['rebooting', true, 1, 'running'],
  ['available', false, 9, 'running'],
  ['available', false, 10, 'no-effect'],
  ['rebooting', false, 59, 'running'],
  ['rebooting', false, 60, 'timed-out'],
  ['incompatible-parameters', true, 1, 'failed'],
])(
  'a database that is %s (shows the effect: %s) after %d minutes is judged %s',
  (status, isDone, minutes, expected) => {
    const own = [{ ...treeOf(PAIR).named, status }];
    const reading = { own, isDone, label: 'app', noun: 'reboot', limitMs: 60 * MINUTE, now: minutes * MINUTE };

    const verdict = judgeByStatus(turn('app', 'running'), reading);

    expect(verdict.status ?? verdict).toBe(expected);
  },
);
