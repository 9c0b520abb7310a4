import { App, CfnParameter, Fn, Stack } from 'aws-cdk-lib';
import { FargateTaskDefinition } from 'aws-cdk-lib/aws-ecs';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { RdsRollout, RdsRolloutTargetRole } from '../../lib/index';
import { Deployment } from '../../lib/rehearsal/deployment';
import { ACCOUNT, ECS, estateOf, PAIR, REGION, TASKS, WITH_TASKS } from '../support/estates';
import { ALLOW_ALL, synthesize, templateOf } from '../support/synth';
import { callsOf, changes, rollout, runOn, stageOf } from '../support/workflow';
import { checksFor, isAllowed, rolesIn } from './iam';
import { expectWithinIamLimits } from './sizes';
import { HOME, longNames, NARROW, STACKS, TARGET, TARGET_ROLE, WORKFLOW } from './stacks';

const template = templateOf(WORKFLOW);
const deployment = new Deployment(template, HOME);
const ofType = (from, type) => Object.entries(from.Resources).filter(([, { Type }]) => Type === type);
const valuesOf = (from, type, pick) => [...new Set(ofType(from, type).map(([, resource]) => pick(resource)))];

function stackWith(add) {
  return synthesize((app) => {
    const stack = new Stack(app, 'Stack');
    add(stack);
    return stack;
  });
}

test('every function is on Node.js 24 and arm64, with JSON logs in a group of its own', () => {
  const functions = deployment.resources('AWS::Lambda::Function').map(({ properties }) => properties);
  for (const properties of functions) {
    expect(properties).toMatchObject({
      Runtime: 'nodejs24.x',
      Architectures: ['arm64'],
      LoggingConfig: { LogFormat: 'JSON' },
    });
  }
  expect(functions.map(({ LoggingConfig }) => LoggingConfig.LogGroup).sort()).toEqual(
    deployment
      .resources('AWS::Logs::LogGroup')
      .map(({ name }) => name)
      .sort(),
  );
});

test('logs are kept for 90 days, or as long as the config says', () => {
  const days = (from) => valuesOf(from, 'AWS::Logs::LogGroup', ({ Properties }) => Properties.RetentionInDays);
  expect(days(template)).toEqual([90]);
  expect(days(templateOf({ logRetentionDays: 7 }))).toEqual([7]);
});

test('the table is retained, with point-in-time recovery', () => {
  expect(ofType(template, 'AWS::DynamoDB::Table')[0][1]).toMatchObject({
    DeletionPolicy: 'RetainExceptOnCreate',
    UpdateReplacePolicy: 'Retain',
    Properties: { PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true } },
  });
});

test('logical ids stay as they are: a new one would lose the ledger, the running executions or the subscribers', () => {
  const idOf = (type) => ofType(template, type)[0][0];
  expect(
    ['AWS::DynamoDB::Table', 'AWS::StepFunctions::StateMachine', 'AWS::SNS::Topic'].map(idOf),
  ).toMatchInlineSnapshot(`
[
  "RolloutTableE74C81DD",
  "RolloutStateMachine7091FF70",
  "RolloutMonitoringTopic82080CF0",
]
`);
});

describe('a redeploy during a run', () => {
  const [{ properties: machine }] = deployment.resources('AWS::StepFunctions::StateMachine');
  const tasks = Object.values(JSON.parse(machine.DefinitionString).States).filter(({ Type }) => Type === 'Task');
  const called = tasks.map(({ Resource, Parameters }) => Parameters.FunctionName ?? Resource);

  test('leaves the versions that the run calls', () => {
    const versions = deployment.resources('AWS::Lambda::Version').map(({ arn }) => arn);
    expect([...new Set(called)].sort()).toEqual(versions.sort());
    const policies = ({ DeletionPolicy, UpdateReplacePolicy }) => `${DeletionPolicy} ${UpdateReplacePolicy}`;
    expect(valuesOf(template, 'AWS::Lambda::Version', policies)).toEqual(['RetainExceptOnCreate Retain']);
  });

  test('that changes only settings asks for no new version, which Lambda would refuse', () => {
    const versionIds = (from) => ofType(from, 'AWS::Lambda::Version').map(([id]) => id);
    // With any target role, the deployment has the function that launches the built-in scripts.
    const roles = [{ ...TARGET_ROLE, externalId: 'another' }];
    const changed = templateOf({ databases: longNames(30), roles, logRetentionDays: 7, tags: { team: 'data' } });
    expect(versionIds(changed)).toEqual(versionIds(template));
  });

  test('leaves the right to call them', async () => {
    const role = rolesIn(deployment).find(({ arn }) => arn === machine.RoleArn);
    for (const arn of called)
      expect(await isAllowed(role, { action: 'lambda:InvokeFunction', resource: arn.replace(/:1$/, ':41') })).toBe(
        true,
      );
  });
});

