// What tests rely on of the servers behind the model. The tests share one pair of servers, and follow one another.
import { runOn } from '../../support/workflow';
import { runToEnd } from './containers';
import { BLUE_GREEN, RealDatabases, ROOT } from './harness';
import { MASTER, until } from './server';
import { APP, Writers } from './writers';

const OLD_BLUE = `${ROOT}-old1`;
let real: RealDatabases;
let writers: Writers;

const setting = async (name) => (await real.sql(`SELECT current_setting('${name}') AS value`))[0].value;
const oldBlueHost = () => real.host.replace(ROOT, OLD_BLUE);

/** Runs SQL as the master user in a container, in the database `shop`. */
async function psql(host, statements, env = {}) {
  const variables = {
    PGHOST: host,
    PGPORT: `${real.network.port}`,
    PGUSER: MASTER.username,
    PGPASSWORD: MASTER.password,
    PGDATABASE: 'shop',
    PGOPTIONS: '-c default_transaction_read_only=off',
    ...env,
  };
  const command = ['psql', '-XqAt', '--set=ON_ERROR_STOP=1', ...statements.flatMap((text) => ['-c', text])];
  return runToEnd({ command, variables }, real.network);
}

// Inside a describe, the servers stop before their folders are removed.
describe('blue and green', () => {
  beforeAll(async () => {
    real = await RealDatabases.start({
      config: { rollbacks: true },
      parameters: { max_slot_wal_keep_size: '1024' },
      simulate: { blueGreen: { switchovers: [{ outcome: 'rolls-back' }, {}] } },
    });
    writers = await Writers.start(real, { databases: ['shop'] });
  });
  afterAll(async () => {
    await writers?.stop();
    await real?.stop();
  });

  test('a switchover that is rolled back lets users in again, and a crash of either server loses nothing', async () => {
    const request = { ...BLUE_GREEN, scripts: [] };
    expect(await runOn(real.stage, request)).toMatchObject({ status: 'FAILED' });
    await writers.haveWritten();
    const green = real.server(real.stage.model.state.rds.deployments[0].green.name);
    await Promise.all([real.server().crash(), green.crash()]);
    await writers.haveWritten();
    await green.sql("SELECT pg_create_logical_replication_slot('own', 'pgoutput')");

    expect(await runOn(real.stage, request)).toMatchObject({ status: 'SUCCEEDED' });

    await writers.haveWritten();
    expect(await writers.audit()).toMatchObject({ lost: 0, doubled: 0, wrongTotals: 0 });
    expect(real.server()).toBe(green);
    expect(await green.sql('SELECT slot_name FROM pg_replication_slots')).toEqual([{ slot_name: 'own' }]);
    expect(await setting('max_slot_wal_keep_size')).toBe('1GB');
  });

  test('the master user is no superuser, but can make old blue follow production by its endpoint', async () => {
    const source = `host=${real.host} port=${real.network.port} dbname=shop user=link password=link sslmode=require`;
    const isSuperuser = 'SELECT rolsuper FROM pg_roles WHERE rolname = current_user';

    const published = await psql(real.host, [
      "CREATE ROLE link LOGIN PASSWORD 'link' IN ROLE rds_replication",
      'ALTER ROLE app NOLOGIN',
      'ALTER ROLE app LOGIN',
      'CREATE PUBLICATION back FOR ALL TABLES',
      "SELECT slot_name FROM pg_create_logical_replication_slot('back', 'pgoutput')",
      isSuperuser,
    ]);
    await real.server().honourReplicationGrants();
    const subscribed = await psql(oldBlueHost(), [
      `CREATE SUBSCRIPTION back CONNECTION '${source}' PUBLICATION back WITH (create_slot = false, copy_data = false, enabled = false)`,
      "SELECT pg_replication_origin_advance('pg_' || (SELECT subid FROM pg_stat_subscription WHERE subname = 'back'), '0/1')",
      'ALTER SUBSCRIPTION back ENABLE',
      isSuperuser,
    ]);

    expect([published, subscribed]).toEqual([
      { exitCode: 0, log: ['back', 'f'] },
      { exitCode: 0, log: ['f'] },
    ]);
    await real.sql("INSERT INTO audit VALUES ('back')", { user: APP, database: 'shop' });
    const rowsOnOldBlue = () => real.server(OLD_BLUE).sql("SELECT FROM audit WHERE token = 'back'", 'shop');
    await until('the row to reach old blue', async () => (await rowsOnOldBlue()).length > 0);
    expect(await psql(oldBlueHost(), ['DROP SUBSCRIPTION back'])).toMatchObject({ exitCode: 0 });
  });

  test('going back moves the endpoint, and its parameter and reboot let old blue take writes', async () => {
    const oldBlue = real.server(OLD_BLUE);

    const ending = await runOn(real.stage, { database: ROOT, rollBack: true, accept: ['lose-writes'] });

    expect(ending).toMatchObject({ status: 'SUCCEEDED' });
    expect(real.server()).toBe(oldBlue);
    const asApp = { PGUSER: APP.username, PGPASSWORD: APP.password, PGOPTIONS: '' };
    const write = ["INSERT INTO audit VALUES ('again')", "SELECT current_setting('server_version_num')::int / 10000"];
    expect(await psql(real.host, write, asApp)).toEqual({ exitCode: 0, log: ['13'] });
    expect(await psql(oldBlueHost(), ['SELECT 1'])).toMatchObject({ exitCode: 2 });
  });
});
