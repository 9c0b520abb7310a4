import { offeredVersionOf } from '../../../lib/aws/rds-facts';
import { fromCluster, fromGlobalCluster, fromInstance } from '../../../lib/aws/rds-shapes';
import { Catalog } from '../../../lib/core/databases/catalog';
import { replicaTrees } from '../../../lib/core/databases/replica-trees';
import { parseRequest } from '../../../lib/core/request/parse';
import { textOf } from '../../../lib/core/warnings';
import { bakePeriodOf, restartInterrupted } from '../../../lib/features/fleet/bake';
import { fleetFindings, fleetWarnings } from '../../../lib/features/fleet/checks';
import { chooseTrees } from '../../../lib/features/fleet/choose';
import { adjustAtOnce, afterEnding, firstRecord, nextTrees } from '../../../lib/features/fleet/decisions';
import { ringPollSeconds } from '../../../lib/features/fleet/pacing';
import {
  describeFailures,
  forProgress,
  forResult,
  ringResultOf,
  toleratedFailures,
} from '../../../lib/features/fleet/results';
import { lockIdOf, ringsOf, treeRequestOf } from '../../../lib/features/fleet/rings';
import { resolveVersions } from '../../../lib/features/fleet/versions';
import { ACCOUNT, databases, NOW, REGION, versions, WITH_TASKS } from '../../support/estates';
import { devThenProd, tagged } from '../../support/fleets';

const FAR = 'eu-west-1';
const HOME = { partition: 'aws', account: ACCOUNT, region: REGION };
const MINUTE = 60_000;
const now = Date.parse(NOW);
const GRAPH = {
  '15.7': ['15.8', '16.15'],
  '16.13': ['16.14', '16.15', '17.11'],
  '16.14': ['16.15'],
  '16.15': ['17.11'],
};
const ringsIn = (request) => ringsOf(parseRequest(request), HOME, []);

/** The pure part of a fleet's plan. The far region lacks the versions in `notFar`. */
function planOf(roots, request = devThenProd(), { kept = {}, notFar = [], allowLists = { databases: ['*'] } } = {}) {
  const { DBInstances, DBClusters, GlobalClusters } = databases(...roots);
  const all = [
    ...DBInstances.map((raw) => fromInstance(raw, raw.DBInstanceArn.split(':')[3])),
    ...DBClusters.map((raw) => fromCluster(raw, raw.DBClusterArn.split(':')[3])),
    ...GlobalClusters.map(fromGlobalCluster),
  ];
  const listing = { trees: replicaTrees(new Map(all.map((one) => [one.key, one]))), regions: new Set([REGION, FAR]) };
  const offersIn = (region) =>
    versions('postgres', GRAPH)
      .DBEngineVersions.map(offeredVersionOf)
      .map((offer) => ({ ...offer, targets: offer.targets.filter((to) => region !== FAR || !notFar.includes(to)) }))
      .filter(({ version }) => region !== FAR || !notFar.includes(version));
  const catalogOf = (engine, regions) =>
    new Catalog(engine, Object.fromEntries(regions.map((one) => [one, offersIn(one)])));
  const rings = ringsIn(request);
  const chosen = chooseTrees(rings, () => listing);
  const resolved = resolveVersions(chosen.members, catalogOf, kept);
  const findings = [
    ...chosen.findings,
    ...resolved.findings,
    ...fleetFindings(rings, chosen.members, resolved.members, allowLists),
  ];
  return {
    members: resolved.members,
    trees: resolved.members.map(({ ring, tree, to }) => `${ring.name}: ${tree.named.id}@${to}`),
    problems: findings.map(({ problem }) => problem),
    warnings: [...chosen.warnings, ...resolved.warnings, ...fleetWarnings(rings, resolved.members)].map(textOf),
  };
}

const PAIR = [tagged('dev-a'), tagged('prod-a')];
const BOTH = { regions: [REGION, FAR] };