test.each([
  ['the workflow', WORKFLOW],
  ['the target role', TARGET],
])('a permissions boundary is on every role of %s', (_, config) => {
  const permissionsBoundaryArn = `arn:aws:iam::${ACCOUNT}:policy/boundary`;
  const bounded = templateOf({ ...config, permissionsBoundaryArn });
  expect(valuesOf(bounded, 'AWS::IAM::Role', ({ Properties }) => Properties.PermissionsBoundary)).toEqual([
    permissionsBoundaryArn,
  ]);
});

test('each alarm goes to the topic, and links to its entry in the runbook', () => {
  const own = new Deployment(templateOf({ ...WORKFLOW, runbookUrl: 'https://wiki.example.com/runbook' }), HOME);
  const alarms = own.resources('AWS::CloudWatch::Alarm').map(({ properties }) => properties);
  const AlarmActions = [own.outputs.RolloutTopicArn];
  const linking = (anchor) => expect.stringMatching(`Runbook: https://wiki.example.com/runbook#${anchor}$`);
  expect(alarms).toMatchObject([
    { MetricName: 'ExecutionsFailed', AlarmActions, AlarmDescription: linking('executionsfailed') },
    {
      MetricName: 'ApproximateNumberOfMessagesVisible',
      AlarmActions,
      AlarmDescription: linking('scheduleundelivered'),
    },
  ]);
});

test('two deployments can share a stack and a topic', () => {
  const shared = stackWith((stack) => {
    const topic = new Topic(stack, 'Topic');
    for (const id of ['Dev', 'Prod']) new RdsRollout(stack, id, { topic });
  });
  const [[, { Properties }]] = ofType(shared, 'AWS::SNS::TopicPolicy');
  const sids = Properties.PolicyDocument.Statement.map(({ Sid }) => Sid);
  expect(sids).toEqual([...new Set(sids)]);
  expect(Object.keys(shared.Outputs).filter((name) => name.includes('RolloutStateMachineArn'))).toHaveLength(2);
});

test.each([
  ['aws-cn', 'cn-north-1', 'console.amazonaws.cn'],
  ['aws-us-gov', 'us-gov-west-1', 'console.amazonaws-us-gov.com'],
])('the same template works in %s', async (partition, region, host) => {
  const moved = JSON.stringify(estateOf(PAIR)).replaceAll('arn:aws:', `arn:${partition}:`).replaceAll(REGION, region);
  const estate = JSON.parse(moved);
  const { stage, status } = await rollout(estate, { preset: 'prod', targetVersion: '16.15' }, { template });
  expect([status, ...changes(stage)]).toEqual([
    'SUCCEEDED',
    'read@16.15',
    'app@16.15',
    'run bootstrap:1',
    'run migrate:1',
  ]);
  expect(stage.deployment.outputs.RolloutConsoleUrl).toBe(
    `https://${host}/states/home?region=${region}#/statemachines/view/${stage.stateMachineArn}`,
  );
  const roles = rolesIn(stage.deployment);
  for (const call of [...callsOf(stage, 'rds:ModifyDBInstance'), ...callsOf(stage, 'ecs:RunTask')]) {
    const role = roles.find(({ arn }) => arn === call.principal);
    for (const check of checksFor(call, stage)) expect(await isAllowed(role, check)).toBe(true);
  }
});

