import { groupKey } from '../../../lib/core/plan/group-context';
import { groupsToDescribe, planGroups } from '../../../lib/core/plan/groups';
import { planUpgradePath } from '../../../lib/core/plan/upgrade-path';
import { REGION, versions } from '../../support/estates';
import { catalogOf, treeOf } from '../../support/trees';

const APP = `${REGION}/instance/app`;
const SKIPS_17 = versions('postgres', { 16.13: ['17.11', '18.6'], 17.11: ['18.6'] });

/** A group exists if its name ends in a major, and is of that family. */
function plan(targetVersion, request, { root = {}, offers, pendingGroups = {} } = {}) {
  const tree = treeOf({ id: 'app', group: 'app-16', ...root });
  const catalog = catalogOf(tree, offers);
  const upgradePath = planUpgradePath(tree, catalog, targetVersion, undefined, REGION);
  const context = { tree, upgradePath, request, pendingGroups, homeRegion: REGION };
  const existing = groupsToDescribe(context).filter(({ name }) => /\d$/.test(name));
  const facts = new Map(existing.map((ref) => [groupKey(ref), { family: `postgres${ref.name.slice(-2)}` }]));
  const { findings, ...planned } = planGroups(context, catalog, facts);
  return {
    byMajor: planned.pendingGroups[APP].parameter.byMajor,
    said: findings.map(({ problem, fix }) => `${problem} ${fix}`).join('\n'),
  };
}

const BOTH = { 17: 'app-17', 18: 'app-18' };

test.each([
  ['one group', '17', { 'app-16': 'app-17' }, {}, { 17: 'app-17' }],
  ['a list, in any order', '18', { 'app-16': ['app-18', 'app-17'] }, {}, BOTH],
  ['a chain', '18', { 'app-16': 'app-17', 'app-17': 'app-18' }, {}, BOTH],
  [
    'a chain through a default',
    '18',
    { 'app-16': 'default.postgres17', 'default.postgres17': 'app-18' },
    {},
    { 17: 'default.postgres17', 18: 'app-18' },
  ],
  [
    'a list for a major that the path skips',
    '18',
    { 'app-16': ['app-17', 'app-18'] },
    { offers: SKIPS_17 },
    { 18: 'app-18' },
  ],
  [
    'a chain through a major that the path skips',
    '18',
    { 'app-16': 'app-17', 'app-17': 'app-18' },
    { offers: SKIPS_17 },
    { 18: 'app-18' },
  ],
])('%s serves', (_name, target, parameterGroups, options, byMajor) => {
  expect(plan(target, { parameterGroups }, options)).toEqual({ byMajor, said: '' });
});

test('a chain is still followed by a run that finds the database halfway, and off its group', () => {
  const parameter = { from: 'app-16', fromMajor: '16', byMajor: BOTH };
  const options = {
    root: { version: '17.11', group: undefined },
    pendingGroups: { [APP]: { resourceId: 'db-APPUSEAST2', parameter } },
  };

  expect(plan('18', { parameterGroups: { 'app-16': 'app-17', 'app-17': 'app-18' } }, options)).toEqual({
    byMajor: BOTH,
    said: '',
  });
});

describe.each([[undefined], [['default-parameters']]])('with accept %j, a mapping is not followed', (accept) => {
  test.each(['reports-16', 'reports-15', 'default.postgres16'])('through %s', (slip) => {
    const { byMajor, said } = plan('17', { accept, parameterGroups: { 'app-16': slip, [slip]: 'reports-17' } });

    expect(byMajor[17]).not.toBe('reports-17');
    expect(said).toContain(`no replacement for postgres17 (${slip} is for`);
  });
});

test.each([
  ['17', undefined, '{"app-16": "NEW-GROUP"}'],
  ['18', undefined, '{"app-16": ["NEW-postgres17-GROUP", "NEW-postgres18-GROUP"]}'],
  ['18', { 'app-16': 'app-18' }, '{"app-16": ["NEW-postgres17-GROUP", "app-18"]}'],
  ['17', { 'app-16': 'typo' }, 'typo, meant for app, does not exist'],
])('for %s with the mapping %j, the advice is %s', (target, parameterGroups, words) => {
  expect(plan(target, { parameterGroups }).said).toContain(words);
});