describe('a request with rings', () => {
  test.each([
    [{ database: 'app' }, {}, /both database and rings/],
    [WITH_TASKS, {}, /both rings and tasks/],
    [{ approval: { before: 'primary' } }, {}, /approved as a whole/],
    [{ targetVersion: undefined }, { targetVersion: '16.15' }, /rings\[1\] \(prod\) has no targetVersion/],
    [{}, { name: 'prod' }, /repeats "prod"/],
    [{}, { databases: ['a'] }, /both tags and databases/],
    [{}, { tags: {} }, /does not say which databases/],
    [{}, { tags: { env: 'dev', team: null } }, /rings\[0\].tags.team is null. It must be a string/],
    [{}, { alarms: ['arn:aws:sns:us-east-2:111122223333:topic'] }, /name or ARN of a CloudWatch alarm/],
    [{}, { bakeMinute: 5 }, /Did you mean bakeMinutes/],
    [{}, { atOnce: 0 }, /whole number from 1 to 100/],
    [{}, { roleArn: 'arn:aws:iam::444455556666:role/other' }, /may not assume/],
  ])('is refused with %j and the ring %j', (request, ring, why) => {
    expect(() => ringsIn(devThenProd(ring, {}, request))).toThrow(why);
  });

  test('gives each ring the upgrade fields, unless it has its own, and keeps the rest from the trees', () => {
    const request = devThenProd({}, { snapshot: false }, { snapshot: true, approval: {}, dryRun: true });
    expect(ringsIn(request).map(({ upgrade, approval }) => [upgrade, approval])).toEqual([
      [{ targetVersion: 'latest-minor', snapshot: true }, {}],
      [{ targetVersion: 'latest-minor', snapshot: false }, {}],
    ]);
  });

  test('is the same fleet whatever its gates and names, and another with other trees', () => {
    const [id, relaxed, other] = [{}, { name: 'x', bakeMinutes: 0, maxFailures: 9 }, BOTH].map((ring) =>
      lockIdOf(ringsIn(devThenProd(ring))),
    );
    expect([relaxed === id, other === id]).toEqual([true, false]);
  });
});

describe('choosing trees and versions', () => {
  const global = tagged('prod-east', {
    members: 1,
    global: 'world',
    replicas: [{ id: 'west', region: FAR, members: 1 }],
  });
  test.each([
    [
      'by the root alone',
      [tagged('dev-a', { replicas: [tagged('prod-read')] }), tagged('prod-a')],
      undefined,
      {},
      ['dev: dev-a@16.15', 'prod: prod-a@16.15'],
    ],
    ['a global database by its primary', [PAIR[0], global], undefined, {}, ['dev: dev-a@16.15', 'prod: world@16.15']],
    [
      "only in the ring's regions",
      [...PAIR, tagged('prod-far', { region: FAR })],
      undefined,
      {},
      ['dev: dev-a@16.15', 'prod: prod-a@16.15'],
    ],
    [
      'one minor for each major',
      [...PAIR, tagged('dev-old', { version: '15.7' })],
      undefined,
      {},
      ['dev: dev-a@16.15', 'dev: dev-old@15.8', 'prod: prod-a@16.15'],
    ],
    [
      'what every region offers',
      [PAIR[0], tagged('prod-far', { region: FAR })],
      devThenProd({}, BOTH),
      { notFar: ['16.15'] },
      ['dev: dev-a@16.14', 'prod: prod-far@16.14'],
    ],
    [
      'what an unfinished rollout settled on',
      PAIR,
      undefined,
      { kept: { 'postgres 16': '16.14' } },
      ['dev: dev-a@16.14', 'prod: prod-a@16.14'],
    ],
    [
      'anew, if that is withdrawn',
      PAIR,
      undefined,
      { kept: { 'postgres 16': '16.16' } },
      ['dev: dev-a@16.15', 'prod: prod-a@16.15'],
    ],
    [
      'a bare major, leaving a tree that is on it',
      [PAIR[1], tagged('dev-old', { version: '15.7' })],
      devThenProd({}, {}, { targetVersion: '16', allowMajor: true }),
      {},
      ['dev: dev-old@16.15', 'prod: prod-a@16.13'],
    ],
  ])('%s', (_, roots, request, options, trees) => {
    expect(planOf(roots, request, options)).toMatchObject({ trees, problems: [] });
  });

  test('every reason to refuse comes at once', () => {
    const request = {
      targetVersion: '17',
      rings: [
        { name: 'dev', tags: { env: 'dev' } },
        { name: 'live', tags: { env: 'production' } },
        { name: 'rest', databases: ['*-A'], targetVersion: '16.99' },
      ],
    };
    const roots = [tagged('dev-a', { replicas: [{ id: 'read' }] }), tagged('prod-a')];
    expect(
      planOf(roots, request, { allowLists: { databases: ['prod-*'], databaseTags: { env: 'dev' } } }).problems,
    ).toEqual([
      expect.stringMatching(/^Ring live is empty.*The tag env has the values "dev" and "prod"/),
      'dev-a is in two rings, dev and rest.',
      expect.stringMatching(/no upgrade path .* to 16.99 for prod-a/),
      'Ring dev holds databases that this deployment may not change: read.',
      'In ring dev, 17 is a major upgrade for dev-a.',
    ]);
  });

  test('green, which RDS lists as a replica of blue, need not be in the allow-lists', () => {
    const roots = [tagged('dev-a', { replicas: [tagged('dev-a-green-x7k2pq')] }), PAIR[1]];
    expect(planOf(roots, undefined, { allowLists: { databases: ['dev-a', 'prod-a'] } }).problems).toEqual([]);
  });

  test('1,000 trees are taken, and one more is refused', () => {
    const problemsWith = (length) =>
      planOf([PAIR[0], ...Array.from({ length }, (_, at) => tagged(`prod-${at}`))]).problems;
    expect([problemsWith(999), problemsWith(1000)]).toEqual([
      [],
      ['The rings hold 1001 replica trees, and the limit is 1000.'],
    ]);
  });

  test.each([
    [tagged('prod-docs', { engine: 'docdb', members: 1 }), /passes over prod-docs, because the engine docdb/],
    [tagged('prod-a-old1'), /passes over prod-a-old1, because a blue\/green switchover/],
    [tagged('prod-a-green-x7k2pq'), /passes over prod-a-green-x7k2pq, because a blue\/green deployment/],
    [tagged('prod-old', { version: '15.7' }), /No ring before prod runs postgres 15.8, so prod-old/],
    [
      tagged('prod-auto', { fields: { AutoMinorVersionUpgrade: true } }),
      /Automatic minor upgrades are on for prod-auto/,
    ],
    [{ id: 'other', replicas: [tagged('prod-read')] }, /leaves out these replicas.*prod-read/],
    [{ id: 'other', members: 1, memberFields: tagged('prod').fields }, /leaves out .*cluster members.*other-1/],
  ])('warns of %j', (root, warning) => {
    expect(planOf([...PAIR, root])).toMatchObject({ problems: [], warnings: [expect.stringMatching(warning)] });
  });
});

