import { keyOf } from '../../../lib/core/databases/database';
import { rowsAsTheyAre, wayBackAsItIs } from '../../../lib/features/blue-green/as-it-is';
import { REGION, rdsArn } from '../../support/estates';

const refTo = (id) => ({ id, region: REGION, kind: 'instance' });
const rowOf = (id) => ({ ...refTo(id), from: '16.1', to: '16.1', status: 'upgrading' });
const ROWS = [rowOf('app'), rowOf('read')];

/** @param pairs Each row of the deployment, as "blue green". */
function seen(pairs, status = 'SWITCHOVER_COMPLETED') {
  const names = pairs.map((pair) => pair.split(' '));
  const groups = { parameter: { name: 'own' } };
  const described = (id, version) => [keyOf(refTo(id)), { engine: 'postgres', version, groups }];
  const databases = new Map(names.flatMap(([blue, green]) => [described(blue, '16.1'), described(green, '17.1')]));
  const rows = names.map(([blue, green]) => ({ blue: rdsArn('db', blue), green: rdsArn('db', green) }));
  return [{ id: 'bgd-1', status, rows }, databases];
}

const renamesIn = ({ steps }) =>
  [
    ...steps
      .flatMap(({ commands }) => commands)
      .join('\n')
      .matchAll(/identifier (\S+) --new-\S+ (\S+)/g),
  ].map(([, from, to]) => `${from}>${to}`);

test.each([
  ['whole', ['app-old2 app', 'read-old2 read'], 'app>app-upgraded app-old2>app read>read-upgraded read-old2>read'],
  ['partial', ['app-old1 app', 'read read-green'], 'app>app-upgraded app-old1>app'],
  [
    'partial, with a name left empty',
    ['app-old1 app', 'read-old1 read-green'],
    'app>app-upgraded app-old1>app read-old1>read',
  ],
  [
    'partial, and mended by hand',
    ['app-old1 app', 'stale read'],
    'app>app-upgraded app-old1>app read>read-upgraded stale>read',
  ],
  ['cut off between two renames', ['app-old1 app-green', 'read read-green'], 'app-old1>app'],
  ['of a replica alone', ['app app-green', 'read-old1 read'], 'read>read-upgraded read-old1>read'],
  ['rolled back', ['app app-green', 'read read-green'], ''],
])('after a switchover that was %s, only the names that blue lost are moved', (_, pairs, renames) => {
  expect(renamesIn(wayBackAsItIs(ROWS, ...seen(pairs))).join(' ')).toBe(renames);
});

test.each([
  ['RDS is still switching', seen(['app app-green'], 'SWITCHOVER_IN_PROGRESS'), /switching over now/],
  ['blue still serves', seen(['app app-green'], 'AVAILABLE'), /app is on 16.1 now, and needs no way back/],
  ['the deployment is gone', [undefined, seen(['app-old1 app'])[1]], /app is on 17.1 now.*app-oldN.*Do not restore/],
])('if %s there are no commands, and it says why', (_, facts, summary) => {
  expect(wayBackAsItIs(ROWS, ...facts)).toMatchObject({ summary: expect.stringMatching(summary), steps: [] });
});

test('each row gets the version that its name has now', () => {
  expect(rowsAsTheyAre(ROWS, seen(['app-old1 app', 'read read-green'])[1])).toMatchObject([
    { to: '17.1', status: 'upgraded' },
    { to: '16.1', status: 'upgrading' },
  ]);
});
