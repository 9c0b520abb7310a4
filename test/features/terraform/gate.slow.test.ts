// The module's template on the stand-in for CloudFormation, with the real gate behind it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { checkedUrl, expiryOf } from '../../../lib/aws/presigned';
import { GATE_MAX_WAIT_MINUTES } from '../../../lib/core/deployment';
import { Deployment } from '../../../lib/rehearsal/deployment';
import { NO_WORKFLOW } from '../../../lib/rehearsal/stage';
import { checksFor, isAllowed, rolesIn } from '../../cdk/iam';
import { estateOf, PAIR, REGION, WITH_TASKS } from '../../support/estates';
import { projectRoot } from '../../support/programs';
import { changes, stageOf } from '../../support/workflow';
import { stacksOn } from '../../terraform/stacks';

const TEMPLATE = readFileSync(join(projectRoot, 'terraform/modules/run/gate.json'), 'utf8');
const UPGRADE = { database: 'app', targetVersion: '16.15' };
const HANGS = { databases: { '*': { outcome: 'hangs' } } };

async function deployed(simulate = {}) {
  const stage = await stageOf(estateOf(PAIR, simulate));
  const stacks = stacksOn(stage);
  let count = 0;

  function create(request, parameters = {}, TemplateBody = TEMPLATE) {
    const Parameters = Object.entries({
      ServiceToken: stage.deployment.outputs.RolloutServiceToken,
      Wait: 'true',
      WaitMinutes: `${GATE_MAX_WAIT_MINUTES}`,
      Request1: gzipSync(JSON.stringify(request)).toString('base64'),
      ...parameters,
    }).map(([ParameterKey, ParameterValue]) => ({ ParameterKey, ParameterValue }));
    const input = { StackName: `run-${++count}`, TemplateBody, Parameters, OnFailure: 'DO_NOTHING' };
    return stacks.createStack(input);
  }
  return { stage, create, ...stacks };
}

test('the gate also answers at URLs that name the bucket in their path', async () => {
  const { create, settled } = await deployed({ aws: ['presigned-urls-name-bucket-in-path'] });
  expect((await settled(await create(UPGRADE))).status).toBe('CREATE_COMPLETE');
});

test('the stack is complete once the rollout has succeeded, and no URL is logged', async () => {
  const { stage, create, settled, rollouts } = await deployed();
  const { status, outputs } = await settled(await create(UPGRADE));
  expect(status).toBe('CREATE_COMPLETE');
  expect(outputs.ExecutionArn).toBe(rollouts()[0].arn);
  expect(JSON.parse(atob(JSON.parse(outputs.Signals).rollout))).toMatchObject({
    outcome: 'changed',
    engineVersion: '16.15',
  });
  expect(stage.functions.logs.map(({ code }) => code)).toEqual(
    expect.arrayContaining(['terraform-gate', 'terraform-resource']),
  );
  expect(JSON.stringify([stage.functions.logs, rollouts()[0].input])).not.toContain('X-Amz');
});

test("the gate's functions have the right to each call that they make, and to no other action", async () => {
  const { stage, create, settled } = await deployed();
  await settled(await create(UPGRADE));
  const roles = rolesIn(stage.deployment).filter(({ code }) => code?.startsWith('terraform-'));
  expect(roles).toHaveLength(2);
  for (const role of roles) {
    const calls = new Map(
      stage.model.calls.filter(({ principal }) => principal === role.arn).map((call) => [call.action, call]),
    );
    expect([...calls.keys()].sort()).toEqual(role.actions.filter((action) => !action.startsWith('logs:')));
    for (const call of calls.values()) expect(await isAllowed(role, checksFor(call, stage)[0])).toBe(true);
  }
});