describe('tokens', () => {
  test('in a preset reach the workflow, as do quotes, lists and numbers', async () => {
    const awkward = '$.a "b" \\ \n {c} é';
    const withTokens = stackWith((stack) => {
      const unresolved = (text) => Fn.select(0, Fn.split(',', `${text},${stack.region}`));
      const subnets = Fn.split(',', `subnet-1,subnet-${stack.account}`);
      const environment = { PLACE: `"${stack.region}"`, JSON: stack.toJsonString({ in: stack.region }), TEXT: awkward };
      const ecs = { ...ECS, cluster: unresolved('app'), subnets };
      const prod = { database: unresolved('app'), account: stack.account, ecs, tasks: [{ ...TASKS[1], environment }] };
      const lists = { ...ALLOW_ALL, ecsClusters: [unresolved('app')] };
      new RdsRollout(stack, 'Rollout', { ...lists, allowTaskOverrides: true, presets: { prod } });
    });
    const { stage, status, cause } = await rollout(estateOf(PAIR), { preset: 'prod' }, { template: withTokens });
    expect({ status, cause }).toEqual({ status: 'SUCCEEDED' });
    const [{ input }] = callsOf(stage, 'ecs:RunTask');
    expect(input.networkConfiguration.awsvpcConfiguration.subnets).toEqual(['subnet-1', `subnet-${ACCOUNT}`]);
    const { environment } = input.overrides.containerOverrides[0];
    expect(Object.fromEntries(environment.map(({ name, value }) => [name, value]))).toEqual({
      PLACE: `"${REGION}"`,
      JSON: `{"in":"${REGION}"}`,
      TEXT: awkward,
    });
  });

  test('in an allow-list count as a name or an ARN, by what they stand for', () => {
    const own = stackWith((stack) => {
      const role = new Role(stack, 'Task', { assumedBy: new AccountRootPrincipal() });
      const parameter = new CfnParameter(stack, 'RoleArn').valueAsString;
      const passableRoles = [role.roleArn, role.roleName, parameter, Fn.importValue('app-role-arn')];
      new RdsRolloutTargetRole(stack, 'Target', { trustedAccount: ACCOUNT, passableRoles });
    });
    const [[taskRole]] = ofType(own, 'AWS::IAM::Role');
    const { Statement } = ofType(own, 'AWS::IAM::Policy')[0][1].Properties.PolicyDocument;
    expect(Statement.find(({ Action }) => Action === 'iam:PassRole').Resource).toEqual([
      { 'Fn::GetAtt': [taskRole, 'Arn'] },
      { 'Fn::Join': ['', expect.arrayContaining([':role/', { Ref: taskRole }])] },
      { Ref: 'RoleArn' },
      { 'Fn::ImportValue': 'app-role-arn' },
    ]);
  });
});

test('a request outside the allow-lists is refused before any change, saying what to add', async () => {
  const request = { database: 'app', targetVersion: '16.15', ...WITH_TASKS };
  const narrow = templateOf({ databases: ['APP'] });
  const { stage, error, cause } = await rollout(estateOf(PAIR), request, { template: narrow });
  expect([error, ...changes(stage)]).toEqual(['PreflightFailed']);
  for (const fix of ['"read" to databases', '"app" to ecsClusters', '"migrate" to taskFamilies', 'to passableRoles'])
    expect(cause).toContain(fix);
});

test.each([[{}], [{ Comment: 'Insert your JSON here' }]])(
  'the input %j changes nothing, and fails with an example that works',
  async (input) => {
    const stage = await stageOf(estateOf(PAIR), { template });
    const { error, cause } = await runOn(stage, input);
    expect(error).toBe('InvalidRequest');
    expect(cause).toContain('The presets are prod.');
    const { result } = await runOn(stage, JSON.parse(/^\{.*\}$/m.exec(cause)[0]));
    expect(result.plan).toHaveLength(4);
    expect(changes(stage)).toEqual([]);
  },
);

test('an operator cannot approve, nor write to a lock or the ledger; an approver can answer', async () => {
  const granted = stackWith((stack) => {
    const own = new RdsRollout(stack, 'Rollout');
    const roleNamed = (roleName) => new Role(stack, roleName, { roleName, assumedBy: new AccountRootPrincipal() });
    own.grantOperate(roleNamed('operator'));
    own.grantApprove(roleNamed('approver'));
  });
  const stackId = `arn:aws:cloudformation:${REGION}:${ACCOUNT}:stack/Stack/1`;
  const own = new Deployment(
    JSON.parse(JSON.stringify(granted).replace('{"Ref":"AWS::StackId"}', `"${stackId}"`)),
    HOME,
  );
  const [{ arn: table }] = own.resources('AWS::DynamoDB::Table');
  const may = (name, check) =>
    isAllowed(
      rolesIn(own).find(({ arn }) => arn.endsWith(`/${name}`)),
      check,
    );
  const put = (key) => ({ action: 'dynamodb:PutItem', resource: table, context: { 'dynamodb:LeadingKeys': [key] } });
  const answer = { action: 'states:SendTaskSuccess', resource: '*' };
  const start = { action: 'states:StartExecution', resource: own.outputs.RolloutStateMachineArn };
  const asOperator = [start, put('stop#1'), put('tree#1'), put('ledger#1'), answer].map((check) =>
    may('operator', check),
  );
  expect(await Promise.all(asOperator)).toEqual([true, true, false, false, false]);
  expect([await may('approver', answer), await may('approver', start)]).toEqual([true, false]);

  const scan = (context) => may('operator', { action: 'dynamodb:Scan', resource: table, context });
  const of = (...names) => ({ 'dynamodb:Select': 'SPECIFIC_ATTRIBUTES', 'dynamodb:Attributes': names });
  const scans = [of('pk', 'holder'), of('pk', 'body'), { 'dynamodb:Select': 'ALL_ATTRIBUTES' }].map(scan);
  expect(await Promise.all(scans)).toEqual([true, false, false]);
  expect(await may('operator', { ...put('approval#1'), action: 'dynamodb:GetItem' })).toBe(false);
});

