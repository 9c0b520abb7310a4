// What is said of a blue/green rollout that made no switchover, or did not see the end of it.

import { byHand, deploymentId, switchovers } from '../features/blue-green/stage';
import { answerQuestion, questions } from '../support/approvals';
import { blueGreenCase, GREEN_TASKS } from '../support/blue-green';
import { ACCOUNT, REGION } from '../support/estates';
import { endingOf, runOn } from '../support/workflow';
import { served } from './harness';

const APPROVAL = { approval: { before: 'switchover' } };
const SAME_MAJOR = {
  targetVersion: undefined,
  allowMajor: undefined,
  parameterGroups: undefined,
  optionGroups: undefined,
};
const MINOR = { ...SAME_MAJOR, targetVersion: '16.15' };
const RESIZE = { ...SAME_MAJOR, instanceClass: 'db.m6g.4xlarge' };
const AFTER_SWITCHOVER = 'reaches back only to the creation of green';

async function started(fields, { blueGreen = {}, simulate = {} } = {}) {
  const { estate, request } = blueGreenCase({ id: 'app' }, { createSeconds: 20, ...blueGreen }, simulate);
  const MetricAlarms = [{ AlarmArn: `arn:aws:cloudwatch:${REGION}:${ACCOUNT}:alarm:errors` }];
  const { stage, run } = await served({ ...estate, MetricAlarms });
  const execution = stage.start({ ...request, ...fields });
  if (fields.approval) await stage.time.runUntil(() => questions(stage).length > 0);
  return {
    stage,
    execution,
    again: () => runOn(stage, { ...request, ...fields }),
    report: async () => (await run(['report', execution.arn])).stdout,
    async meanwhile(action, input) {
      await byHand(stage, action, input);
      await stage.time.runFor(3600);
    },
    async answer(approved) {
      answerQuestion(stage, { approved, by: 'ana' }, 0);
      return endingOf(await stage.finish(execution));
    },
    async abortInSwitchover() {
      await stage.time.runUntil(() => switchovers(stage).length > 0);
      await stage.time.runFor(3);
      stage.engine.stop(execution);
      await stage.time.runFor(3600);
    },
  };
}

const modifyApp = (fields) => [
  'ModifyDBInstance',
  { DBInstanceIdentifier: 'app', ApplyImmediately: 'true', ...fields },
];

test('an alarm that holds the switchover lists the work so far, and no more', async () => {
  const fields = { ...GREEN_TASKS, alarms: ['errors'], alarmTimeoutMinutes: 10 };
  const { stage, execution } = await started(fields, { simulate: { alarms: { errors: { raisedAt: 30 } } } });
  expect(endingOf(await stage.finish(execution)).cause).toMatch(/^So far: Ran analyze\.$/m);
});

test.each([true, false])('blue that was upgraded in place is not taken for green (approved: %s)', async (approved) => {
  const { meanwhile, answer, report } = await started({ ...MINOR, ...APPROVAL });
  await meanwhile(...modifyApp({ EngineVersion: '16.15' }));
  await answer(approved);
  const text = await report();
  expect(text).toMatch(/upgraded to 16.15 in place, and not by this rollout.*its own backups/);
  expect(text).not.toContain(AFTER_SWITCHOVER);
});

test('a rejection does not claim that a green still stays, which it has not seen since', async () => {
  const { stage, meanwhile, answer } = await started(APPROVAL);
  await meanwhile('DeleteBlueGreenDeployment', { ...(await deploymentId(stage)), DeleteTarget: 'true' });
  expect((await answer(false)).cause).toContain('When last seen: The blue/green deployment');
});

test('a switchover by hand, whose deployment is gone, is named as such', async () => {
  const { stage, meanwhile, answer } = await started(APPROVAL);
  const id = await deploymentId(stage);
  await meanwhile('SwitchoverBlueGreenDeployment', id);
  await meanwhile('DeleteBlueGreenDeployment', id);
  expect((await answer(true)).result.summary).toBe('Something else switched over to green while this rollout waited.');
});

test.each([
  ['an upgrade', {}],
  ['a resize', RESIZE],
])('after an abort in the switchover of %s, the report and the next rollout give its advice', async (_, fields) => {
  const { abortInSwitchover, report, again } = await started(fields);
  await abortInSwitchover();
  const text = await report();
  expect([text.includes(AFTER_SWITCHOVER), /\| running/.test(text)]).toEqual([true, false]);
  expect((await again()).result.warnings.join()).toContain(AFTER_SWITCHOVER);
});

test('a redrive after a rolled-back switchover and a resize by hand shows no resize under way', async () => {
  const { stage, execution, meanwhile } = await started(RESIZE, {
    blueGreen: { switchovers: [{ outcome: 'rolls-back' }] },
  });
  expect(endingOf(await stage.finish(execution)).error).toBe('SwitchoverFailed');
  await meanwhile(...modifyApp({ DBInstanceClass: RESIZE.instanceClass }));
  stage.engine.redrive(execution);
  const { result } = endingOf(await stage.finish(execution));
  expect([result.summary, result.maintenance]).toEqual(['Made no switchover, because app no longer needed one.', []]);
});
