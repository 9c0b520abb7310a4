import { parameterNeeds, planParameters } from '../../../lib/features/parameters/decisions';
import { descriptionOf, nameFor, stateOf, tagsOf } from '../../../lib/features/parameters/own-groups';
import { rows } from './rows';

const CARRY = { carryParameters: true };
const step = (major, more = {}) => ({ major, family: `postgres${major}`, isFromEarlierPlan: false, ...more });
const move = (name, steps, more = {}) => ({
  database: 'app',
  type: 'parameter',
  region: 'here',
  current: { name, family: 'postgres12' },
  steps,
  ...more,
});
const keyed = (all) =>
  new Map(
    Object.entries(all).map(([name, fields]) => [
      `parameter/${name.includes('/') ? '' : 'here/'}${name}`,
      rows(fields),
    ]),
  );
const DEFAULTS = {
  postgres12: { work_mem: {}, wal_keep_segments: {}, old_one: {}, 'rds.force_ssl': { value: '0' } },
  postgres14: { work_mem: {}, wal_keep_size: {}, old_one: {}, 'rds.force_ssl': { value: '0' } },
  postgres17: { work_mem: {}, wal_keep_size: {}, 'rds.force_ssl': { value: '1' } },
  'away/postgres17': { work_mem: {} },
};
const plan = (moves, groups, request = CARRY) =>
  planParameters(moves, { groups: keyed(groups), defaults: keyed(request.carryParameters ? DEFAULTS : {}) }, request);

test('each major gets a group, made from the one before', () => {
  const { groups, replacements, findings, warnings } = plan([move('app-12', [step('14'), step('17')])], {
    'app-12': { work_mem: '64', wal_keep_segments: '2' },
  });
  expect(groups).toMatchObject([
    { from: 'app-12', family: 'postgres14', renamed: { wal_keep_segments: 'wal_keep_size' } },
    { from: groups[0].name, family: 'postgres17', settings: { work_mem: '64', wal_keep_size: '128' } },
  ]);
  expect(groups[1].name).toMatch(/^rds-rollout-app-12-postgres17-[0-9a-f]{8}$/);
  expect(replacements).toEqual({ app: { 14: groups[0].name, 17: groups[1].name } });
  expect([findings, warnings, groups[1].settings['rds.force_ssl']]).toEqual([[], [], '0']);
});

test('databases share a group within a region, and a namesake elsewhere is judged by its own settings', () => {
  const moves = [{}, { database: 'read' }, { database: 'far', region: 'away' }].map((more) =>
    move('g', [step('17')], more),
  );
  const { groups, replacements } = plan(moves, { g: { work_mem: '64' }, 'away/g': { work_mem: '128' } });
  expect(groups.map(({ region, settings }) => [region, settings.work_mem])).toEqual([
    ['here', '64'],
    ['away', '128'],
  ]);
  expect(Object.values(replacements).map((byMajor) => byMajor[17])).toEqual([0, 0, 1].map((i) => groups[i].name));
});

test('a setting that a later major drops is refused at the start, in the name of the user’s own group', () => {
  const moves = [move('app-12', [step('14'), step('17')])];
  const groups = { 'app-12': { old_one: '5', 'rds.force_ssl': '1' } };
  expect(plan(moves, groups).findings).toEqual([
    {
      problem: 'The parameter group app-12 in here sets old_one to "5", and postgres17 has no such parameter.',
      fix: expect.stringContaining('"dropped-parameters"'),
    },
  ]);
  expect(plan(moves, groups, { ...CARRY, accept: ['dropped-parameters'] })).toMatchObject({
    findings: [],
    warnings: [expect.stringContaining('old_one')],
  });
});

test('a default group gets a copy only to keep what its clients need', () => {
  expect(plan([move('default.postgres12', [step('14'), step('17')])], {})).toMatchObject({
    groups: [{ family: 'postgres17', settings: { 'rds.force_ssl': '0' }, oldDefaults: ['rds.force_ssl'] }],
    replacements: { app: { 14: 'default.postgres14' } },
    warnings: [],
  });
});