describe("a tree's record", () => {
  const [current] = planOf([tagged('dev-a', { version: '16.15' }), PAIR[1]]).members;
  const done = { status: 'upgraded', to: '16.15', settledAt: 5 };
  test.each([
    ['was first seen on its version', undefined, false, { status: 'unchanged', settledAt: now }],
    ['was upgraded by the last execution', done, false, { status: 'unchanged', settledAt: 5 }],
    ['has moved on since', { ...done, to: '16.14' }, false, { status: 'unchanged', settledAt: now }],
    ['was upgraded by someone else meanwhile', { ...done, status: 'waiting' }, false, { settledAt: now }],
    ['failed after reaching it', { ...done, status: 'failed' }, false, { status: 'waiting', hasFailedBefore: true }],
    ['was never verified', undefined, true, { status: 'waiting' }],
  ])('at the start, when it %s', (_, earlier, isUnfinished, expected) => {
    expect(firstRecord(current, { earlier, isUnfinished, now })).toMatchObject(expected);
  });

  const launch = { execution: 'one', to: '16.15' };
  const throttled = { status: 'FAILED', error: 'AwsUnavailable' };
  test.each([
    [{}, { status: 'SUCCEEDED', outcome: 'changed' }, { status: 'upgraded' }],
    [{}, { status: 'SUCCEEDED', outcome: 'skipped' }, { status: 'unchanged', to: '16.13' }],
    [{}, { status: 'SUCCEEDED', outcome: 'unchanged', engineVersion: '16.16' }, { status: 'unchanged', from: '16.16' }],
    [{ retries: 1 }, { status: 'SUCCEEDED', outcome: 'unchanged' }, { status: 'upgraded' }],
    [{ to: '16.16' }, { status: 'SUCCEEDED', outcome: 'changed' }, { status: 'waiting' }],
    [{}, { status: 'ABORTED' }, { status: 'failed', failure: 'ABORTED' }],
    [{}, throttled, { status: 'waiting', retries: 1 }],
    [{ retries: 1, execution: 'one' }, throttled, { status: 'waiting', retries: 1 }],
    [{ retries: 5 }, throttled, { status: 'failed' }],
  ])('%j after %j', (record, ending, expected) => {
    expect(afterEnding({ status: 'waiting', from: '16.13', to: '16.15', ...record }, launch, ending)).toMatchObject(
      expected,
    );
  });
});

describe('which trees start', () => {
  const KINDS = {
    w: { status: 'waiting' },
    f: { status: 'failed' },
    u: { status: 'upgraded' },
    r: { status: 'waiting', hasFailedBefore: true },
    s: { status: 'waiting', window: { weekly: 'tue:02:00-tue:03:00', timeZone: 'UTC' } },
  };
  test.each([
    ['as many as there is room for', 'uwwww', 0, ['1'], { start: ['2', '3'] }],
    ['none after a failure', 'fww', 0, [], { start: [], hasFailed: true }],
    ['more after a failure that is allowed', 'fww', 1, [], { start: ['1', '2'], hasFailed: false }],
    ['only the one that failed last time', 'wwr', 0, [], { start: ['2'] }],
    ['none beside that one', 'wwr', 0, ['2'], { start: [] }],
    ['that one first, if its failure is allowed', 'wwr', 1, [], { start: ['2', '0'] }],
    ['none outside its window', 'sw', 0, [], { start: ['1'], opensAt: Date.parse('2026-03-03T02:00:00Z') }],
  ])('%s', (_, kinds, maxFailures, running, expected) => {
    const records = [...kinds].map((kind, at) => ({ treeId: `${at}`, ...KINDS[kind] }));
    const next = nextTrees(
      { maxFailures },
      records,
      running.map((treeId) => ({ treeId })),
      { room: 2, now },
    );
    expect({ ...next, start: next.start.map(({ treeId }) => treeId) }).toMatchObject(expected);
  });

  test('throttling halves the places, and each success gives one back', () => {
    const [throttled, success] = [{ error: 'AwsUnavailable' }, { status: 'SUCCEEDED' }];
    const after = (current, ...endings) => adjustAtOnce(current, { atOnce: 8 }, endings);
    expect([after(8, throttled, success), after(1, throttled), after(4, success), after(8, success)]).toEqual([
      4, 1, 5, 8,
    ]);
  });
});

