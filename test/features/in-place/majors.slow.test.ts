import { estateOf, groups, LADDERS, PAIR, rdsArn } from '../../support/estates';
import { callsOf, changes, groupsIn, rollout, runOn, stageOf } from '../../support/workflow';

const major = (targetVersion, more) => ({ database: 'app', targetVersion, allowMajor: true, snapshot: false, ...more });
const CUSTOM = { id: 'app', group: 'app-16', replicas: [{ id: 'read', group: 'read-16' }] };
const GROUPS = groups({
  'app-17': 'postgres17',
  'app-18': 'postgres18',
  'read-17': 'postgres17',
  'read-18': 'postgres18',
});
const MAPPED = { parameterGroups: { 'app-16': ['app-17', 'app-18'], 'read-16': ['read-17', 'read-18'] } };

describe('parameter groups', () => {
  test('go in the call, are attached again where RDS drops them, and come into force replicas first', async () => {
    const { stage, result } = await rollout(estateOf(CUSTOM, {}, GROUPS), major('17', MAPPED));

    expect(changes(stage)).toEqual(['app@17.11', 'attach read', 'reboot read', 'reboot app']);
    expect(groupsIn(stage)).toEqual({ app: 'app-17 in-sync', read: 'read-17 in-sync' });
    expect(result.warnings.join()).toContain('ANALYZE');
  });

  test('cause no reboot where they end in sync, nor where the pending reboot is not ours', async () => {
    const theirs = { DBParameterGroups: [{ DBParameterGroupName: 'app-16', ParameterApplyStatus: 'pending-reboot' }] };
    const inSync = estateOf(
      { id: 'app', group: 'app-16' },
      { databases: { app: { groupEndsPendingReboot: false } } },
      GROUPS,
    );

    expect(changes((await rollout(inSync, major('17', MAPPED))).stage)).toEqual(['app@17.11']);
    expect(
      changes((await rollout(estateOf({ id: 'app', fields: theirs }, {}, GROUPS), major('16.15', MAPPED))).stage),
    ).toEqual(['app@16.15']);
  });

  test.each([
    ['none is mapped', {}, 'app uses the parameter group app-16, and has no replacement for postgres17'],
    [
      'one version step has none',
      { 'app-16': 'app-18' },
      'has no replacement for postgres17 (app-18 is for postgres18)',
    ],
    [
      'it does not exist',
      { 'app-16': ['app-17', 'typo'] },
      'The parameter group typo, meant for app, does not exist in us-east-2',
    ],
  ])('are checked for every version step before any change: %s', async (_name, parameterGroups, words) => {
    const { stage, cause } = await rollout(
      estateOf({ id: 'app', group: 'app-16' }, {}, GROUPS),
      major('18', { parameterGroups }),
    );

    expect(cause).toContain(words);
    expect(changes(stage)).toEqual([]);
  });

  test('give way to the default only with consent, and with a warning', async () => {
    const { stage, result } = await rollout(
      estateOf({ id: 'app', group: 'app-16' }, {}, GROUPS),
      major('17', { accept: ['default-parameters'] }),
    );

    expect(groupsIn(stage).app).toBe('default.postgres17 in-sync');
    expect(result.warnings.join()).toContain('no longer has the settings of the parameter group app-16');
  });

  test.each([10, 40, 70, 150, 250])(
    'end right when a run of two version steps is aborted after %i s and started again',
    async (seconds) => {
      const stage = await stageOf(estateOf(CUSTOM, {}, GROUPS));
      const first = stage.start(major('18', MAPPED));
      await stage.time.runFor(seconds);
      stage.engine.stop(first);

      expect([first.status, (await runOn(stage, major('18', MAPPED))).status]).toEqual(['ABORTED', 'SUCCEEDED']);
      expect(groupsIn(stage)).toEqual({ app: 'app-18 in-sync', read: 'read-18 in-sync' });
    },
  );

  test('end right on each Aurora member, although the call takes one group for all', async () => {
    const tree = { id: 'app', engine: 'aurora-postgresql', members: 3, group: 'c-15', memberGroups: ['w-15', 'r-15'] };
    const extra = {
      ...groups({ 'w-16': 'aurora-postgresql16', 'r-16': 'aurora-postgresql16' }),
      ...groups({ 'c-16': 'aurora-postgresql16' }, 'cluster-pg'),
    };
    const { stage } = await rollout(
      estateOf(tree, {}, extra),
      major('16', { parameterGroups: { 'c-15': 'c-16', 'w-15': 'w-16', 'r-15': 'r-16' } }),
    );

    expect(groupsIn(stage)).toEqual({
      app: 'c-16 in-sync',
      'app-1': 'w-16 in-sync',
      'app-2': 'r-16 in-sync',
      'app-3': 'default.aurora-postgresql16 in-sync',
    });
    expect(changes(stage).at(-1)).toBe('reboot app-1');
  });
});