test('a named replacement is compared and not copied, and the next major is made from it', () => {
  const groups = { 'app-12': { work_mem: '64', old_one: '1' }, mine: { work_mem: '99' } };
  const moves = [move('app-12', [step('14', { named: 'mine' }), step('17')])];
  const lacks = 'The parameter group mine lacks old_one, which app-12 sets.';
  expect(plan(moves, groups)).toMatchObject({
    groups: [{ from: 'mine', settings: { work_mem: '99' } }],
    warnings: expect.arrayContaining([lacks]),
  });
  expect(plan(moves, groups, {})).toEqual({ groups: [], replacements: {}, findings: [], warnings: [lacks] });
});

test('without carryParameters, only a custom group and its named replacement are read', () => {
  const moves = [
    move('a', [step('17', { named: 'b' })]),
    move('c', [step('17')]),
    move('default.postgres12', [step('17', { named: 'd' })]),
  ];
  const { groups, defaults } = parameterNeeds(moves, {});
  expect([groups.map(({ name }) => name), defaults]).toEqual([['a', 'b'], []]);
});

test('a group that an earlier plan made for a later major must still have its settings', () => {
  const named = nameFor('app-12', 'postgres17', { work_mem: '64', 'rds.force_ssl': '1' }, rows(DEFAULTS.postgres17));
  const moves = [move('between', [step('17', { named, isFromEarlierPlan: true })])];
  expect(plan(moves, { [named]: { work_mem: '64' } }).findings).toEqual([]);
  expect(plan(moves, { [named]: { work_mem: '65' } }).findings[0].problem).toMatch(/was changed after/);
});

test.each([
  ['app', 'mysql8.4'],
  ['app-postgres13', 'postgres17'],
  ['app-aurora', 'aurora-postgresql16'],
  ['app', 'oracle-ee-cdb-21'],
  [`${'a'.repeat(179)}-${'b'.repeat(75)}`, 'sqlserver-se-16.0'],
])('the name for %s on %s is one that RDS takes, and does not grow with each major', (from, family) => {
  const name = nameFor(from, family, { a: '1' }, rows({}));
  expect(name).toMatch(/^[a-z](-?[a-z0-9]){1,240}$/);
  expect(nameFor(name, family, { a: '1' }, rows({}))).toBe(name);
  expect(nameFor(from, family, { a: '2' }, rows({}))).not.toBe(name);
  expect(descriptionOf({ name, family })).toContain(`of ${from.slice(0, 179)},`);
});

describe('a group that has the name already', () => {
  const group = { name: 'rds-rollout-app-postgres17-0123abcd', family: 'postgres17', settings: { a: '1', b: '2' } };
  const ours = tagsOf(group);
  const completed = { ...ours, 'rds-rollout:completed-at': '2026-03-02T10:00:00.000Z' };
  const refused = (problem) => ({ is: 'unusable', finding: { problem: expect.stringMatching(problem) } });

  test.each([
    ['is filled if its making was cut short', ours, { a: '1', b: {} }, { is: 'unfinished', missing: ['b'] }],
    ['is reused if every value is right, whoever set it', completed, { a: '1', b: { value: '2' } }, { is: 'complete' }],
    ['is never touched without our tag', {}, { a: '1' }, refused(/nothing shows that rds-rollout made it/)],
    ['is refused for another value', ours, { a: '9' }, refused(/changed .* in a\.$/)],
    ['is refused for a further setting', completed, { a: '1', b: '2', c: '3' }, refused(/in c\.$/)],
    ['is not filled again once complete', completed, { a: '1', b: {} }, refused(/in b\.$/)],
  ])('%s', (_, tags, fields, state) => {
    expect(stateOf(group, { arn: 'arn', family: 'postgres17', tags, parameters: rows(fields) })).toMatchObject(state);
  });
});
