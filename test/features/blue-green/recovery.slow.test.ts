import { blueGreenCase } from '../../support/blue-green';
import { versions } from '../../support/estates';
import { callsOf, endingOf, groupsIn, runOn, stageOf } from '../../support/workflow';
import { byHand, deploymentId, done, PAIR, setUp, switchovers } from './stage';

const WINDOW = { window: { weekly: 'mon:14:00-mon:15:00', timeZone: 'UTC' } };
const CARRYING = { parameterGroups: undefined, carryParameters: true };

async function abortOn(action, { stage, until }, request) {
  const execution = stage.start(request);
  await until(() => callsOf(stage, action).length > 0);
  stage.engine.stop(execution);
  await stage.time.runFor(3600);
}

const setOnBlue = (stage, name, value) =>
  byHand(stage, 'ModifyDBParameterGroup', {
    DBParameterGroupName: 'own',
    'Parameters.Parameter.1.ParameterName': name,
    'Parameters.Parameter.1.ParameterValue': value,
    'Parameters.Parameter.1.ApplyMethod': 'immediate',
  });

test('a request that was already queued does not retry a switchover that rolled back', async () => {
  const { stage, request, run } = await setUp(PAIR, { switchovers: [{ outcome: 'rolls-back' }, {}] });
  stage.start(request);
  await stage.time.runFor(10);

  expect((await run({ ...request, lockTimeoutMinutes: 60 })).cause).toMatch(/was rolled back/);
  expect(switchovers(stage)).toHaveLength(1);
  expect((await run()).status).toBe('SUCCEEDED');
});

test('a restart adopts green although RDS has released a newer minor since', async () => {
  const { estate, request } = blueGreenCase({ id: 'app' }, {}, { versions: { '17.11': { hiddenSeconds: 1000 } } });
  const stage = await stageOf({ ...estate, ...versions('postgres', { '16.13': ['17.10', '17.11'] }) });
  const open = { ...request, targetVersion: '17' };
  await abortOn('rds:CreateBlueGreenDeployment', { stage, until: (isThere) => stage.time.runUntil(isThere) }, open);
  const { cause, result } = await runOn(stage, open);

  expect(cause).toBeUndefined();
  expect(result.engineVersion).toBe('17.10');
  expect(result.warnings).toContainEqual(expect.stringMatching(/17.11 was passed over/));
});

test('a restart after the switchover of a PostgreSQL major still advises ANALYZE', async () => {
  const rollout = await setUp(PAIR);
  await abortOn('rds:SwitchoverBlueGreenDeployment', rollout, rollout.request);

  expect((await rollout.run()).result.warnings).toContainEqual(expect.stringMatching(/Run ANALYZE/));
});

test("a rollout that sees an earlier one's switchover through goes on to its own", async () => {
  const rollout = await setUp({ id: 'app' });
  await abortOn('rds:SwitchoverBlueGreenDeployment', rollout, { ...rollout.request, targetVersion: '16.15' });
  const { cause, result } = await rollout.run();

  expect(cause).toBeUndefined();
  expect(result).toMatchObject({ engineVersion: '17.11', blueGreen: { kept: ['app-old2'] } });
});

test('a deployment that was given up does not hold up a database that is later restored under the name', async () => {
  const { stage, request, run } = await setUp({ id: 'app' }, { outcome: 'replication-degraded' });
  expect((await run()).error).toBe('BlueGreenFailed');
  for (const [action, fields] of [
    ['DeleteBlueGreenDeployment', { ...(await deploymentId(stage)), DeleteTarget: true }],
    ['ModifyDBInstance', { DBInstanceIdentifier: 'app', NewDBInstanceIdentifier: 'aside', ApplyImmediately: true }],
    [
      'RestoreDBInstanceToPointInTime',
      { SourceDBInstanceIdentifier: 'aside', TargetDBInstanceIdentifier: 'app', UseLatestRestorableTime: true },
    ],
  ]) {
    await byHand(stage, action, fields);
    await stage.time.runFor(1800);
  }
  const { cause, result } = await run({ ...request, strategy: 'in-place', targetVersion: '16.15' });

  expect([cause, result?.blueGreen]).toEqual([undefined, undefined]);
});

test('the cause does not say that a green which someone has deleted is billed', async () => {
  const { stage, request } = await setUp(PAIR, {}, WINDOW);
  const execution = stage.start(request);
  await stage.time.runFor(3600);
  await byHand(stage, 'DeleteBlueGreenDeployment', { ...(await deploymentId(stage)), DeleteTarget: true });

  expect(endingOf(await stage.finish(execution)).cause).toMatch(/^(?!.*billed).*was deleted/s);
});

test('a carried group that is only half made is judged by the settings that it will have', async () => {
  const rollout = await setUp({ id: 'app', engine: 'mysql' }, {}, CARRYING, {}, { lower_case_table_names: '1' });
  await abortOn('rds:CreateDBParameterGroup', rollout, rollout.request);
  expect(done(rollout.stage)).toEqual(['create group']);

  expect((await rollout.run()).cause).toBeUndefined();
});

test('a setting that changes on blue while green waits for the window is carried to green', async () => {
  const root = { id: 'app', replicas: [{ id: 'read', group: 'own' }] };
  const { stage, request } = await setUp(root, {}, { ...CARRYING, ...WINDOW }, {}, { work_mem: '4096' });
  const execution = stage.start(request);
  await stage.time.runFor(3600);
  await setOnBlue(stage, 'work_mem', '8192');

  expect(endingOf(await stage.finish(execution)).cause).toBeUndefined();
  const [, second] = callsOf(stage, 'rds:CreateDBParameterGroup').map(({ input }) => input.DBParameterGroupName);
  expect(groupsIn(stage)).toMatchObject({ app: `${second} in-sync`, read: `${second} in-sync` });
});
