// check-queries between real servers of 13 and 17, with the statements that the job queue pg-boss really sends.
import { join } from 'node:path';
import PgBoss from 'pg-boss';
import { scriptFindings } from '../../../lib/core/tasks/script-findings';
import { startServer, stopServers } from './postgres';
import { containing, succeed } from './servers';

const SECRET = 'hunter2';
let production: Awaited<ReturnType<typeof startServer>>;
let upgraded: typeof production;

async function check(env = {}) {
  const result = await upgraded.task('check-queries', { ROLLOUT_SOURCE_HOST: production.folder, ...env });
  return { ...result, ...scriptFindings(result.lines) };
}

/** Runs statements on production as the application. Each is recorded, and nothing before them is. */
const record = (sql, database = 'shop') =>
  production.sql(`SELECT monitor.pg_stat_statements_reset();\n\\connect ${database} app\n${sql}`);

const onBoth = (sql, database = 'shop') => Promise.all([production, upgraded].map((one) => one.sql(sql, database)));

async function useTheJobQueue() {
  const boss = new PgBoss({ host: production.folder, user: 'app', database: 'queue', supervise: false });
  await boss.start();
  await boss.createQueue('dead');
  await boss.createQueue('mail', { name: 'mail', deadLetter: 'dead', retryLimit: 1 });
  await boss.updateQueue('mail', { name: 'mail', retryLimit: 2 });
  await boss.insert(Array.from({ length: 5000 }, (_, at) => ({ name: 'mail', data: { at } })));
  await boss.sendThrottled('mail', {}, {}, 60, 'key');
  const id = await boss.send('mail', { to: SECRET }, { priority: 1 });
  const [first, second, third] = await boss.fetch('mail', { batchSize: 3, includeMetadata: true });
  await boss.fetch('mail', { priority: false });
  await boss.complete('mail', first.id);
  await boss.fail('mail', second.id, { reason: 'bounced' });
  await boss.cancel('mail', third.id);
  await boss.resume('mail', third.id);
  await boss.deleteJob('mail', third.id);
  await boss.getJobById('mail', id, { includeArchive: true });
  await boss.schedule('mail', '0 3 * * *');
  await boss.getSchedules();
  await boss.unschedule('mail');
  await boss.subscribe('signup', 'mail');
  await boss.publish('signup', {});
  await boss.unsubscribe('signup', 'mail');
  await Promise.all([boss.getQueues(), boss.getQueueSize('mail'), boss.countStates(), boss.purgeQueue('dead')]);
  await boss.maintain();
  await boss.stop({ graceful: false });
}

