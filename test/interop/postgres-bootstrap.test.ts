import { dirname } from 'node:path';
import { PostgresBootstrapTask } from '../../lib';
import { program } from '../support/programs';
import { masterPassword, startPostgres } from './postgres-server';
import { runContainer } from './run-container';

const quoted = (name) => `"${name.replaceAll('"', '""')}"`;
let server: Awaited<ReturnType<typeof startPostgres>>;

const bootstrap = (props, resolvedAtDeployment = {}) =>
  runContainer(
    PostgresBootstrapTask,
    { host: '127.0.0.1', port: server.port, caCertificate: server.certificate, ...props },
    { clients: dirname(program('psql')), password: masterPassword, env: resolvedAtDeployment },
  );

async function createDatabase(name) {
  await server.sql('master', 'postgres', `CREATE DATABASE ${quoted(name)}`);
  await server.sql('master', name, `REVOKE ALL ON DATABASE ${quoted(name)} FROM PUBLIC`);
}

const admin = (sql, database = 'postgres') => server.sql('rdsadmin', database, sql);
const rolesAndGrants = () => admin('SELECT rolname FROM pg_roles ORDER BY 1; SELECT count(*) FROM pg_auth_members');
const ready = { code: 0, stderr: expect.stringMatching(/^[^\n]*NOTICE: {2}User .* is ready[^\n]*\n$/) };

beforeAll(async () => {
  server = await startPostgres();
  await createDatabase('shop');
});

afterAll(() => server?.stop());

test.each([
  ['plain names', { databaseName: 'app', username: 'app', schemaName: 'public' }],
  ['capitals and hyphens', { databaseName: 'My-App', username: 'App-User', schemaName: 'Billing-EU' }],
  [
    'quotes, backslashes and shell syntax',
    {
      databaseName: `host=x o'b"db\\`,
      username: `-o'b"; \\q $(exit 1) \`id\` :x %s`,
      schemaName: `$bootstrap$ "s".\\n'`,
    },
  ],
  ['63 bytes', { databaseName: 'd'.repeat(63), username: `${'é'.repeat(31)}u`, schemaName: '象'.repeat(21) }],
])('with %s, it runs twice, and the user can create and use tables', async (_, names) => {
  const as = (user, sql) =>
    server.sql(user, names.databaseName, `SET search_path = ${quoted(names.schemaName)};${sql}`);
  const table = (name) => `CREATE TABLE ${name} (id serial, note text);`;
  const use = (name) => `INSERT INTO ${name} (note) VALUES ('${name}'); SELECT note FROM ${name};`;
  await createDatabase(names.databaseName);

  expect(await bootstrap(names)).toMatchObject(ready);
  expect(await as(names.username, table('own') + use('own'))).toBe('own');
  await as('master', table('later'));
  expect(await as(names.username, use('later'))).toBe('later');

  expect(await bootstrap(names)).toMatchObject(ready);
  expect(await as(names.username, `${table('again')}${use('again')} SELECT note FROM own`)).toBe('again\nown');
  expect(await as(names.username, `SELECT current_user, pg_has_role('rds_iam', 'USAGE')`)).toBe(`${names.username}|t`);
});

test("the user gets the master user's earlier tables, and no other schema's", async () => {
  const setUp = 'CREATE TABLE earlier (id serial); CREATE SCHEMA private; CREATE TABLE private.keys ()';
  await server.sql('master', 'shop', setUp);
  expect(await bootstrap({ databaseName: 'shop', username: 'late' })).toMatchObject(ready);
  expect(await server.sql('late', 'shop', 'INSERT INTO earlier DEFAULT VALUES RETURNING id')).toBe('1');
  await expect(server.sql('late', 'shop', 'TABLE private.keys')).rejects.toThrow('permission denied');
});

test('it runs for a schema that the user has made for itself', async () => {
  expect(await bootstrap({ databaseName: 'shop', username: 'maker' })).toMatchObject(ready);
  await server.sql('maker', 'shop', 'CREATE SCHEMA made; CREATE TABLE made.things ()');
  expect(await bootstrap({ databaseName: 'shop', username: 'maker', schemaName: 'made' })).toMatchObject(ready);
});

test('the master user does not come to hold rds_iam, even where it joins the roles that it creates', async () => {
  await createDatabase('joining');
  await admin(`ALTER DATABASE joining SET createrole_self_grant = 'set, inherit'`);
  expect(await bootstrap({ databaseName: 'joining', username: 'joined' })).toMatchObject(ready);
  expect(await admin(`SELECT pg_has_role('master', 'rds_iam', 'USAGE, SET')`)).toBe('f');
});

test.each([
  ['the master user as the user', '', { APP_USER: 'master' }, 'is the master user'],
  [
    'a password user that the master user belongs to',
    'CREATE ROLE legacy LOGIN; GRANT legacy TO master',
    { APP_USER: 'legacy' },
    'exists without rds_iam',
  ],
  ['a disabled user', 'CREATE ROLE disabled IN ROLE rds_iam', { APP_USER: 'disabled' }, 'may not log in'],
  ['a name of 64 bytes', '', { APP_USER: 'é'.repeat(32) }, 'has 64 bytes'],
  ['the name that means everyone', '', { APP_USER: 'public' }, 'is reserved'],
  ['a database that the master user does not own', '', { PGDATABASE: 'postgres' }, 'cannot grant rights'],
  ['a missing database', '', { PGDATABASE: 'absent' }, 'does not exist'],
  ['a wrong password', '', { PGPASSWORD: 'hunter2' }, 'password authentication failed'],
])('%s fails the task, and changes no role', async (_, setUp, environment, message) => {
  await admin(setUp);
  const before = await rolesAndGrants();
  const { code, stderr } = await bootstrap({ databaseName: 'shop', username: 'refused' }, environment);
  expect(stderr).toContain(message);
  expect(code).not.toBe(0);
  expect(await rolesAndGrants()).toBe(before);
});

test('a server that is not RDS is explained', async () => {
  await admin('ALTER ROLE rds_iam RENAME TO hidden');
  const result = await bootstrap({ databaseName: 'shop', username: 'elsewhere' });
  await admin('ALTER ROLE hidden RENAME TO rds_iam');
  expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining('has no role rds_iam') });
});
