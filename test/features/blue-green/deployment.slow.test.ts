import { Deployment } from '../../../lib/rehearsal/deployment';
import { isAllowed } from '../../../lib/rehearsal/permissions/simulator';
import { rolesIn } from '../../cdk/iam';
import { HOME } from '../../cdk/stacks';
import { served } from '../../cli/harness';
import { blueGreenCase, GREEN_TASKS, IN_OPTION_GROUP } from '../../support/blue-green';
import { ACCOUNT, rdsArn } from '../../support/estates';
import { alarmArn } from '../../support/fleets';
import { proxyOf } from '../../support/proxies';
import { templateOf } from '../../support/synth';
import { changes, rollout } from '../../support/workflow';

const LISTS = {
  databases: ['app', 'app-1', 'read'],
  ecsClusters: ['app'],
  taskFamilies: ['analyze', 'migrate'],
  passableRoles: ['app-execution', 'monitor'],
};
const template = templateOf({ ...LISTS, blueGreen: true });
const rolesOf = (synthesized) => rolesIn(new Deployment(synthesized, HOME));
const role = rolesOf(template).find(({ code }) => code === 'blue-green');
const roleArn = (name) => `arn:aws:iam::${ACCOUNT}:role/${name}`;
const PAIR = { id: 'app', replicas: [{ id: 'read', group: 'own' }] };

test('every call of a rollout is allowed, and every action of the function is needed', async () => {
  const monitored = {
    KmsKeyId: `arn:aws:kms:us-east-2:${ACCOUNT}:key/1`,
    MonitoringRoleArn: roleArn('monitor'),
    DeletionProtection: true,
    ...IN_OPTION_GROUP,
  };
  const used = new Set(['logs:CreateLogStream', 'logs:PutLogEvents']);
  for (const root of [
    PAIR,
    { id: 'app', engine: 'mysql', fields: monitored },
    { id: 'app', engine: 'aurora-mysql', members: 1 },
  ]) {
    const { estate, request } = blueGreenCase(root, { losesDeletionProtection: true });
    const { stage, cause } = await rollout(
      { ...estate, ...proxyOf('pool', ['app']), MetricAlarms: [{ AlarmArn: alarmArn('errors') }] },
      { ...request, ...GREEN_TASKS, alarms: ['errors'] },
      { template, permissions: {} },
    );
    expect([cause, stage.model.notes.filter((note) => note.startsWith('Denied'))]).toEqual([undefined, []]);
    for (const call of stage.model.calls.filter(({ principal }) => principal === role.arn))
      for (const { action } of stage.model.accessChecks(call)) used.add(action);
  }
  // RDS needs the first for a cluster with custom endpoints. The second is part of the right to describe any tree.
  expect(role.actions.filter((action) => !used.has(action))).toEqual([
    'rds:CreateDBClusterEndpoint',
    'rds:DescribeGlobalClusters',
  ]);
});

const deployment = rdsArn('deployment', 'bgd-1');
const tagged = (kind) => ({ [`aws:${kind}Tag/rds-rollout:execution`]: 'one' });
const toRds = { 'iam:PassedToService': 'rds.amazonaws.com' };

test.each([
  ['rds:CreateBlueGreenDeployment', [rdsArn('db', 'app')], [rdsArn('db', 'other')]],
  ['rds:CreateBlueGreenDeployment', [deployment, tagged('Request')], [deployment]],
  ['rds:SwitchoverBlueGreenDeployment', [deployment, tagged('Resource')], [deployment]],
  ['rds:RebootDBInstance', [rdsArn('db', 'app-green-abc123')], [rdsArn('db', 'app')]],
  ['iam:PassRole', [roleArn('monitor'), toRds], [roleArn('admin'), toRds]],
  ['iam:PassRole', [roleArn('monitor'), toRds], [roleArn('monitor'), { 'iam:PassedToService': 'ec2.amazonaws.com' }]],
])('%s is allowed on %j, and denied on %j', async (action, ...sides) => {
  const verdicts = [];
  for (const [resource, context] of sides) verdicts.push(await isAllowed(role, { action, resource, context }));
  expect(verdicts).toEqual([true, false]);
});

test('no role can delete, and a deployment that leaves it off has none of it and refuses by name', async () => {
  expect(
    rolesOf(template).flatMap(({ actions }) => actions.filter((action) => action.startsWith('rds:Delete'))),
  ).toEqual([]);
  const without = templateOf(LISTS);
  expect(JSON.stringify(without)).not.toMatch(
    /blue-green\.handler|CreateBlueGreen|SwitchoverBlueGreen|PromoteReadReplica|Create green/,
  );

  const { estate, request } = blueGreenCase(PAIR);
  const { stage, error, cause } = await rollout(estate, request, { template: without });
  expect([error, cause, changes(stage)]).toEqual([
    'PreflightFailed',
    expect.stringContaining('Set blueGreen to true'),
    [],
  ]);
});

test('from the command line: plan with no deployment, capture and rehearse, then start by flags and a preset', async () => {
  const { estate, request } = blueGreenCase(PAIR);
  const { strategy, accept, ...preset } = { ...request, ...GREEN_TASKS };
  const flags = ['--strategy', strategy, '--accept', accept[0]];
  const aws = await served(estate, { template: templateOf({ ...LISTS, blueGreen: true, presets: { prod: preset } }) });

  aws.deny(/^cloudformation:/);
  const plan = await aws.run(['plan', ...flags], { request: preset });
  expect(plan.stdout).toMatch(/Create green.*Run task analyze.*Switch over.*Down in place: .*Down with blue\/green: /s);
  expect(plan.code).toBe(0);
  const captured = await aws.run(['capture', ...flags], { request: preset });
  expect(captured.stdout).not.toContain('amazonaws.com');
  expect((await rollout(JSON.parse(captured.stdout), { ...request, ...GREEN_TASKS })).cause).toBeUndefined();

  aws.deny(/^$/);
  const { code, stdout } = await aws.run(['start', '--preset', 'prod', ...flags, '--yes', '--interval', '0.05'], {
    seconds: 20,
  });
  expect(stdout).toMatch(/Create green.*Run tasks on green.*Switch over.*took 35 s.*terraform import/s);
  expect(stdout).toMatch(/app .*create green\n.*task analyze:1\n.*switchover 16.13 -> 17.11/);
  expect(code).toBe(0);
});
