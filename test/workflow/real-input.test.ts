// What the pure tests cannot show: that AWS's less usual answers reach the decisions made for them.
import { ECS, estateOf, groups, PAIR, REGION, TASKS, taskDefinition, versions } from '../support/estates';
import { changes, rollout, runOn } from '../support/workflow';

const MIGRATE = { database: 'app', ecs: ECS, tasks: [TASKS[1]] };
const MAJOR = { database: 'app', targetVersion: '17', allowMajor: true, snapshot: false };

function withInitContainer(condition, run) {
  const [app] = taskDefinition('migrate:1').containerDefinitions;
  const containerDefinitions = [
    { ...app, name: 'init', essential: false },
    { ...app, dependsOn: [{ containerName: 'init', condition }] },
    { name: 'router', essential: true, firelensConfiguration: { type: 'fluentbit' } },
  ];
  const taskDefinitions = [taskDefinition('migrate:1', { containerDefinitions })];
  return estateOf({ id: 'app' }, { tasks: { migrate: [{ seconds: 10, ...run }] } }, { taskDefinitions });
}

test('an init container that fails is named, with the error in its log, and is not launched again', async () => {
  const log = ['ERROR: column exists', ...Array(100).fill('    at org.example.Migrator')];
  const { stage, error, cause } = await rollout(withInitContainer('SUCCESS', { exitCodes: { init: 3 }, log }), MIGRATE);

  expect([error, changes(stage)]).toEqual(['TaskFailed', ['run migrate:1']]);
  expect(cause).toMatch(/init ended with exit code 3.*task\/init\/.*\| ERROR: column exists/s);
});

test('an init container that fails, fails its task although the work exits 0', async () => {
  const { error, cause } = await rollout(
    withInitContainer('COMPLETE', { exitCodes: { init: 3, router: 137 } }),
    MIGRATE,
  );

  expect([error, cause]).toEqual([
    'TaskFailed',
    expect.stringMatching(/: container init ended with exit code 3 and container app .*task\/init\//s),
  ]);
});

test('a log router that fails while the work exits 0 draws a warning', async () => {
  const { result } = await rollout(withInitContainer('COMPLETE', { exitCodes: { router: 1 } }), MIGRATE);

  expect(result.warnings).toEqual([expect.stringContaining(': container router ended with exit code 1.')]);
});

test('a role that ECS cannot assume yet is waited for', async () => {
  const migrate = [
    { clientError: 'ECS was unable to assume the role that was provided for this task.' },
    { seconds: 5 },
  ];

  expect((await rollout(estateOf({ id: 'app' }, { tasks: { migrate } }), MIGRATE)).status).toBe('SUCCEEDED');
});

test("the error at the top of RDS's long precheck log is quoted", async () => {
  const upgradeLog = [
    'Error: shop.orders has an old temporal type',
    ...Array(25_000).fill('No issues found.'),
    'Errors: 1',
  ];
  const estate = estateOf({ id: 'app', engine: 'mysql' }, { databases: { app: { outcome: 'reverts', upgradeLog } } });

  expect((await rollout(estate, { ...MAJOR, targetVersion: '8.0' })).cause).toMatch(/shop\.orders.*Errors: 1/s);
});

test('a status that nobody knows is waited out after the call, until the deadline', async () => {
  const estate = estateOf(PAIR, { databases: { '*': { statusAfterUpgrade: 'pondering', busySeconds: 700 } } });
  const request = { database: 'app', targetVersion: '16.15' };
  const { stage, error } = await rollout(estate, { ...request, upgradeTimeoutMinutes: 2 });

  expect([error, (await runOn(stage, request)).status]).toEqual(['UpgradeTimedOut', 'SUCCEEDED']);
});

test('a group that cannot be applied fails the rollout, and every restart until it is corrected', async () => {
  const estate = estateOf(
    { id: 'app', group: 'own-16' },
    { databases: { app: { groupFails: true } } },
    groups({ 'own-17': 'postgres17' }),
  );
  const request = { ...MAJOR, ...MIGRATE, parameterGroups: { 'own-16': 'own-17' } };
  const { stage, cause } = await rollout(estate, request);
  const again = await runOn(stage, request);
  stage.model.repair();

  for (const said of [cause, again.cause]) expect(said).toContain('own-17 in status failed-to-apply');
  expect((await runOn(stage, request)).status).toBe('SUCCEEDED');
  expect(changes(stage)).toEqual(['app@17.11', 'reboot app', 'run migrate:1']);
});

test.each([
  [
    ['own-15', 'own-17'],
    ['12.2', '15.1', '15.2', '17.1'],
  ],
  [
    ['own-13', 'own-14', 'own-17'],
    ['13.1', '14.1', '17.1'],
  ],
])('the groups %j lead through %j', async (list, path) => {
  const offers = versions('postgres', {
    12.1: ['12.2', '13.1'],
    12.2: ['15.1'],
    13.1: ['14.1'],
    14.1: ['17.1'],
    15.1: ['15.2'],
    15.2: ['17.1'],
  });
  const families = Object.fromEntries([13, 14, 15, 17].map((major) => [`own-${major}`, `postgres${major}`]));
  const estate = estateOf({ id: 'app', version: '12.1', group: 'own-12' }, {}, { ...offers, ...groups(families) });

  const { result } = await rollout(estate, { ...MAJOR, dryRun: true, parameterGroups: { 'own-12': list } });

  expect(result.plan.flatMap(({ to }) => to ?? [])).toEqual(path);
});

test('a retired version is a finding, and its entry for Serverless v1 does not hide its targets', async () => {
  const Engine = 'aurora-postgresql';
  const entry = (EngineVersion, mode, targets, Status = 'available') => ({
    ...{ Engine, EngineVersion, Status, SupportedEngineModes: [mode] },
    ValidUpgradeTarget: targets.map((target) => ({ EngineVersion: target })),
  });
  const estate = estateOf(
    { id: 'app', engine: Engine, members: 1 },
    {},
    {
      DBEngineVersions: [
        entry('15.4', 'provisioned', ['15.5', '15.8']),
        entry('15.4', 'serverless', ['15.9']),
        entry('15.5', 'provisioned', [], 'deprecated'),
      ],
      OrderableDBInstanceOptions: [{ Engine, EngineVersion: '15.8', DBInstanceClass: 'db.m6g.large' }],
    },
  );
  const { stage, error, cause } = await rollout(estate, { database: 'app', targetVersion: '15.5' });

  expect([error, cause]).toEqual([
    'PreflightFailed',
    expect.stringContaining(`${REGION} does not offer for ${Engine} 15.5`),
  ]);
  expect((await runOn(stage, { database: 'app', targetVersion: 'latest-minor' })).result.engineVersion).toBe('15.8');
});

test('asking for a higher version is no way around the lag that an earlier rollout left', async () => {
  const estate = estateOf({ ...PAIR, engine: 'mysql' }, { databases: { read: { lagSeconds: 9000 } } });
  const request = { ...MAJOR, maxReplicaLagSeconds: 60, replicaLagTimeoutMinutes: 2 };
  const { stage, error } = await rollout(estate, { ...request, targetVersion: '5.7.44' });

  expect([error, (await runOn(stage, { ...request, targetVersion: '8.0' })).error]).toEqual([
    'ReplicaLagging',
    'ReplicaLagging',
  ]);
  expect(changes(stage)).toEqual(['read@5.7.44']);
});
