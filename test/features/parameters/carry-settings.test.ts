import { batchesOf } from '../../../lib/features/parameters/batches';
import { carrySettings, settingsLacking } from '../../../lib/features/parameters/carry-settings';
import { lockOutWarnings } from '../../../lib/features/parameters/changed-defaults';
import { rows } from './rows';

const carry = (old, defaults, family = 'old') =>
  carrySettings({ family, parameters: rows(old) }, { family: 'new', parameters: rows(defaults) });
const allowing = (allowedValues, dataType) => ({ allowedValues, dataType });

test.each([
  ['a value in range', '-1', allowing('-1-2147483647')],
  ['a fraction', '0.05', allowing('0-1.79769e+308')],
  ['a value in one of several ranges', '2048', allowing('-1,1024-4096')],
  ['a choice in another case', 'row', allowing('ROW,STATEMENT')],
  ['a word for a boolean', 'on', allowing('0,1', 'boolean')],
  ['a list with spaces', 'pgaudit, pg_cron', allowing('pg_cron, pgaudit', 'list')],
  ['a formula', 'LEAST({DBInstanceClassMemory/256},10485760)', allowing('1-100')],
  ['a number with a unit, for RDS to judge', '64MB', allowing('64-2147483647')],
  ['text that a pattern describes', '%m:%u', allowing('^[^\\n]*$')],
  ['a range in words', '5', allowing('1 to 100')],
  ['choices between bars', 'ROW', allowing('ROW | MIXED')],
  ['an empty value in place of a default', '', { value: 'pg_stat_statements', ...allowing('pg_stat_statements') }],
  ['a value that equals the new default', '1', { value: '1' }],
])('kept as it is: %s', (_, value, row) => {
  expect(carry({ a: value }, { a: row })).toEqual({
    settings: { a: value },
    staticSettings: [],
    renamed: {},
    dropped: {},
  });
});

test.each([
  ['gone', '1', undefined, /has no such parameter/],
  ['fixed', '1', { isModifiable: false, value: '2' }, /does not let it be changed/],
  ['out of range', '63', allowing('64-100'), /does not allow 63 \(it allows 64-100\)/],
  ['no longer a boolean', '1', allowing('receipt,authentication,all', 'list'), /does not allow 1/],
  ['a word that is no longer a choice', 'on', allowing('md5,scram-sha-256', 'string'), /does not allow on/],
])('dropped: %s', (_, value, row, why) => {
  const { settings, dropped } = carry({ a: value }, row ? { a: row } : {});
  expect([settings, dropped]).toEqual([{}, { a: expect.stringMatching(why) }]);
});

test('a list loses only the items that are refused', () => {
  const carried = carry(
    { sql_mode: 'ANSI,NO_AUTO_CREATE_USER,TRADITIONAL' },
    { sql_mode: allowing('ANSI,TRADITIONAL') },
  );
  expect(carried.settings).toEqual({ sql_mode: 'ANSI,TRADITIONAL' });
  expect(carried.dropped.sql_mode).toMatch(/NO_AUTO_CREATE_USER.*rest of the list is kept/);
});

test('nothing is lost by a value that is now fixed to the same, and RDS’s own values are not carried', () => {
  const carried = carry({ a: '1', b: { value: '7' } }, { a: { isModifiable: false, value: '1' }, b: {} });
  expect([carried.settings, carried.dropped]).toEqual([{}, {}]);
});

test('text that seems to refuse the value in the old family too is left to RDS', () => {
  const row = allowing('any time zone');
  expect(carry({ a: { ...row, value: 'UTC', isSetByUser: true } }, { a: row }).settings).toEqual({ a: 'UTC' });
});

test.each([
  [{ force_parallel_mode: 'on' }, 'postgres15', 'debug_parallel_query', 'on'],
  [{ wal_keep_segments: '32' }, 'postgres12', 'wal_keep_size', '2048'],
  [{ wal_keep_segments: '32' }, 'postgres10', 'wal_keep_size', '512'],
  [{ wal_keep_segments: '32', wal_segment_size: { value: '16777216' } }, 'postgres12', 'wal_keep_size', '512'],
  [{ tx_isolation: 'READ-COMMITTED' }, 'mysql5.7', 'transaction_isolation', 'READ-COMMITTED'],
  [{ log_warnings: '0' }, 'mysql5.7', 'log_error_verbosity', '1'],
  [{ log_warnings: '9' }, 'mysql5.7', 'log_error_verbosity', '3'],
  [{ expire_logs_days: '7' }, 'mysql8.0', 'binlog_expire_logs_seconds', '604800'],
  [{ log_slave_updates: '1' }, 'mysql8.0', 'log_replica_updates', '1'],
  [{ master_verify_checksum: '1' }, 'mysql8.0', 'source_verify_checksum', '1'],
  [{ default_authentication_plugin: 'sha256_password' }, 'mysql8.0', 'authentication_policy', '*:sha256_password'],
  [{ innodb_log_file_size: '100' }, 'mysql8.0', 'innodb_redo_log_capacity', '200'],
  [
    { innodb_log_files_in_group: '4', innodb_log_file_size: { value: '100' } },
    'mysql8.0',
    'innodb_redo_log_capacity',
    '400',
  ],
])('%j of %s becomes %s = %s', (old, family, name, value) => {
  expect(carry(old, { [name]: { isStatic: true } }, family)).toEqual({
    settings: { [name]: value },
    staticSettings: [name],
    renamed: { [Object.keys(old)[0]]: name },
    dropped: {},
  });
});

