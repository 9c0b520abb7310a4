import { App, Duration, Stack } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { ContainerImage, Ec2TaskDefinition, TaskDefinition } from 'aws-cdk-lib/aws-ecs';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import {
  AuroraPostgresEngineVersion,
  ClusterInstance,
  DatabaseCluster,
  DatabaseClusterEngine,
} from 'aws-cdk-lib/aws-rds';
import { RdsRollout } from '../../lib/cdk/rds-rollout';
import { RdsRolloutRun } from '../../lib/cdk/rollout-run';
import { RdsRolloutTargetRole } from '../../lib/cdk/target-role';
import { Deployment } from '../../lib/rehearsal/deployment';
import { ACCOUNT, REGION } from '../support/estates';
import { synthesize, templateOf } from '../support/synth';
import { application, platformIn, taskIn } from './application';
import { HOME } from './stacks';

function deploymentOf(define) {
  const template = synthesize((app) => {
    const stack = new Stack(app, 'Shop');
    define(stack, platformIn(stack));
    return stack;
  });
  return new Deployment(template, HOME);
}

/** The last part of each resource on which some role may call an action. */
const allowed = (deployment, action) =>
  ['AWS::IAM::Policy', 'AWS::IAM::ManagedPolicy']
    .flatMap((type) => deployment.resources(type))
    .flatMap(({ properties }) => properties.PolicyDocument.Statement)
    .filter(({ Effect, Action }) => Effect === 'Allow' && [Action].flat().includes(action))
    .flatMap(({ Resource }) => Resource)
    .map((arn) =>
      arn
        .split(':')
        .slice(5)
        .join(':')
        .replace(/[0-9A-F]{8}\b/, ''),
    );

const requestIn = (deployment) => JSON.parse(deployment.resources('Custom::RdsRollout')[0].properties.RequestJson);

test.each([
  ['a deployment', (stack, props) => new RdsRollout(stack, 'Rollout', props)],
  ['a target role', (stack, props) => new RdsRolloutTargetRole(stack, 'Target', { ...props, trustedAccount: ACCOUNT })],
])('%s works out its lists from constructs, even from what is added to them later', (_, create) => {
  const deployment = deploymentOf((stack, { vpc, cluster, database, addReplica }) => {
    const writer = ClusterInstance.provisioned('Writer', { instanceIdentifier: 'shop-1' });
    const engine = DatabaseClusterEngine.auroraPostgres({ version: AuroraPostgresEngineVersion.of('16.4', '16') });
    const aurora = new DatabaseCluster(stack, 'Aurora', { vpc, engine, writer, clusterIdentifier: 'shop' });
    create(stack, {
      databases: [database, aurora, 'legacy'],
      ecsClusters: [cluster],
      taskFamilies: [taskIn(stack, 'migrate')],
    });
    addReplica('far', addReplica('read'));
  });
  expect(allowed(deployment, 'rds:RebootDBInstance').filter((name) => name.startsWith('db:'))).toEqual(
    expect.arrayContaining(['db:app', 'db:read', 'db:far', 'db:shop-1', 'db:legacy']),
  );
  expect(allowed(deployment, 'rds:ModifyDBCluster')).toContain('cluster:shop');
  expect(allowed(deployment, 'ecs:RunTask')).toEqual(['task-definition/migrate:*']);
  expect(allowed(deployment, 'iam:PassRole')).toEqual(['role/migrateTaskRole', 'role/migrateExecutionRole']);
  expect(new Set(allowed(deployment, 'logs:GetLogEvents'))).toEqual(new Set(['log-group:/ecs/migrate:log-stream:*']));
});

test.each([
  [undefined, ['log-group:*:log-stream:*']],
  [[], []],
])('an imported task definition gives its family, and taskLogGroups %j decides the rest', (taskLogGroups, expected) => {
  const deployment = deploymentOf((stack) => {
    const old = TaskDefinition.fromTaskDefinitionArn(
      stack,
      'Old',
      `arn:aws:ecs:${REGION}:${ACCOUNT}:task-definition/old:7`,
    );
    new RdsRollout(stack, 'Rollout', { ecsClusters: ['app'], taskFamilies: [old], taskLogGroups });
  });
  expect(allowed(deployment, 'ecs:RunTask')).toEqual(['task-definition/old:*']);
  expect([...new Set(allowed(deployment, 'logs:GetLogEvents'))]).toEqual(expected);
});

test("a run launches each task as its definition needs, and lets the tasks in to the database's port", () => {
  const deployment = deploymentOf((stack, { cluster, database }) => {
    const bridged = new Ec2TaskDefinition(stack, 'Bridged', { family: 'bridged' });
    bridged.addContainer('app', { image: ContainerImage.fromRegistry('app:1'), memoryLimitMiB: 512 });
    const tasks = [
      { name: 'a', taskDefinition: taskIn(stack, 'migrate') },
      { name: 'b', taskDefinition: bridged, run: 'always' },
    ];
    new RdsRolloutRun(stack, 'Run', { rollout: new RdsRollout(stack, 'Rollout'), database, cluster, tasks });
  });
  const [{ properties: rule }] = deployment.resources('AWS::EC2::SecurityGroupIngress');
  const arnOf = (family) => `arn:aws:ecs:${REGION}:${ACCOUNT}:task-definition/${family}:1`;
  expect(requestIn(deployment)).toEqual({
    database: 'app',
    ecs: { cluster: 'app' },
    tasks: [
      {
        name: 'a',
        taskDefinition: arnOf('migrate'),
        subnets: ['subnet-1', 'subnet-2'],
        securityGroups: [rule.SourceSecurityGroupId],
      },
      { name: 'b', taskDefinition: arnOf('bridged'), launchType: 'EC2', run: 'always' },
    ],
  });
  expect(rule).toMatchObject({ IpProtocol: 'tcp', GroupId: expect.not.stringMatching(rule.SourceSecurityGroupId) });
});

