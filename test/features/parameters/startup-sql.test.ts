import { planParameters } from '../../../lib/features/parameters/decisions';
import { removedNamesIn } from '../../../lib/features/parameters/removed-variables';
import { initQueryFindings } from '../../../lib/features/parameters/startup-sql';
import { rows } from './rows';

test.each([
  ["SET a = 1; SET SESSION tx_isolation = 'READ-COMMITTED'", 'aurora-mysql8.0', ['tx_isolation']],
  ['set names utf8, @@SESSION.Query_Cache_Type:=0,`tx_read_only`=1', 'mysql8.4', ['query_cache_type', 'tx_read_only']],
  ['INSERT INTO log VALUES (@@tx_isolation)', 'mysql8.0', ['tx_isolation']],
  ['/*!50700 SET tx_read_only = 1 */', 'mysql8.0', ['tx_read_only']],
  ["SET sql_mode = 'STRICT_TRANS_TABLES,NO_AUTO_CREATE_USER'", 'mysql8.0', ['NO_AUTO_CREATE_USER']],
  ["SET sql_mode = CONCAT(@@sql_mode, ',ORACLE')", 'mysql8.0', ['ORACLE']],
  ['SET show_old_temporals = 1', 'mysql8.4', ['show_old_temporals']],
  ['SET LOCAL force_parallel_mode TO off', 'aurora-postgresql16', ['force_parallel_mode']],
  ["SELECT set_config('operator_precedence_warning', 'on', false)", 'postgres17', ['operator_precedence_warning']],
  ['SET show_old_temporals = 1', 'mysql8.0', []],
  ['SET force_parallel_mode = off', 'postgres15', []],
  ["SET tx_isolation = 'SERIALIZABLE', sql_mode = 'ORACLE'", 'mariadb11.4', []],
  ["SET @tx_isolation = 'x, tx_read_only = 1', my_tx_isolation = 2 -- was @@tx_isolation", 'mysql8.0', []],
  ['/* SET tx_isolation = 1 */ UPDATE t SET old = new', 'mysql8.4', []],
  ["SET sql_mode = REPLACE(@@sql_mode, 'NO_AUTO_CREATE_USER', ''), @vendor = 'oracle'", 'mysql8.0', []],
  ["SET application_name = 'a; SET force_parallel_mode'", 'postgres17', []],
  ['SET GLOBAL slave_parallel_workers = 4', 'mysql8.4', []],
])('%s on %s lacks %j', (sql, family, names) => {
  expect(removedNamesIn(sql, family)).toEqual(names);
});

const move = (current, named) => ({
  database: 'app',
  type: 'parameter',
  region: 'here',
  current: { name: current, family: 'mysql5.7' },
  steps: [{ major: '8.0', family: 'mysql8.0', named }],
});
const OLD_SQL = 'SET tx_read_only = 0';

test.each([
  ['a carried group', move('bad'), { carryParameters: true, accept: ['dropped-parameters'] }, 1],
  ['a named group', move('good', 'bad'), {}, 1],
  ['a group that is named for a default one', move('default.mysql5.7', 'bad'), {}, 1],
  ['a group that is left behind', move('bad', 'good'), { carryParameters: true }, 0],
])('a removed variable in init_connect of %s', (_, planned, request, count) => {
  const groups = new Map([['parameter/here/bad', rows({ init_connect: OLD_SQL })]]);
  const defaults = new Map([['parameter/here/mysql8.0', rows({ init_connect: {} })]]);
  const { findings } = planParameters([planned], { groups, defaults }, request);
  expect(findings.map(({ problem }) => problem)).toEqual(
    Array(count).fill(expect.stringContaining('group bad in here has tx_read_only in init_connect')),
  );
});

test('only the query of a proxy whose target takes a major is judged', () => {
  const proxies = ['app', 'other'].map((name) => ({
    name,
    region: 'here',
    initQueries: [OLD_SQL],
    targets: [{ database: name }],
  }));
  expect(initQueryFindings(proxies, [move('any')])).toEqual([
    {
      problem: expect.stringContaining('The proxy app in here has tx_read_only'),
      fix: expect.stringContaining('tx_read_only is now transaction_read_only'),
    },
  ]);
});
