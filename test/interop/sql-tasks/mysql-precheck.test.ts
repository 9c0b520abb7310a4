// What the MySQL precheck finds beyond single schemas, which mysql-upgrade.test.ts judges.
import { MysqlPrecheckTask } from '../../../lib';
import { runContainer } from '../run-container';
import { PASSWORD, startMysql } from './mysql';
import { binOf, containing } from './servers';

let server: Awaited<ReturnType<typeof startMysql>>;
const warningsOf = ({ lines }) => lines.filter((line) => line.startsWith('Warning'));

describe('on 5.7', () => {
  beforeAll(async () => {
    server = await startMysql('5.7');
  });
  afterAll(() => server.stop());

  test('code that upgrades but then fails is warned of, and words in strings are not', async () => {
    await server.sql(`CREATE DATABASE a; USE a;
      CREATE PROCEDURE old() SELECT astext(g), @@tx_isolation FROM t;
      CREATE TABLE searched (FTS_DOC_ID bigint unsigned NOT NULL PRIMARY KEY);
      CREATE PROCEDURE fine() SELECT 'encode(x), rank and @@tx_isolation'`);
    const result = await server.precheck({ ROLLOUT_TO_VERSION: '8.0' });
    expect([result.code, warningsOf(result)]).toEqual([
      0,
      containing('FTS_DOC_ID', 'a.old calls ASTEXT', 'a.old uses the variable'),
    ]);
  });

  test('the state of the server blocks, and a way over two majors meets the rules of both', async () => {
    await server.sql(`USE a; CREATE TABLE mysql.catalogs (a int); CREATE TABLE t (a int);
      CREATE PROCEDURE \`o'd\\\`\`\n\`() SELECT rank, manual;
      SET GLOBAL innodb_default_row_format = COMPACT; CREATE TABLE old_rows (a varchar(255) CHARSET utf8mb4);
      SET GLOBAL innodb_default_row_format = DYNAMIC; CREATE INDEX wide ON old_rows (a);
      XA START 'x'; INSERT INTO t VALUES (1); XA END 'x'; XA PREPARE 'x'`);
    const { problems } = await server.precheck({ ROLLOUT_TO_VERSION: '8.4' });
    expect(problems).toEqual(containing('mysql.catalogs', '767 bytes', '0x78', 'RANK as a name', 'MANUAL as a name'));
  });
});