test.each([
  ['aws', 'JSON'],
  ['aws-us-gov', 'Text'],
  ['aws-cn', 'Text'],
])('in the partition %s the functions log as %s', (partition, format) => {
  const functions = new Deployment(templateOf({}), { ...HOME, partition }).resources('AWS::Lambda::Function');
  expect(new Set(functions.map(({ properties }) => properties.LoggingConfig.LogFormat))).toEqual(new Set([format]));
});

test.each(['the workflow for 100 databases', 'the target role for 100 databases'])(
  '%s is within the limits of CloudFormation and IAM',
  async (name) => {
    const large = synthesize(STACKS[name]);
    expect(JSON.stringify(large, null, 1).length).toBeLessThan(1_000_000);
    expect(Object.keys(large.Resources).length).toBeLessThan(500);
    expectWithinIamLimits(large, { ...NARROW, databases: longNames(100) });
  },
);

describe('it refuses', () => {
  const inStack = (Class, props) => () => {
    const stack = new Stack(new App(), 'Stack');
    return new Class(stack, 'Own', typeof props === 'function' ? props(stack) : props);
  };
  const bulky = { ecs: ECS, tasks: [{ ...TASKS[0], command: ['x'.repeat(40_000)] }] };

  test.each([
    ['databases has "app.abc.rds.amazonaws.com"', { databases: ['app.abc.rds.amazonaws.com'] }],
    ['the ARN of a db, cluster or global-cluster', { databases: [`arn:aws:rds:${REGION}:${ACCOUNT}:snapshot:app`] }],
    ['ecsClusters has ""', { ecsClusters: [''] }],
    ['with no revision', { taskFamilies: ['migrate:3'] }],
    ['with no revision', { taskFamilies: [`arn:aws:ecs:${REGION}:${ACCOUNT}:task-definition/migrate:3`] }],
    ['Give its family', (stack) => ({ taskFamilies: [new FargateTaskDefinition(stack, 'Task').taskDefinitionArn] })],
    ['or the ARN of a role', { passableRoles: [`arn:aws:iam::${ACCOUNT}:user/app`] }],
    ['not its ARN', { taskLogGroups: [`arn:aws:logs:${REGION}:${ACCOUNT}:log-group:app`] }],
    [
      'databases is a list that is unknown until deployment',
      () => ({ databases: Fn.split(',', Fn.importValue('all')) }),
    ],
    ['the exact ARN of one IAM role', { roles: [{ roleArn: 'arn:aws:iam::*:role/rds-rollout' }] }],
    ['twice', { roles: [TARGET_ROLE, TARGET_ROLE] }],
    ['must be 2 to 1,224', { roles: [{ ...TARGET_ROLE, externalId: 'two words' }] }],
    ['The preset "prod" is not a valid request', { presets: { prod: { database: 'app', targetVersoin: '17' } } }],
    ['must be a request of its own', { presets: { prod: { preset: 'dev' } } }],
    ['The presets come to', { presets: { a: bulky, b: bulky, c: bulky } }],
  ])('a workflow, with: %s', (message, props) => {
    expect(inStack(RdsRollout, props)).toThrow(message);
  });

  test('lists that are too long for IAM, once they are complete', () => {
    expect(() => templateOf({ databases: longNames(400) })).toThrow(
      'Put patterns, such as "shop-*", in place of names',
    );
  });

  test.each([
    ['It must be a 12-digit account id', { trustedAccount: '1234' }],
    ['externalId must be 2 to 1,224', { externalId: '' }],
    ['trustedRoleArns is empty', { trustedRoleArns: [] }],
    ['trustedRoleArns has "RdsRollout-*"', { trustedRoleArns: ['RdsRollout-*'] }],
    ['roleName is "rds rollout"', { roleName: 'rds rollout' }],
  ])('a target role, with: %s', (message, props) => {
    expect(inStack(RdsRolloutTargetRole, { trustedAccount: ACCOUNT, ...props })).toThrow(message);
  });
});
