// The PostgreSQL scripts on real servers, as a master user that is no superuser.
import { setTimeout } from 'node:timers/promises';
import { startServer, stopServers, upgrade } from './postgres';
import { containing } from './servers';

afterEach(stopServers);

const ODD_NAMES = [`O'Brien "x" \\c $(y) %s`, '-h host=elsewhere', 'postgresql://elsewhere/é名 ', 'a\u001b[2Jb'];
const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

describe('precheck', () => {
  test('works in every database, whatever its name, encoding and settings, and writes nothing', async () => {
    const server = await startServer(13);
    for (const [at, name] of ODD_NAMES.entries()) {
      await server.sql(
        `CREATE DATABASE ${quoted(name)} TEMPLATE template0 ENCODING ${['LATIN1', 'SQL_ASCII'][at] ?? 'UTF8'}`,
      );
      await server.sql(
        `CREATE TABLE "é\nDone: ${at}" (a regproc);
        CREATE FUNCTION format(text, regclass, name, text) RETURNS text LANGUAGE sql AS $$SELECT 'hijacked'$$;
        ALTER DATABASE ${quoted(name)} SET statement_timeout = 20;
        ALTER DATABASE ${quoted(name)} SET standard_conforming_strings = off;
        ALTER DATABASE ${quoted(name)} SET search_path = public, pg_catalog;`,
        name,
      );
    }
    await server.sql(
      'CREATE DATABASE rdsadmin; CREATE DATABASE private; REVOKE CONNECT ON DATABASE rdsadmin, private FROM PUBLIC',
    );
    const nextTransaction = () => server.sql('SELECT txid_snapshot_xmax(txid_current_snapshot())');
    const before = await nextTransaction();

    const { code, lines, problems } = await server.task('precheck', {
      ROLLOUT_TO_VERSION: '17.4',
      ROLLOUT_FROM_VERSION: '13.20',
    });

    const blocked = ODD_NAMES.map(
      (name, at) => `Blocks: database "${name.replace('\u001b', ' ')}": column public."é Done: ${at}".a holds`,
    );
    expect(problems).toEqual(
      expect.arrayContaining(containing(...blocked, 'permission denied for database "private"')),
    );
    expect([code, lines.length, lines.at(-1)]).toEqual([1, 7, expect.stringContaining('found 5 problem(s)')]);
    expect(await nextTransaction()).toBe(before);
  });

  test('finds what RDS refuses and the hazards of blue/green, each only when it applies', async () => {
    const server = await startServer(13);
    await server.sql(`
      SELECT pg_create_logical_replication_slot('feed', 'test_decoding'), pg_create_physical_replication_slot('replica'), lo_create(0);
      CREATE PUBLICATION own;
      CREATE TABLE no_key (a int UNIQUE);
      CREATE TABLE deferred (a int PRIMARY KEY DEFERRABLE);
      CREATE TABLE nothing (a int PRIMARY KEY); ALTER TABLE nothing REPLICA IDENTITY NOTHING;
      CREATE TABLE whole (a int); ALTER TABLE whole REPLICA IDENTITY FULL;
      CREATE TABLE indexed (a int NOT NULL UNIQUE); ALTER TABLE indexed REPLICA IDENTITY USING INDEX indexed_a_key;
      CREATE TABLE parted (a int PRIMARY KEY) PARTITION BY LIST (a); CREATE TABLE part PARTITION OF parted DEFAULT;
      CREATE UNLOGGED TABLE cache (a int);
      CREATE MATERIALIZED VIEW totals AS SELECT 1;
      CREATE EXTENSION tcn; UPDATE pg_extension SET extname = 'rdkit', extversion = '4.6.0' WHERE extname = 'tcn';`);
    const check = (version, strategy, from = '') =>
      server.task('precheck', { ROLLOUT_TO_VERSION: version, ROLLOUT_STRATEGY: strategy, ROLLOUT_FROM_VERSION: from });

    expect(await check('13.23', 'in-place')).toMatchObject({ code: 0, problems: [] });
    expect((await check('17', 'in-place')).problems).toEqual(containing('slot feed', 'extension rdkit'));
    expect((await check('13.23', 'blue-green')).problems).toEqual(containing('slot feed', 'publication own'));
    const { lines, problems } = await check('16', 'blue-green');
    expect(problems).toEqual(
      containing('slot feed', 'publication own', 'public.deferred', 'public.no_key', 'public.nothing'),
    );
    expect(lines.filter((line) => line.startsWith('Warning'))).toEqual(
      containing('DDL', 'large objects', 'public.totals', 'public.cache', 'public.parted'),
    );
    expect((await check('17', 'in-place', '14.9')).problems[0]).toContain('not on the way to 17');
    expect((await check('12', 'in-place')).problems).toEqual(containing('not on the way to 12'));
    for (const version of ['', 'latest', '17; true'])
      expect(await check(version, 'in-place')).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('before-upgrade'),
      });
  });

  test('blocks REPLICA IDENTITY FULL on just those tables whose first UPDATE stalls a real subscriber', async () => {
    const [blue, green] = [
      await startServer(13),
      await startServer(
        17,
        'max_logical_replication_workers = 20\nmax_worker_processes = 24\nmax_replication_slots = 20',
      ),
    ];
    const COLUMNS = {
      plain_json: ['json', `'{}'`],
      domain_array: ['document[]', `'{1}'`],
      composite: ['place', `'("(1,1)")'`],
      box_with_equals_sign: ['box', `'(1,1),(0,0)'`],
      plain_xml: ['xml', `'a'`],
      json_with_key: ['json, PRIMARY KEY (id)', `'{}'`],
      plain_jsonb: ['jsonb', `'{}'`],
      varchar_array: ['varchar[]', `'{a}'`],
      hash_only: ['xid', `'1'`],
    };
    const tables = Object.keys(COLUMNS);
    const each = (statement) => tables.map((table) => statement(table, ...COLUMNS[table])).join('\n');
    for (const server of [blue, green]) {
      await server.sql(`CREATE DOMAIN document AS json; CREATE TYPE place AS (at point);
        ${each((table, type, value) => `CREATE TABLE ${table} (id int, a ${type}); ALTER TABLE ${table} REPLICA IDENTITY FULL; INSERT INTO ${table} VALUES (1, ${value});`)}`);
    }
    await blue.sql(each((table) => `CREATE PUBLICATION ${table} FOR TABLE ${table};`));
    await green.sql(
      each(
        (table) =>
          `CREATE SUBSCRIPTION ${table} CONNECTION 'host=${blue.folder} user=rdsadmin dbname=postgres' PUBLICATION ${table} WITH (copy_data = false, disable_on_error);`,
      ),
    );
    await blue.sql(each((table) => `UPDATE ${table} SET id = 2;`));
    const stalled = 'SELECT subname FROM pg_subscription WHERE NOT subenabled';
    const settled = `SELECT count(*) FROM (${stalled} ${each((table) => `UNION SELECT '${table}' FROM ${table} WHERE id = 2`)}) AS settled`;
    while ((await green.sql(settled)) !== `${tables.length}`) await setTimeout(200);

    // As before a switchover, the slots and publications that feed green are no findings.
    const check = () => blue.task('precheck', { ROLLOUT_TO_VERSION: '17', ROLLOUT_STAGE: 'before-switchover' });
    const names = (await green.sql(`${stalled} ORDER BY 1`)).split('\n');
    expect(names).toHaveLength(5);
    expect((await check()).problems).toEqual(
      containing(...names.map((name) => `public.${name} has REPLICA IDENTITY FULL`)),
    );
    await blue.sql('CREATE TABLE added (payload json)');
    expect((await check()).problems[0]).toMatch(/public.added has no replica identity(?!.*FULL).*payload \(json\)/);
  });

  test('before a trial, finds the subscriptions and jobs that the copy would run, and those that it cannot see', async () => {
    const server = await startServer(13);
    const check = () => server.task('precheck', { ROLLOUT_TO_VERSION: '17', ROLLOUT_STAGE: 'before-trial' });
    // conda-forge has no pg_cron, so another extension takes its name, with a table like its own.
    await server.sql(`CREATE TABLE not_its_business (a regproc);
      CREATE SUBSCRIPTION feed CONNECTION 'host=${server.folder} dbname=none' PUBLICATION p WITH (connect = false);
      CREATE EXTENSION tcn; UPDATE pg_extension SET extname = 'pg_cron' WHERE extname = 'tcn';
      CREATE SCHEMA cron AUTHORIZATION master; CREATE TABLE cron.job AS SELECT false AS active; GRANT SELECT ON cron.job TO master`);
    expect(await check()).toMatchObject({ code: 0 });

    await server.sql('ALTER SUBSCRIPTION feed ENABLE; INSERT INTO cron.job VALUES (true)');
    const { problems, lines } = await check();
    expect([problems, lines.at(-1)]).toEqual([
      containing('pg_cron has 1 active', 'subscription feed'),
      expect.stringContaining('accept copy-runs-jobs'),
    ]);
    await server.sql('ALTER SUBSCRIPTION feed DISABLE; ALTER TABLE cron.job ENABLE ROW LEVEL SECURITY');
    expect((await check()).problems).toEqual(containing('cannot read all of it'));
  });

  test('on Aurora 17, a logical slot that has been read to its end is kept', async () => {
    const server = await startServer(17);
    await server.sql(`CREATE FUNCTION aurora_version() RETURNS text RETURN '17.4.0';
      SELECT pg_create_logical_replication_slot('feed', 'test_decoding')`);
    const check = () => server.task('precheck', { ROLLOUT_TO_VERSION: '18' });

    expect(await check()).toMatchObject({
      code: 0,
      lines: expect.arrayContaining(containing('rds.logical_replication')),
    });
    await server.sql('CREATE TABLE unread ()');
    expect((await check()).problems).toEqual(containing('has no consumer'));
  });
});

