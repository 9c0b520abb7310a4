// The workflow on the model of AWS, with real PostgreSQL servers behind the model. Simulated time stands still while
// a server changes or a container runs, and clients go on writing in real time.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Stage } from '../../../lib/rehearsal/stage';
import { hostOf } from '../../support/blue-green';
import { accessTo, secretOf } from '../../support/database-access';
import { estateOf, versions } from '../../support/estates';
import { ALLOW_ALL, templateOf } from '../../support/synth';
import { stageOf } from '../../support/workflow';
import { containerOf, runToEnd } from './containers';
import { type Network, startNetwork } from './network';
import { MASTER, queryOnce } from './server';
import { ServersOfModel } from './servers-of-model';

export const ROOT = 'shop';
const [OLD_VERSION, NEW_VERSION] = ['13.23', '17.10'];

/** The two requests that take the estate below from 13 to 17. */
export const IN_PLACE = {
  database: ROOT,
  targetVersion: '17',
  allowMajor: true,
  parameterGroups: { 'shop-13': 'shop-17' },
};
export const BLUE_GREEN = { ...IN_PLACE, strategy: 'blue-green', accept: ['logical-replication'] };

/** One instance, or with `members` one Aurora cluster, on the group `shop-13`. The group `shop-17` is its like. */
function estateFor({ port }: Network, { root = {}, parameters = {}, simulate = {} }) {
  const isCluster = root.members !== undefined;
  const engine = isCluster ? 'aurora-postgresql' : 'postgres';
  const kind = isCluster ? 'DBClusterParameterGroup' : 'DBParameterGroup';
  const Parameters = Object.entries({ 'rds.logical_replication': '1', ...parameters }).map(
    ([ParameterName, ParameterValue]) => ({ ParameterName, ParameterValue, Source: 'user', IsModifiable: true }),
  );
  const groups = [13, 17].map((major) => ({
    [`${kind}Name`]: `${ROOT}-${major}`,
    DBParameterGroupFamily: `${engine}${major}`,
    Parameters,
  }));
  const endpoint = isCluster
    ? { Endpoint: hostOf(ROOT, 'cluster-'), Port: port }
    : { Endpoint: { Address: hostOf(ROOT), Port: port } };
  const tree = { id: ROOT, engine, version: OLD_VERSION, group: `${ROOT}-13`, ...root };
  const estate = estateOf(
    { ...tree, fields: { ...endpoint, ...root.fields } },
    { ...simulate, blueGreen: { createSeconds: 100, ...simulate.blueGreen } },
    { ...versions(engine, { [OLD_VERSION]: [NEW_VERSION] }), [`${kind}s`]: groups },
  );
  for (const instance of estate.DBInstances)
    instance.Endpoint ??= { Address: hostOf(instance.DBInstanceIdentifier), Port: port };
  return { estate, host: hostOf(ROOT, isCluster ? 'cluster-' : '') };
}

export class RealDatabases {
  /** Each container that has run, with its `variables`, `exitCode` and `log`. */
  readonly launches = [];
  /** Called before each container runs. It may change the container's `command` and `variables`. */
  beforeLaunch = async (_container) => {};
  /** Called after each container has run, before the model shows its end. */
  afterLaunch = async (_launch) => {};
  readonly secrets = { [secretOf(ROOT)]: MASTER };
  readonly #servers: ServersOfModel;
  readonly #waitingTasks = [];
  readonly #wakeTimes = new Set();
  #turn = Promise.resolve();

  private constructor(
    readonly stage: Stage,
    readonly network: Network,
    /** Production's endpoint. */
    readonly host: string,
    slotsOutliveSwitchover,
  ) {
    const { model, time } = stage;
    this.#servers = new ServersOfModel(model.state.rds, network, { slotsOutliveSwitchover });
    model.state.tasks.runContainers = (task, end) => this.#waitingTasks.push({ task, end });
    const handle = model.handle.bind(model);
    model.handle = (request) =>
      time.hold(
        this.#catchUp()
          .then(() => handle(request))
          .finally(() => this.#catchUp()),
      );
  }

  /** `config` adds to the deployment's, and `stageOptions` to the stage's. For the others, see `estateFor`. */
  static async start({ config = {}, stageOptions = {}, slotsOutliveSwitchover = true, ...ofEstate } = {}) {
    const network = await startNetwork();
    const { estate, host } = estateFor(network, ofEstate);
    const databaseAccess = { [ROOT]: { ...accessTo(ROOT)[ROOT], caCertificate: network.caCertificate } };
    const template = templateOf({ ...ALLOW_ALL, blueGreen: true, databaseAccess, ...config });
    const stage = await stageOf(estate, { template, ...stageOptions });
    const real = new RealDatabases(stage, network, host, slotsOutliveSwitchover);
    try {
      await real.#servers.create();
      await real.#catchUp();
    } catch (error) {
      await real.stop();
      throw error;
    }
    return real;
  }

  /** The server that has this identifier now. */
  server(name = ROOT) {
    return this.#servers.named(name);
  }

  connection(user = MASTER, database = 'postgres', host = this.host) {
    return this.network.connection(user, database, host);
  }

  /** Runs SQL as a client would: through an endpoint, and by default as the master user on production. */
  sql(text, { user, database, host } = {}) {
    return queryOnce(this.connection(user, database, host), text);
  }

  async stop() {
    await this.#turn.catch(() => {});
    await Promise.all(this.#servers.all.map((server) => server.stop('immediate')));
    await this.network.close();
  }

  /** Brings the servers up to the model, runs what has been launched, and wakes at the model's next change. */
  #catchUp() {
    const { model, time } = this.stage;
    const { world } = model.state.rds;
    this.#turn = this.#turn.then(async () => {
      world.advanceTo(time.now);
      await this.#servers.catchUp();
      for (const { task, end } of this.#waitingTasks.splice(0)) end(await this.#run(task));
      const due = world.nextChangeAt;
      if (due === undefined || this.#wakeTimes.has(due)) return;
      this.#wakeTimes.add(due);
      time.clock.setTimeout(() => {
        this.#wakeTimes.delete(due);
        time.hold(this.#catchUp());
      }, due - time.now);
    });
    return this.#turn;
  }

  async #run(task) {
    const container = containerOf(task, this.secrets);
    await this.beforeLaunch(container);
    let result: Awaited<ReturnType<typeof runToEnd>> | undefined;
    const running = runToEnd(container, this.network).then((ended) => {
      result = ended;
    });
    while (!result) {
      await Promise.race([running, sleep(100)]);
      // A test may crash a server meanwhile. The next round then makes up for this one.
      await Promise.allSettled(this.#servers.all.map((server) => server.honourReplicationGrants()));
    }
    const launch = { ...container, ...result };
    this.launches.push(launch);
    await this.afterLaunch(launch);
    return { exitCodes: { [container.name]: launch.exitCode }, log: launch.log };
  }
}