describe('from 13 to 17', () => {
  beforeAll(async () => {
    production = await startServer(13, "shared_preload_libraries = 'pg_stat_statements'");
    upgraded = await startServer(17);
    await onBoth(
      `CREATE ROLE app LOGIN; GRANT app, pg_monitor TO master; ALTER ROLE app SET search_path = store, public;
    CREATE DATABASE shop OWNER app; CREATE DATABASE queue OWNER app`,
      'postgres',
    );
    await production.sql(
      'CREATE SCHEMA monitor AUTHORIZATION master; CREATE EXTENSION pg_stat_statements SCHEMA monitor',
    );
    await onBoth(`SET ROLE app; CREATE SCHEMA store; SET search_path = store;
    CREATE TABLE sale AS SELECT id, id AS buyer, id AS coupon, 'x' || id AS note, now() AS at FROM generate_series(1, 100000) AS id;
    CREATE INDEX by_buyer ON sale (buyer); CREATE INDEX by_coupon ON sale (coupon) WHERE note = 'x1';
    CREATE TABLE part (a int) PARTITION BY LIST (a); CREATE TABLE one PARTITION OF part DEFAULT; CREATE SEQUENCE counter;
    CREATE FUNCTION backing_up() RETURNS boolean LANGUAGE plpgsql AS 'BEGIN RETURN pg_is_in_backup(); END'; ANALYZE sale, part`);
  });
  afterAll(stopServers);

  test("a real application's statements are all checked, with no false alarm", async () => {
    await record('');
    await useTheJobQueue();
    await production.sql('ANALYZE', 'queue');
    const dump = await succeed(join(upgraded.bin, 'pg_dump'), ['-h', production.folder, '-U', 'rdsadmin', 'queue']);
    await upgraded.sql(dump, 'queue');
    expect((await check()).warnings).toEqual(containing('Run analyze first'));
    await upgraded.sql('ANALYZE', 'queue');

    expect(await check()).toMatchObject({
      code: 0,
      problems: [],
      warnings: [],
      coverage: containing('33 of 33 recorded statements were checked, with 100% of their time'),
    });
  });

  test.each([
    ['a removed column of a view', 'SELECT checkpoints_timed FROM pg_stat_bgwriter', '42703'],
    ['a removed column of a catalog', 'SELECT datlastsysoid FROM pg_database', '42703'],
    ['a removed function', `/* ${SECRET} */ SELECT pg_is_in_backup() AS ${SECRET}`, '42883'],
    ['a postfix operator', 'SELECT id::bigint ! FROM sale WHERE id = 3', '42601'],
    ['a removed operator', "SELECT box(point(id, id), point(id, id)) ~ '(1,1),(0,0)'::box FROM sale LIMIT 1", '42883'],
    ['a number with a word directly after it', 'SELECT 1 FROM sale WHERE id = 1and buyer = 1', '42601'],
    [
      'a write',
      "UPDATE sale SET note = 'a' WHERE id < 0 AND at > now() - interval '1 day' AND pg_is_in_backup()",
      '42883',
    ],
  ])('%s blocks, unless its id is excused', async (_name, statement, state) => {
    await record(statement);

    const { code, problems, lines, stderr } = await check();

    expect([code, problems]).toEqual([1, [expect.stringMatching(`role app in database shop .* SQLSTATE ${state}`)]]);
    expect(lines.join() + stderr).not.toContain(SECRET);
    const id = /query (-?\d+)/.exec(problems[0])[1];
    expect(await production.sql(`SELECT count(*) FROM monitor.pg_stat_statements WHERE queryid = ${id}`)).toBe('1');
    expect(await check({ ROLLOUT_EXCUSED_QUERIES: `7, ${id}` })).toMatchObject({
      code: 0,
      warnings: containing('excused'),
    });
  });

  test("a function's body and the type of a result are out of its sight", async () => {
    await record('SELECT backing_up(); SELECT extract(epoch FROM at) FROM sale LIMIT 1');

    expect(await check()).toMatchObject({ code: 0, warnings: [], coverage: containing('2 of 2') });
  });

  test('awkward statements raise no alarm, the coverage counts those that cannot be planned, and nothing is written', async () => {
    await record(`SELECT 1 FROM sale WHERE note = 'it''s'AND at > timestamp with time zone '2020-01-01' + interval '1' day;
    SELECT concat('a', id), date '2020-01-01' FROM sale LIMIT 1;
    -- a comment; with a semicolon
    (SELECT * FROM part WHERE a = 1);
    WITH gone AS (DELETE FROM sale WHERE id = 5 RETURNING id) INSERT INTO part SELECT nextval('counter') FROM gone;
    SELECT 2 * 3;
    CREATE TEMPORARY TABLE own (a int); SELECT * FROM own; ALTER ROLE app PASSWORD '${SECRET}'`);
    const state = () => onBoth('SELECT txid_snapshot_xmax(txid_current_snapshot()), last_value FROM store.counter');
    const before = await state();

    const first = await check();

    expect(first).toMatchObject({ code: 0, warnings: [], coverage: containing('4 of 6 recorded statements') });
    expect(await state()).toEqual(before);
    // Its own statements, and those of the precheck, are not taken for the application's.
    await production.task('precheck', { ROLLOUT_TO_VERSION: '17' });
    expect((await check()).coverage).toEqual(first.coverage);
  });

  test('a recorded text that holds several statements is not run', async () => {
    // From 14 to 17, the query inside an EXPLAIN is recorded with the whole string that the client sent.
    const source = await startServer(
      14,
      "shared_preload_libraries = 'pg_stat_statements'\npg_stat_statements.track = all",
    );
    await source.sql(`CREATE EXTENSION pg_stat_statements; GRANT pg_monitor TO master;
    \\connect postgres master
    SELECT 1 \\; SELECT txid_current() \\; EXPLAIN ANALYZE SELECT relname FROM pg_class`);
    const state = () => source.sql('SELECT txid_snapshot_xmax(txid_current_snapshot())');
    const before = await state();
    expect(await source.sql("SELECT count(*) FROM pg_stat_statements WHERE query ~ '^SELECT 1 *;'")).toBe('1');

    expect((await check({ ROLLOUT_SOURCE_HOST: source.folder })).code).toBe(0);
    expect(await state()).toBe(before);
  });

  test('a lost index is a warning, and a lost partial index is missed', async () => {
    await record("SELECT * FROM sale WHERE buyer = 7; SELECT * FROM sale WHERE coupon = 1 AND note = 'x1'");
    await upgraded.sql('DROP INDEX store.by_buyer, store.by_coupon', 'shop');

    expect(await check()).toMatchObject({
      code: 0,
      warnings: containing('It used by_buyer, sale, and now uses sale.'),
    });
  });

  test('a master user without rights to the tables still finds what breaks', async () => {
    await record('SELECT pg_is_in_backup() FROM sale LIMIT 1; SELECT id FROM sale LIMIT 1');
    await onBoth('REVOKE app FROM master; GRANT USAGE ON SCHEMA store TO master');
    expect(await check()).toMatchObject({ problems: containing('42883'), coverage: containing('2 of 2') });

    await production.sql('REVOKE pg_monitor FROM master');
    expect(await check()).toMatchObject({ code: 0, warnings: containing('pg_read_all_stats') });
  });

  test('where it cannot look it says so, and it fails only if a server is out of reach', async () => {
    const checkedNothing = (why) => ({ code: 0, warnings: containing(why), coverage: ['nothing was checked.'] });
    expect(await check({ ROLLOUT_SOURCE_HOST: upgraded.folder })).toMatchObject(checkedNothing('one server'));
    expect(await check({ ROLLOUT_SOURCE_PORT: '1' })).toMatchObject({ code: 1, problems: containing('of production') });
    expect(await check({ ROLLOUT_SOURCE_HOST: upgraded.folder, PGHOST: production.folder })).toMatchObject({ code: 1 });
    expect(await check({ ROLLOUT_SOURCE_HOST: '' })).toMatchObject({ code: 2 });

    await production.sql('DROP EXTENSION pg_stat_statements');
    expect(await check()).toMatchObject(checkedNothing('CREATE EXTENSION pg_stat_statements'));
  });
});
