import { hasAnythingToTry } from '../../../lib/features/trial/restored-version';

const MIGRATE = { name: 'migrate', status: 'waiting' };
const PRECHECK = { name: 'precheck', status: 'waiting', when: 'before-upgrade' };

test.each([
  ['on the target', '16.15', [], undefined, false],
  ['on the target, with only a precheck', '16.15', [PRECHECK], undefined, false],
  ['on the target, with a migration', '16.15', [MIGRATE], undefined, true],
  ['on the target, with a new class', '16.15', [], 'db.r7g.large', true],
  ['below the target', '17.11', [], undefined, true],
  ['past the target, with a migration and a new class', '16.14', [MIGRATE], 'db.r7g.large', false],
  ['for a migration alone', undefined, [MIGRATE], undefined, true],
])('a copy that RDS brought up %s', (_, targetVersion, tasks, newClass, expected) => {
  const restored = { sourceVersion: '16.13', version: '16.15', newClass };

  expect(hasAnythingToTry(restored, { targetVersion, tasks }, { tasks })).toBe(expected);
});
