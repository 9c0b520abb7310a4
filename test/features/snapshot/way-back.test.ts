import { keyOf } from '../../../lib/core/databases/database';
import { withUpgradeStarted } from '../../../lib/core/progress/database-rows';
import { snapshotName } from '../../../lib/features/snapshot/decisions';
import { wayBackAfter, wayBackBefore } from '../../../lib/features/snapshot/restore-point';

const at = (time) => `2026-03-02T${time}:00.000Z`;
const APP = { id: 'app', region: 'us-east-2', kind: 'instance' };
const ORIGINAL = { ...APP, engine: 'postgres', version: '13.2', hasBackups: true, members: [] };
const snapshotOn = (version, time, id = 'app') => snapshotName({ id, version }, 'execution', Date.parse(at(time)));
const row = (more = {}) => ({ ...APP, depth: 0, from: '13.2', to: '17.1', startedAt: at('12:00'), ...more });
const after = (more) =>
  wayBackAfter({ original: ORIGINAL, databases: [row()], snapshots: [], targetVersion: '17.1', ...more });

test('it restores to the start of the upgrade, or else the last snapshot of the old version from before that', () => {
  const snapshots = [
    snapshotOn('13.2', '09:00'),
    snapshotOn('13.2', '11:55'),
    snapshotOn('13.2', '12:30'),
    snapshotOn('15.4', '14:00'),
  ];
  const fromSnapshot = `--db-snapshot-identifier ${snapshots[1]} `;
  expect(after({ snapshots }).steps[0].commands[0]).toContain(`--restore-time ${at('12:00')}`);
  expect(after({ snapshots }).alternative.commands[0]).toContain(fromSnapshot);
  const withoutBackups = after({ snapshots, original: { ...ORIGINAL, hasBackups: false } });
  expect([withoutBackups.steps[0].commands[0], withoutBackups.alternative]).toEqual([
    expect.stringContaining(fromSnapshot),
    undefined,
  ]);
  expect(after({ snapshots: [snapshotOn('13.20', '11:00')] }).alternative).toBeUndefined();
});

test.each([
  [{ storageType: 'gp3', iops: 3000, storageThroughput: 125 }, []],
  [{ storageType: 'gp3', iops: 20_000, storageThroughput: 800 }, ['--storage-throughput 800', '--iops 20000']],
  [{ storageType: 'io2', iops: 5000 }, ['--iops 5000']],
])('storage of %j is restored with %j', (storage, options) => {
  const [restore] = after({ original: { ...ORIGINAL, ...storage } }).steps[0].commands;
  expect(restore.match(/--(iops|storage-throughput) \d+/g) ?? []).toEqual(options);
});

test('a name of the greatest length leaves room for the names beside it', () => {
  const id = `${'a'.repeat(53)}-${'b'.repeat(9)}`;
  const snapshots = [snapshotOn('13.2', '11:00', id)];
  const { steps } = after({ original: { ...ORIGINAL, id, hasBackups: false }, databases: [row({ id })], snapshots });
  const names = steps.flatMap(({ commands }) =>
    [...commands.join(' ').matchAll(/identifier (\S+)/g)].map(([, name]) => name),
  );
  expect(names).toContain(snapshots[0]);
  for (const name of names) expect(name).toMatch(/^(?=.{1,63}$)[a-z](-?[a-z0-9])+$/);
});

test.each([
  ['no backups and no snapshot', { original: { ...ORIGINAL, hasBackups: false } }, /no way back: app has no backups/],
  [
    'an Aurora PostgreSQL minor',
    { original: { ...ORIGINAL, engine: 'aurora-postgresql' }, targetVersion: '13.9' },
    /earlier minor/,
  ],
  [
    'only a replica upgraded',
    { databases: [row({ startedAt: undefined }), row({ id: 'read' })] },
    /app was last seen on 13.2.*take read back/,
  ],
  ['an upgrade that another execution began', { original: undefined, snapshots: ['s1'] }, /restore is s1.*its report/],
])('with %s there are no commands, and it says why', (_, more, summary) => {
  expect(after(more)).toMatchObject({ summary: expect.stringMatching(summary), steps: [] });
});

test('an upgrade that was not seen to end may need no way back, and a rollout of tasks has none', () => {
  expect(after({ databases: [row({ to: '13.2' })] }).summary).toMatch(/^app was last seen on 13.2/);
  const unseen = { databases: [row({ to: '13.2', startedAt: undefined })], snapshots: [snapshotOn('13.2', '11:55')] };
  expect(after(unseen).steps[0].commands[0]).toContain(unseen.snapshots[0]);
  expect(after({ original: undefined, databases: [row({ startedAt: undefined })] })).toBeUndefined();
  expect(wayBackBefore({ databases: [], snapshots: [] })).toBeUndefined();
});

test.each([
  ['a second attempt after one that failed', { status: 'waiting', to: '13.2' }, '18:00'],
  ['the second version on a path', { status: 'waiting', to: '15.4' }, '12:00'],
  ['the same upgrade, seen again', { status: 'upgrading', to: '13.2' }, '12:00'],
])('after %s, it restores to the last time on the first version', (_, earlier, time) => {
  const databases = withUpgradeStarted([row(earlier)], [keyOf(APP)], Date.parse(at('18:00')));
  expect(after({ databases }).steps[0].commands[0]).toContain(`--restore-time ${at(time)}`);
});
