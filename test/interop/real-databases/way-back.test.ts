// reversibleHours and rollBack through the workflow, from PostgreSQL 13 to 17 and back, on servers that take writes.
import { variablesOf } from '../../support/database-access';
import { endingOf, runOn } from '../../support/workflow';
import { BLUE_GREEN, RealDatabases, ROOT } from './harness';
import { EVERY_WRITE, killedBefore, linkCommand, linkLeftovers, UNIQUE_VIOLATION } from './link';
import type { Server } from './server';
import { APP, Writers } from './writers';

const UPGRADE = { ...BLUE_GREEN, reversibleHours: 24, scripts: [] };
const ROLL_BACK = { database: ROOT, rollBack: true };
const SUCCEEDED = { cause: undefined, status: 'SUCCEEDED' };

// A test starts hundreds of processes, each of which waits for its turn on a busy machine.
jest.setTimeout(900_000);

let real: RealDatabases;
let writers: Writers;
let blue: Server;

async function start(options) {
  const parameters = { max_slot_wal_keep_size: '1024' };
  real = await RealDatabases.start({ config: { rollbacks: true }, parameters, ...options });
  blue = real.server();
  writers = await Writers.start(real, { pauseMs: 150 });
  // So that writes fall between any two scripts, unless the writers are shut out.
  real.beforeLaunch = async ({ variables }) => {
    if (['link-start', 'link-go-back'].includes(variables.ROLLOUT_SCRIPT)) await writers.haveWritten();
  };
}
afterEach(async () => {
  await writers?.stop();
  await real?.stop();
});

/** The name of a call that launches one of the link's scripts or changes something in RDS. */
function stepOf({ action, input, error }) {
  if (error) return undefined;
  if (action === 'ecs:RunTask') return /^link-(?!watch).*/.exec(variablesOf(input).ROLLOUT_SCRIPT)?.[0];
  if (!/^rds:(Create|Switchover|Delete|Modify|Reboot)/.test(action)) return undefined;
  const renamed = input.NewDBInstanceIdentifier ?? input.NewDBClusterIdentifier;
  return renamed ? `rename ${input.DBInstanceIdentifier ?? input.DBClusterIdentifier}` : action.slice('rds:'.length);
}

/** Aborts the request the first time that it takes each step but those `spared`, and starts it again until it ends. */
async function runAbortedAtEachStep(request, spared = []) {
  const { stage } = real;
  const from = stage.model.calls.length;
  const aborted = [];
  const isNew = (step) => step && !aborted.includes(step) && !spared.includes(step);
  const newSteps = () => stage.model.calls.slice(from).map(stepOf).filter(isNew);
  for (;;) {
    const execution = stage.start(request);
    await stage.time.runUntil(() => execution.status !== 'RUNNING' || newSteps().length > 0);
    if (execution.status !== 'RUNNING') return { ...endingOf(execution), aborted };
    aborted.push(...new Set(newSteps()));
    stage.engine.stop(execution);
  }
}

const hasRun = (script) => real.launches.some(({ variables }) => variables.ROLLOUT_SCRIPT === script);

async function abortRollbackAfterItsScript() {
  const { stage } = real;
  const execution = stage.start(ROLL_BACK);
  await stage.time.runUntil(() => hasRun('link-go-back') || execution.status !== 'RUNNING');
  expect(endingOf(execution)).toMatchObject({ cause: undefined, status: 'RUNNING' });
  stage.engine.stop(execution);
  await expect(real.sql('SELECT', { user: APP })).rejects.toThrow('not permitted to log in');
  // Nobody starts a request. The link's watch must let the writers in.
  await stage.time.runUntil(() => hasRun('link-lift-fence'));
  await writers.haveWritten();
}

/** Production is on this major, takes writes and has each acknowledged one once, and no server has anything of the link. */
async function expectEveryWriteOn(major, green: Server) {
  await real.stage.time.runUntil(() => real.stage.engine.isIdle);
  await writers.haveWritten();
  expect(await writers.audit()).toMatchObject(EVERY_WRITE);
  expect(writers.failures).not.toHaveProperty(UNIQUE_VIOLATION);
  expect(real.server().major).toBe(major);
  expect([await linkLeftovers(blue), await linkLeftovers(green)]).toEqual([[], []]);
  // The writers begin with READ WRITE, so they would not notice a read-only default.
  await real.sql('DELETE FROM sale', { user: APP, database: 'shop' });
}

test('an instance goes to 17 and back with every write, through a crash of either server and an abort at each step', async () => {
  await start();
  const upgraded = await runAbortedAtEachStep(UPGRADE);
  expect(upgraded).toMatchObject(SUCCEEDED);
  expect(upgraded.aborted).toEqual(
    expect.arrayContaining(['link-check', 'link-arm', 'SwitchoverBlueGreenDeployment', 'link-start']),
  );
  const green = real.server();
  for (const server of [green, blue]) {
    await server.crash();
    await writers.haveWritten();
  }

  const { beforeLaunch } = real;
  real.beforeLaunch = async (container) => {
    if (container.variables.ROLLOUT_SCRIPT === 'link-go-back' && !hasRun('link-go-back'))
      container.command = linkCommand(killedBefore('for_each_database copy_sequences'));
    await beforeLaunch(container);
  };
  await abortRollbackAfterItsScript();
  // The last test has the abort that follows a link-go-back which succeeded.
  const back = await runAbortedAtEachStep(ROLL_BACK, ['link-go-back']);

  expect(back).toMatchObject(SUCCEEDED);
  expect(back.aborted).toEqual(expect.arrayContaining(['rename shop', 'rename shop-old1']));
  await expectEveryWriteOn(13, green);
});

test('an Aurora cluster goes to 17 and back with every write', async () => {
  await start({ root: { members: 1 } });
  expect(await runOn(real.stage, UPGRADE)).toMatchObject(SUCCEEDED);
  const green = real.server();

  const back = await runOn(real.stage, ROLL_BACK);

  expect(back).toMatchObject({ ...SUCCEEDED, result: { rollback: { keepsEveryWrite: true } } });
  await expectEveryWriteOn(13, green);
});

const REFUSED = { error: 'PreflightFailed', cause: expect.stringContaining('lose-writes') };

test('if the switchover drops the slots, the rollout says so, and the rollback refuses', async () => {
  await start({ slotsOutliveSwitchover: false });

  const upgraded = await runOn(real.stage, UPGRADE);

  expect(upgraded).toMatchObject(SUCCEEDED);
  expect(upgraded.result.warnings.join()).toMatch(/no lossless way back.*slot \w+ is gone/s);
  expect(await runOn(real.stage, ROLL_BACK)).toMatchObject(REFUSED);
  await expectEveryWriteOn(17, real.server());
});

test('after an abort between the proof and the renames, production takes writes again, and the rollback refuses', async () => {
  await start();
  expect(await runOn(real.stage, UPGRADE)).toMatchObject(SUCCEEDED);

  await abortRollbackAfterItsScript();

  expect(await runOn(real.stage, ROLL_BACK)).toMatchObject(REFUSED);
  await expectEveryWriteOn(17, real.server());
});
