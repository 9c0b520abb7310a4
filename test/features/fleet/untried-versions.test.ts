import { untriedVersionError } from '../../../lib/features/fleet/untried-versions';

const RINGS = ['dev', 'prod'].map((name, index) => ({ name, index, upgrade: {} }));
const tree = (status, more = {}) => ({ ring: 0, engine: 'postgres', to: '16.15', status, ...more });
const FAILED_UPGRADE = tree('failed');
const RESIZED = tree('upgraded', { hadVersion: true });

test.each([
  ['another upgrade passed', [FAILED_UPGRADE, tree('upgraded')], false],
  ['a tree on that version was only resized', [FAILED_UPGRADE, RESIZED], true],
  ['an earlier execution upgraded a tree', [FAILED_UPGRADE, tree('unchanged', { wasUpgraded: true })], false],
  ['the failure was of one resize among others', [tree('failed', { hadVersion: true }), RESIZED], false],
])('after a failure in a ring where %s, the next is held or not', (_, records, isHeld) => {
  const error = untriedVersionError(RINGS[1], RINGS, [...records, tree('waiting', { ring: 1 })]);

  expect(error?.name).toBe(isHeld ? 'RingFailed' : undefined);
});
