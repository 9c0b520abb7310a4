// A second opinion: the same definition and bundles, on a state machine engine and services that are not ours.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { ECS } from '@aws-sdk/client-ecs';
import { RDS } from '@aws-sdk/client-rds';
import { SFN } from '@aws-sdk/client-sfn';
import { SNS } from '@aws-sdk/client-sns';
import { unwrapCause } from '../../lib/core/errors';
import { Functions } from '../../lib/rehearsal/functions';
import { ACCOUNT, estateOf, PAIR, REGION, TASKS, WITH_TASKS } from '../support/estates';
import { projectRoot } from '../support/programs';
import { changes, runOn, stageOf } from '../support/workflow';
import { startMoto } from './moto-server';

/** moto has no catalog of versions, and lists orderable classes only for Aurora and Neptune. */
const BEYOND_MOTO = /Action=(DescribeDB(Major)?EngineVersions|DescribeOrderableDBInstanceOptions)&/;
const MOST_LOOKS = 1800;
const MINOR = { database: 'app', targetVersion: '16.15' };

const estate = estateOf(PAIR, { now: undefined });
const sent = [];
let moto = null;
let clients = null;
let machine = null;
let ecs = null;

beforeAll(async () => {
  const { deployment, model, time } = await stageOf(estate);
  const handle = (request) => {
    sent.push(request.body);
    return (BEYOND_MOTO.test(request.body) ? model : moto).handle(request);
  };
  const functions = new Functions(
    deployment,
    { handle, credentialsFor: (role) => model.credentialsFor(role) },
    time,
    join(projectRoot, 'dist'),
  );
  moto = await startMoto(ACCOUNT, async (name, payload) => {
    const result = await functions.invoke(name, payload);
    const state = JSON.parse(result.payload ?? 'null');
    const { polling } = state ?? {};
    if (!polling?.waitSeconds) return result;
    // moto waits in real time. The handlers' clock is moved on in its place.
    time.clock.tick(polling.waitSeconds * 1000);
    return { payload: JSON.stringify({ ...state, polling: { ...polling, waitSeconds: 0 } }) };
  });
  const config = { endpoint: moto.url, region: REGION };
  clients = { rds: new RDS(config), ecs: new ECS(config), sfn: new SFN(config), table: new DynamoDB(config) };

  const [table] = deployment.resources('AWS::DynamoDB::Table');
  const { KeySchema, AttributeDefinitions, BillingMode } = table.properties;
  await clients.table.createTable({ TableName: table.name, KeySchema, AttributeDefinitions, BillingMode });
  await new SNS(config).createTopic({ Name: deployment.resources('AWS::SNS::Topic')[0].name });
  const { properties } = deployment
    .resources('AWS::StepFunctions::StateMachine')
    .find(({ properties }) => properties.DefinitionString.includes('"Read request"'));
  // moto has no redrives, and so no count of them in its context object. On AWS that is 0 until the first.
  const definition = properties.DefinitionString.replaceAll(
    '"RedriveCount.$":"$$.Execution.RedriveCount"',
    '"RedriveCount":0',
  );
  machine = { definition, roleArn: properties.RoleArn };

  const instance = { Engine: 'postgres', EngineVersion: '16.13', DBInstanceClass: 'db.m6g.large' };
  await clients.rds.createDBInstance({ ...instance, DBInstanceIdentifier: 'app', BackupRetentionPeriod: 7 });
  await clients.rds.createDBInstanceReadReplica({ DBInstanceIdentifier: 'read', SourceDBInstanceIdentifier: 'app' });
  await clients.ecs.createCluster({ clusterName: 'app' });
  for (const definition of estate.taskDefinitions) {
    // moto cannot launch a container that has no memory of its own.
    const containerDefinitions = definition.containerDefinitions.map((container) => ({ ...container, memory: 512 }));
    await clients.ecs.registerTaskDefinition({ ...definition, containerDefinitions, cpu: '256', memory: '512' });
  }
  ecs = {
    cluster: 'app',
    subnets: [await defaultOf('DescribeSubnets', 'subnetId')],
    securityGroups: [await defaultOf('DescribeSecurityGroups', 'groupId')],
  };
});

afterAll(() => moto?.close());

/** An id from moto's default VPC, in which its ECS makes a network interface. */
async function defaultOf(action, field) {
  const headers = {
    authorization: `AWS4-HMAC-SHA256 Credential=testing/20260101/${REGION}/ec2/aws4_request`,
    'content-type': 'application/x-www-form-urlencoded',
  };
  const { body } = await moto.handle({ headers, body: `Action=${action}&Version=2016-11-15` });
  return new RegExp(`<${field}>(.+?)<`).exec(body)[1];
}