test('a long cause reaches the stack with the error, the execution and its last log line', async () => {
  const log = Array.from({ length: 20 }, (_, line) => `${'😀"'.repeat(90)} ##[error]line ${line}`);
  const { create, settled, rollouts } = await deployed({ tasks: { migrate: [{ exitCodes: { app: 1 }, log }] } });
  const { status, reason } = await settled(await create({ database: 'app', ...WITH_TASKS }));
  expect(status).toBe('CREATE_FAILED');
  const [, sent] = /message: '(.*)' for uniqueId: rollout$/.exec(reason);
  expect(sent).toHaveLength(900);
  expect(sent.split(' Cause: ')[0]).toBe(`TaskFailed. Execution: ${rollouts()[0].arn}`);
  expect(sent).toMatch(/Cause: .*migrate.* \[\.\.\.\] .* ## \[error\]line 19/);
  expect(sent).not.toContain('errorMessage');
});

test('a stopped rollout fails the stack', async () => {
  const { stage, create, settled, rollouts } = await deployed(HANGS);
  const stack = await create(UPGRADE);
  await stage.time.runFor(60);
  stage.engine.stop(rollouts()[0], { cause: 'Wrong day.' });
  expect((await settled(stack)).reason).toMatch(/The rollout ended as ABORTED\. Execution: .* Cause: Wrong day\./);
});

test('the gate gives up before the wait condition does, with most of its history to spare', async () => {
  const { create, settled, rollouts, gates } = await deployed(HANGS);
  const { reason } = await settled(await create(UPGRADE), 3600);
  expect(reason).toMatch(/still running after 11h 5[45]m/);
  expect(rollouts()[0].status).toBe('RUNNING');
  expect(gates()[0].history.length).toBeLessThan(10_000);
});

test("the wait ends before the handle's URL expires, however long the stack would wait", async () => {
  const { stage, create, settled } = await deployed(HANGS);
  const signals = [...stage.functions.hosts.values()].find(({ address }) => address.includes('waitcondition'));
  signals.lifeSeconds = 20 * 60;
  expect((await settled(await create(UPGRADE))).reason).toContain('still running after 15m');
});

test('a signal that S3 refuses fails the gate, and is not taken for delivered', async () => {
  const { stage, create, gates } = await deployed();
  const host = [...stage.functions.hosts.keys()].find((name) => name.includes('waitcondition'));
  stage.functions.hosts.set(host, { handle: async () => ({ status: 403, headers: {}, body: '' }) });
  await create(UPGRADE);
  await stage.time.runFor(1);
  expect(await stage.finish(gates()[0])).toMatchObject({
    status: 'FAILED',
    error: 'AwsCallRefused',
    cause: expect.stringContaining('refused the message with 403'),
  });
});

test.each([
  ['this release', TEMPLATE, 'DELETE_COMPLETE'],
  ['the first release', TEMPLATE.replace('"DeletionPolicy": "Retain",', ''), 'DELETE_FAILED'],
])("a run's stack from %s can be deleted once the deployment's function is gone", async (_, template, first) => {
  const { stage, create, settled, remove } = await deployed();
  const stack = await create(UPGRADE, { Wait: 'false' }, template);
  await settled(stack);
  stage.functions.deploy(new Deployment(NO_WORKFLOW, stage.deployment.home));
  await remove(stack);
  expect((await settled(stack)).status).toBe(first);
  await remove(stack, ['Start']);
  expect((await settled(stack)).status).toBe('DELETE_COMPLETE');
});

test('deleting a waiting stack leaves the rollout running, and the next stack joins it', async () => {
  const { stage, create, settled, remove, rollouts } = await deployed({ databases: { app: { upgradeSeconds: 900 } } });
  const first = await create(UPGRADE);
  await stage.time.runFor(120);
  await remove(first);
  expect((await settled(first)).status).toBe('DELETE_COMPLETE');
  expect((await settled(await create(UPGRADE))).status).toBe('CREATE_COMPLETE');
  expect(rollouts()).toHaveLength(1);
});

test('every invocation may run twice, and every message may fail at first', async () => {
  const { stage, create, settled, rollouts, gates } = await deployed();
  stage.functions.around = ({ code }, invoke) => (code.startsWith('terraform-') ? invoke().then(invoke) : invoke());
  for (const [name, bucket] of [...stage.functions.hosts]) {
    const faults = [
      'dropped',
      'dropped',
      { status: 503, headers: {}, body: '' },
      { status: 503, headers: {}, body: '' },
    ];
    stage.functions.hosts.set(name, { handle: async (request) => faults.shift() ?? bucket.handle(request) });
  }
  expect((await settled(await create(UPGRADE))).status).toBe('CREATE_COMPLETE');
  expect([rollouts().length, gates().length]).toEqual([1, 1]);
  expect(changes(stage)).toEqual(['read@16.15', 'app@16.15']);
});

test.each([
  ['states:StartExecution', 'AwsCallRefused: StartExecution failed'],
  ['states:ListExecutions', 'The rollout could not be started. AwsCallRefused: ListExecutions in us-east-2 failed'],
  [
    'states:DescribeExecution',
    /may still be running. .* Execution: arn:.* Cause: AwsCallRefused: DescribeExecution in us-east-2 failed/,
  ],
])('when %s is denied, the stack fails at once and says so', async (action, expected) => {
  const { stage, create, settled } = await deployed({
    faults: [{ action, error: 'AccessDeniedException', times: 99 }],
  });
  expect((await settled(await create(UPGRADE))).reason).toMatch(expected);
  expect(stage.time.secondsAt(stage.time.now)).toBe(60);
});

test.each([
  [{ Request1: 'e30=' }, TEMPLATE, 'Request must be JSON'],
  [{ WaitMinutes: '720' }, TEMPLATE, 'WaitMinutes must be a number from 1 to 715'],
  [
    {},
    TEMPLATE.replace('"Waits", { "Ref": "Handle" }', '"Waits", "https://example.invalid/"'),
    'The handle URL is not',
  ],
  [{ Request2: '{{resolve:ssm:a}}' }, TEMPLATE, 'dynamic reference'],
  [{ ServiceToken: `arn:aws:lambda:${REGION}:111122223333:function:gone` }, TEMPLATE, 'Function not found'],
  [{ ServiceToken: 'arn:aws:lambda:eu-west-1:111122223333:function:far' }, TEMPLATE, 'same region'],
])(
  'a stack with %j that cannot start a rollout says why, and can be deleted',
  async (parameters, template, expected) => {
    const { create, settled, remove, rollouts } = await deployed();
    const stack = await create(UPGRADE, parameters, template);
    expect((await settled(stack)).reason).toContain(expected);
    await remove(stack);
    expect((await settled(stack)).status).toBe('DELETE_COMPLETE');
    expect(rollouts()).toEqual([]);
  },
);

test("the stand-in keeps CloudFormation's limits", async () => {
  const { create, settled } = await deployed(HANGS);
  await expect(create(UPGRADE, { Request2: 'a'.repeat(4097) })).rejects.toThrow('longer than 4096');
  await expect(create(UPGRADE, { Request5: '' })).rejects.toThrow('do not exist in the template');
  await expect(create(UPGRADE, { Wait: 'yes' })).rejects.toThrow('AllowedValues');
  expect((await settled(await create(UPGRADE, {}, TEMPLATE.replace('43200', '43201')))).reason).toContain(
    'Timeout must be',
  );
  expect((await settled(await create(UPGRADE, {}, TEMPLATE.replace('43200', '30')))).reason).toContain('timed out');
});

test.each([
  ['is cut', 'x'.repeat(2000), /^WaitCondition received failed message: 'x{984}$/],
  ['is replaced', 'two\nlines', /^Resource status reason contains invalid characters$/],
  ['cannot be read', 'x'.repeat(4096), /^Unparsable WaitCondition data$/],
])('in the stand-in, as in CloudFormation, a careless reason %s', async (_, Reason, expected) => {
  const { stage, create, settled } = await deployed(HANGS);
  const stack = await create(UPGRADE);
  await stage.time.runFor(1);
  const gate = [...stage.engine.executions.values()][0];
  const { hostname, pathname, search } = new URL(JSON.parse(gate.input).wait.handle);
  const body = JSON.stringify({ Status: 'FAILURE', UniqueId: 'other', Data: '', Reason });
  const headers = { 'content-length': `${body.length}` };
  await stage.functions.hosts.get(hostname).handle({ method: 'PUT', path: pathname + search, headers, body });
  expect((await settled(stack)).reason).toMatch(expected);
});

describe('a presigned URL', () => {
  test.each([
    ['X-Amz-Date=20260302T100000Z&X-Amz-Expires=43199', Date.parse('2026-03-02T21:59:59Z')],
    ['Expires=1772445600', Date.parse('2026-03-02T10:00:00Z')],
    ['X-Amz-Date=20260302T100000Z', Number.POSITIVE_INFINITY],
  ])('with %s expires at %d', (query, expected) => {
    expect(expiryOf(`https://bucket.invalid/key?${query}`)).toBe(expected);
  });

  test.each([
    ['response', 'us-east-1', 'cloudformation-custom-resource-response-useast1.s3.amazonaws.com'],
    ['response', 'us-east-2', 'cloudformation-custom-resource-response-useast2.s3.us-east-2.amazonaws.com'],
    ['handle', 'us-west-2', 'cloudformation-waitcondition-us-west-2.s3-us-west-2.amazonaws.com'],
    ['handle', 'cn-north-1', 'cloudformation-waitcondition-cn-north-1.s3.cn-north-1.amazonaws.com.cn'],
  ])('for a %s in %s may be on %s', (kind, region, host) => {
    expect(checkedUrl(kind, `https://${host}/a%3Ab%7Cc?d=e%2F`, region).href).toBe(`https://${host}/a%3Ab%7Cc?d=e%2F`);
  });

  const own = 'cloudformation-waitcondition-us-east-2.s3.amazonaws.com';
  test.each([
    `http://${own}/secret`,
    `https://${own}:8443/secret`,
    `https://${own}.example.invalid/secret`,
    `https://${own}@example.invalid/secret`,
    `https://${own.replace('-2', '-2x')}/secret`,
    'https://s3.amazonaws.com/cloudformation-waitcondition-us-east-2x/secret',
    'https://s3.amazonaws.com/cloudformation-waitcondition-us-east-2/../other/secret',
    'secret',
  ])('is refused, and not quoted, if it is %s', (url) => {
    expect(() => checkedUrl('handle', url, REGION)).toThrow(/^(?!.*secret)The handle URL is not/);
  });
});
