import { withBeforeUpgrade } from '../../../lib/core/before-upgrade';
import { abandonedName, restoredName } from '../../../lib/core/databases/rollback-names';
import { emptyJournal } from '../../../lib/core/journal';
import { parseRequest } from '../../../lib/core/request/parse';
import { deletionsOf } from '../../../lib/features/cleanup/deletions';
import { findLeftovers } from '../../../lib/features/cleanup/leftovers';
import { checkAbandonedVersions } from '../../../lib/features/rollback/abandoned-versions';
import { unsupportedShapes } from '../../../lib/features/rollback/checks';
import { upgradesInResult } from '../../../lib/features/rollback/unrecorded-upgrade';
import { REGION } from '../../support/estates';
import { treeOf } from '../../support/trees';

test.each([
  [{ targetVersion: '17' }, /both rollBack and targetVersion/],
  [{ trial: true }, /both rollBack and trial/],
  [{ database: undefined }, /one database/],
  [{ schedule: { arn: 'arn', time: '2026-03-02T10:00:00Z' } }, /undo every later upgrade/],
])('rollBack beside %j is refused', (fields, words) => {
  expect(() => parseRequest({ database: 'app', rollBack: true, ...fields })).toThrow(words);
});

test.each([
  ['17.11', '16.13', '16.13', ['17.12'], true],
  ['17.11', '16.13', '16.13', ['17.6', '18.1'], true],
  ['17.11', '16.13', '16.13', ['16.15'], false],
  ['17.11', '16.13', '17.11', ['17.12'], false],
  ['16.15', '16.13', '16.13', ['16.15'], true],
  ['16.15', '16.13', '16.13', ['16.16'], false],
])(
  'after going back from %s to %s, taking %s through %j needs consent: %s',
  (from, to, version, path, needsConsent) => {
    const upgradePath = { versionSteps: path.map((step) => ({ version: step })) };
    const { findings } = checkAbandonedVersions(
      { upgrade: { tree: treeOf({ id: 'app', version }), upgradePath } },
      { state: { request: {} }, journal: { abandonedVersions: [{ from, to, at: 0 }] } },
    );
    expect(findings.length > 0).toBe(needsConsent);
  },
);

test.each([
  ['a later step of the same path keeps the first version', '17.11', '18.6', '16.13'],
  ['a second try from the same version replaces the time', '16.13', '18.6', '16.13', 2],
  ['another rollout replaces the entry', '17.11', '17.12', '17.11', 2],
])('%s', (_, version, target, kept, ...[at = 1]) => {
  const first = treeOf({ id: 'app' }).named;
  const beforeUpgrade = withBeforeUpgrade(emptyJournal(), [first], '18.6', 1);
  const after = withBeforeUpgrade({ ...emptyJournal(), beforeUpgrade }, [{ ...first, version }], target, 2);
  expect(after[first.key]).toMatchObject({ version: kept, at });
});

test.each([
  [{ id: 'app', engine: 'aurora-postgresql', members: 1, global: 'world' }, /world is a global database/],
  [{ id: 'app', members: 3 }, /only RDS can make/],
  [
    { id: 'app', engine: 'aurora-mysql', members: 1, fields: { CustomEndpoints: ['bi.cluster-custom-c1.example'] } },
    /custom endpoints bi/,
  ],
  [
    { id: 'app', engine: 'mysql', replicas: [{ id: 'next', engine: 'aurora-mysql', members: 1 }] },
    /next would go on following/,
  ],
])('%j is refused by name', (root, words) => {
  expect([...unsupportedShapes(treeOf(root), REGION)].map(({ problem }) => problem)).toEqual([
    expect.stringMatching(words),
  ]);
});

test('an earlier release’s result does not count for a database that was made after it', () => {
  const startedAt = '2026-03-02T10:00:00Z';
  const ref = { id: 'app', region: REGION, kind: 'instance' };
  const original = { ...ref, version: '16.13', parameterGroup: 'own', members: [] };
  const result = { original, snapshots: [], databases: [{ ...ref, to: '17.11', startedAt }] };
  const madeAt = (time) => treeOf({ id: 'app', version: '17.11', fields: { InstanceCreateTime: new Date(time) } });

  expect(Object.values(upgradesInResult(madeAt('2025-01-01'), result))).toMatchObject([{ parameterGroup: 'own' }]);
  expect(upgradesInResult(madeAt('2026-04-01'), result)).toBeUndefined();
});

describe('cleanup', () => {
  const [aside, asideReplica] = ['app', 'read'].map((name) => abandonedName(name, `db-${name}`));
  const withId = (id, name, more) => ({ id, fields: { DbiResourceId: `db-${name}` }, ...more });
  const leftoversOf = (...roots) =>
    findLeftovers({
      databases: roots.flatMap((root) => [...treeOf(root).databases.values()]),
      snapshots: [],
      deployments: [],
    });

  test('lists the abandoned side, and deletes it from the bottom with a final snapshot', () => {
    const [left] = leftoversOf({ id: 'app' }, withId(aside, 'app', { replicas: [withId(asideReplica, 'read')] }));

    expect(left).toMatchObject({ kind: 'abandoned', of: 'app', obstacles: [] });
    expect(deletionsOf(left, { now: 0 })).toMatchObject([
      { database: { id: asideReplica }, snapshot: undefined },
      { database: { id: aside }, snapshot: expect.stringMatching(/^rollout-final-/) },
    ]);
  });

  test.each([
    [
      'while no database has the name',
      [withId(aside, 'app'), { id: restoredName('app', 1) }],
      /No database is serving/,
    ],
    [
      'while a production name follows it',
      [{ id: 'app' }, withId(aside, 'app', { replicas: [{ id: 'read' }] })],
      /still has read/,
    ],
  ])('keeps what a rollback left %s', (_, roots, words) => {
    const obstacles = leftoversOf(...roots).map((left) => left.obstacles);
    expect(obstacles).toEqual(roots.filter(({ id }) => id !== 'app').map(() => [expect.stringMatching(words)]));
  });

  test('does not take a namesake for an abandoned database', () => {
    expect(leftoversOf({ id: 'app' }, withId(aside, 'other'))).toEqual([]);
  });
});
