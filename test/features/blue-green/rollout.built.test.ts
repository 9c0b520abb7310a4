import { GREEN_TASKS, IN_OPTION_GROUP } from '../../support/blue-green';
import { groupsIn, versionsIn } from '../../support/workflow';
import { done, PAIR, setUp } from './stage';

test('a major runs each task on its side, gives each replica its own group, and says what it leaves', async () => {
  const precheck = { name: 'precheck', taskDefinition: 'precheck:1', when: 'before-upgrade' };
  const root = { id: 'app', fields: { DeletionProtection: true }, replicas: [{ id: 'read', group: 'other' }] };
  const { stage, run, violations } = await setUp(
    root,
    { losesDeletionProtection: true },
    { ...GREEN_TASKS, tasks: [precheck, ...GREEN_TASKS.tasks], snapshot: true },
  );
  const { result } = await run();

  expect(done(stage)).toEqual([
    ...['run precheck:1', 'snapshot app', 'create green', 'attach read-green', 'reboot read-green', 'run analyze:1'],
    ...['switchover green', 'attach app', 'run migrate:1'],
  ]);
  expect(violations()).toEqual([]);
  expect(groupsIn(stage)).toMatchObject({ app: 'own-next in-sync', read: 'other-next in-sync' });
  expect(
    stage.model.describeEstate().DBInstances.find(({ DBInstanceIdentifier: id }) => id === 'app').DeletionProtection,
  ).toBe(true);
  expect(result).toMatchObject({
    summary: 'Upgraded 2 databases to 17.11. Ran precheck, analyze and migrate.',
    snapshots: [expect.any(String)],
    blueGreen: { phase: 'switched', replication: 'logical', switchoverSeconds: 35, kept: ['app-old1', 'read-old1'] },
    warnings: expect.arrayContaining([expect.stringMatching(/lost its deletion protection/)]),
  });
  await stage.time.settle();
  expect(JSON.stringify(stage.model.published.at(-1))).toMatch(/took 35 s.*billed.*app-old1.*terraform import/);
  expect((await run()).result).toMatchObject({ outcome: 'unchanged', blueGreen: { kept: ['app-old1', 'read-old1'] } });
});

test.each([
  ['a PostgreSQL minor', PAIR, { targetVersion: '16.15', accept: [] }, [], { app: '16.15', read: '16.15' }],
  [
    'Aurora PostgreSQL',
    { id: 'app', engine: 'aurora-postgresql', members: 2, memberGroups: ['other'] },
    {},
    ['attach app-2-green', 'reboot app-2-green'],
    { app: '16.4', 'app-2': '16.4', 'app-old1': '15.4' },
  ],
  ['Aurora MySQL', { id: 'app', engine: 'aurora-mysql', members: 1 }, {}, [], { 'app-1': '8.0.mysql_aurora.3.10.1' }],
  [
    'MariaDB with an option group',
    { id: 'app', engine: 'mariadb', fields: IN_OPTION_GROUP, replicas: [{ id: 'read' }] },
    {},
    ['read-green@10.11.6', 'app-green@10.11.6', 'reboot app-green'],
    { app: '10.11.6', read: '10.11.6' },
  ],
])('%s is switched over', async (_, root, fields, onGreen, versions) => {
  const { stage, run, violations } = await setUp(root, { lagForSeconds: 200 }, fields);

  expect((await run()).cause).toBeUndefined();
  expect([done(stage), violations()]).toEqual([['create green', ...onGreen, 'switchover green'], []]);
  expect(versionsIn(stage)).toMatchObject(versions);
});