describe('option groups', () => {
  const group = (name, MajorEngineVersion, Options) => ({
    OptionGroupName: name,
    OptionGroupArn: rdsArn('og', name),
    EngineName: 'oracle-ee',
    MajorEngineVersion,
    Options,
  });
  const tde = [{ OptionName: 'TDE', Permanent: true }];
  const tree = {
    id: 'app',
    engine: 'oracle-ee',
    fields: { OptionGroupMemberships: [{ OptionGroupName: 'old', Status: 'in-sync' }] },
  };
  const estate = estateOf(
    tree,
    {},
    { OptionGroupsList: [group('old', '19', tde), group('new', '21', tde), group('bare', '21', [])] },
  );

  test('go in the same call', async () => {
    const { stage } = await rollout(estate, major('21', { optionGroups: { old: 'new' } }));

    expect(callsOf(stage, 'rds:ModifyDBInstance')[0].input).toMatchObject({
      OptionGroupName: 'new',
      EngineVersion: LADDERS['oracle-ee'][2],
    });
  });

  test('must keep a permanent option', async () => {
    expect((await rollout(estate, major('21', { optionGroups: { old: 'bare' } }))).cause).toContain(
      'permanent option TDE',
    );
  });
});

test("a failed precheck puts the end of RDS's log in the cause", async () => {
  const upgradeLog = [
    ...Array.from({ length: 100 }, (_, line) => `check ${line} ok`),
    'There are open prepared transactions.',
  ];
  const { cause } = await rollout(
    estateOf(PAIR, { databases: { app: { outcome: 'reverts', upgradeLog } } }),
    major('17'),
  );

  expect(cause).toMatch(/From \S*pg_upgrade_precheck.log\S*:/);
  expect(cause).toContain('| There are open prepared transactions.');
  expect(cause).not.toContain('check 1 ok');
});

describe('the snapshot', () => {
  test.each([
    ['before a major', { targetVersion: '17' }, 7, true],
    ['when backups are off', { targetVersion: '16.15' }, 0, true],
    ['not before a minor with backups', { targetVersion: '16.15' }, 7, false],
    ['not when nothing is upgraded', { targetVersion: '16', snapshot: true }, 0, false],
  ])('is taken %s', async (_name, fields, BackupRetentionPeriod, isTaken) => {
    const { result } = await rollout(estateOf({ id: 'app', fields: { BackupRetentionPeriod } }), {
      database: 'app',
      allowMajor: true,
      ...fields,
    });

    expect(result.snapshots).toHaveLength(isTaken ? 1 : 0);
  });

  test('is taken once for a path of long version steps, and tagged', async () => {
    const estate = estateOf({ id: 'app' }, { databases: { app: { upgradeSeconds: 5000 } } });
    const { stage, result } = await rollout(estate, major('18', { snapshot: undefined }));

    expect(changes(stage)).toEqual(['snapshot app', 'app@17.11', 'app@18.6']);
    expect(stage.model.describeEstate().DBSnapshots).toMatchObject([
      {
        DBSnapshotIdentifier: result.snapshots[0],
        TagList: expect.arrayContaining([{ Key: 'rds-rollout:target-version', Value: '18.6' }]),
      },
    ]);
  });

  test.each([
    ['is refused', { faults: [{ action: 'rds:CreateDBSnapshot', error: 'SnapshotQuotaExceeded' }] }, 'raise the quota'],
    ['takes too long', { databases: { app: { snapshotSeconds: 9000 } } }, 'is not ready after 30m'],
  ])('stops the upgrade when it %s', async (_name, simulate, words) => {
    const { stage, error, cause } = await rollout(
      estateOf(PAIR, simulate),
      major('17', { snapshot: true, upgradeTimeoutMinutes: 30 }),
    );

    expect([error, cause]).toEqual(['SnapshotFailed', expect.stringContaining(words)]);
    expect(callsOf(stage, 'rds:ModifyDBInstance')).toEqual([]);
  });
});
