// PostgreSQL 13 to 17 with databaseAccess: the workflow and its scripts together, on real servers that take writes.
import { story } from '../../support/database-access';
import { runOn } from '../../support/workflow';
import { BLUE_GREEN, IN_PLACE, RealDatabases, ROOT } from './harness';
import { APP, Writers } from './writers';

const AS_APP = { user: APP, database: 'shop' };
const UNIQUE_VIOLATION = '23505';

let real: RealDatabases;
let writers: Writers;

async function start(options) {
  real = await RealDatabases.start(options);
  await real.server().sql('CREATE EXTENSION pg_stat_statements');
  writers = await Writers.start(real);
}
afterEach(async () => {
  await writers?.stop();
  await real?.stop();
});

const productionMajor = async () =>
  (await real.sql("SELECT current_setting('server_version_num')::int / 10000 AS major"))[0].major;

async function expectUpgradedWithEveryWrite(how) {
  await writers.haveWritten();
  const audit = await writers.audit();
  expect(audit).toMatchObject({ lost: 0, doubled: 0, wrongTotals: 0 });
  expect(writers.failures).not.toHaveProperty(UNIQUE_VIOLATION);
  expect(writers.longestOutageMs).toBeGreaterThan(0);
  expect(await productionMajor()).toBe(17);
  for (const database of writers.databases) {
    const analyzed = "SELECT DISTINCT tablename FROM pg_stats WHERE schemaname = 'public' ORDER BY 1";
    expect((await real.sql(analyzed, { database })).map(({ tablename }) => tablename)).toEqual([
      'audit',
      'sale',
      'total',
    ]);
  }
  const seconds = (writers.longestOutageMs / 1000).toFixed(1);
  process.stdout.write(
    `${how}: writes failed for ${seconds} s, and none of ${audit.acknowledged} acknowledged was lost.\n`,
  );
}

test('in place, a view that pg_upgrade cannot restore stops the rollout before any outage', async () => {
  await start();
  await real.sql('CREATE VIEW backup_state AS SELECT pg_is_in_backup()', AS_APP);

  const stopped = await runOn(real.stage, IN_PLACE);

  expect(stopped).toMatchObject({ error: 'TaskFailed', cause: expect.stringMatching(/backup_state.*pg_is_in_backup/) });
  expect([await productionMajor(), writers.failures]).toEqual([13, {}]);

  await real.sql('DROP VIEW backup_state', AS_APP);
  const finished = await runOn(real.stage, IN_PLACE);

  expect(finished).toMatchObject({ status: 'SUCCEEDED' });
  expect(story(real.stage)).toEqual(['precheck on shop', 'precheck on shop', 'upgrade to 17.10', 'analyze on shop']);
  await expectUpgradedWithEveryWrite('In place');
});

test('by blue/green, a query that fails on green stops the switchover until it is excused', async () => {
  await start();
  const query = 'SELECT checkpoints_timed FROM pg_stat_bgwriter';
  await real.sql(query, AS_APP);

  const stopped = await runOn(real.stage, BLUE_GREEN);

  expect(stopped).toMatchObject({
    error: 'TaskFailed',
    cause: expect.stringMatching(/role app in database shop .*42703/),
  });
  expect(stopped.cause).toContain('7 of 7 recorded statements were checked, with 100% of their time');
  expect(stopped.cause).not.toContain('checkpoints_timed');
  expect([await productionMajor(), writers.failures]).toEqual([13, {}]);

  const [, id] = /query (-?\d+)/.exec(stopped.cause);
  const finished = await runOn(real.stage, { ...BLUE_GREEN, excusedQueries: [id] });

  expect(finished).toMatchObject({ status: 'SUCCEEDED' });
  expect(story(real.stage)).toEqual([
    'precheck on shop',
    'createbluegreen',
    'analyze on green',
    'check-queries on green',
    'check-queries on green',
    'precheck on shop before-switchover',
    'switchover',
  ]);
  await expectUpgradedWithEveryWrite('Blue/green');
  await expect(real.sql(query, AS_APP)).rejects.toMatchObject({ code: '42703' });
  const onOldBlue = { ...AS_APP, host: real.host.replace(ROOT, `${ROOT}-old1`) };
  await expect(real.sql('DELETE FROM sale', onOldBlue)).rejects.toThrow('read-only transaction');
  // Old blue lacks the writes since the switchover, which shows that the audit can fail.
  expect((await writers.audit(real.server(`${ROOT}-old1`))).lost).toBeGreaterThan(0);
});