async function runOnMoto(name, request, meanwhile = async () => {}) {
  sent.length = 0;
  const { stateMachineArn } = await clients.sfn.createStateMachine({ ...machine, name });
  const { executionArn } = await clients.sfn.startExecution({ stateMachineArn, name, input: JSON.stringify(request) });
  for (let looks = 0; looks < MOST_LOOKS; looks++) {
    const { status, error, cause, output } = await clients.sfn.describeExecution({ executionArn });
    if (status !== 'RUNNING') {
      const { events } = await clients.sfn.getExecutionHistory({ executionArn, maxResults: 1000 });
      // moto cannot start an execution while it still keeps an earlier one.
      await clients.sfn.deleteStateMachine({ stateMachineArn });
      return { status, error, cause: cause && unwrapCause(cause), result: output && JSON.parse(output), events };
    }
    await meanwhile();
    await sleep(100);
  }
  const { events } = await clients.sfn.getExecutionHistory({ executionArn, maxResults: 1000 });
  throw new Error(`${name} has not ended. Its last events: ${JSON.stringify(events.slice(-2)).slice(-1500)}`);
}

/** As `changes` gives them for the model. */
const changesOnMoto = () =>
  sent.flatMap((body) => {
    const query = new URLSearchParams(body);
    if (query.get('Action') === 'ModifyDBInstance')
      return [`${query.get('DBInstanceIdentifier')}@${query.get('EngineVersion')}`];
    return body.includes('"clientToken"') ? [`run ${JSON.parse(body).taskDefinition.split('/').at(-1)}`] : [];
  });

const outline = ({ outcome, databases, tasks }) => ({
  outcome,
  databases: databases.map(({ id, from, to, status }) => ({ id, from, to, status })),
  tasks: tasks.map(({ name, status }) => ({ name, status })),
});

/** Runs a request on both, and expects the same ending and the same history, event for event. */
async function expectSameHistory(request, onMoto, version = '16.13') {
  const stage = await stageOf(estateOf({ ...PAIR, version }));
  const onModel = await runOn(stage, request);
  expect([onMoto.status, onMoto.error]).toEqual([onModel.status, onModel.error]);
  const [{ history }] = stage.engine.executions.values();
  expect(onMoto.events.map(({ type }) => type)).toEqual(history.map(({ type }) => type));
  return onModel;
}

// These share one estate, and run in order.
test('a dry run has the same plan and history', async () => {
  const request = { ...MINOR, dryRun: true };
  const onMoto = await runOnMoto('dry', request);
  expect(onMoto.cause).toBeUndefined();
  expect(onMoto.result.plan).toEqual((await expectSameHistory(request, onMoto)).result.plan);
});

test('the main job, once approved, makes the same changes in the same order', async () => {
  let isAnswered = false;
  const onMoto = await runOnMoto('main', { ...MINOR, ecs, tasks: TASKS, approval: {} }, async () => {
    const stored = sent.find((body) => body.includes('"approval#'));
    if (!stored || isAnswered) return;
    isAnswered = true;
    await clients.sfn.sendTaskSuccess({ taskToken: JSON.parse(stored).Item.body.S, output: '{"approved": true}' });
  });
  expect([onMoto.status, onMoto.cause, isAnswered]).toEqual(['SUCCEEDED', undefined, true]);

  const stage = await stageOf(estate);
  const onModel = await runOn(stage, { ...MINOR, ...WITH_TASKS });
  expect(changesOnMoto()).toEqual(['read@16.15', 'app@16.15', 'run bootstrap:1', 'run migrate:1']);
  expect(changesOnMoto()).toEqual(changes(stage));
  expect(outline(onMoto.result)).toEqual(outline(onModel.result));
  const { DBInstances } = await clients.rds.describeDBInstances({});
  expect(DBInstances.map(({ EngineVersion }) => EngineVersion)).toEqual(['16.15', '16.15']);
});

test("the same request again finds the ledger in moto's table, and changes nothing", async () => {
  const { status, result } = await runOnMoto('again', { ...MINOR, ecs, tasks: TASKS });
  expect([status, ...changesOnMoto()]).toEqual(['SUCCEEDED']);
  expect(result.tasks.map((task) => task.status)).toEqual(['skipped', 'skipped']);
});

test('a refusal has the same error, cause and history', async () => {
  const request = { ...MINOR, targetVersion: '17' };
  const onMoto = await runOnMoto('refused', request);
  expect(onMoto.error).toBe('PreflightFailed');
  expect(onMoto.cause).toBe((await expectSameHistory(request, onMoto, '16.15')).cause);
});
