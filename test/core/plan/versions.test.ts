import fc from 'fast-check';
import { Catalog } from '../../../lib/core/databases/catalog';
import { compareVersions, majorOf, newestFirst } from '../../../lib/core/databases/versions';
import { findPath } from '../../../lib/core/plan/version-path';
import { passedOver, resolveTarget } from '../../../lib/core/plan/version-target';

test.each([
  [['9.6.22', '11.22', '11.22-rds.20240418', '13.9', '13.10']],
  [['5.1.73', '5.1.73a', '5.1.73b', '8.0.9', '8.0.36', '8.4.3']],
  [['5.7.12', '5.7.mysql_aurora.2.07.9', '5.7.mysql_aurora.2.11.2', '8.0.mysql_aurora.3.05.2']],
  [['19.0.0.0.ru-2024-01.rur-2024-01.r1', '19.0.0.0.ru-2024-10.rur-2024-10.r1', '19.0.0.0.ru-2024-10.spb-1.r1']],
])('%j are in order', (versions) => {
  expect(newestFirst(versions)).toEqual(versions.toReversed());
});

test('the order is antisymmetric and transitive', () => {
  const version = fc
    .array(fc.oneof(fc.nat(12), fc.constantFrom('rds', 'r1', 'b')), { minLength: 1, maxLength: 4 })
    .map((parts) => parts.join('.'));
  const atMost = (a, b) => compareVersions(a, b) <= 0;
  const holds = (a, b, c) =>
    Math.sign(compareVersions(a, b)) + Math.sign(compareVersions(b, a)) === 0 &&
    (!(atMost(a, b) && atMost(b, c)) || atMost(a, c));

  expect(fc.check(fc.property(version, version, version, holds), { seed: 1, numRuns: 2000 }).counterexample).toBeNull();
});

test.each([
  ['postgres', '16.13', '16'],
  ['postgres', '9.6.22', '9.6'],
  ['mariadb', '10.11.6', '10.11'],
  ['aurora-postgresql', '16.4-limitless', '16'],
  ['aurora-mysql', '8.0.mysql_aurora.3.05.2', '8.0'],
  ['oracle-se2-cdb', '21.0.0.0.ru-2025-01.rur-2025-01.r1', '21'],
  ['sqlserver-se', '15.00.4345.5.v1', '15.00'],
  ['db2-se', '11.5.9.0.sb00000000.r1', '11.5'],
])('the major of %s %s is %s', (engine, version, major) => {
  expect(majorOf(engine, version)).toBe(major);
});

const GRAPH = {
  '14.1': ['14.2', '14.3', '14.4', '14.3-rds.20260101', '15.1', '15.2'],
  '14.2': ['14.3', '15.2'],
  '14.3': ['15.3'],
  '14.4': [],
  '15.1': ['16.1'],
  '15.2': ['16.1', '16.1-limitless'],
  '15.3': [],
  '16.1': [],
};
const offers = (without) =>
  Object.entries(GRAPH)
    .filter(([version]) => version !== without)
    .map(([version, targets]) => ({
      version,
      isDeprecated: ['14.1', '14.4'].includes(version),
      targets: targets.filter((target) => target !== without),
    }));
const catalog = new Catalog('postgres', { here: offers() });
const on = (version, region = 'here') => ({ engine: 'postgres', version, region });
const resolve = (version, wanted, from = catalog) => resolveTarget(from, on(version), wanted, 'app');

describe('a target', () => {
  test.each([
    ['latest-minor passes over deprecated and special editions', '14.1', 'latest-minor', '14.3'],
    ['a deprecated version can be named', '14.1', '14.4', '14.4'],
    ['a special edition can be named, in any case', '14.1', '14.3-RDS.20260101', '14.3-rds.20260101'],
    ['a bare major is its newest reachable minor', '14.1', '16', '16.1'],
    ['a bare major that it is on means no change', '14.1', '14', '14.1'],
    ['latest-minor on the newest means no change', '16.1', 'latest-minor', '16.1'],
  ])('%s', (_name, current, wanted, version) => {
    expect(resolve(current, wanted)).toEqual({ version });
  });

  test('that the database is past draws a warning, and an earlier major a refusal', () => {
    expect(resolve('14.3', '14.2').warning).toContain('already on 14.3');
    expect(resolve('15.1', '14.3').finding.problem).toContain('cannot downgrade');
  });

  test('that cannot be reached lists those that can', () => {
    expect(resolve('14.2', '15.1').finding.fix).toContain('16.1, 15.3, 15.2 and 14.3');
  });

  test('must be on offer in every region', () => {
    const twoRegions = new Catalog('postgres', { here: offers(), there: offers('14.3') });

    expect(resolve('14.1', 'latest-minor', twoRegions).version).toBe('14.2');
    expect(resolve('14.1', '14.3', twoRegions).finding.problem).toContain('does not offer postgres 14.3 in there');
  });
});

