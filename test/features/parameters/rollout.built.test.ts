import { estateOf, LADDERS } from '../../support/estates';
import { templateOf } from '../../support/synth';
import { callsOf, groupsIn, rollout, runOn, stageOf, versionsIn } from '../../support/workflow';
import { carrying, familyWith, groupWith, POSTGRES_GROUPS } from './estates';

const FAR = 'eu-west-1';
const APP = { id: 'app', group: 'app-16' };
const groupCalls = (stage) =>
  stage.model.calls.filter(({ action, error }) => !error && /:(Create|Modify).*Group$/.test(action));
const isUpgrade = ({ input }) => input.EngineVersion && 'ApplyImmediately' in input;

test('two majors with a replica: both groups come first, five minutes ahead, and every database ends on the last', async () => {
  const estate = estateOf({ ...APP, replicas: [{ id: 'read', group: 'app-16' }] }, {}, POSTGRES_GROUPS);
  const { stage, result } = await rollout(estate, carrying('18'));
  const [first, last] = result.parameterGroups.toSorted((a, b) => a.family.localeCompare(b.family));
  expect(last).toMatchObject({
    from: first.name,
    renamed: { ssl_ecdh_curve: 'ssl_groups' },
    settings: { ssl_groups: 'p256' },
  });
  expect(groupsIn(stage)).toEqual({ app: `${last.name} in-sync`, read: `${last.name} in-sync` });
  expect(groupCalls(stage).map(({ input }) => input.DBParameterGroupName)).toEqual(
    [first, last, first, last].map(({ name }) => name),
  );
  expect(callsOf(stage, 'rds:CreateDBSnapshot')[0].at - groupCalls(stage).at(-1).at).toBeGreaterThanOrEqual(300);
  expect([first, last].map(({ settings }) => settings['rds.force_ssl'])).toEqual(['0', '0']);
});

test('a global database gets cluster and instance groups in each region', async () => {
  const [from, to] = ['aurora-postgresql15', 'aurora-postgresql16'];
  const west = { id: 'west', region: FAR, members: 1, group: 'shop' };
  const east = {
    id: 'app',
    engine: 'aurora-postgresql',
    members: 2,
    global: 'world',
    group: 'shop',
    memberGroups: ['shop'],
    replicas: [west],
  };
  const extra = {
    DBClusterParameterGroups: [
      groupWith('shop', from, { a: '1' }, 'cluster-pg'),
      groupWith(`${FAR}/shop`, from, { a: '2' }, 'cluster-pg'),
    ],
    DBParameterGroups: [groupWith('shop', from, { b: '3' })],
    EngineDefaults: [familyWith(to, { b: null }), { ...familyWith(to, { a: null }), Cluster: true }],
  };
  const { stage, result } = await rollout(estateOf(east, {}, extra), carrying('16', { database: 'world' }));
  const nameOf = (settings) =>
    `${result.parameterGroups.find((group) => JSON.stringify(group.settings) === settings).name} in-sync`;
  expect(groupsIn(stage)).toEqual({
    app: nameOf('{"a":"1"}'),
    west: nameOf('{"a":"2"}'),
    'app-1': nameOf('{"b":"3"}'),
    'app-2': `default.${to} in-sync`,
    'west-1': `default.${to} in-sync`,
  });
});

test('a check reads a carried group’s values although it does not exist yet', async () => {
  const shop = {
    id: 'app',
    engine: 'aurora-mysql',
    members: 1,
    group: 'shop',
    replicas: [{ id: 'copy', members: 1, region: FAR }],
  };
  const planWith = (binlog_format) => {
    const DBClusterParameterGroups = [groupWith('shop', 'aurora-mysql5.7', { binlog_format }, 'cluster-pg')];
    return rollout(
      estateOf(shop, {}, { DBClusterParameterGroups }),
      carrying('8.0', { accept: ['writes-stopped'], dryRun: true }),
    );
  };
  expect((await planWith('ROW')).status).toBe('SUCCEEDED');
  expect((await planWith('OFF')).cause).toMatch(
    /move to rds-rollout-shop-aurora-mysql8-0-\w+, where binlog_format is off/,
  );
});