test('the new family decides whether a rename applies, and a new name that the user set wins', () => {
  const both = { expire_logs_days: {}, binlog_expire_logs_seconds: {} };
  expect(carry({ expire_logs_days: '7' }, both).settings).toEqual({ expire_logs_days: '7' });
  expect(carry({ expire_logs_days: '7' }, {}).dropped).toHaveProperty('expire_logs_days');
  const newOnly = { binlog_expire_logs_seconds: allowing('0-1000') };
  expect(carry({ binlog_expire_logs_seconds: '60', expire_logs_days: '7' }, newOnly)).toMatchObject({
    settings: { binlog_expire_logs_seconds: '60' },
    dropped: {},
  });
  expect(carry({ expire_logs_days: '7' }, newOnly).dropped.expire_logs_days).toMatch(/does not allow 604800/);
  expect(carry({ expire_logs_days: '{DBInstanceVCPU}' }, newOnly).dropped.expire_logs_days).toMatch(
    /cannot be converted/,
  );
});

test('a replacement lacks what it neither sets, under either name, nor has by default', () => {
  const old = rows({ tuned: '1', same: '1', tx_isolation: 'X', reset: '1', gone: '1', system: { value: '1' } });
  const replacement = rows({ tuned: '2', same: { value: '1' }, transaction_isolation: 'X', reset: { value: '0' } });
  expect(settingsLacking(old, replacement)).toEqual(['reset', 'gone']);
});

test.each([
  [
    { 'rds.force_ssl': { value: '0' } },
    { 'rds.force_ssl': { value: '1' } },
    /rds.force_ssl is 1 .* was 0.*without TLS/,
  ],
  [{}, { require_secure_transport: { value: 'ON' } }, /was not set/],
  [{ password_encryption: { value: 'md5' } }, { password_encryption: { value: 'scram-sha-256' } }, /SCRAM/],
  [
    { default_authentication_plugin: { value: 'mysql_native_password' } },
    { authentication_policy: { value: '*:caching_sha2_password' } },
    /was mysql_native_password/,
  ],
  [{ 'rds.force_ssl': '1' }, { 'rds.force_ssl': { value: '1' } }, /^$/],
  [{ 'rds.force_ssl': { value: '0' } }, { 'rds.force_ssl': '1' }, /^$/],
  [{ 'rds.force_ssl': { value: '1' } }, { 'rds.force_ssl': { value: '0' } }, /^$/],
])('a changed default is reported only if it can lock clients out: %#', (before, after, warning) => {
  expect(
    lockOutWarnings({ family: 'old', parameters: rows(before) }, { family: 'new', parameters: rows(after) }).join(),
  ).toMatch(warning);
});

test('calls hold 20 settings, and partners share one even when only one of them is missing', () => {
  const others = Array.from({ length: 39 }, (_, i) => `p${i}`);
  const names = ['character_set_server', ...others, 'collation_server', 'present'];
  const group = {
    settings: Object.fromEntries(names.map((name) => [name, '1'])),
    staticSettings: ['collation_server'],
  };
  const batches = batchesOf(group, [...others, 'collation_server']);
  expect(batches.map((batch) => batch.length)).toEqual([20, 20, 1]);
  expect(batches[0].slice(0, 2)).toEqual([
    { name: 'character_set_server', value: '1', applyMethod: 'immediate' },
    { name: 'collation_server', value: '1', applyMethod: 'pending-reboot' },
  ]);
  expect(batchesOf(group, [])).toEqual([]);
});

const between = (from, old, family, defaults) =>
  carrySettings({ family: from, parameters: rows(old) }, { family, parameters: rows(defaults) });
const STAGES = allowing('receipt,authentication,authorization,setup_durations,all', 'list');

test.each([
  ['log_connections', '1', 'postgres18', STAGES, 'receipt,authentication,authorization'],
  ['log_connections', 'ON', 'aurora-postgresql18', STAGES, 'receipt,authentication,authorization'],
  ['log_connections', '0', 'postgres18', STAGES, undefined],
  ['log_connections', 'all', 'postgres19', STAGES, 'all'],
  ['log_connections', '1', 'postgres17', allowing('0,1', 'boolean'), '1'],
  ['password_encryption', '1', 'postgres14', allowing('md5,scram-sha-256'), 'md5'],
])('%s = %s is put in the words of %s', (name, value, family, row, expected) => {
  const { settings, dropped } = between('postgres13', { [name]: value }, family, { [name]: row });
  expect([settings[name], dropped]).toEqual([expected, {}]);
});

test.each([
  ['rds.force_ssl', { value: '0' }, { value: '1' }, '0'],
  ['rds.force_ssl', { value: '0' }, {}, '0'],
  ['rds.force_ssl', { value: '1' }, { value: '1' }, undefined],
  ['require_secure_transport', {}, { value: 'ON', ...allowing('ON,OFF') }, 'OFF'],
  ['ssl_min_protocol_version', { value: 'TLSv1.2' }, { value: 'TLSv1.3' }, 'TLSv1.2'],
  ['ssl_min_protocol_version', {}, { value: 'TLSv1.2' }, undefined],
  ['tls_version', { value: 'TLSv1,TLSv1.2' }, { value: 'TLSv1.2,TLSv1.3', ...allowing('TLSv1.2,TLSv1.3') }, undefined],
  ['tls_version', { value: 'TLSv1,TLSv1.2' }, { value: 'TLSv1.2', isModifiable: false }, undefined],
  ['password_encryption', { value: 'md5' }, { value: 'scram-sha-256' }, undefined],
])('the default of %s goes from %j to %j, and the new group sets %s', (name, old, row, expected) => {
  expect(between('postgres14', { [name]: old }, 'postgres17', { [name]: row }).settings[name]).toBe(expected);
});
