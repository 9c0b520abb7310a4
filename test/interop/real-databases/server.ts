// One PostgreSQL server, kept as RDS keeps it: TLS only, settings from outside, and a master user that is no superuser.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { masterPassword } from '../postgres-server';
import { newServer, upgrade } from '../sql-tasks/postgres';
import { binOf, owner, serverFolder, succeed } from '../sql-tasks/servers';
import type { Network } from './network';

export const MASTER = { username: 'master', password: masterPassword };
export const REPLICATION_USER = { username: 'rdsrepladmin', password: 'replication' };
const PATIENCE_MS = 60_000;

const ROLES = `
  SET password_encryption = 'scram-sha-256';
  CREATE ROLE rds_replication;
  CREATE ROLE rds_superuser;
  GRANT pg_monitor, pg_signal_backend, rds_replication TO rds_superuser WITH ADMIN OPTION;
  CREATE ROLE rdsrepladmin LOGIN REPLICATION PASSWORD '${REPLICATION_USER.password}';
  CREATE ROLE master LOGIN CREATEDB CREATEROLE REPLICATION IN ROLE rds_superuser PASSWORD ${pg.escapeLiteral(MASTER.password)};
  ALTER DATABASE postgres OWNER TO master;
  ALTER DATABASE template1 OWNER TO master;`;

export async function until(what, isTrue) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await isTrue())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(20);
  }
}

/** Connects, and gives the rows of the last statement. */
export async function queryOnce(connection, text, values) {
  // A server that goes down also fails the query, which is where that is reported.
  const client = new pg.Client(connection).on('error', () => {});
  try {
    await client.connect();
    return [await client.query(text, values)].flat().at(-1).rows;
  } finally {
    await client.end();
  }
}

export class Server {
  readonly folder = serverFolder();
  readonly address: string;
  isRunning = false;
  #settings = {};
  #isClosed = false;

  constructor(
    readonly network: Network,
    public major: number,
    public data: string,
  ) {
    this.address = network.newAddress();
  }

  /** A running server with the roles of RDS. */
  static async create(network, major) {
    const server = new Server(network, major, (await newServer(major)).data);
    await server.start();
    await server.sql(ROLES);
    const rights = readFileSync(join(__dirname, 'master-rights.sql'), 'utf8');
    for (const database of ['template1', 'postgres']) await server.sql(rights, database);
    return server;
  }

  get bin() {
    return binOf(`postgresql-${this.major}`);
  }

  get log() {
    return readFileSync(join(this.folder, 'log'), 'utf8');
  }

  /** Runs SQL as rdsadmin, the superuser, whom no read-only default and no switchover stops. */
  sql(text, database = 'postgres', values = undefined) {
    const options = '-c default_transaction_read_only=off';
    return queryOnce({ host: this.folder, port: this.network.port, user: 'rdsadmin', database, options }, text, values);
  }

  async databases() {
    return (await this.sql('SELECT datname FROM pg_database WHERE NOT datistemplate')).map(({ datname }) => datname);
  }

  async start() {
    if (this.isRunning) return;
    this.#writeConfiguration();
    await this.#control('-o', `-c config_file=${this.folder}/rds.conf`, 'start');
    this.isRunning = true;
  }

  async stop(mode = 'fast') {
    if (!this.isRunning) return;
    this.isRunning = false;
    await this.#control('-m', mode, 'stop');
  }

  /** Ends the server without a checkpoint, and lets it recover. */
  async crash() {
    await this.stop('immediate');
    await this.start();
  }

