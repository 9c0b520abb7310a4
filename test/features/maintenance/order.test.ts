import { suggestClass, whyNoOfferSuits } from '../../../lib/core/databases/class-offers';
import { directionOf } from '../../../lib/core/databases/instance-class';
import {
  ownCalls,
  queuedBesideClass,
  requestFindings,
  resizesIn,
  timeForClass,
} from '../../../lib/features/maintenance/classes';
import { inBatches } from '../../../lib/features/maintenance/order';
import { PAIR, REGION } from '../../support/estates';
import { treeOf } from '../../support/trees';
import { AURORA, BIG, SMALL } from './estates';

function batchesOf(tree, instanceClass) {
  const own = ({ database, from, to }) => [database.key, { from, to, way: 'own-call', stepsBefore: 0 }];
  const newClasses = new Map(resizesIn(tree, { instanceClass }).map(own));
  return inBatches(ownCalls(tree, { newClasses, versionSteps: [] }), tree, REGION);
}

/** A batch as "ROLE: a, b<a", where b waits for a. */
const written = (turns) => {
  const idOf = (key) => key.split('/').at(-1);
  const names = turns.map(({ database, step, after = [] }) =>
    step.action === 'failover' ? `failover to ${step.to}` : [database, ...after].map(idOf).join('<'),
  );
  return `${turns[0].role}: ${names.join(', ')}`;
};

const CASCADE = { id: 'app', engine: 'mysql', replicas: [{ id: 'hub', replicas: [{ id: 'leaf' }] }] };
const member = (tree, id) => [...tree.databases.values()].find((found) => found.id === id);

test.each([
  ['up', CASCADE, BIG, ['replica: hub<leaf, leaf', 'primary: app']],
  ['down', CASCADE, SMALL, ['primary: app', 'replica: hub, leaf<hub']],
  ['both ways', CASCADE, { hub: BIG, leaf: SMALL }, ['replica: hub', 'replica: leaf']],
  ['Aurora, down', AURORA, SMALL, ['replica: app-2, app-3<app-2', 'primary: failover to app-2', 'replica: app-1']],
  ['one reader', AURORA, { 'app-3': BIG }, ['replica: app-3']],
  [
    'the writer and one reader',
    AURORA,
    { 'app-1': BIG, 'app-3': BIG },
    ['replica: app-3', 'primary: failover to app-3', 'replica: app-1'],
  ],
  ['a writer that outgrows its readers', AURORA, { 'app-1': BIG }, ['primary: app-1']],
  ['a cluster by its name', { ...AURORA, members: 1 }, { app: BIG }, ['primary: app-1']],
  [
    'a global database',
    { ...AURORA, members: 2, global: 'world', replicas: [{ id: 'far', region: 'eu-west-1', members: 1 }] },
    BIG,
    ['replica: app-2<far-1, far-1', 'primary: failover to app-2', 'replica: app-1'],
  ],
])('the order of a resize: %s', (_, root, instanceClass, expected) => {
  expect(batchesOf(treeOf(root), instanceClass).map(written)).toEqual(expected);
});

test('a reader of auto scaling is neither resized nor failed over to', () => {
  const tree = treeOf({ ...AURORA, members: 2 });
  Object.assign(member(tree, 'app-2'), { tags: { 'application-autoscaling:resourceId': 'cluster:app' } });
  const [[turn], ...others] = batchesOf(tree, SMALL);
  expect([turn.step.name, others]).toEqual(['app-1', []]);
  expect(turn.step.downtime).toContain('the writer goes down');
});

test('the lowest tier takes the writes', () => {
  const tree = treeOf(AURORA);
  tree.named.promotionTiers[member(tree, 'app-3').key] = 0;
  expect(batchesOf(tree, BIG).map(written)).toContain('primary: failover to app-3');
});

test('the plan says which order it chose where the names do not tell', () => {
  const [[{ step }]] = batchesOf(treeOf(PAIR), 'db.r6i.metal');
  expect([step.name, step.why]).toEqual(['read', expect.stringContaining('replicas first')]);
});

test.each([
  ['db.m6g.large', 'db.r6g.large', 'up'],
  ['db.r6g.xlarge', 'db.m7g.xlarge', 'down'],
  ['db.m5.large', 'db.m7g.large', 'level'],
  ['db.r6g.large', 'db.serverless', undefined],
])('from %s to %s is %s', (from, to, direction) => expect(directionOf(from, to)).toBe(direction));

test.each([
  ['b b', BIG, true, 'with-upgrade 0'],
  ['b b', BIG, false, 'own-call 0'],
  ['b b', SMALL, false, 'own-call Infinity'],
  ['b n', SMALL, true, 'own-call 0'],
  ['o b n', BIG, true, 'own-call 1'],
  ['o b b', BIG, true, 'with-upgrade 1'],
  ['o n', BIG, true, undefined],
  ['b o', BIG, true, undefined],
])('with the old, new or both classes on the path %s, %s goes as %s %s', (offered, to, mayShareCall, expected) => {
  const path = offered
    .split(' ')
    .map((has, steps) => ({ steps, hasOld: has !== 'n', hasNew: has !== 'o', isOwnCall: true }));
  const change = timeForClass({ database: {}, from: 'db.m6g.large', to }, path, mayShareCall);
  expect(change && `${change.way} ${change.stepsBefore}`).toBe(expected);
});

test.each([
  [{ storageType: 'io1' }, ' with gp3 storage'],
  [{ allowsMultiAz: false }, ' with Multi-AZ'],
  [{ zones: ['a', 'c'] }, ' in a and b'],
  [{ zones: ['a', 'b'], storageType: 'gp3' }, undefined],
])('the offer %j lacks%s', (offer, lacking) => {
  const fields = { StorageType: 'gp3', MultiAZ: true, AvailabilityZone: 'a', SecondaryAvailabilityZone: 'b' };
  const { named, databases } = treeOf({ id: 'app', fields });
  expect(whyNoOfferSuits(named, databases, [offer])).toBe(lacking);
});

test('a refusal names the smallest class that is no step down', () => {
  const { named, databases } = treeOf({ id: 'app' });
  const offers = ['db.t3.micro', 'db.r6g.xlarge', 'db.m6g.8xlarge', 'db.m6g.xlarge'].map((instanceClass) => ({
    instanceClass,
  }));
  expect(suggestClass(named, databases, [offers, offers.slice(0, 3)], 'db.m4.xlarge')).toBe('db.r6g.xlarge');
});

test.each([
  [PAIR, { reed: BIG }, /names reed, which is not in the replica tree.*Did you mean "read"/],
  [{ id: 'app', members: 3 }, { 'app-2': BIG }, /Name the cluster/],
  [AURORA, 'db.serverless', /no Serverless v2 capacity range/],
])('a mistake in instanceClass is refused: %#', (root, instanceClass, expected) => {
  const [{ problem, fix }] = requestFindings(treeOf(root), { instanceClass });
  expect(`${problem} ${fix}`).toMatch(expected);
});

test.each([
  [{ DBInstanceClass: BIG }, [], 0],
  [{ DBInstanceClass: SMALL }, [], 1],
  [{ AllocatedStorage: 500 }, ['pending-changes'], 0],
  [{ EngineVersion: '16.15' }, ['pending-changes'], 1],
])('with %j queued and %j accepted, a resize has %d findings', (PendingModifiedValues, accept, count) => {
  const { named } = treeOf({ id: 'app', fields: { PendingModifiedValues } });
  expect([...queuedBesideClass(named, BIG, { accept }, REGION)]).toHaveLength(count);
});
