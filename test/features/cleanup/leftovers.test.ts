import { fromCluster, fromInstance } from '../../../lib/aws/rds-shapes';
import { deploymentNameOf } from '../../../lib/core/databases/blue-green';
import { deletionsOf } from '../../../lib/features/cleanup/deletions';
import { findLeftovers } from '../../../lib/features/cleanup/leftovers';
import { usersOf } from '../../../lib/features/cleanup/users';
import { databases, REGION, rdsArn } from '../../support/estates';

const DONE = 'SWITCHOVER_COMPLETED';
const TRIAL = { 'rds-rollout:trial-of': 'app', 'rds-rollout:execution': 'trial-1' };
const PROTECTED = { DeletionProtection: true };
const NOW = Date.parse('2026-03-02T10:00:00Z');

function listed(roots, more = {}) {
  const { DBInstances, DBClusters } = databases(...roots);
  return [
    ...DBInstances.map((one) => fromInstance(one, REGION)),
    ...DBClusters.map((one) => fromCluster(one, REGION)),
  ].map((database) => ({ ...database, tags: {}, createdAt: 1, ...more }));
}

function deployment(status, ...pairs) {
  const rows = pairs.map(([source, target, own = status, type = 'db']) => ({
    blue: rdsArn(type, source),
    green: target && rdsArn(type, target),
    status: own,
  }));
  const tags = { 'rds-rollout:execution': 'run-1', 'rds-rollout:database': 'app' };
  return { id: 'bgd-1', name: 'rds-rollout-1', status, tags, createdAt: 5, source: rows[0].blue, rows };
}

const find = ({ running = [], foreign = [], whyUnknown, isGone, ...facts }) =>
  findLeftovers({ databases: [], snapshots: [], deployments: [], ...facts }).map((leftover) => ({
    ...leftover,
    obstacles: [...leftover.obstacles, ...usersOf(leftover, { running, foreign, whyUnknown }, 10, isGone)],
  }));
const stepsOf = (facts, options = {}) =>
  find(facts)
    .flatMap((leftover) => deletionsOf(leftover, { now: NOW, ...options }))
    .map(({ action, database, snapshot, deletesGreen }) =>
      [action, database?.id, snapshot && 'snapshot', deletesGreen && 'green'].filter(Boolean).join(' '),
    );

const APP = { id: 'app', replicas: [{ id: 'read' }] };
const OLD = { id: 'app-old1', fields: PROTECTED, replicas: [{ id: 'read-old1' }] };
const SWITCHED = {
  databases: listed([APP, OLD]),
  deployments: [deployment(DONE, ['app-old1', 'app'], ['read-old1', 'read'])],
};
const withGreen = (fields) => ({
  databases: listed([{ id: 'app', replicas: [{ id: 'app-green-abc123', fields }] }]),
  deployments: [deployment('AVAILABLE', ['app', 'app-green-abc123'])],
});
const aurora = (id) => ({ id, engine: 'aurora-postgresql', members: 1 });

test.each([
  [
    'old blue, replicas first',
    SWITCHED,
    [
      'remove-protection app-old1',
      'delete-database read-old1',
      'delete-database app-old1 snapshot',
      'delete-deployment',
    ],
  ],
  [
    'green, with its deployment',
    withGreen(PROTECTED),
    ['take-snapshot app-green-abc123 snapshot', 'remove-protection app-green-abc123', 'delete-deployment green'],
  ],
  ['a green that was never available', withGreen({ DBInstanceStatus: 'creating' }), ['delete-deployment green']],
  [
    'a deployment whose old blue has gone, though another database has that name',
    { databases: listed([APP, OLD]), deployments: [deployment(DONE, ['app-old1', 'app', 'MISSING_SOURCE'])] },
    ['delete-deployment'],
  ],
  [
    'only the deployment, when a newer database has the name of its old blue',
    { ...SWITCHED, databases: listed([APP, { id: 'app-old1' }], { createdAt: 9 }) },
    ['delete-deployment'],
  ],
  [
    "a trial's clone, with no snapshot",
    { databases: listed([aurora('app'), aurora('rds-rollout-trial-app')], { tags: TRIAL }) },
    ['delete-database rds-rollout-trial-app-1', 'delete-database rds-rollout-trial-app'],
  ],
  [
    'green, once its deployment is said to be gone',
    { ...withGreen({ DBInstanceStatus: 'creating' }), whyUnknown: 'None', isGone: true },
    ['delete-deployment green'],
  ],
])('deletes %s', (_, facts, steps) => {
  expect(find(facts).flatMap(({ obstacles }) => obstacles)).toEqual([]);
  expect(stepsOf(facts)).toEqual(steps);
});

test('a final snapshot is left out only when that is asked for', () => {
  expect(stepsOf(SWITCHED, { skipFinalSnapshot: true })).toContain('delete-database app-old1');
});

