import { ACCOUNT, ECS, estateOf, PAIR } from '../support/estates';
import { templateOf } from '../support/synth';
import { changes, runOn } from '../support/workflow';
import { QUICKLY, served } from './harness';

const MINOR = ['--database', 'app', '--to', 'latest-minor'];
const UNASKED = ['start', '--yes', '--no-wait'];
const OTHER = '444455556666';

test('with no terminal and no --yes it shows the plan and starts nothing', async () => {
  const { run, executions } = await served(estateOf(PAIR));
  const { code, stdout, stderr } = await run(['start', ...MINOR], { input: 'yes\n' });
  expect(code).toBe(2);
  expect(stdout).toContain(`Account ${ACCOUNT}, region us-east-2`);
  expect(stderr).toContain('--yes');
  expect(executions()).toEqual([]);
});

test.each([
  ['yes\n', 0, 1],
  ['y\n', 4, 0],
  ['\u0004', 4, 0],
  ['\u0003', 130, 0],
])('the answer %j exits with %i', async (answer, code, started) => {
  const { open, executions } = await served(estateOf(PAIR));
  const { child, shows, ended } = open(['start', ...MINOR, '--no-wait'], { terminal: true });
  await shows(/Type yes/);
  child.stdin.end(answer);
  expect((await ended).code).toBe(code);
  expect(executions()).toHaveLength(started);
});

test('a plan that changes while the question stands is shown and asked about again', async () => {
  const { stage, open, executions } = await served(estateOf(PAIR));
  const { child, shows, ended } = open(['start', ...MINOR], { terminal: true });
  await shows(/Type yes/);
  await runOn(stage, { database: 'read', targetVersion: '16.15' });
  child.stdin.write('yes\n');
  await shows(/The plan has changed.*take 1 step.*Type yes/s);
  child.stdin.end('no\n');
  expect((await ended).code).toBe(4);
  expect(executions()).toHaveLength(1);
});

test('it starts the version and the revisions that it showed, and sends no other Terraform output', async () => {
  const { run, executions } = await served(estateOf(PAIR));
  const value = {
    database: 'app',
    targetVersion: 'latest-minor',
    ecs: ECS,
    tasks: [{ name: 'm', taskDefinition: 'migrate' }],
  };
  const output = (held) => ({ sensitive: false, type: 'string', value: held });
  const request = { rds_rollout: output(JSON.stringify(value)), password: output('hunter2') };
  const { stdout, stderr } = await run(UNASKED, { request });
  expect(stdout).toContain('Run task m (migrate:2)');
  expect(stdout + stderr).not.toContain('hunter2');
  expect(JSON.parse(executions()[0].input)).toEqual({
    ...value,
    origin: { by: expect.stringMatching(/:user\/rehearsal$/) },
    targetVersion: '16.15',
    tasks: [{ name: 'm', taskDefinition: `arn:aws:ecs:us-east-2:${ACCOUNT}:task-definition/migrate:2` }],
  });
});

test('a refused request, and a dry run, start nothing', async () => {
  const { json, executions } = await served(estateOf(PAIR));
  expect(await json([...UNASKED, '--database', 'app', '--to', '17'])).toMatchObject({
    code: 1,
    error: 'PreflightFailed',
  });
  expect(await json(['start', ...MINOR], { request: { dryRun: true } })).toMatchObject({ code: 0, outcome: 'planned' });
  expect(executions()).toEqual([]);
});

test("another account's request is refused, whether or not a stack is there", async () => {
  const { run, executions } = await served(estateOf(PAIR));
  const request = { database: `arn:aws:rds:us-east-2:${OTHER}:db:app`, targetVersion: '16.15' };
  for (const stack of ['RdsRollout', 'Absent']) {
    const { code, stdout, stderr } = await run([...UNASKED, '--stack', stack], { request });
    expect(code).toBe(1);
    expect(stdout + stderr).toMatch(new RegExp(`WrongAccount.*${OTHER}.*${ACCOUNT}`, 's'));
  }
  expect(executions()).toEqual([]);
});

test('roleArn reaches another account, by a dry run where the operator may not assume it', async () => {
  const roleArn = `arn:aws:iam::${OTHER}:role/rollout`;
  const here = estateOf({ id: 'local' });
  const there = JSON.parse(JSON.stringify(estateOf(PAIR).DBInstances).replaceAll(ACCOUNT, OTHER));
  const estate = { ...here, DBInstances: [...(here.DBInstances as object[]), ...there] };
  const template = templateOf({ databases: ['*'], roles: [{ roleArn }] });
  const { stage, json, deny, executions } = await served(estate, { template });
  const request = { account: OTHER, roleArn };
  expect(await json(['plan', ...MINOR], { request })).toMatchObject({ code: 0, account: OTHER, notes: [] });

  deny(/^(sts:AssumeRole|rds:|ecs:)/);
  const { code, stderr } = await json(['start', '--yes', ...MINOR, ...QUICKLY], { request, seconds: 2 });
  expect(code).toBe(0);
  expect(stderr).toMatch(new RegExp(`Account ${OTHER}.*1\\. Upgrade read.*from the dry run`, 's'));
  expect(executions().map(({ input }) => JSON.parse(input))).toMatchObject([
    { dryRun: true },
    { targetVersion: '16.15' },
  ]);
  expect(changes(stage)).toEqual(['read@16.15', 'app@16.15']);
});

test('Ctrl-C leaves the rollout running, and the command that it prints comes back to it', async () => {
  const { stage, open, run, executions } = await served(estateOf(PAIR));
  const { child, shows, ended } = open(['start', '--yes', ...MINOR, ...QUICKLY]);
  await shows(/Started/);
  await stage.time.runFor(1);
  await shows(/Upgrading read/);
  child.kill('SIGINT');
  const { code, stderr } = await ended;
  expect([code, executions()[0].status]).toEqual([130, 'RUNNING']);

  const words = /To follow it: rds-rollout (.+)/.exec(stderr)[1].split(' ');
  const back = await run([...words, ...QUICKLY], { seconds: 2, env: { AWS_REGION: undefined } });
  expect(back).toMatchObject({ code: 0, stdout: expect.stringContaining('Upgraded 2 databases') });
});