describe('on 8.0', () => {
  const precheck = (env = {}) => server.precheck({ ROLLOUT_TO_VERSION: '8.4.3', ...env });

  beforeAll(async () => {
    server = await startMysql('8.0');
  });
  afterAll(() => server.stop());

  test('the task sends the password only to a server that it has verified', async () => {
    const run = (props) =>
      runContainer(
        MysqlPrecheckTask,
        { host: '127.0.0.1', port: server.port, ...props },
        { clients: binOf('mysql-8.4'), password: PASSWORD, env: { ROLLOUT_TO_VERSION: '8.4' } },
      );
    const unverified = { code: 1, stdout: expect.stringMatching(/not sent.*verifyHostName.*caCertificate/) };
    const caCertificate = server.certificate;
    // The name localhost would make the client use a socket file.
    const unnamed = { host: '127.1', caCertificate };

    expect(await run({})).toMatchObject(unverified);
    expect(await run({ verifyHostName: false })).toMatchObject(unverified);
    expect(await run({ caCertificate })).toMatchObject({ code: 0 });
    expect(await run(unnamed)).toMatchObject(unverified);
    expect(await run({ ...unnamed, verifyHostName: false })).toMatchObject({ code: 0 });
  });

  test('blue/green and a trial each have their own findings, also for a minor version', async () => {
    await server.sql(`CREATE DATABASE tmp; USE tmp; CREATE TABLE heap (a int); CREATE TABLE old (a int PRIMARY KEY) ENGINE MyISAM;
      CREATE TABLE keyed (a int NOT NULL UNIQUE);
      CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY DO DO 1; CREATE EVENT off ON SCHEDULE EVERY 1 DAY DISABLE DO DO 1`);
    const blueGreen = { ROLLOUT_STRATEGY: 'blue-green', ROLLOUT_TO_VERSION: '8.0.40' };
    const onAurora = { ...blueGreen, ROLLOUT_TO_VERSION: '8.0.mysql_aurora.3.08.0' };

    const onRds = await precheck(blueGreen);
    expect([onRds.code, warningsOf(onRds)]).toEqual([0, containing('binary log', '1 event(s)', 'tmp.heap', 'tmp.old')]);
    expect((await precheck(onAurora)).problems).toEqual(containing('database tmp'));
    expect((await precheck({ ...blueGreen, ROLLOUT_ENGINE: 'aurora-mysql' })).problems).toEqual(containing('tmp'));
    expect(await precheck({ ...onAurora, ROLLOUT_STRATEGY: 'in-place' })).toMatchObject({ code: 0 });

    await server.sql("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = 9");
    expect((await precheck(blueGreen)).problems).toEqual(containing('external source'));
    expect(await precheck({ ...blueGreen, ROLLOUT_STAGE: 'before-switchover' })).toMatchObject({ code: 0 });
    expect((await precheck({ ROLLOUT_STAGE: 'before-trial' })).problems).toEqual(containing('nightly', 'replicates'));
    await server.sql('RESET REPLICA ALL; DROP DATABASE tmp');
    expect(await precheck({ ROLLOUT_STAGE: 'before-trial' })).toMatchObject({ code: 0 });
  });

  test('a user who cannot see all stored code is told so', async () => {
    await server.sql(`CREATE USER reader IDENTIFIED BY '${PASSWORD}'; GRANT SELECT, PROCESS ON *.* TO reader;
      CREATE DATABASE hidden; CREATE VIEW hidden.v AS SELECT 1`);
    expect(warningsOf(await precheck({ MYSQL_USER: 'reader' }))).toEqual(
      containing('view hidden.v', 'EVENT', 'TRIGGER', 'SHOW VIEW'),
    );
    expect(await precheck({ MYSQL_USER: 'reader', ROLLOUT_STAGE: 'before-trial' })).toMatchObject({ code: 1 });
  });

  test('accounts, the sys schema and odd names are reported', async () => {
    await server.sql(`CREATE DATABASE \`o'd é\`; USE \`o'd é\`;
      CREATE TABLE \`two\nlines\` (id double AUTO_INCREMENT PRIMARY KEY);
      CREATE TABLE by_name (\`a,b\` varchar(50), b int, KEY (\`a,b\`(5))) PARTITION BY LINEAR KEY (b, \`a,b\`) PARTITIONS 2;
      CREATE PROCEDURE p() SELECT manual;
      CREATE USER legacy IDENTIFIED WITH mysql_native_password, mysql_router1_abc IDENTIFIED WITH mysql_native_password;
      DROP VIEW sys.version; CREATE TABLE sys.version (a int)`);
    const result = await precheck();
    expect(result.problems).toEqual(
      containing("o'd é.two lines.id", "o'd é.by_name", 'mysql_router1_abc', 'sys.version', "o'd é.p"),
    );
    expect(warningsOf(result)).toEqual(containing("account 'legacy'"));
  });

  test.each([
    ['a wrong password', { MYSQL_PWD: 'wrong' }, 1, 'could not be read'],
    ['a user who cannot see everything', { MYSQL_USER: 'app' }, 1, 'denied'],
    ['an older target', { ROLLOUT_TO_VERSION: '5.7.44' }, 1, 'not on the way'],
    ['no target', { ROLLOUT_TO_VERSION: '' }, 2, 'before-upgrade'],
    ['an unknown strategy', { ROLLOUT_STRATEGY: 'green' }, 2, 'in-place or blue-green'],
  ])('it fails with %s', async (_name, env, expectedCode, text) => {
    const { code, lines, stderr } = await precheck(env);

    expect([code, lines.join() + stderr]).toEqual([expectedCode, expect.stringContaining(text)]);
  });
});
