// Rehearsals that between them lead each function to make every kind of call that it can.
import { blueGreenCase } from '../support/blue-green';
import {
  ACCOUNT,
  ECS,
  estateOf,
  groups,
  NOW,
  PAIR,
  REGION,
  TASKS,
  taskDefinition,
  WITH_TASKS,
} from '../support/estates';
import { alarmArn } from '../support/fleets';
import { AROUND_OUTAGE, withOutageTasks } from '../support/outage';
import { proxyOf } from '../support/proxies';
import { callsOf, endingOf, runOn } from '../support/workflow';

const MINOR = { database: 'app', targetVersion: 'latest-minor' };
const MIGRATE = { database: 'app', ecs: ECS, tasks: [TASKS[1]] };
const SECRET = `arn:aws:secretsmanager:${REGION}:${ACCOUNT}:secret:master-a1B2c3`;
const WITH_SECRET = {
  SecretList: [{ ARN: SECRET, Name: 'master', SecretVersionsToStages: { one: ['AWSCURRENT'] } }],
  taskDefinitions: ['bootstrap:1', 'migrate:1'].map((name) =>
    taskDefinition(
      name,
      { taskRoleArn: `arn:aws:iam::${ACCOUNT}:role/app-task` },
      { secrets: [{ name: 'PASSWORD', valueFrom: `${SECRET}:password::` }] },
    ),
  ),
};
const major = (targetVersion, parameterGroups) => ({
  database: 'app',
  targetVersion,
  allowMajor: true,
  parameterGroups,
});

/** Starts a request, and lets time pass until it has made a call. */
async function startUntil(stage, request, action) {
  const execution = stage.start(request);
  await stage.time.runUntil(() => callsOf(stage, action).length > 0 || execution.status !== 'RUNNING');
  return execution;
}

const once = (request) => (stage, where) => runOn(stage, { ...request, ...where });

const WITH_ENDPOINT = blueGreenCase({ id: 'app' });

/**
 * `where` is added to each request. `ends` is the last execution's error, or its status. One that `needsDatabaseAccess`
 * runs only through the target role, which has that setting.
 */
