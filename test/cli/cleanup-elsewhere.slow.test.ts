import { setTimeout as sleep } from 'node:timers/promises';
import { HOME, OTHER_ACCOUNT } from '../cdk/stacks';
import { blueGreenCase } from '../support/blue-green';
import { ACCOUNT, estateOf, REGION } from '../support/estates';
import { templateOf } from '../support/synth';
import { callsOf, runOn, versionsIn } from '../support/workflow';
import { QUICKLY, served } from './harness';

const FAR = 'eu-west-1';
const deletesIn = (stage) => stage.model.calls.filter(({ action }) => action.startsWith('rds:Delete'));

test('in another region than the deployment, cleanup deletes only what the deployment says is free', async () => {
  const estate = estateOf(
    { id: 'app', region: FAR },
    { aws: ['execution-list-is-stale'], databases: { '*': { snapshotSeconds: 5, upgradeSeconds: 600 } } },
  );
  const { stage, run, json } = await served(estate, { home: { account: ACCOUNT, region: REGION } });
  const rollout = stage.start({ database: 'app', region: FAR, targetVersion: '16.15', snapshot: true });
  await stage.time.runFor(50);

  expect((await run(['cleanup'])).stdout).toContain(`also worked in ${FAR} of account ${ACCOUNT}`);
  const [{ name }] = (await json(['cleanup', '--region', FAR])).leftovers;
  const deleting = ['cleanup', name, '--yes', '--region', FAR, ...QUICKLY];
  const fromThere = { env: { AWS_REGION: FAR } };
  expect(await run(deleting)).toMatchObject({ code: 1, stderr: expect.stringContaining('is running') });
  expect(await run(deleting, fromThere)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('There is no stack'),
  });
  expect(deletesIn(stage)).toEqual([]);

  await stage.finish(rollout);
  await stage.time.runFor(120);
  expect((await run([...deleting, '--deployment-region', REGION], fromThere)).code).toBe(0);
  expect(deletesIn(stage)).toHaveLength(1);
});

test('in another account than the deployment, cleanup acts through a role, and asks the deployment', async () => {
  const roleArn = `arn:aws:iam::${OTHER_ACCOUNT}:role/rds-rollout`;
  const estate = estateOf({ id: 'app' }, { databases: { '*': { snapshotSeconds: 5, upgradeSeconds: 600 } } });
  const { stage, run, json } = await served(JSON.parse(JSON.stringify(estate).replaceAll(ACCOUNT, OTHER_ACCOUNT)), {
    home: HOME,
    template: templateOf({ databases: ['app'], roles: [{ roleArn }] }),
  });
  const rollout = stage.start({ database: 'app', roleArn, targetVersion: '16.15', snapshot: true });
  await stage.time.runFor(50);

  expect((await run(['cleanup'])).stdout).toContain(`also worked in ${REGION} of account ${OTHER_ACCOUNT}`);
  const [{ name }] = (await json(['cleanup', '--role-arn', roleArn])).leftovers;
  const deleting = ['cleanup', name, '--yes', '--role-arn', roleArn, ...QUICKLY];
  expect(await run(deleting)).toMatchObject({ code: 1, stderr: expect.stringContaining('is running') });
  expect(deletesIn(stage)).toEqual([]);

  await stage.finish(rollout);
  expect((await run(deleting)).code).toBe(0);
  expect(deletesIn(stage).map(({ principal }) => principal)).toEqual([expect.stringContaining(OTHER_ACCOUNT)]);
});

test('under a stack of another name, cleanup deletes nothing until that is named', async () => {
  const { stage, run } = await served(estateOf({ id: 'app' }), { stackName: 'Prod' });
  const { result } = await runOn(stage, { database: 'app', targetVersion: '16.15', snapshot: true });
  const deleting = ['cleanup', result.snapshots[0], '--yes', ...QUICKLY];
  expect([(await run(deleting)).code, deletesIn(stage)]).toEqual([1, []]);
  expect((await run([...deleting, '--stack', 'Prod'])).code).toBe(0);
});

test('old Aurora blue goes after its deployment, and an interrupted cleanup still finds it', async () => {
  const simulate = {
    aws: ['old-aurora-blue-needs-its-deployment-gone'],
    databases: { '*': { deleteSeconds: 20, snapshotSeconds: 20 } },
  };
  const { estate, request } = blueGreenCase(
    { id: 'app', engine: 'aurora-mysql', members: 1, group: 'own' },
    {},
    simulate,
  );
  const { stage, open, run } = await served(estate);
  expect((await runOn(stage, request)).cause).toBeUndefined();

  const deleting = ['cleanup', 'app-old1', '--yes', ...QUICKLY];
  const first = open(deleting);
  while (callsOf(stage, 'rds:DeleteBlueGreenDeployment').length === 0 && first.seen.code === undefined) await sleep(20);
  first.child.kill();
  await first.ended;
  await stage.time.runFor(60);

  expect(await run(deleting, { seconds: 10 })).toMatchObject({ code: 0 });
  expect(Object.keys(versionsIn(stage)).sort()).toEqual(['app', 'app-1']);
  expect(callsOf(stage, 'rds:DeleteDBCluster')[0].input.FinalDBSnapshotIdentifier).toMatch(/^rollout-final-/);
});
