import { carrying, POSTGRES_GROUPS } from '../features/parameters/estates';
import { estateOf, PAIR, TASKS, WITH_TASKS } from '../support/estates';
import { callsOf, changes, runOn } from '../support/workflow';
import { QUICKLY, served } from './harness';

const MARKUP = '<script>alert(1)</script> **x** | [a](b) ```';
const MINOR = { database: 'app', targetVersion: 'latest-minor' };
const FAILS_ONCE = { tasks: { migrate: [{ seconds: 10, exitCodes: { app: 1 } }, { seconds: 10 }] } };
const NETWORK = {
  DBSubnetGroup: { DBSubnetGroupName: 'private' },
  VpcSecurityGroups: [{ VpcSecurityGroupId: 'sg-1', Status: 'active' }],
};

test('a report has who, what, the approval, the logs and the way back, in every format', async () => {
  const estate = estateOf({ id: 'app', group: 'app-16', fields: NETWORK }, {}, POSTGRES_GROUPS);
  const { stage, run, json, executions } = await served(estate);
  const tasks = [{ name: MARKUP, taskDefinition: 'migrate:1', environment: { KEY: 'hunter2' } }];
  const request = carrying('18', { ...WITH_TASKS, tasks, approval: {} });

  const planned = (await run(['plan', '--format', 'markdown'], { request })).stdout;
  expect(planned).toMatch(
    /renamed \| ssl\\_ecdh\\_curve.*#### The way back.*--db-snapshot-identifier SNAPSHOT .*app-16/s,
  );
  const { name } = await json(['start', '--yes', '--no-wait'], { request });
  expect((await run(['report', name])).stdout).toContain('**Still running');
  await run(['approve', name, '--comment', MARKUP]);
  await stage.finish(executions()[0]);

  const report = await json(['report', name]);
  const [snapshot] = callsOf(stage, 'rds:CreateDBSnapshot').map(({ input }) => input.DBSnapshotIdentifier);
  expect(report).toMatchObject({
    status: 'SUCCEEDED',
    startedBy: expect.stringMatching(/:user\/rehearsal$/),
    rollout: { databases: [{ from: '16.13', to: '18.6' }], approval: { comment: MARKUP }, parameterGroups: [{}, {}] },
  });
  // The group is the one from before both majors.
  const [restore] = report.wayBack.alternative.commands;
  expect(restore).toMatch(`--db-snapshot-identifier ${snapshot} `);
  expect(restore).toMatch(/-group-name app-16 --no-publicly-accessible .* private --vpc-security-group-ids sg-1 /);

  const markdown = (await run(['report', name])).stdout;
  const html = (await run(['report', name, '--format', 'html'])).stdout;
  const stream = `task/app/${report.rollout.tasks[0].taskArn.split('/').at(-1)}`;
  for (const text of [markdown, html]) {
    for (const fact of [restore, stream, 'Create the parameter group', 'rds.force']) expect(text).toContain(fact);
    expect(text + JSON.stringify(report)).not.toContain('hunter2');
  }
  expect(html).toContain('<dd>&lt;script&gt;alert(1)&lt;/script&gt;');
  expect(html).not.toMatch(/<script|src=/);
  // Outside the fences, which no text inside them can close, nothing is markup.
  expect(markdown.replace(/^(`{3,})\w+\n.*?^\1$/gms, '')).not.toMatch(/<script>|\*\*x|\[a\]\(|```/);
});

test('a failed rollout is reported, and a retry does only what is left', async () => {
  const { stage, run, json, executions } = await served(estateOf(PAIR, FAILS_ONCE));
  expect((await runOn(stage, { ...MINOR, ...WITH_TASKS, force: ['bootstrap'] })).error).toBe('TaskFailed');
  const { name } = executions()[0];
  const report = await run(['report', name]);
  expect(report.code).toBe(0);
  expect(report.stdout).toMatch(/Failed after .*TaskFailed.*not recorded.*\| migrate \| migrate:1 \| failed/s);
  expect(report.stdout).toContain(
    `--restore-time ${JSON.parse((await run(['watch', name, '--json'])).stdout).startedAt.slice(0, 14)}`,
  );

  const unasked = await run(['retry', name]);
  expect([unasked.code, executions().length]).toEqual([2, 1]);
  expect(unasked.stdout).toMatch(
    /FAILED.*"targetVersion": "16.15".*not forced again.*Skip task bootstrap.*Run task migrate/s,
  );

  const retried = await json(['retry', name, '--yes', '--no-wait']);
  expect(await run(['retry', retried.name, '--yes'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('still running'),
  });
  await stage.finish(executions()[1]);
  expect(changes(stage)).toEqual(['read@16.15', 'app@16.15', 'run bootstrap:1', 'run migrate:1', 'run migrate:1']);
  expect(await json(['report', retried.name])).toMatchObject({ status: 'SUCCEEDED', retryOf: name });
});

test('a retry does not run an old revision after a newer one', async () => {
  const { stage, run, executions } = await served(estateOf(PAIR, FAILS_ONCE));
  const request = (taskDefinition) => ({ database: 'app', ...WITH_TASKS, tasks: [{ ...TASKS[1], taskDefinition }] });
  await runOn(stage, request('migrate:1'));
  await runOn(stage, request('migrate:2'));
  const { code, stdout } = await run(['retry', executions()[0].name, '--yes']);
  expect([code, executions().length]).toEqual([1, 2]);
  expect(stdout).toMatch(/PreflightFailed.*migrate:2/s);
});

test('an input that is no request is still reported, and is not started again', async () => {
  const { stage, run, executions } = await served(estateOf(PAIR));
  await runOn(stage, [MARKUP]);
  const { name } = executions()[0];
  expect((await run(['report', name, '--format', 'html'])).stdout).toMatch(/InvalidRequest.*&lt;script/s);
  expect([(await run(['retry', name, '--yes'])).code, executions().length]).toEqual([1, 1]);
});

test('watch on an ended rollout gives every step, at the time when it first said so', async () => {
  const { stage, run, executions } = await served(estateOf(PAIR, { databases: { '*': { upgradeSeconds: 600 } } }));
  await runOn(stage, MINOR);
  const [{ name, history }] = executions();
  expect(history.length).toBeGreaterThan(700);
  const { code, stdout } = await run(['watch', name, ...QUICKLY]);
  const secondsOf = (text) => {
    const [, minutes = 0, seconds] = new RegExp(`^ +(?:(\\d+)m )?(\\d+)s .*${text}`, 'm').exec(stdout);
    return 60 * minutes + Number(seconds);
  };
  const sent = callsOf(stage, 'rds:ModifyDBInstance').map(({ at }) => Math.round(at));
  expect([code, ...['Found app', 'Upgrading read', 'Upgrading app'].map(secondsOf)]).toEqual([0, 0, ...sent]);
  expect(stdout).not.toContain('earlier steps');
});
