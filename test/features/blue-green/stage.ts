import { blueGreenInvariants } from '../../simulation/blue-green-invariants';
import { witness } from '../../simulation/witness';
import { blueGreenCase } from '../../support/blue-green';
import { ECS, REGION } from '../../support/estates';
import { callsOf, changes, runOn, stageOf } from '../../support/workflow';

export const PAIR = { id: 'app', replicas: [{ id: 'read', group: 'own' }] };
export const DEPLOY = { database: 'app', ecs: ECS, tasks: [{ name: 'bootstrap', taskDefinition: 'bootstrap:1' }] };
export const done = (stage) => changes(stage).map((change) => change.replace(/-green-\w{6}/, '-green'));
export const switchovers = (stage) => callsOf(stage, 'rds:SwitchoverBlueGreenDeployment');

/** @param settings More parameters that are set in the group `own`. */
export async function setUp(root, blueGreen = {}, fields = {}, simulate = {}, settings = {}) {
  const rollout = blueGreenCase(root, blueGreen, simulate);
  for (const [ParameterName, ParameterValue] of Object.entries(settings))
    rollout.estate.DBParameterGroups[0].Parameters.push({ ParameterName, ParameterValue, Source: 'user' });
  const stage = await stageOf(rollout.estate);
  const request = { ...rollout.request, ...fields };
  const { violations } = witness(stage, { invariants: blueGreenInvariants(rollout) });
  const until = (isThere) => stage.time.runUntil(isThere);
  return { stage, request, violations, until, run: (other = request) => runOn(stage, other) };
}

/** A call to RDS by an operator. */
export async function byHand({ model }, Action, fields) {
  const authorization = `AWS4-HMAC-SHA256 Credential=x/1/${REGION}/rds/aws4_request`;
  const { status, body } = await model.handle({
    method: 'POST',
    path: '/',
    headers: { authorization },
    body: `${new URLSearchParams({ Action, ...fields })}`,
  });
  expect([status, body]).toEqual([200, expect.anything()]);
  return body;
}

export const deploymentId = async (stage) => ({
  BlueGreenDeploymentIdentifier: /bgd-\w+/.exec(await byHand(stage, 'DescribeBlueGreenDeployments', {}))[0],
});