test.each([
  [
    'a replica that a partial switchover left on old blue',
    {
      databases: listed([{ id: 'app' }, { id: 'app-old1', replicas: [{ id: 'read' }] }]),
      deployments: [deployment(DONE, ['app-old1', 'app'], ['read', 'read-green-abc123', 'SWITCHOVER_FAILED'])],
    },
    /read bears a production name/,
  ],
  [
    'old blue that was renamed back into service',
    {
      databases: listed([{ id: 'app' }, { id: 'app-upgraded' }]),
      deployments: [deployment(DONE, ['app', 'app-upgraded'])],
    },
    /app bears a production name/,
  ],
  [
    'old blue, halfway through the way back',
    {
      databases: listed([{ id: 'app-upgraded' }, { id: 'app-old1' }]),
      deployments: [deployment(DONE, ['app-old1', 'app-upgraded'])],
    },
    /No database is serving as app/,
  ],
  [
    'old blue that still has a custom endpoint of production',
    {
      ...SWITCHED,
      deployments: [
        deployment(
          DONE,
          ['app-old1', 'app'],
          ['read-old1', 'read'],
          ['reports', '', 'SWITCHOVER_FAILED', 'cluster-endpoint'],
        ),
      ],
    },
    /custom endpoint reports/,
  ],
  [
    'a replica that the deployment does not know',
    { ...SWITCHED, deployments: [deployment(DONE, ['app-old1', 'app'])] },
    /app-old1 still has read-old1/,
  ],
  [
    'green during its switchover',
    { ...withGreen({}), deployments: [deployment('SWITCHOVER_IN_PROGRESS', ['app', 'app-green-abc123'])] },
    /in progress/,
  ],
  [
    'a green that a later rollout may adopt',
    { ...withGreen({}), running: [{ name: 'run-2', databases: ['app'] }] },
    /run-2 is running/,
  ],
  [
    'the copy of a trial that is running',
    {
      databases: listed([APP, { id: 'rds-rollout-trial-app' }], { tags: TRIAL }),
      running: [{ name: 'trial-1', databases: [] }],
    },
    /trial-1 is running/,
  ],
  [
    "a trial's copy whose source is gone",
    { databases: listed([{ id: 'rds-rollout-trial-app' }], { tags: TRIAL }) },
    /only one with its data/,
  ],
  [
    "a trial's copy that someone has protected",
    { databases: listed([APP, { id: 'rds-rollout-trial-app', fields: PROTECTED }], { tags: TRIAL }) },
    /deletion protection/,
  ],
  [
    'green, with no deployment to ask',
    { ...withGreen({}), whyUnknown: 'There is no stack' },
    /^There is no stack, so a rollout may/,
  ],
  ['what another deployment made', { ...SWITCHED, foreign: ['run-1'] }, /run-1 of another deployment/],
  [
    'green, while a rollout has yet to read its request',
    { ...withGreen({}), running: [{ name: 'new' }], isGone: true },
    /new is running/,
  ],
])('keeps %s', (_, facts, obstacle) => {
  expect(find(facts)[0].obstacles).toEqual([expect.stringMatching(obstacle)]);
});

test('what no rollout made is not listed', () => {
  const snapshot = (id, of, tags = {}, isManual = true) => ({
    id,
    database: { id: of },
    status: 'available',
    tags,
    isManual,
  });
  const found = find({
    databases: [
      ...listed([{ id: 'rds-rollout-trial-untagged' }, OLD]),
      ...listed([{ id: 'renamed' }], { tags: TRIAL }),
    ],
    deployments: [{ ...SWITCHED.deployments[0], tags: {} }],
    snapshots: [
      snapshot('rollout-app-16', 'app', { 'rds-rollout:execution': 'run-1' }),
      snapshot('rollout-by-hand', 'app'),
      snapshot('rollout-final-app-old1', 'app-old1'),
      snapshot('preupgrade-app', 'app'),
      snapshot('preupgrade-rds-rollout-trial-app', 'rds-rollout-trial-app'),
      snapshot('kept-by-hand', 'rds-rollout-trial-app', TRIAL),
    ],
  });
  expect(found.map(({ name }) => name)).toEqual([
    'rollout-app-16',
    'rollout-final-app-old1',
    'preupgrade-rds-rollout-trial-app',
  ]);
});

describe('a deployment that lists no tags', () => {
  const [blue] = listed([{ id: 'app' }]);
  const untagged = (name, ...rest) => {
    const made = deployment(...rest);
    return { ...made, name, target: made.rows[0].green, tags: {} };
  };
  const found = (facts) => find(facts).map(({ kind, name, of, obstacles }) => [kind, name, of, obstacles]);
  const open = (name) => ({
    databases: listed([{ id: 'app', replicas: [{ id: 'app-green-abc123' }] }]),
    deployments: [untagged(name, 'AVAILABLE', ['app', 'app-green-abc123'])],
  });

  test("is a rollout's if its name comes from blue's resource id", () => {
    expect(found(open(deploymentNameOf(blue)))).toEqual([['green', 'app-green-abc123', 'app', []]]);
    expect(found(open(deploymentNameOf({ ...blue, resourceId: 'db-OTHER' })))).toEqual([]);
  });

  test('still gives old blue, and the database that it served as', () => {
    const databases = listed([
      { id: 'app', fields: { DbiResourceId: 'db-NEW' } },
      { id: 'app-old1', fields: { DbiResourceId: blue.resourceId } },
    ]);
    const deployments = [untagged(deploymentNameOf(blue), DONE, ['app-old1', 'app'])];
    expect(found({ databases, deployments })).toEqual([['old-blue', 'app-old1', 'app', []]]);
  });
});