test("the further lines of a tree's failure are marked as a quotation", () => {
  const trees = [{ id: 'a', region: REGION, status: 'failed', failure: 'ABORTED: one\n::error::two' }];
  expect(describeFailures({ trees })).toEqual([`- a (${REGION}): ABORTED: one\n  | ::error::two`]);
});

test('a version on which every tree of a ring failed is pointed out', () => {
  const tree = (id, to, status) => ({ id, region: REGION, engine: 'postgres', to, status, failure: 'why' });
  const trees = [tree('a', '15.8', 'failed'), tree('b', '16.15', 'failed'), tree('c', '16.15', 'upgraded')];
  expect(toleratedFailures({ name: 'dev', trees }).filter((line) => line.startsWith('Every'))).toEqual([
    'Every upgrade to postgres 15.8 in ring dev failed, so that ring did not try it.',
  ]);
});

describe('a bake of an hour', () => {
  const ring = { name: 'dev', bakeMs: 60 * MINUTE, upgrade: {} };
  test('begins again after an alarm, a later upgrade or a longer bakeMinutes', () => {
    const passed = { from: 7, until: 7 + ring.bakeMs };
    expect(bakePeriodOf(ring, 7, { passed }).hasPassed).toBe(true);
    expect(bakePeriodOf(ring, 8, { passed }).hasPassed).toBe(false);
    expect(bakePeriodOf({ ...ring, bakeMs: ring.bakeMs + 1 }, 7, { passed }).hasPassed).toBe(false);
    const { 0: restarted } = restartInterrupted({ 0: { passed, isInterrupted: true } }, 99);
    expect(bakePeriodOf(ring, 7, restarted)).toEqual({ from: 99, mayClearUntil: 99, hasPassed: false });
  });
});

describe('1,000 trees', () => {
  test.each([1, 5, 100])('of 20 minutes each, %i at a time, are polled within the history', (atOnce) => {
    const treeMs = 20 * MINUTE;
    let historyEvents = 0;
    for (let rounds = 1000 / atOnce; rounds > 0; rounds--) {
      for (let ms = 0; ms < treeMs; historyEvents += 9)
        ms +=
          1000 *
          ringPollSeconds({ typicalMs: historyEvents > 900 ? treeMs : 0, sinceLastStartMs: ms, rounds, historyEvents });
    }
    expect(historyEvents).toBeLessThan(21_000);
  });

  test('with the longest names, all failed, fit in the state and in the result', () => {
    const version = '19.0.0.0.ru-2024-01.rur-2024-01.r1';
    const record = {
      ring: 0,
      id: 'x'.repeat(63),
      region: 'ap-southeast-2',
      engine: 'oracle-ee-cdb',
      from: version,
      to: version,
    };
    const records = Array.from({ length: 1000 }, () => ({ ...record, status: 'failed', failure: 'y'.repeat(600) }));
    const rings = [ringResultOf(ringsIn(devThenProd())[0], records, [])];
    expect(JSON.stringify(forProgress(rings)).length).toBeLessThan(48 * 1024);
    expect(JSON.stringify(forResult(rings)).length).toBeLessThan(200 * 1024);
    expect(forResult(rings)).toMatchObject({
      rings: [{ counts: { failed: 1000 } }],
      warnings: [expect.stringMatching(/did not fit/)],
    });
  });
});

test("a tree of a ring that only resizes does not get the groups of another ring's major", () => {
  const record = { arn: `arn:aws:rds:${REGION}:${ACCOUNT}:db:app`, region: REGION, to: '17.11' };
  const groupsWith = (fields) =>
    parseRequest(treeRequestOf({ upgrade: { carryParameters: true, ...fields } }, record)).carryParameters;

  expect([{ instanceClass: 'db.r7g.large' }, { targetVersion: '17' }].map(groupsWith)).toEqual([undefined, true]);
});
