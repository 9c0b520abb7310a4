import { carrying, POSTGRES_GROUPS } from '../features/parameters/estates';
import { ACCOUNT, databases, estateOf, groups, PAIR, rdsArn, taskDefinition, WITH_TASKS } from '../support/estates';
import { proxyOf } from '../support/proxies';
import { rollout } from '../support/workflow';
import { served } from './harness';

const FAR = 'eu-west-1';
const SECRET = `arn:aws:secretsmanager:us-east-2:${ACCOUNT}:secret:app/db-AbCdEf`;
const MAJOR = { targetVersion: '17', allowMajor: true };
const ACROSS = { id: 'app', group: 'app-16', replicas: [{ id: 'far', region: FAR, replicas: [{ id: 'leaf' }] }] };
const GLOBAL = {
  id: 'east',
  engine: 'aurora-postgresql',
  version: '15.4',
  members: 2,
  global: 'world',
  group: 'pg-15',
  replicas: [{ id: 'west', region: FAR, members: 1 }],
};
const BLOCKING = {
  DBClusterParameterGroupName: 'pg-15',
  DBParameterGroupFamily: 'aurora-postgresql15',
  Parameters: [{ ParameterName: 'rds.global_db_rpo', ParameterValue: '20' }],
};
const CLASS = { Engine: 'postgres', EngineVersion: '16.13', DBInstanceClass: 'db.m6g.large' };

test.each([
  [
    'a major across regions, with groups and tasks',
    estateOf(ACROSS, {}, groups({ 'app-16': 'postgres16', 'app-17': 'postgres17' })),
    { database: 'app', ...MAJOR, parameterGroups: { 'app-16': 'app-17' }, accept: ['replica-loss'], ...WITH_TASKS },
    /apply-groups.*run-task/,
  ],
  [
    'two majors with carried parameters',
    estateOf({ id: 'app', group: 'app-16' }, {}, POSTGRES_GROUPS),
    carrying('18'),
    /^(?=.*"ssl_ecdh_curve":"ssl_groups")(?=.*rds.force_ssl stays 0)/,
  ],
  [
    'a replica in another region',
    estateOf(ACROSS),
    { database: rdsArn('db', 'far', FAR), targetVersion: '16.15' },
    /leaf/,
  ],
  ['a global database', estateOf(GLOBAL), { database: 'world', targetVersion: '15.8' }, /west/],
  [
    'a parameter that blocks a global major',
    estateOf(GLOBAL, {}, { DBClusterParameterGroups: [BLOCKING] }),
    { database: 'world', targetVersion: '16', allowMajor: true },
    /global_db_rpo set to 20/,
  ],
  [
    'a proxy whose initialization query the new major refuses',
    estateOf({ id: 'app' }, {}, proxyOf('pool', ['app'], { initQuery: 'SET old_snapshot_threshold = -1' })),
    { database: 'app', ...MAJOR },
    /proxy pool .* old_snapshot_threshold/,
  ],
  [
    'a class that is not offered, a queued change and a missing ECS cluster',
    estateOf(
      { ...PAIR, fields: { PendingModifiedValues: { MultiAZ: true } } },
      {},
      { OrderableDBInstanceOptions: [CLASS], clusters: [{ clusterArn: `arn:aws:ecs:us-east-2:${ACCOUNT}:cluster/b` }] },
    ),
    { database: 'app', targetVersion: '16.15', ...WITH_TASKS },
    /^(?=.*db\.m6g\.large)(?=.*MultiAZ)(?=.*ECS cluster app does not exist)/,
  ],
])('what it captures rehearses to the same plan: %s', async (_, estate, request, telling) => {
  const { run, json } = await served(estate);
  const live = await json(['plan'], { request });
  expect(JSON.stringify(live)).toMatch(telling);

  const captured = JSON.parse((await run(['capture'], { request })).stdout);
  const { result, cause, stage } = await rollout(captured, { ...request, dryRun: true });
  if (live.cause) expect(cause).toContain(live.cause);
  else expect(live).toMatchObject(result);
  expect(stage.model.notes).toEqual([]);
});

test('no secret, environment value or command reaches the file', async () => {
  const hidden = 'hunter2';
  const fields = {
    MasterUsername: hidden,
    Endpoint: { Address: hidden },
    PendingModifiedValues: { MasterUserPassword: hidden },
    StatusInfos: [{ StatusType: 'read replication', Status: 'error', Message: hidden }],
  };
  const container = {
    image: hidden,
    command: [hidden],
    environment: [{ name: 'A', value: hidden }],
    secrets: [{ name: 'B', valueFrom: `${SECRET}:password::` }],
    logConfiguration: { logDriver: 'splunk', options: { 'splunk-token': hidden } },
  };
  const options = [{ OptionName: 'OEM', OptionSettings: [{ Name: 'PASSWORD', Value: hidden }] }];
  const extra = {
    taskDefinitions: [taskDefinition('bootstrap:1'), taskDefinition('migrate:1', {}, container)],
    SecretList: [{ ARN: SECRET, Name: 'app/db', Description: hidden, SecretVersionsToStages: { v1: ['AWSCURRENT'] } }],
    OptionGroupsList: [{ OptionGroupName: 'oem', EngineName: 'oracle-ee', MajorEngineVersion: '19', Options: options }],
  };
  const { stage, run, deny } = await served(estateOf({ ...PAIR, fields }, {}, extra));
  const request = { database: 'app', ...WITH_TASKS };
  const { stdout } = await run(['capture'], { request });
  expect(stdout).not.toContain(hidden);
  expect(JSON.parse(stdout)).toMatchObject({
    SecretList: [{ Name: 'app/db', SecretVersionsToStages: { v1: ['AWSCURRENT'] } }],
    OptionGroupsList: [{ Options: [{ OptionName: 'OEM' }] }],
  });
  expect(stage.model.calls.filter(({ action }) => !/:(Describe|GetCallerIdentity)/.test(action))).toEqual([]);

  deny(/^secretsmanager:/);
  expect(await run(['capture'], { request })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('may not describe'),
  });
});

test("with no request it takes the region's databases and what is joined to them", async () => {
  const { json } = await served(estateOf(PAIR, {}, databases(ACROSS, { id: 'lone' }, { id: 'apart', region: FAR })));
  const idsIn = ({ DBInstances }) => DBInstances.map(({ DBInstanceIdentifier }) => DBInstanceIdentifier);
  expect(idsIn(await json(['capture']))).toEqual(['app', 'lone', 'far', 'leaf']);
  expect(idsIn(await json(['capture', '--database', 'lone']))).toEqual(['lone']);
});
