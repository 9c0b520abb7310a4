import { refOf } from '../../../lib/core/databases/database';
import { planUpgradePath } from '../../../lib/core/plan/upgrade-path';
import { LADDERS, REGION } from '../../support/estates';
import { catalogOf, treeOf } from '../../support/trees';

const [MINOR, MAJOR, TWO_MAJORS] = [1, 2, 3];
const AWAY = 'eu-west-1';
const id = (key) => refOf(key).id;

function plan(root, rung, pinned) {
  const tree = treeOf({ id: 'app', ...root });
  return planUpgradePath(tree, catalogOf(tree), LADDERS[tree.named.engine][rung], pinned, REGION);
}

/** Each call as `app+read after far`: the database, what RDS upgrades with it, and what must be done first. */
const callsOf = ({ versionSteps }) =>
  versionSteps.flatMap(({ operations }) =>
    operations.map(
      ({ database, alsoChanges, after }) =>
        `${[database, ...alsoChanges].map(id).join('+')}${after.length > 0 ? ` after ${after.map(id)}` : ''}`,
    ),
  );

const pair = (engine) => ({ engine, replicas: [{ id: 'read' }] });
const chain = (engine) => ({ engine, replicas: [{ id: 'mid', replicas: [{ id: 'leaf' }] }] });
const far = (engine) => ({ engine, replicas: [{ id: 'far', region: AWAY }] });
const aurora = (engine, more) => ({ engine, members: 1, replicas: [{ id: 'eu', members: 1, region: AWAY }], ...more });
const multiAz = { members: 2, replicas: [{ id: 'read' }] };

test.each([
  ['a PostgreSQL minor', pair('postgres'), MINOR, ['read', 'app after read']],
  ['a PostgreSQL major', pair('postgres'), MAJOR, ['app+read']],
  ['two PostgreSQL majors', pair('postgres'), TWO_MAJORS, ['app+read', 'app+read']],
  ['a minor on a chain', chain('postgres'), MINOR, ['leaf', 'mid after leaf', 'app after mid']],
  ['a MySQL major on a chain', chain('mysql'), MAJOR, ['leaf', 'mid after leaf', 'app after mid']],
  ['a MariaDB major across regions', far('mariadb'), MAJOR, ['far', 'app after far']],
  ['an Oracle major across regions', far('oracle-ee'), MAJOR, ['app+far']],
  ['a SQL Server minor', pair('sqlserver-ee'), MINOR, ['app+read']],
  [
    'a SQL Server major that failed after its replica had been upgraded',
    { engine: 'sqlserver-ee', replicas: [{ id: 'read', version: LADDERS['sqlserver-ee'][MAJOR] }] },
    MAJOR,
    ['app'],
  ],
  ['a Db2 minor', pair('db2-se'), MINOR, ['app+read']],
  ['a Multi-AZ cluster minor', multiAz, MINOR, ['read', 'app+app-1+app-2 after read']],
  ['an Aurora MySQL major', aurora('aurora-mysql'), MAJOR, ['eu+eu-1', 'app+app-1 after eu']],
  [
    'a global Aurora MySQL minor',
    aurora('aurora-mysql', { global: 'world' }),
    MINOR,
    ['eu+eu-1', 'app+app-1 after eu'],
  ],
  ['a global Aurora MySQL major', aurora('aurora-mysql', { global: 'world' }), MAJOR, ['world+app+app-1+eu+eu-1']],
  ['a global PostgreSQL minor', aurora('aurora-postgresql', { global: 'world' }), MINOR, ['world+app+app-1+eu+eu-1']],
  ['a replica that is there already', { replicas: [{ id: 'read', version: '16.15' }] }, MINOR, ['app']],
  [
    'a source that is there already',
    { version: '16.15', replicas: [{ id: 'read', version: '16.13' }] },
    MINOR,
    ['read'],
  ],
])('%s takes its calls in order', (_name, root, rung, calls) => {
  const upgradePath = plan(root, rung);

  expect([callsOf(upgradePath), upgradePath.findings, upgradePath.leftBehind.size]).toEqual([calls, [], 0]);
});

test.each([
  ['a PostgreSQL replica in another region', far('postgres'), ['far']],
  ['the replica of a Multi-AZ cluster', multiAz, ['read']],
  ['a Multi-AZ cluster that is a replica', { replicas: [{ id: 'multi', members: 1 }] }, ['multi', 'multi-1']],
])('a major leaves behind %s', (_name, root, ids) => {
  expect([...plan(root, MAJOR).leftBehind.keys()].map(id)).toEqual(ids);
});

test.each([
  ['a PostgreSQL major on a chain', chain('postgres'), MAJOR, 'cascading replicas'],
  ['a Db2 major', pair('db2-se'), MAJOR, 'no Db2 major'],
  [
    'an Aurora replica of an instance',
    { replicas: [{ id: 'aurora', engine: 'aurora-postgresql', members: 1 }] },
    MINOR,
    'does not document',
  ],
])('%s is refused', (_name, root, rung, words) => {
  expect(plan(root, rung).findings.map(({ problem }) => problem)).toContainEqual(expect.stringContaining(words));
});

test('a target that was chosen before another rollout went further is judged anew', () => {
  expect(plan({ version: '17.11' }, MINOR, '16.15').findings[0].problem).toContain('earlier major');
});
