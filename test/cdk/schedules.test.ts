import { App, Stack } from 'aws-cdk-lib';
import { checkedCron } from '../../lib/cdk/private/cron';
import { RdsRollout } from '../../lib/index';
import { Deployment } from '../../lib/rehearsal/deployment';
import { ECS, estateOf, NOW, PAIR, WITH_TASKS } from '../support/estates';
import { templateOf } from '../support/synth';
import { changes, endingOf, runOn, stageOf } from '../support/workflow';
import { isAllowed, rolesIn } from './iam';
import { HOME, WEEKLY, WORKFLOW } from './stacks';

const request = { preset: 'prod', targetVersion: 'latest-minor' };
const template = templateOf({
  ...WORKFLOW,
  schedules: { patch: { ...WEEKLY, request }, migrate: { ...WEEKLY, request, runTasks: true, enabled: false } },
});
const UPGRADES = ['read@16.15', 'app@16.15'];

const scheduleIn = (deployment, id) =>
  deployment.resources('AWS::Scheduler::Schedule').find(({ properties }) => properties.Description.endsWith(id));

/** The input that Scheduler sends for the occurrence of some minutes before the rehearsal began. */
function occurrence(stage, id, minutesAgo = 0) {
  const { arn, properties } = scheduleIn(stage.deployment, id);
  const time = new Date(Date.parse(NOW) - minutesAgo * 60_000).toISOString().replace('.000', '');
  return JSON.parse(
    properties.Target.Input.replace('<aws.scheduler.schedule-arn>', arn).replace(
      '<aws.scheduler.scheduled-time>',
      time,
    ),
  );
}

test('a schedule has its time zone, a short retry age, a dead-letter queue, and the rights to use them', async () => {
  const deployment = new Deployment(template, HOME);
  const { properties } = scheduleIn(deployment, 'patch');
  const { Arn, DeadLetterConfig, RoleArn } = properties.Target;
  expect(properties).toMatchObject({
    ScheduleExpression: 'cron(0 3 ? * SUN *)',
    ScheduleExpressionTimezone: 'Europe/Berlin',
    FlexibleTimeWindow: { Mode: 'OFF' },
    State: 'ENABLED',
    Target: { Arn: deployment.outputs.RolloutStateMachineArn, RetryPolicy: { MaximumEventAgeInSeconds: 600 } },
  });
  expect(scheduleIn(deployment, 'migrate').properties.State).toBe('DISABLED');
  const role = rolesIn(deployment).find(({ arn }) => arn === RoleArn);
  expect(role.actions).toEqual(['sqs:SendMessage', 'states:StartExecution']);
  expect(await isAllowed(role, { action: 'states:StartExecution', resource: Arn })).toBe(true);
  expect(await isAllowed(role, { action: 'sqs:SendMessage', resource: DeadLetterConfig.Arn })).toBe(true);
});

test.each([
  ['patch', UPGRADES],
  ['migrate', [...UPGRADES, 'run bootstrap:1', 'run migrate:1']],
])("a preset's tasks run only on opt-in: %s", async (id, expected) => {
  const stage = await stageOf(estateOf(PAIR), { template });
  expect(await runOn(stage, occurrence(stage, id))).toMatchObject({ status: 'SUCCEEDED' });
  expect(changes(stage)).toEqual(expected);
});

test('nothing to do is a quiet success', async () => {
  const stage = await stageOf(estateOf({ ...PAIR, version: '16.15' }), { template });
  expect(await runOn(stage, occurrence(stage, 'patch'))).toMatchObject({ status: 'SUCCEEDED' });
  expect([changes(stage), stage.model.published]).toEqual([[], []]);
});

test.each([0, 20, 3600])('delivered again after %d s, it does the work once and nothing fails', async (seconds) => {
  const stage = await stageOf(estateOf(PAIR), { template });
  const first = stage.start(occurrence(stage, 'patch'));
  if (seconds > 0) await stage.time.runFor(seconds);
  const second = await runOn(stage, occurrence(stage, 'patch'));
  expect([endingOf(await stage.finish(first)).status, second.status]).toEqual(['SUCCEEDED', 'SUCCEEDED']);
  expect(changes(stage)).toEqual(UPGRADES);
  expect(stage.model.published.map(({ Subject }) => Subject.split(':')[0])).toEqual([
    'Writer going down',
    'Writer back',
    'Rollout succeeded',
  ]);
});

test('delivered at the end of its retries it runs; delivered late it changes nothing, and says so', async () => {
  const stage = await stageOf(estateOf(PAIR), { template });
  expect(await runOn(stage, occurrence(stage, 'patch', 180))).toMatchObject({ error: 'ScheduleLate' });
  expect(changes(stage)).toEqual([]);
  expect(stage.model.published).toMatchObject([{ Subject: expect.stringContaining('Rollout failed') }]);
  await runOn(stage, occurrence(stage, 'patch', 11));
  expect(changes(stage)).toEqual(UPGRADES);
});

test.each([
  '0/15 8-17 ? * MON-FRI *',
  '0 3 L JAN,JUL ? 2027-2030',
  '0 3 15W */3 ? *',
  '0 3 ? * 6L *',
  '0 3 ? * TUE#2 *',
])('the cron %s is taken as it is', (cron) => {
  expect(checkedCron('It', cron)).toBe(cron);
});

test('a cron and a time zone in another letter case give the same schedule', () => {
  const patch = { cron: 'cron(0 3 ? * sun *)', timeZone: 'europe/berlin', request };
  const deployment = new Deployment(templateOf({ ...WORKFLOW, schedules: { patch } }), HOME);
  expect(scheduleIn(deployment, 'patch').properties).toMatchObject({
    ScheduleExpression: 'cron(0 3 ? * SUN *)',
    ScheduleExpressionTimezone: 'Europe/Berlin',
  });
});

describe('addSchedule refuses', () => {
  const unpinned = { database: 'app', ecs: ECS, tasks: [{ name: 'migrate', taskDefinition: 'migrate' }] };
  const rollout = new RdsRollout(new Stack(new App()), 'Rollout', { presets: { ...WORKFLOW.presets, unpinned } });

  test.each([
    ['It must have six fields', { cron: '0 3 * * 0' }],
    ['It must have six fields', { cron: '0 3 * * SUN *' }],
    ['It must have six fields', { cron: 'rate(7 days)' }],
    ['Its day of week must be from 1 to 7, or SUN to SAT', { cron: '0 3 ? * 0 *' }],
    ['Its day of week must be', { cron: '0 3 ? * FUNDAY *' }],
    ['Its day of week must be', { cron: '0 3 ? * 8#1 *' }],
    ['Its hour must be from 0 to 23', { cron: '0 3,22-24 ? * SUN *' }],
    ['Its day of month must be', { cron: '0 3 32W * ? *' }],
    ['It must be an IANA name', { timeZone: 'Berlin' }],
    ['Did you mean "prod"?', { request: { preset: 'prd' } }],
    ['Set runTasks, or remove them', { request: { database: 'app', ...WITH_TASKS } }],
    ['Pin it, as in "migrate:1"', { request: { preset: 'unpinned' }, runTasks: true }],
    ['would never do anything', { request: { preset: 'prod' } }],
  ])('with: %s', (message, props) => {
    expect(() => rollout.addSchedule('weekly', { ...WEEKLY, request, ...props })).toThrow(message);
  });
});
