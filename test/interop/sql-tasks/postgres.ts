import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { run } from '../../support/programs';
import { binOf, owner, runTask, serverFolder, succeed } from './servers';

const SETTINGS = `
listen_addresses = ''
fsync = off
full_page_writes = off
autovacuum = off
shared_buffers = 16MB
wal_level = logical
max_prepared_transactions = 2
`;

const running = new Set();
const templates = new Map();

/** Call it in `afterAll`, before the folders go. */
export const stopServers = () => Promise.all([...running].map((server) => server.stop()));

/** initdb is slow, so it runs once for each major. */
async function templateOf(major) {
  if (!templates.has(major)) {
    const data = join(serverFolder(), 'data');
    const options = ['-U', 'rdsadmin', '-E', 'UTF8', '--locale=C', '--no-sync', '--data-checksums', '--wal-segsize=1'];
    await succeed(join(binOf(`postgresql-${major}`), 'initdb'), ['-D', data, ...options], { cwd: '/', ...owner });
    appendFileSync(join(data, 'postgresql.conf'), SETTINGS);
    templates.set(major, data);
  }
  return templates.get(major);
}

export async function newServer(major) {
  const folder = serverFolder();
  const data = join(folder, 'data');
  const bin = binOf(`postgresql-${major}`);
  const asOwner = { cwd: folder, ...owner };
  await succeed('cp', ['-Rp', await templateOf(major), data], asOwner);
  const control = (...args) => succeed(join(bin, 'pg_ctl'), ['-D', data, '-l', 'log', '-w', ...args], asOwner);
  const connection = { PGHOST: folder, PGPORT: '5432' };
  const server = {
    bin,
    data,
    folder,
    async start() {
      await control('-o', `-k ${folder} -p 5432`, 'start');
      running.add(server);
      return server;
    },
    stop: async () => running.delete(server) && control('stop'),
    async remove() {
      await server.stop();
      rmSync(folder, { recursive: true });
    },
    /** Runs SQL as the superuser. */
    sql: (input, database = 'postgres') =>
      succeed(join(bin, 'psql'), ['-XqAt', '-v', 'ON_ERROR_STOP=1'], {
        input,
        env: { ...connection, PGUSER: 'rdsadmin', PGDATABASE: database, PGCLIENTENCODING: 'UTF8' },
      }),
    /** Runs a task as the master user, with the psql of the default image. */
    task: (name, env = {}) =>
      runTask('postgres', name, { ...connection, PATH: binOf('postgresql-18'), PGUSER: 'master', ...env }),
  };
  return server;
}

/** A running server whose master user, as on RDS, is not a superuser. */
export async function startServer(major, settings = '') {
  const server = await newServer(major);
  appendFileSync(join(server.data, 'postgresql.conf'), settings);
  await server.start();
  await server.sql('CREATE ROLE master LOGIN CREATEDB CREATEROLE');
  return server;
}

/** The target's programs, with a pg_restore that notes a failure and lets pg_upgrade go on to the next database. */
function binThatGoesOn({ bin, folder }) {
  const wrapped = join(folder, 'bin');
  mkdirSync(wrapped);
  for (const name of readdirSync(bin)) if (name !== 'pg_restore') symlinkSync(join(bin, name), join(wrapped, name));
  const script = `#!/bin/sh\n"${bin}/pg_restore" "$@" || echo "$@" >>"${folder}/failed-restores"\n`;
  writeFileSync(join(wrapped, 'pg_restore'), script, { mode: 0o755 });
  return wrapped;
}

/** Stops the server, and runs a whole pg_upgrade on it. */
export async function upgrade(source, major, { restoreEveryDatabase = false } = {}) {
  await source.stop();
  const target = await newServer(major);
  const bin = restoreEveryDatabase ? binThatGoesOn(target) : target.bin;
  const places = ['-b', source.bin, '-B', bin, '-d', source.data, '-D', target.data];
  const { code, stdout } = await run(
    join(target.bin, 'pg_upgrade'),
    [...places, '-U', 'rdsadmin', '--link', '--no-sync'],
    {
      cwd: target.folder,
      ...owner,
    },
  );
  const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
  const reports = [...stdout.matchAll(/\/\S+\.(txt|log)/g)].map(([path]) => read(path).slice(-2000)).join('');
  return {
    target,
    output: stdout + reports,
    succeeded: code === 0,
    refusedDatabases: [...new Set([...reports.matchAll(/^In database: (.+)$/gm)].map(([, name]) => name))],
    unrestoredOids: [...read(join(target.folder, 'failed-restores')).matchAll(/dump_(\d+)/g)].map(([, oid]) => oid),
  };
}
