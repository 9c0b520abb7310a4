// Real MySQL servers on loopback, and real upgrades of their data folders.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, startServer } from '../loopback-server';
import { makeCertificate } from '../postgres-server';
import { binOf, owner, runTask, serverFolder, succeed } from './servers';

export const PASSWORD = `p"a$s word`;

const mysqld = (major) => join(binOf(`mysql-${major}`), 'mysqld');

/** Small files that are never synced, which makes starts, copies and upgrades quick. */
const optionsOf = (major, data) => [
  '--no-defaults',
  `--datadir=${data}`,
  `--socket=${data}.socket`,
  `--lc-messages-dir=${binOf(`mysql-${major}`)}/../share/mysql`,
  '--innodb-flush-method=nosync',
  '--innodb-flush-log-at-trx-commit=0',
  '--skip-innodb-doublewrite',
  '--skip-log-bin',
  '--performance-schema=off',
  ...(major === '5.7' ? ['--innodb-log-file-size=4M'] : ['--mysqlx=off', '--innodb-redo-log-capacity=8M']),
];

/** Starts a server whose master user may only read, and whose certificate names 127.0.0.1. */
export async function startMysql(major) {
  const clients = binOf('mysql-8.4');
  const folder = serverFolder();
  const data = join(folder, 'data');
  const port = await freePort();
  const asOwner = { cwd: folder, ...owner };
  const certificate = await makeCertificate(folder, owner);
  await succeed(mysqld(major), [...optionsOf(major, data), '--initialize-insecure'], asOwner);
  const tls = [`--ssl-cert=${folder}/server.crt`, `--ssl-key=${folder}/server.key`];
  const listening = ['--bind-address=127.0.0.1', `--port=${port}`, '--server-id=1', ...tls];
  const start = () => startServer(mysqld(major), [...optionsOf(major, data), ...listening], `port: ${port}`, asOwner);
  let stop = await start();

  const asRoot = ['--no-defaults', '--comments', '--default-character-set=utf8mb4', '-uroot', '-S', `${data}.socket`];
  const sql = (input) => succeed(join(clients, 'mysql'), asRoot, { input: `SET NAMES utf8mb4;\n${input}` });
  await sql(`CREATE USER master IDENTIFIED BY '${PASSWORD}', app IDENTIFIED BY '${PASSWORD}';
    GRANT SELECT, PROCESS, EVENT, TRIGGER, SHOW VIEW ON *.* TO master`);
  const connection = { MYSQL_HOST: '127.0.0.1', MYSQL_TCP_PORT: `${port}`, MYSQL_USER: 'master', MYSQL_PWD: PASSWORD };

  /** Upgrades a copy of the data, and gives the errors with which the new version refuses it. */
  async function errorsOfUpgrade(target) {
    const copy = join(folder, 'copy');
    await stop();
    await succeed('cp', ['-Rp', data, copy], asOwner);
    const upgrade = startServer(mysqld(target), [...optionsOf(target, copy), '--skip-networking'], 'port: 0', asOwner);
    const errors = await upgrade.then(
      (stopCopy) => stopCopy().then(() => []),
      ({ message }) => message.split('\n').filter((line) => /\[ERROR\]|stopped:/.test(line)),
    );
    rmSync(copy, { recursive: true });
    stop = await start();
    return errors;
  }

  return {
    sql,
    port,
    certificate,
    errorsOfUpgrade,
    stop: () => stop(),
    precheck: (env) => runTask('mysql', 'precheck', { ...connection, PATH: clients, ...env }),
  };
}
