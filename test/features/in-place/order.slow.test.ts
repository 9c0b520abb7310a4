import { estateOf, LADDERS } from '../../support/estates';
import { changes, rollout, versionsIn } from '../../support/workflow';

const REMOTE = 'eu-west-1';
const one = (engine, replicas = [], more = {}) => ({ id: 'app', engine, replicas, ...more });
const read = { id: 'read' };
const remote = { id: 'read', region: REMOTE };
const cascade = { id: 'read', replicas: [{ id: 'leaf' }] };
const remoteCluster = { id: 'read', members: 1, region: REMOTE };
const refused = (...words) => ({ refused: words });
const loses = (...calls) => ({ calls, lost: 'read' });

/** Each row: a topology, then the databases that take a call in a minor and in a major, in order. */
const ORDER_TABLE = [
  ['an instance alone', one('postgres'), ['app'], ['app']],
  ['postgres with a replica', one('postgres', [read]), ['read', 'app'], ['app']],
  ['postgres with a remote replica', one('postgres', [remote]), ['read', 'app'], loses('app')],
  ['postgres with a cascade', one('postgres', [cascade]), ['leaf', 'read', 'app'], refused('leaf', 'cascading')],
  ['mysql with a cascade', one('mysql', [cascade]), ['leaf', 'read', 'app'], ['leaf', 'read', 'app']],
  ['mariadb with a remote replica', one('mariadb', [remote]), ['read', 'app'], ['read', 'app']],
  ['Oracle with a remote replica', one('oracle-ee', [remote]), ['app'], ['app']],
  ['SQL Server with a replica', one('sqlserver-ee', [read]), ['app'], ['app']],
  ['Db2 with a replica', one('db2-se', [read]), ['app'], refused('Db2', 'restore')],
  ['a Multi-AZ cluster alone', one('mysql', [], { members: 3 }), ['app'], ['app']],
  ['a Multi-AZ cluster with a replica', one('postgres', [read], { members: 3 }), ['read', 'app'], loses('app')],
  ['an instance with a Multi-AZ replica', one('mysql', [{ id: 'read', members: 3 }]), ['read', 'app'], loses('app')],
  ['Aurora PostgreSQL', one('aurora-postgresql', [], { members: 3 }), ['app'], ['app']],
  [
    'Aurora MySQL with a replica cluster',
    one('aurora-mysql', [remoteCluster], { members: 2 }),
    ['read', 'app'],
    ['read', 'app'],
  ],
  [
    'global Aurora PostgreSQL',
    one('aurora-postgresql', [remoteCluster], { members: 1, global: 'world' }),
    ['world'],
    ['world'],
  ],
  [
    'global Aurora MySQL',
    one('aurora-mysql', [remoteCluster], { members: 1, global: 'world' }),
    ['read', 'app'],
    ['world'],
  ],
];

describe.each(ORDER_TABLE)('%s', (_topology, tree, minor, major) => {
  test.each([
    ['minor', 1, minor],
    ['major', 2, major],
  ])('%s', async (_kind, rung, expected) => {
    const [start, target] = [LADDERS[tree.engine][0], LADDERS[tree.engine][rung]];
    const accept = ['replica-loss', 'writes-stopped'];
    const request = {
      database: tree.global ?? 'app',
      targetVersion: target,
      allowMajor: true,
      snapshot: false,
      accept,
    };

    const { stage, error, cause, result } = await rollout(estateOf(tree), request);

    if (expected.refused) {
      expect(error).toBe('PreflightFailed');
      for (const word of expected.refused) expect(cause).toContain(word);
      expect(changes(stage)).toEqual([]);
      return;
    }
    expect(cause).toBeUndefined();
    expect(changes(stage)).toEqual((expected.calls ?? expected).map((name) => `${name}@${target}`));
    const isLost = (id) => expected.lost && id.startsWith(expected.lost);
    for (const [id, version] of Object.entries(versionsIn(stage)))
      expect([id, version]).toEqual([id, isLost(id) ? start : target]);
    for (const { id, status } of result.databases)
      expect([id, status]).toEqual([id, isLost(id) ? 'given-up' : 'upgraded']);
  });
});

test.each([
  ['a lost replica', one('postgres', [remote]), 'replica-loss'],
  ['writes to a binary-log source', one('aurora-mysql', [remoteCluster], { members: 1 }), 'writes-stopped'],
])('a major that risks %s is refused, naming the code to accept', async (_hazard, tree, code) => {
  const { stage, cause } = await rollout(estateOf(tree), {
    database: 'app',
    targetVersion: LADDERS[tree.engine][2],
    allowMajor: true,
  });

  expect(cause).toContain(`add "${code}" to accept`);
  expect(changes(stage)).toEqual([]);
});

test('an Aurora MySQL global minor warns that AWS disagrees with itself', async () => {
  const tree = one('aurora-mysql', [remoteCluster], { members: 1, global: 'world' });
  const request = { database: 'world', targetVersion: 'latest-minor' };
  const { result } = await rollout(estateOf(tree), request);
  const planned = await rollout(estateOf(tree), { ...request, dryRun: true });

  expect(planned.result.warnings.join()).toContain('pages disagree');
  expect(result.engineVersion).toBe(LADDERS['aurora-mysql'][1]);
});

test('a replica waits for those below it, even with a slot free', async () => {
  const request = { database: 'app', targetVersion: '5.7.44', replicasAtOnce: 'all' };
  const { stage, status } = await rollout(estateOf(one('mysql', [cascade])), request);

  expect([status, changes(stage)]).toEqual(['SUCCEEDED', ['leaf@5.7.44', 'read@5.7.44', 'app@5.7.44']]);
});

test('a named replica is upgraded with what is below it, and its source is left', async () => {
  const { stage } = await rollout(estateOf(one('mysql', [cascade])), { database: 'read', targetVersion: '5.7.44' });

  expect(changes(stage)).toEqual(['leaf@5.7.44', 'read@5.7.44']);
});

test.each([
  ['postgres', 2],
  ['oracle-ee', 1],
  ['sqlserver-ee', 1],
])('a %s replica that RDS will not upgrade alone is refused, naming its source', async (engine, rung) => {
  const { cause } = await rollout(estateOf(one(engine, [read])), {
    database: 'read',
    targetVersion: LADDERS[engine][rung],
    allowMajor: true,
  });

  expect(cause).toContain('Name app as the database');
});

test('an instance with an Aurora replica is refused, since AWS documents no outcome', async () => {
  const aurora = { id: 'read', members: 1, engine: 'aurora-mysql', version: LADDERS['aurora-mysql'][0] };
  const { stage, cause } = await rollout(estateOf(one('mysql', [aurora])), {
    database: 'app',
    targetVersion: '5.7.44',
  });

  expect(cause).toContain('AWS does not document');
  expect(changes(stage)).toEqual([]);
});

test.each([
  ['docdb', 'Amazon DocumentDB', 1],
  ['neptune', 'Amazon Neptune', 1],
  ['custom-oracle-ee', 'RDS Custom', undefined],
])('%s is refused by name', async (engine, product, members) => {
  const estate = estateOf({ id: 'app', engine, version: '5.0.0', members }, {}, { DBEngineVersions: [] });

  expect((await rollout(estate, { database: 'app', targetVersion: '5.0.1' })).cause).toContain(product);
});
