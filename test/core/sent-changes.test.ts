import { emptyJournal } from '../../lib/core/journal';
import { parseJournal } from '../../lib/core/journal-formats';
import { LIMITS } from '../../lib/core/limits';
import { hasChangesOf, openChanges, withEnded, withSent } from '../../lib/core/sent-changes';

const change = (kind, target, more = {}) => ({
  kind,
  target,
  execution: 'first',
  redrives: 0,
  at: 1,
  isAccepted: true,
  ...more,
});
const after = (...changes) => changes.reduce((journal, entry) => ({ sent: withSent(journal, entry) }), { sent: [] });

test('an open change outlasts any number of others, and still counts once it has ended', () => {
  const later = Array.from({ length: 500 }, (_, at) => change('launch-task', `${at}`, { execution: 'second' }));
  const journal = after(change('upgrade', 'app', { isOpen: true }), ...later);
  expect([journal.sent.length, openChanges(journal, 'upgrade').length]).toEqual([21, 1]);

  const ended = { sent: withEnded(journal, ['upgrade'], 'app') };
  expect([openChanges(ended, 'upgrade'), hasChangesOf(ended, 'first'), hasChangesOf(ended, 'third')]).toEqual([
    [],
    true,
    false,
  ]);
});

test('three open changes for each database of the largest tree, with the longest names, take under half of an item', () => {
  const execution = `arn:aws:states:ap-southeast-7:111122223333:execution:${'m'.repeat(80)}:${'e'.repeat(80)}`;
  const changes = ['upgrade-green', 'attach-group-green', 'reboot-green'].flatMap((kind) =>
    Array.from({ length: LIMITS.databases }, (_, at) =>
      change(kind, `ap-southeast-7/instance/${`${at}`.padEnd(63, 'x')}`, {
        isOpen: true,
        execution,
        at: Date.UTC(2030),
      }),
    ),
  );

  expect(JSON.stringify(after(...changes)).length).toBeLessThan(200_000);
});

test("every record of format 1 becomes an open change, and none of that format's names is left", () => {
  const stored = {
    upgrades: {
      app: { version: '17.11', region: 'here', carries: ['read'], at: 3, isAccepted: false, execution: 'first' },
    },
    owed: { app: { resourceId: 'db-1' } },
    rebootedAt: { read: 2 },
    latestReboots: { execution: 'first', keys: ['read'] },
    unverified: {},
    blueGreen: {
      plan: {},
      greenChanges: { 'attach-group db-2': { execution: 'first', redrives: 1, at: 4, isAccepted: true } },
    },
  };

  const journal = parseJournal(JSON.stringify(stored), '111122223333/app');

  const details = { version: '17.11', region: 'here', alsoChanges: ['read'] };
  expect(journal).toEqual({
    ...emptyJournal(),
    pendingGroups: stored.owed,
    blueGreen: { plan: {} },
    sent: [
      change('reboot', 'read', { isOpen: true, at: 2 }),
      change('upgrade', 'app', { isOpen: true, at: 3, isAccepted: false, details }),
      change('attach-group-green', 'db-2', { isOpen: true, at: 4, redrives: 1 }),
    ],
  });
  expect(parseJournal(JSON.stringify(journal), '111122223333/app')).toEqual(journal);
});