test.each([
  ['takes the fewest steps, through the newest', ['14.1'], '16.1', ['15.2', '16.1']],
  ['goes by a minor where it must', ['14.1'], '15.3', ['14.3', '15.3']],
  ['suits every database', ['14.1', '14.3'], '15.2', undefined],
  ['is empty when nothing is behind', ['16.1'], '16.1', []],
])('a path %s', (_name, versions, target, path) => {
  expect(
    findPath(
      catalog,
      versions.map((version) => on(version)),
      target,
    ),
  ).toEqual(path);
});

test('a path goes through a deprecated version only where no other will do', () => {
  const through = (others) => {
    const start = { version: '10.4', targets: ['11.1', '11.9'] };
    const intermediates = [
      { version: '11.9', isDeprecated: true, targets: ['12.1'] },
      { version: '11.1', targets: others },
    ];
    return findPath(new Catalog('postgres', { here: [start, ...intermediates] }), [on('10.4')], '12.1');
  };

  expect([through(['12.1']), through([])]).toEqual([
    ['11.1', '12.1'],
    ['11.9', '12.1'],
  ]);
});

test("Aurora MySQL's short form of a version is answered with the full one", () => {
  const [current, full] = ['8.0.mysql_aurora.3.04.0', '8.0.mysql_aurora.3.05.2'];
  const aurora = new Catalog('aurora-mysql', { here: [{ version: current, targets: [full] }] });

  expect(resolveTarget(aurora, { ...on(current), engine: 'aurora-mysql' }, '3.05.2', 'app').finding.fix).toContain(
    full,
  );
});

/** A catalog from a map of each version to those that it can reach. */
const catalogOf = (engine, graph) =>
  new Catalog(engine, {
    here: Object.entries(graph).map(([version, targets]) => ({ version, isDeprecated: false, targets })),
  });
const oracle = (name) => `19.0.0.0.ru-${name}.r1`;
const [APRIL, APRIL_BUNDLE, JULY, JULY_BUNDLE, AUGUST] = [
  '2026-04.rur-2026-04',
  '2026-04.spb-1',
  '2026-07.mrp-2026-07',
  '2026-07.spb-1',
  '2026-07.mrp-2026-08',
].map(oracle);
const ORACLE_26 = '26.0.0.0.ru-2026-07.mrp-2026-07.r1';

test.each([
  ['aurora-mysql', '8.0.mysql_aurora.3.07.1', '8.0.39', false],
  ['aurora-mysql', '8.0.mysql_aurora.3.07.1', '8.0.mysql_aurora.3', false],
  ['aurora-mysql', '8.0.mysql_aurora.3.07.1', '8.0.mysql_aurora.3.04.0', true],
  ['aurora-postgresql', '15.10', '15.4.2', false],
  ['postgres', '11.22-rds.20240418', '11.21', true],
  ['sqlserver-se', '15.00.4345.5.v1', '15.00.4000', false],
  ['oracle-ee', JULY_BUNDLE, '19.0.0.0', false],
  ['oracle-ee', JULY_BUNDLE, APRIL, true],
])('%s %s is past %s: %s', (engine, current, wanted, isPast) => {
  const { warning, finding } = resolveTarget(
    catalogOf(engine, { [current]: [] }),
    { ...on(current), engine },
    wanted,
    'app',
  );

  expect(warning ?? finding.problem).toContain(isPast ? `past ${wanted}` : `${wanted} is not a version of ${engine}`);
});

