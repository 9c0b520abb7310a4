import { snapshotTags } from '../../../lib/core/databases/snapshot-tags';

const OURS = { 'rds-rollout:execution': 'run-1', 'rds-rollout:target-version': '17.11' };

test.each([
  [{ tags: { team: 'shop' }, copiesTagsToSnapshots: true }, { team: 'shop' }],
  [{ tags: { team: 'shop' }, copiesTagsToSnapshots: false }, {}],
  [{ tags: { 'aws:cloudformation:stack-name': 'shop', 'rds-rollout:execution': 'older' } }, {}],
])('a snapshot of %j also gets %j', (database, copied) => {
  expect(snapshotTags(database, 'run 1', '17.11')).toEqual({ tags: { ...OURS, ...copied }, leftOut: [] });
});

test.each([
  [49, []],
  [50, ['tag49']],
])('of %d tags a snapshot loses %j, and cleanup still knows it', (length, lost) => {
  const own = Object.fromEntries(Array.from({ length }, (_, index) => [`tag${index}`, '']));
  const { tags, leftOut } = snapshotTags({ tags: own }, 'run-1', '17.11');

  expect([Object.keys(tags).length, tags['rds-rollout:execution'], leftOut]).toEqual([50, 'run-1', lost]);
});