test('update-extensions updates what a master user that is no superuser owns', async () => {
  const server = await startServer(17);
  await server.sql('CREATE DATABASE app OWNER master');
  await server.sql(
    "SET ROLE master; CREATE EXTENSION hstore VERSION '1.4'; CREATE EXTENSION citext VERSION '1.4'",
    'app',
  );

  const { code, lines } = await server.task('update-extensions');

  expect([code, lines.slice(0, 2)]).toEqual([0, containing('citext 1.4 was updated', 'hstore 1.4 was updated')]);
  expect(
    await server.sql('SELECT name FROM pg_available_extensions WHERE installed_version <> default_version', 'app'),
  ).toBe('');
});

describe.each([
  [13, 17],
  [14, 18],
])('after an upgrade from %i to %i', (from, to) => {
  const APP = ODD_NAMES[0];
  const WITHOUT_STATISTICS = `SELECT relname FROM pg_class c WHERE oid >= 16384 AND relkind IN ('r', 'm', 'p')
    AND NOT EXISTS (SELECT FROM pg_statistic WHERE starelid = c.oid) ORDER BY 1`;

  test('analyze and update-extensions do all that they can, and name the rest', async () => {
    const source = await startServer(from);
    await source.sql(`CREATE ROLE app; CREATE DATABASE ${quoted(APP)} OWNER master; CREATE DATABASE rdsadmin CONNECTION LIMIT 0;
      ALTER DATABASE ${quoted(APP)} SET default_transaction_read_only = on`);
    await source.sql(
      `SET default_transaction_read_only = off;
      GRANT CREATE ON DATABASE ${quoted(APP)} TO app;
      CREATE EXTENSION pg_stat_statements VERSION '1.7';
      CREATE VIEW slow AS SELECT query FROM pg_stat_statements;
      SET ROLE master;
      CREATE EXTENSION hstore VERSION '1.4';
      CREATE TABLE "a'b""c\n;" AS SELECT generate_series(1, 50) AS a, 1 AS b;
      CREATE STATISTICS together ON a, b FROM "a'b""c\n;";
      CREATE TABLE parent (a int) PARTITION BY RANGE (a);
      CREATE TABLE middle PARTITION OF parent DEFAULT PARTITION BY RANGE (a);
      CREATE TABLE leaf PARTITION OF middle DEFAULT;
      INSERT INTO parent VALUES (1), (2);
      CREATE MATERIALIZED VIEW totals AS TABLE parent;
      SET ROLE app;
      CREATE SCHEMA closed; CREATE TABLE closed.own AS SELECT 1 AS a;`,
      APP,
    );
    const { target, succeeded } = await upgrade(source, to);
    expect(succeeded).toBe(true);
    await target.start();
    const inApp = (sql) => target.sql(`SET default_transaction_read_only = off; ${sql}`, APP);
    expect(await inApp(WITHOUT_STATISTICS)).toContain('parent');

    expect(await target.task('analyze')).toMatchObject({ code: 0, problems: [] });
    expect(await inApp(WITHOUT_STATISTICS)).toBe('');
    expect(await inApp('SELECT count(*) FROM pg_statistic_ext_data WHERE stxdndistinct IS NOT NULL')).toBe('1');

    await inApp(`DELETE FROM pg_statistic; DROP SCHEMA closed CASCADE; SET ROLE master;
      CREATE FUNCTION bottom(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1';
      CREATE FUNCTION top(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN bottom($1); END';
      CREATE TABLE indexed (a int); CREATE INDEX ON indexed (top(a)); INSERT INTO indexed VALUES (1);
      CREATE TABLE later AS SELECT 1 AS a;
      CREATE COLLATION old (provider = icu, locale = 'en'); CREATE TABLE words AS SELECT 'a' COLLATE old AS a; CREATE INDEX sorted ON words (a);
      RESET ROLE; UPDATE pg_collation SET collversion = '1' WHERE collname = 'old';`);
    await target.sql('CREATE TABLE foreign_owned AS SELECT 1 AS a; CREATE TABLE its_twin AS SELECT 1 AS a');
    const failed = await target.task('analyze');
    expect(failed.problems).toEqual(
      containing(
        'ANALYZE public.indexed: function bottom',
        '2 table(s) of rdsadmin were skipped, such as public.foreign_owned',
      ),
    );
    expect(failed.lines).toContainEqual(
      expect.stringContaining('REINDEX INDEX CONCURRENTLY public.sorted, then ALTER COLLATION public.'),
    );
    expect([failed.code, failed.lines.at(-1)]).toEqual([1, expect.stringContaining('The upgrade itself succeeded')]);
    expect(await inApp(WITHOUT_STATISTICS)).toBe('');

    const outdated = () => inApp('SELECT name FROM pg_available_extensions WHERE installed_version <> default_version');
    const notOwner = await target.task('update-extensions');
    expect(notOwner.problems).toEqual(containing('must be owner', 'must be owner'));
    expect([notOwner.code, notOwner.lines.at(-1)]).toEqual([
      1,
      expect.stringContaining('The upgrade itself succeeded'),
    ]);
    // pg_upgrade gives every extension to the superuser. RDS lets its master user update them.
    const update = () => target.task('update-extensions', { PGUSER: 'rdsadmin' });
    expect((await update()).problems).toEqual(containing('view slow depends on view pg_stat_statements'));
    expect(await outdated()).toBe('pg_stat_statements');
    await inApp('DROP VIEW slow');
    expect([(await update()).code, await outdated(), (await update()).lines.length]).toEqual([0, '', 2]);
  });
});

test.each(['precheck', 'analyze', 'update-extensions'])('%s fails when it cannot connect', async (name) => {
  const server = await startServer(13);

  const { code, problems } = await server.task(name, { PGUSER: 'nobody', ROLLOUT_TO_VERSION: '17' });

  expect({ code, problems }).toEqual({ code: 1, problems: containing('could not be listed') });
});