test.each([
  [{ run: { targetVersion: 'v17' } }, /Shop\/Run is not a valid request.*targetVersion/s],
  [{ run: { preset: 'prod' } }, 'which this deployment does not have'],
  [{ run: { timeout: Duration.hours(12) } }, 'timeout is 720 minutes'],
  [{ run: { tasks: [{ name: 'a', taskDefinition: 'migrate' }] } }, 'names no revision'],
  [
    {
      rollout: { presets: { prod: { tasks: [{ name: 'a', taskDefinition: 'migrate', cluster: 'app' }] } } },
      run: { preset: 'prod', tasks: undefined },
    },
    'names no revision',
  ],
  [{ rollout: { terraformGate: false } }, 'has terraformGate: false'],
])('a run with a bad setting is refused at synthesis: %#', (settings, expected) => {
  expect(() => application(settings)(new App())).toThrow(expected);
});

test("a run changes with the image of its preset's task", () => {
  const [first, second] = ['app:1', 'app:2'].map((image) => {
    const deployment = deploymentOf((stack) => {
      const task = { name: 'a', cluster: 'app', taskDefinition: taskIn(stack, 'migrate', image).taskDefinitionArn };
      const rollout = new RdsRollout(stack, 'Rollout', { presets: { prod: { tasks: [task] } } });
      new RdsRolloutRun(stack, 'Run', { rollout, preset: 'prod' });
    });
    return deployment.resources('Custom::RdsRollout')[0].logicalId;
  });
  expect(second).not.toBe(first);
});

test('a run names the region of a database that is not beside the deployment', () => {
  const template = synthesize((app) => {
    const [here, there] = [REGION, 'eu-west-1'].map(
      (region) => new Stack(app, region, { env: { account: ACCOUNT, region } }),
    );
    const { database } = platformIn(there);
    new RdsRolloutRun(here, 'Run', { rollout: new RdsRollout(here, 'Rollout'), database, targetVersion: '17' });
    return here;
  });
  expect(requestIn(new Deployment(template, HOME))).toEqual({
    database: 'app',
    region: 'eu-west-1',
    targetVersion: '17',
  });
});

describe('a run in a stack of its own', () => {
  function stacks(props, image) {
    const app = new App();
    const [platform, release] = [new Stack(app, 'Platform'), new Stack(app, 'Release')];
    const { cluster, database } = platformIn(platform);
    const tasks = [{ name: 'migrate', taskDefinition: taskIn(release, 'migrate', image) }];
    new RdsRolloutRun(release, 'Run', {
      rollout: new RdsRollout(platform, 'Rollout', props),
      database,
      cluster,
      tasks,
    });
    return { platform, release };
  }

  test("changes with its task's image, and leaves the deployment's stack as it is", () => {
    const [first, second] = ['app:1', 'app:2'].map((image) => stacks({ passableRoles: ['Release-*'] }, image));
    const runOf = ({ release }) => Object.keys(Template.fromStack(release).findResources('Custom::RdsRollout'));
    expect(runOf(second)).not.toEqual(runOf(first));
    expect(Template.fromStack(second.platform).toJSON()).toEqual(Template.fromStack(first.platform).toJSON());
    Annotations.fromStack(first.release).hasNoError('*', Match.anyValue());
  });

  test('says how to allow its roles, which the deployment cannot refer to', () => {
    Annotations.fromStack(stacks({}).release).hasError(
      '*',
      Match.stringLikeRegexp('in passableRoles, such as "Release-'),
    );
  });
});

test('without the gate there is one state machine, and no service token', () => {
  const { Resources, Outputs } = templateOf({ terraformGate: false });
  expect(Object.keys(Resources).filter((id) => id.includes('Terraform'))).toEqual([]);
  expect(Object.keys(Outputs)).toEqual([
    'RolloutStateMachineArn',
    'RolloutTableName',
    'RolloutTopicArn',
    'RolloutConsoleUrl',
  ]);
});

test("a resource can wait for a grant, and the metrics are the workflow's", () => {
  const stack = new Stack();
  const rollout = new RdsRollout(stack, 'Rollout');
  for (const method of ['grantOperate', 'grantApprove', 'grantTerraform']) {
    const grant = rollout[method](new Role(stack, method, { assumedBy: new ServicePrincipal('ec2.amazonaws.com') }));
    grant.applyBefore(taskIn(stack, `after-${method}`));
    grant.assertSuccess();
  }
  Template.fromStack(stack).hasResource('AWS::ECS::TaskDefinition', {
    DependsOn: [Match.stringLikeRegexp('grantApproveDefaultPolicy')],
  });
  const metrics = ['Started', 'Succeeded', 'Failed', 'Aborted', 'Time'].map((name) => rollout[`metric${name}`]());
  expect(metrics.map(({ metricName, dimensions }) => [metricName, dimensions.StateMachineArn])).toEqual(
    ['sStarted', 'sSucceeded', 'sFailed', 'sAborted', 'Time'].map((name) => [
      `Execution${name}`,
      rollout.stateMachine.stateMachineArn,
    ]),
  );
});
