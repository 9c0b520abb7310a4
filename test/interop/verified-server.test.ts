// The PostgreSQL tasks against a server whose certificate names 127.0.0.1, and comes from an authority of its own.
import { dirname } from 'node:path';
import { PostgresAnalyzeTask, PostgresBootstrapTask, PostgresCheckQueriesTask, PostgresPrecheckTask } from '../../lib';
import { allScriptsCommand } from '../../lib/cdk/private/all-sql-scripts';
import { program, run } from '../support/programs';
import { masterPassword, startPostgres } from './postgres-server';
import { runContainer } from './run-container';

let server: Awaited<ReturnType<typeof startPostgres>>;
const clients = dirname(program('psql'));

beforeAll(async () => {
  server = await startPostgres();
  await server.sql('master', 'postgres', 'CREATE DATABASE app');
});
afterAll(() => server?.stop());

test.each([
  [PostgresBootstrapTask, { databaseName: 'app', username: 'app' }],
  [PostgresPrecheckTask, {}],
  [PostgresAnalyzeTask, {}],
  [PostgresCheckQueriesTask, {}],
])('%p connects only to a server that it has verified, and else names the settings', async (Task, own) => {
  async function outcome(props) {
    const { code, stdout, stderr } = await runContainer(
      Task,
      { host: '127.0.0.1', port: server.port, ...own, ...props },
      { clients, password: masterPassword, env: { ROLLOUT_TO_VERSION: '18' } },
    );
    if (code === 0) return 'verified';
    return /password was not sent.*verifyHostName.*caCertificate/.test(stdout + stderr) ? 'refused' : stdout + stderr;
  }
  const caCertificate = server.certificate;

  expect(await outcome({})).toBe('refused');
  expect(await outcome({ verifyHostName: false })).toBe('refused');
  expect(await outcome({ caCertificate })).toBe('verified');
  expect(await outcome({ caCertificate, host: 'localhost' })).toBe('refused');
  expect(await outcome({ caCertificate, host: 'localhost', verifyHostName: false })).toBe('verified');
});

test.each([
  ['precheck', 'nothing that blocks'],
  ['analyze', 'has been analyzed'],
  ['update-extensions', 'No extension is left'],
  ['check-queries', 'was not made'],
])('the command that holds all scripts runs %s', async (name, text) => {
  const env = {
    PATH: `${clients}:/usr/bin:/bin`,
    PGHOST: '127.0.0.1',
    PGPORT: `${server.port}`,
    PGUSER: 'master',
    PGPASSWORD: masterPassword,
    CA_CERTIFICATE: server.certificate,
    ROLLOUT_SOURCE_HOST: '127.0.0.1',
    ROLLOUT_TO_VERSION: '18',
    ROLLOUT_SCRIPT: name,
  };

  expect(await run('/bin/sh', ['-c', allScriptsCommand('postgres')], { env })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(text),
  });
});
