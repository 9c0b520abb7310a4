import { databases, ECS, estateOf, PAIR, rdsArn, TASKS } from '../support/estates';
import { callsOf, versionsIn } from '../support/workflow';
import { QUICKLY, served } from './harness';

const tags = (values) => Object.entries(values).map(([key, Value]) => ({ Key: `rds-rollout:${key}`, Value }));
const COPY = 'rds-rollout-trial-app-0a1b2c';

function deployment(Status, of, ...pairs) {
  const rows = pairs.map(([source, target]) => ({
    SourceMember: rdsArn('db', source),
    TargetMember: rdsArn('db', target),
    Status,
  }));
  return {
    BlueGreenDeploymentIdentifier: `bgd-${of}`,
    BlueGreenDeploymentName: `rds-rollout-${of}`,
    Source: rows[0].SourceMember,
    Target: rows[0].TargetMember,
    Status,
    SwitchoverDetails: rows,
    TagList: tags({ execution: 'run-1', database: of }),
  };
}

const fields = { DeletionProtection: true };
const ESTATE = estateOf(
  PAIR,
  { databases: { '*': { deleteSeconds: 20 } } },
  {
    ...databases(
      PAIR,
      { id: 'app-old1', fields, replicas: [{ id: 'read-old1' }] },
      { id: 'shop', replicas: [{ id: 'shop-green-abc123', fields }] },
      { id: COPY, fields: { TagList: tags({ execution: 'trial-1', 'trial-of': 'app' }) } },
    ),
    BlueGreenDeployments: [
      deployment('SWITCHOVER_COMPLETED', 'app', ['app-old1', 'app'], ['read-old1', 'read']),
      deployment('AVAILABLE', 'shop', ['shop', 'shop-green-abc123']),
    ],
    DBSnapshots: [
      {
        DBSnapshotArn: rdsArn('snapshot', 'rollout-app-1'),
        DBInstanceIdentifier: 'app',
        TagList: tags({ execution: 'run-1' }),
      },
    ],
  },
);
const LEFT = [COPY, 'app-old1', 'shop-green-abc123', 'rollout-app-1'];
const changesIn = (stage) => stage.model.calls.filter(({ action }) => /^rds:(Delete|Modify|Create)/.test(action));

test('cleanup lists what is left, and deletes it with final snapshots though a reply is lost', async () => {
  const { stage, json } = await served({
    ...ESTATE,
    simulate: { ...ESTATE.simulate, faults: [{ action: 'rds:DeleteDBInstance', nth: 2, loseReply: true }] },
  });
  expect((await json(['cleanup'])).leftovers.map(({ name }) => name)).toEqual(LEFT);
  expect(changesIn(stage)).toEqual([]);

  const { code, stderr } = await json(['cleanup', ...LEFT, '--yes', ...QUICKLY], { seconds: 10 });

  expect(code).toBe(0);
  expect(stderr).toMatch(/If Terraform manages app.*terraform state rm .*terraform import .* app\n.*Done/s);
  expect(Object.keys(versionsIn(stage))).toEqual(['app', 'read', 'shop']);
  const deletedAt = (id) =>
    callsOf(stage, 'rds:DeleteDBInstance').find(({ input }) => input.DBInstanceIdentifier === id).at;
  expect(deletedAt('app-old1')).toBeGreaterThanOrEqual(deletedAt('read-old1') + 20);
  expect((await json(['cleanup'])).leftovers).toMatchObject([
    { kind: 'snapshot', name: expect.stringMatching(/^rollout-final-app-old1-/) },
    { kind: 'snapshot', name: expect.stringMatching(/^rollout-final-shop-green-/) },
  ]);
});

test('cleanup deletes nothing that is production, in use or not confirmed', async () => {
  const { stage, run, open } = await served(ESTATE);
  expect(await run(['cleanup', COPY, 'app', '--yes'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('app is not in the list'),
  });
  expect(await run(['cleanup', 'app-old1'])).toMatchObject({ code: 2, stderr: expect.stringContaining('no terminal') });

  const asking = open(['cleanup', 'shop-green-abc123'], { terminal: true });
  await asking.shows(/Type yes/);
  stage.start({ database: 'shop', ecs: ECS, tasks: TASKS, approval: {} });
  await stage.time.runFor(0);
  asking.child.stdin.write('yes\n');

  expect(await asking.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('is running, and may need it') });
  expect(changesIn(stage)).toEqual([]);
});