test('a version that may have lost its last zero draws a hint, and is refused unless RDS lists it', () => {
  const listed = catalogOf('postgres', { 13.1: ['13.9'], 13.9: ['13.10'] });
  const unlisted = catalogOf('postgres', { 13.9: ['13.10'] });

  expect(resolve('13.9', '13.1', listed).warning).toContain('If you meant 13.10');
  expect(resolve('13.9', '13.1', unlisted).finding.fix).toContain('If you meant 13.10');
});

test.each([
  ['16.8', '16.4-limitless', 'to or from Limitless'],
  ['16.8-limitless', '16.9', 'to or from Limitless'],
  ['16.8-limitless', '16.4-limitless', 'past 16.4-limitless'],
])('from %s, naming %s is answered with: %s', (current, wanted, words) => {
  const offered = catalogOf('postgres', { 16.8: [], '16.8-limitless': ['16.9'], 16.9: [] });
  const { finding, warning } = resolve(current, wanted, offered);

  expect(finding?.problem ?? warning).toContain(words);
});

describe('Oracle', () => {
  const offered = catalogOf('oracle-ee', {
    [APRIL]: [APRIL_BUNDLE, JULY, JULY_BUNDLE],
    [APRIL_BUNDLE]: [JULY, JULY_BUNDLE, ORACLE_26],
    [JULY]: [JULY_BUNDLE, AUGUST],
    [JULY_BUNDLE]: [AUGUST],
  });
  const database = (version) => ({ ...on(version), engine: 'oracle-ee' });

  test.each([
    ['goes on from rur to mrp', APRIL, 'latest-minor', AUGUST, [JULY, AUGUST]],
    ['stays on patch bundles', APRIL_BUNDLE, 'latest-minor', JULY_BUNDLE, [JULY_BUNDLE]],
    ['does not leave the newest bundle', JULY_BUNDLE, 'latest-minor', JULY_BUNDLE, []],
    ['leaves bundles for a major that has none', APRIL_BUNDLE, '26', ORACLE_26, [ORACLE_26]],
    ['leaves a bundle for a named update that sorts below it', JULY_BUNDLE, AUGUST, AUGUST, [AUGUST]],
    ['is past an update that leads to its bundle', JULY_BUNDLE, JULY, JULY_BUNDLE, []],
    ['is past a bundle that leads to its update', AUGUST, JULY_BUNDLE, AUGUST, []],
  ])('%s', (_name, current, wanted, target, path) => {
    const { version } = resolveTarget(offered, database(current), wanted, 'app');

    expect([version, findPath(offered, [database(current)], version)]).toEqual([target, path]);
  });

  test('is told of the update that staying on bundles passes over', () => {
    expect(passedOver(offered, database(JULY_BUNDLE), 'latest-minor', JULY_BUNDLE)).toContain(
      `${AUGUST} was passed over, because it is not a patch bundle`,
    );
  });
});

test.each([
  [
    '14.1',
    'latest-minor',
    '14.3',
    '14.4 was passed over, because it is deprecated. To take it, set targetVersion to "14.4".',
  ],
  ['14.2', '14', '14.2', '14.3 was passed over. To take it'],
  ['14.2', 'latest-minor', '14.3', undefined],
  ['14.1', '14.2', '14.2', undefined],
])('from %s, %s resolved to %s warns: %s', (current, wanted, target, words) => {
  expect(passedOver(catalog, on(current), wanted, target)).toEqual(words && expect.stringContaining(words));
});

test('a path saves a major at the price of any number of minors, unless told to save steps', () => {
  const from = catalogOf('postgres', {
    13.1: ['13.2', '15.1'],
    13.2: ['13.3', '15.1'],
    13.3: ['17.1'],
    15.1: ['17.1'],
  });

  expect(findPath(from, [on('13.1')], '17.1')).toEqual(['13.2', '13.3', '17.1']);
  expect(findPath(from, [on('13.1')], '17.1', 'fewest-steps')).toEqual(['15.1', '17.1']);
});

test('a version that is listed twice has the targets of both entries', () => {
  const entry = (targets, isDeprecated) => ({ version: '13.9', isDeprecated, targets });
  const twice = new Catalog('aurora-postgresql', { here: [entry(['13.12'], false), entry([], true)] });

  expect([twice.targets('here', '13.9'), twice.isDeprecated('13.9')]).toEqual([['13.12'], false]);
});
