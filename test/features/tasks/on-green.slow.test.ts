import { answerQuestion, questions } from '../../support/approvals';
import { ECS, NOW } from '../../support/estates';
import { endingOf } from '../../support/workflow';
import { byHand, deploymentId, done, PAIR, setUp, switchovers } from '../blue-green/stage';

const onGreen = { name: 'smoke', taskDefinition: 'analyze:1', when: 'before-switchover', hostVariable: 'HOST' };
const SMOKE = { ecs: ECS, tasks: [onGreen] };
const APPROVAL = { approval: { before: 'switchover' } };
const launches = (stage) => done(stage).filter((change) => change.startsWith('run '));
const approve = (stage, index) => answerQuestion(stage, { approved: true, by: `approver ${index}` }, index);

/** A rollout that waits for approval while its green is deleted, and another rollout makes a new one and is aborted. */
async function withGreenReplaced(fields, simulate = {}) {
  const { stage, request, until } = await setUp(PAIR, {}, { ...fields, ...APPROVAL }, simulate);
  const first = stage.start(request);
  await until(() => questions(stage).length === 1);
  await byHand(stage, 'DeleteBlueGreenDeployment', { ...(await deploymentId(stage)), DeleteTarget: 'true' });
  await stage.time.runFor(3600);
  const second = stage.start({ ...request, tasks: [] });
  await until(() => questions(stage).length === 2);
  stage.engine.stop(second);
  await approve(stage, 0);
  return { stage, first, until };
}

test('a green that replaced the tested one is tested, and is not switched to if it fails', async () => {
  const tasks = { analyze: [{ seconds: 10 }, { seconds: 10, exitCodes: { app: 1 } }] };
  const { stage, first } = await withGreenReplaced(SMOKE, { tasks });

  expect(endingOf(await stage.finish(first)).error).toBe('TaskFailed');
  expect([launches(stage).length, switchovers(stage)]).toEqual([2, []]);
});

test.each([
  ['with a test', SMOKE, 2],
  ['with no task', {}, 0],
])('a green that replaced the approved one, %s, is put to the approver again', async (_, fields, runs) => {
  const { stage, first, until } = await withGreenReplaced(fields);
  await until(() => questions(stage).length === 3);
  expect([launches(stage).length, switchovers(stage)]).toEqual([runs, []]);

  await approve(stage, 2);
  const { result } = endingOf(await stage.finish(first));
  expect([result.approval.by, result.summary.includes('Ran smoke')]).toEqual(['approver 2', runs > 0]);
});

test('a result does not claim a test of another green than the one that someone else switched to', async () => {
  const { stage, request, until, run } = await setUp(PAIR, {}, { ...SMOKE, ...APPROVAL });
  const first = stage.start(request);
  await until(() => questions(stage).length === 1);
  await byHand(stage, 'DeleteBlueGreenDeployment', { ...(await deploymentId(stage)), DeleteTarget: 'true' });
  await stage.time.runFor(3600);
  expect((await run({ ...request, tasks: [], approval: undefined })).status).toBe('SUCCEEDED');
  await approve(stage, 0);
  const { result } = endingOf(await stage.finish(first));

  expect([result.tasks[0].status, result.summary.includes('Ran'), launches(stage).length]).toEqual([
    'skipped',
    false,
    1,
  ]);
  expect(result.summary).toBe('Made no switchover, because app no longer needed one.');
});

test('a result keeps the test of a green that is no longer needed, and says that green is left', async () => {
  const instanceClass = 'db.m6g.4xlarge';
  const fields = { ...SMOKE, ...APPROVAL, targetVersion: undefined, allowMajor: undefined, parameterGroups: undefined };
  const { stage, request, until } = await setUp({ id: 'app' }, {}, { ...fields, instanceClass });
  const first = stage.start(request);
  await until(() => questions(stage).length === 1);
  const resize = { DBInstanceIdentifier: 'app', DBInstanceClass: instanceClass, ApplyImmediately: 'true' };
  await byHand(stage, 'ModifyDBInstance', resize);
  await stage.time.runFor(3600);
  await approve(stage, 0);
  const { result } = endingOf(await stage.finish(first));

  expect([result.tasks[0].status, launches(stage).length, switchovers(stage)]).toEqual(['succeeded', 1, []]);
  expect(result.summary).toBe('Ran smoke. Made no switchover, because app no longer needed one.');
  expect(result.warnings).toEqual([expect.stringContaining('the green databases of rds-rollout-app-')]);
});

test('a schedule runs the guards and no migration, and a test for green never runs on production', async () => {
  const precheck = { name: 'precheck', taskDefinition: 'precheck:1', when: 'before-upgrade' };
  const tasks = [precheck, onGreen, { name: 'migrate', taskDefinition: 'migrate:1' }];
  const { stage, request, run } = await setUp(PAIR, {}, { ecs: ECS, tasks });

  expect((await run({ ...request, schedule: { arn: 'weekly', time: NOW } })).result.summary).toContain(
    'Ran precheck and smoke',
  );
  expect((await run({ ...request, force: ['smoke'] })).result.tasks[1].why).toContain('only on green');
  expect(launches(stage)).toEqual(['run precheck:1', 'run analyze:1', 'run migrate:1']);
});
