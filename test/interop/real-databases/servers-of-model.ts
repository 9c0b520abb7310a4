// Keeps a real server in the state that the model gives each primary and cluster. Replicas and restores get none.
import { Cluster } from '../../../lib/rehearsal/model/rds/database';
import type { Rds } from '../../../lib/rehearsal/model/rds/rds';
import { dropSlots, followBlue, type Replication } from './green';
import type { Network } from './network';
import { Server } from './server';

const DOWN = ['upgrading', 'rebooting', 'renaming', 'stopped', 'deleting'];

const majorOf = ({ version }) => Number.parseInt(version, 10);
const writerOf = (database) => (database instanceof Cluster ? database.writer : database);
const hostOf = ({ data: { Endpoint } }) => Endpoint?.Address ?? Endpoint;
const isDown = (database) => [database, writerOf(database)].some((part) => DOWN.includes(part?.status));

export class ServersOfModel {
  readonly #servers = new Map<object, Server>();
  /** The groups with which each server last started. A group that is attached later waits for a reboot. */
  readonly #groups = new Map();
  readonly #replications = new Map<object, Replication>();

  constructor(
    private readonly rds: Rds,
    private readonly network: Network,
    private readonly options: { slotsOutliveSwitchover: boolean },
  ) {}

  get all() {
    return [...this.#servers.values()];
  }

  get #databases() {
    return [...this.rds.clusters.all, ...this.rds.instances.all];
  }

  named(name) {
    const server = this.#servers.get(this.#databases.find((database) => database.name === name));
    if (!server) throw new Error(`No real server has the name ${name}.`);
    return server;
  }

  /** Gives the estate's own databases their servers. */
  async create() {
    for (const database of this.#databases.filter(({ source, cluster }) => !source && !cluster)) {
      const server = await Server.create(this.network, majorOf(database));
      this.#servers.set(database, server);
      await server.stop();
    }
  }

  async catchUp() {
    for (const deployment of this.rds.deployments) await this.#createGreen(deployment);
    const switched = [];
    for (const [deployment, replication] of this.#replications)
      if (await this.#followDeployment(deployment, replication)) switched.push(replication);
    for (const [database, server] of this.#servers) await this.#followDatabase(database, server);
    this.#route();
    for (const replication of switched) await replication.letUsersIn();
  }

  async #createGreen(deployment) {
    const { blue, green, data, isLogical } = deployment;
    if (data.Status !== 'AVAILABLE' || !green || this.#servers.has(green)) return;
    if (!isLogical || majorOf(blue) === majorOf(green)) throw new Error('Only a major gets a real green.');
    const keep = (server) => this.#servers.set(green, server);
    this.#replications.set(deployment, await followBlue(this.#servers.get(blue), hostOf(blue), majorOf(green), keep));
    await this.#servers.get(green).stop();
  }

  /** Gives true once a switchover has ended, whether it completed or was rolled back. */
  async #followDeployment(deployment, replication: Replication) {
    const { Status } = deployment.data;
    const isComplete = Status === 'SWITCHOVER_COMPLETED';
    if ((isComplete || Status === 'SWITCHOVER_IN_PROGRESS') && !replication.isSwitching)
      await replication.beginSwitchover();
    if (isComplete || Status === 'DELETING') {
      await replication.end();
      this.#replications.delete(deployment);
    }
    if (isComplete && !this.options.slotsOutliveSwitchover) await dropSlots(replication.green, '');
    return replication.isSwitching && Status !== 'SWITCHOVER_IN_PROGRESS';
  }

  async #followDatabase(database, server: Server) {
    if (database.status === 'upgrading' && server.isRunning) await requireNoSlot(database, server);
    if (isDown(database) || !this.#databases.includes(database)) return server.stop();
    if (!server.isRunning) this.#groups.set(server, this.#groupsOf(database));
    const isGreen = [...this.#replications.values()].some(({ green }) => green === server);
    await server.configure({
      ...settingsIn(this.#groups.get(server)),
      ...((database.isReadOnly || isGreen) && { default_transaction_read_only: 'on' }),
    });
    if (server.major !== majorOf(database)) await server.upgradeTo(majorOf(database));
    await server.start();
  }

  #groupsOf(database) {
    const find = (groups, wanted) => groups.at(database).filter(({ name }) => name === wanted);
    return [
      ...find(this.rds.clusterGroups, database.data.DBClusterParameterGroup),
      ...find(this.rds.parameterGroups, writerOf(database)?.parameterGroup),
    ];
  }

  #route() {
    const routes = [...this.#servers]
      .filter(([database]) => this.#databases.includes(database))
      .flatMap(([database, { address }]) =>
        [database, writerOf(database) ?? database].map((part) => [hostOf(part), address]),
      );
    this.network.route(new Map(routes.filter(([host]) => host)));
  }
}

/** RDS refuses a major while a logical slot exists, which pg_upgrade before 17 would silently lose. */
async function requireNoSlot({ name, upgradingTo }, server: Server) {
  if (majorOf({ version: upgradingTo }) === server.major) return;
  const slots = await server.sql("SELECT slot_name FROM pg_replication_slots WHERE slot_type = 'logical'");
  if (slots.length > 0) throw new Error(`The model upgraded ${name}, which has the slot ${slots[0].slot_name}.`);
}

/** The values that someone has set. A formula depends on the instance class, and is left out. */
function settingsIn(groups) {
  const rows = groups
    .flatMap(({ parameters = [] }) => parameters)
    .filter(({ Source, ParameterValue }) => Source === 'user' && ParameterValue?.includes('{') === false);
  const { 'rds.logical_replication': isLogical, ...settings } = Object.fromEntries(
    rows.map(({ ParameterName, ParameterValue }) => [ParameterName, ParameterValue]),
  );
  return { ...settings, wal_level: isLogical === '1' ? 'logical' : 'replica' };
}