export const REHEARSALS = {
  'the main job, from a schedule, with a replica in another region': {
    estate: estateOf({ id: 'app', replicas: [{ id: 'read', region: 'eu-west-1' }] }, {}, WITH_SECRET),
    run: once({
      ...MINOR,
      ...WITH_TASKS,
      maxReplicaLagSeconds: 600,
      schedule: { arn: 'weekly', time: NOW, runTasks: true },
    }),
    ends: 'SUCCEEDED',
  },
  'a major with parameter groups, behind a proxy': {
    estate: estateOf(
      { id: 'app', group: 'own-16', replicas: [{ id: 'read', group: 'own-16' }] },
      {},
      { ...groups({ 'own-16': 'postgres16', 'own-17': 'postgres17' }), ...proxyOf('pool', ['app']) },
    ),
    run: once(major('17', { 'own-16': 'own-17' })),
    ends: 'SUCCEEDED',
  },
  'a major with option groups': {
    estate: estateOf(
      {
        id: 'app',
        engine: 'mysql',
        fields: { OptionGroupMemberships: [{ OptionGroupName: 'audit-57', Status: 'in-sync' }] },
      },
      {},
      {
        OptionGroupsList: [
          { OptionGroupName: 'audit-57', EngineName: 'mysql', MajorEngineVersion: '5.7' },
          { OptionGroupName: 'audit-80', EngineName: 'mysql', MajorEngineVersion: '8.0' },
        ],
      },
    ),
    run: once({ ...major('8.0'), optionGroups: { 'audit-57': 'audit-80' } }),
    ends: 'SUCCEEDED',
  },
  'a major of a Multi-AZ DB cluster': {
    estate: estateOf(
      { id: 'app', members: 3, group: 'own-16', fields: { DBClusterInstanceClass: 'db.m6gd.large' } },
      {},
      groups({ 'own-16': 'postgres16', 'own-17': 'postgres17' }, 'cluster-pg'),
    ),
    run: once(major('17', { 'own-16': 'own-17' })),
    ends: 'SUCCEEDED',
  },
  'a major of a global database': {
    estate: estateOf(
      {
        id: 'app',
        engine: 'aurora-postgresql',
        global: 'world',
        members: 1,
        group: 'own-15',
        memberGroups: ['member-15'],
        replicas: [{ id: 'app-eu', region: 'eu-west-1', members: 1 }],
      },
      {},
      {
        ...groups({ 'own-15': 'aurora-postgresql15', 'own-16': 'aurora-postgresql16' }, 'cluster-pg'),
        ...groups({ 'member-15': 'aurora-postgresql15', 'member-16': 'aurora-postgresql16' }),
      },
    ),
    run: once({ ...major('16', { 'own-15': 'own-16', 'member-15': 'member-16' }), database: 'world' }),
    ends: 'SUCCEEDED',
  },
  'an inherited outage of a global database, with tasks around it, alarms and a bake': {
    estate: withOutageTasks(
      estateOf(
        { id: 'app', engine: 'aurora-postgresql', global: 'world', members: 1 },
        {},
        { MetricAlarms: [{ AlarmArn: alarmArn('errors') }] },
      ),
    ),
    async run(stage, where) {
      const guarded = { ...AROUND_OUTAGE, alarms: ['errors'], bakeMinutes: 5 };
      const request = { ...major('16'), database: 'world', ...guarded, ...where };
      stage.engine.stop(await startUntil(stage, request, 'rds:ModifyGlobalCluster'));
      return runOn(stage, request);
    },
    ends: 'SUCCEEDED',
  },
  'a major with the built-in scripts': {
    estate: WITH_ENDPOINT.estate,
    needsDatabaseAccess: true,
    run: once(major('17', { own: 'own-next' })),
    ends: 'SUCCEEDED',
  },
  'an upgrade that reverts': {
    estate: estateOf({ id: 'app' }, { databases: { app: { outcome: 'reverts' } } }),
    run: once({ ...major('17'), snapshot: false }),
    ends: 'UpgradeFailed',
  },
  'an inherited upgrade that reverts, with a dry run beside it': {
    estate: estateOf({ id: 'app' }, { databases: { app: { outcome: 'reverts', upgradeSeconds: 60 } } }),
    async run(stage, where) {
      const request = { ...major('17'), snapshot: false, ...where };
      const first = await startUntil(stage, request, 'rds:ModifyDBInstance');
      await runOn(stage, { ...request, dryRun: true });
      stage.engine.stop(first);
      return runOn(stage, request);
    },
    ends: 'UpgradeFailed',
  },
  'a task that fails': {
    estate: estateOf(PAIR, { tasks: { migrate: [{ seconds: 10, exitCodes: { app: 1 }, log: ['no such table'] }] } }),
    run: once(MIGRATE),
    ends: 'TaskFailed',
  },
  'a launch that is refused': {
    estate: estateOf(PAIR, { faults: [{ action: 'ecs:RunTask', error: 'InvalidParameterException' }] }),
    run: once(MIGRATE),
    ends: 'TaskFailed',
  },
  'an inherited task whose launch was never confirmed': {
    estate: estateOf(PAIR),
    async run(stage, where) {
      stage.model.intercept = ({ action }) => (action === 'ecs:RunTask' ? { loseReply: true } : undefined);
      stage.engine.stop(await startUntil(stage, { ...MIGRATE, ...where }, 'ecs:RunTask'));
      await stage.time.runFor(60);
      return runOn(stage, { ...MIGRATE, ...where });
    },
    ends: 'SUCCEEDED',
  },
  'an approval': {
    estate: estateOf({ id: 'app' }),
    async run(stage, where) {
      const execution = await startUntil(stage, { ...MINOR, approval: {}, ...where }, 'sns:Publish');
      const token = callsOf(stage, 'dynamodb:PutItem').at(-1).input.Item.body.S;
      stage.engine.answerTask(token, { payload: '{"approved": true}' });
      return endingOf(await stage.finish(execution));
    },
    ends: 'SUCCEEDED',
  },
};