test('green is made on the carried group', async () => {
  const DBParameterGroups = [groupWith('app-57', 'mysql5.7', { tx_isolation: 'READ-COMMITTED' })];
  const extra = { DBParameterGroups, EngineDefaults: [familyWith('mysql8.0', { transaction_isolation: null })] };
  const estate = estateOf({ id: 'app', engine: 'mysql', group: 'app-57' }, { blueGreen: { createSeconds: 60 } }, extra);
  const { stage, result } = await rollout(estate, carrying('8.0', { strategy: 'blue-green' }));
  expect([versionsIn(stage).app, groupsIn(stage).app]).toEqual([
    LADDERS.mysql[2],
    `${result.parameterGroups[0].name} in-sync`,
  ]);
});

test('a value that RDS refuses stops the rollout before the snapshot, and the next run finishes the same group', async () => {
  const faults = [{ action: 'rds:ModifyDBParameterGroup', error: 'InvalidParameterValue' }];
  const { stage, error, cause } = await rollout(estateOf(APP, { faults }, POSTGRES_GROUPS), carrying('17'));
  expect([error, versionsIn(stage), callsOf(stage, 'rds:CreateDBSnapshot')]).toEqual([
    'ParameterGroupFailed',
    { app: '16.13' },
    [],
  ]);
  expect(cause).toMatch(/InvalidParameterValue.*reset that setting in app-16/s);
  await stage.time.runFor(3600);
  expect((await runOn(stage, carrying('17'))).status).toBe('SUCCEEDED');
  expect(groupCalls(stage).map(({ action }) => action)).toEqual([
    'rds:CreateDBParameterGroup',
    'rds:ModifyDBParameterGroup',
  ]);
});

describe('a group that has the name already', () => {
  async function runWith(settings, tags) {
    const [planned] = (await rollout(estateOf(APP, {}, POSTGRES_GROUPS), carrying('17', { dryRun: true }))).result
      .parameterGroups;
    const TagList = Object.entries(tags).map(([key, Value]) => ({ Key: `rds-rollout:${key}`, Value }));
    const existing = { ...groupWith(planned.name, 'postgres17', { ...planned.settings, ...settings }), TagList };
    const extra = { ...POSTGRES_GROUPS, DBParameterGroups: [...POSTGRES_GROUPS.DBParameterGroups, existing] };
    const ran = await rollout(estateOf(APP, {}, extra), carrying('17'));
    expect(groupCalls(ran.stage)).toEqual([]);
    return ran;
  }
  const OURS = { 'carried-from': 'app-16', 'completed-at': '2026-03-01T00:00:00Z' };

  test('is used at once if it is ours and right', async () => {
    expect((await runWith({}, OURS)).stage.model.calls.find(isUpgrade).at).toBeLessThan(300);
  });

  test.each([
    [{ work_mem: '1' }, OURS, /was changed after rds-rollout made it, in work_mem/],
    [{}, {}, /nothing shows that rds-rollout made it/],
  ])('is refused otherwise: %#', async (settings, tags, cause) => {
    expect(await runWith(settings, tags)).toMatchObject({
      error: 'PreflightFailed',
      cause: expect.stringMatching(cause),
    });
  });
});

test('a named replacement is compared with the old group, unless the role may not read it', async () => {
  const extra = {
    DBParameterGroups: [...POSTGRES_GROUPS.DBParameterGroups, groupWith('mine', 'postgres17', { work_mem: '1' })],
  };
  const request = carrying('17', { carryParameters: false, parameterGroups: { 'app-16': 'mine' }, dryRun: true });
  const warningsWith = async (faults) =>
    (await rollout(estateOf(APP, { faults }, extra), request)).result.warnings.join();
  expect(await warningsWith([])).toContain('mine lacks shared_buffers and ssl_ecdh_curve, which app-16 sets');
  expect(await warningsWith([{ action: 'rds:DescribeDBParameters', error: 'AccessDenied' }])).toContain(
    'were not compared',
  );
});

test('a deployment that has not switched it on refuses, for that one reason', async () => {
  const stage = await stageOf(estateOf(APP, {}, POSTGRES_GROUPS), { template: templateOf({ databases: ['app'] }) });
  expect((await runOn(stage, carrying('17'))).cause).toMatch(/for 1 reason:\n.*may not create parameter groups/);
});