  /** A running server takes the dynamic settings at once, and the static ones when it next starts. */
  async configure(settings) {
    if (JSON.stringify(settings) === JSON.stringify(this.#settings)) return;
    this.#settings = settings;
    await this.#reload();
  }

  /** Ends every user's session, and lets no user in until `open`. Replication by RDS goes on. */
  async close() {
    this.#isClosed = true;
    await this.#reload();
    const endSessions = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE client_addr IS NOT NULL AND usename IS DISTINCT FROM 'rdsrepladmin'`;
    await until('sessions to end', async () => (await this.sql(endSessions)).length === 0);
  }

  async open() {
    this.#isClosed = false;
    await this.#reload();
  }

  /** Runs pg_upgrade, and leaves the server running. */
  async upgradeTo(major) {
    const { target, succeeded, output } = await upgrade(this, major);
    if (!succeeded) throw new Error(`The model upgraded a database that pg_upgrade refuses:\n${output}`);
    Object.assign(this, { major, data: target.data });
    await this.start();
    // From 16, CREATEROLE alone no longer lets the master user alter the roles that it made before.
    if (major >= 16) {
      await this.#runEach(`SELECT format('GRANT %I TO rds_superuser WITH ADMIN TRUE, INHERIT FALSE, SET FALSE', rolname)
        FROM pg_roles WHERE rolname !~ '^(pg_|rds)' AND NOT pg_has_role(oid, 'rds_superuser', 'MEMBER')`);
    }
  }

  /** On RDS, membership of rds_replication stands for the attribute REPLICATION. */
  honourReplicationGrants() {
    return this.#runEach(`SELECT format('ALTER ROLE %I REPLICATION', rolname) FROM pg_roles
      WHERE rolcanlogin AND NOT rolreplication AND NOT rolsuper AND pg_has_role(oid, 'rds_replication', 'USAGE')`);
  }

  /** A stopped physical copy, which recovers to the moment of the copy when it starts. */
  async copy() {
    const data = join(serverFolder(), 'data');
    const source = ['-h', this.folder, '-p', `${this.network.port}`, '-U', 'rdsadmin'];
    await succeed(join(this.bin, 'pg_basebackup'), [...source, '-D', data, '-c', 'fast', '-N'], { cwd: '/', ...owner });
    writeFileSync(join(data, 'recovery.signal'), '');
    const copy = new Server(this.network, this.major, data);
    await copy.configure({ ...this.#settings, restore_command: 'false' });
    return copy;
  }

  async #runEach(statements) {
    for (const { format } of await this.sql(statements)) await this.sql(format);
  }

  #control(...args) {
    const options = { cwd: this.folder, env: { ...this.network.env, HOME: this.folder }, ...owner };
    return succeed(join(this.bin, 'pg_ctl'), ['-D', this.data, '-l', 'log', '-w', ...args], options);
  }

  async #reload() {
    if (!this.isRunning) return;
    this.#writeConfiguration();
    const loadedAt = async () => (await this.sql('SELECT pg_conf_load_time()::text AS at'))[0].at;
    const before = await loadedAt();
    await this.sql('SELECT pg_reload_conf()');
    await until('the settings to be read', async () => (await loadedAt()) !== before);
  }

  #writeConfiguration() {
    const { folder, network } = this;
    const settings = {
      shared_preload_libraries: 'pg_stat_statements',
      password_encryption: 'scram-sha-256',
      max_logical_replication_workers: 8,
      max_worker_processes: 16,
      wal_retrieve_retry_interval: 100,
      ...this.#settings,
      listen_addresses: this.address,
      port: network.port,
      unix_socket_directories: folder,
      hba_file: join(folder, 'hba.conf'),
      ssl: 'on',
      ssl_cert_file: join(network.folder, 'server.crt'),
      ssl_key_file: join(network.folder, 'server.key'),
    };
    const lines = [
      `include '${this.data}/postgresql.conf'`,
      ...Object.entries(settings).map(([name, value]) => `${name} = '${String(value).replaceAll("'", "''")}'`),
    ];
    const rules = [
      'local all,replication rdsadmin trust',
      `hostssl all ${this.#isClosed ? 'rdsrepladmin' : 'all'} 127.0.0.0/8 scram-sha-256`,
    ];
    writeFileSync(join(folder, 'rds.conf'), `${lines.join('\n')}\n`, { mode: 0o644 });
    writeFileSync(join(folder, 'hba.conf'), `${rules.join('\n')}\n`, { mode: 0o644 });
  }
}
