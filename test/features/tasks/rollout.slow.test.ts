import {
  ACCOUNT,
  databases,
  ECS,
  estateOf,
  PAIR,
  REGION,
  TASKS,
  taskDefinition,
  WITH_TASKS,
} from '../../support/estates';
import { callsOf, changes, rollout, runOn, stageOf } from '../../support/workflow';

const BOTH = { database: 'app', ...WITH_TASKS };
const [BOOTSTRAP, MIGRATE] = TASKS;
const only = (fields, request) => ({ database: 'app', ecs: ECS, tasks: [{ ...MIGRATE, ...fields }], ...request });
const migrating = (runs, extra) => estateOf(PAIR, { tasks: { migrate: runs } }, extra);
const withDefinition = (fields, container) => ({ taskDefinitions: [taskDefinition('migrate:1', fields, container)] });
const launches = (stage) => stage.model.describeEstate().tasks.length;

describe('the ledger', () => {
  const SKIPPED = 'skipped: nothing has changed since its last success';

  test.each([
    ['nothing changed', [BOTH], [SKIPPED, SKIPPED]],
    [
      'a new migration',
      [{ ...BOTH, tasks: [BOOTSTRAP, { ...MIGRATE, taskDefinition: 'migrate' }] }],
      [SKIPPED, 'succeeded: its revision changed from migrate:1 to migrate:2'],
    ],
    [
      'new overrides',
      [{ ...BOTH, tasks: [BOOTSTRAP, { ...MIGRATE, environment: { A: '1' } }] }],
      [SKIPPED, 'succeeded: its overrides changed'],
    ],
    [
      'a forced task',
      [{ ...BOTH, force: ['bootstrap'] }],
      ['succeeded: it was forced', expect.stringMatching(/^succeeded: bootstrap runs before it/)],
    ],
    [
      'an always task',
      [{ ...BOTH, tasks: [BOOTSTRAP, { ...MIGRATE, run: 'always' }] }],
      [SKIPPED, 'succeeded: it is set to run always'],
    ],
    [
      'a bootstrap in another execution',
      [{ ...BOTH, tasks: [BOOTSTRAP], force: ['bootstrap'] }, BOTH],
      [SKIPPED, expect.stringMatching(/^succeeded: bootstrap .* has run since/)],
    ],
    [
      'an upgrade in another execution',
      [{ database: 'app', targetVersion: '16.15' }, BOTH],
      Array(2).fill('succeeded: the engine version changed from 16.13 to 16.15'),
    ],
  ])('after a success, and then %s', async (_name, requests, expected) => {
    const stage = await stageOf(estateOf(PAIR));
    const endings = [];
    for (const request of [BOTH, ...requests]) endings.push(await runOn(stage, request));

    expect(endings.at(-1).result.tasks.map(({ status, why }) => `${status}: ${why}`)).toEqual(expected);
  });

  test.each([
    ['database', only({}, { database: 'other' })],
    ['cluster', only({ cluster: 'staging' })],
    ['scope', only({}, { ledgerScope: 'staging' })],
    ['lack of a database', only({}, { database: undefined })],
  ])('keeps environments apart by their %s', async (_name, other) => {
    const stage = await stageOf(estateOf(PAIR, {}, databases({ id: 'app' }, { id: 'other' })));
    for (const request of [only(), other, only(), other]) await runOn(stage, request);

    expect(launches(stage)).toBe(2);
  });

  test('does not let an old success stand for a run that failed since', async () => {
    const stage = await stageOf(migrating([{}, { exitCodes: { app: 1 } }, {}]));
    await runOn(stage, only());
    await runOn(stage, only({}, { force: ['migrate'] }));

    expect((await runOn(stage, only())).result.tasks[0]).toMatchObject({
      status: 'succeeded',
      why: 'its last run did not succeed',
    });
  });
});

describe('the outcome', () => {
  const sidecars = { containerDefinitions: [{ name: 'router', essential: false }, { name: 'app' }] };
  const twoEssential = { containerDefinitions: [{ name: 'one' }, { name: 'app' }] };

  test.each([
    [
      'a sidecar and an injected agent fail',
      sidecars,
      { 'aws-guardduty-agent-x': 1, router: 2, app: 0 },
      {},
      undefined,
    ],
    ['only the sidecar succeeds', sidecars, { router: 0, app: 1 }, {}, 'TaskFailed'],
    ['one of two essential containers fails', twoEssential, { one: 137, app: 0 }, {}, 'TaskFailed'],
    ['the named one of two succeeds', twoEssential, { one: 137, app: 0 }, { container: 'app' }, undefined],
  ])('when %s', async (_name, definition, exitCodes, fields, error) => {
    expect(await rollout(migrating([{ exitCodes }], withDefinition(definition)), only(fields))).toMatchObject({
      status: error ? 'FAILED' : 'SUCCEEDED',
      error,
    });
  });

  test('of a failure has the exit code, the stream and a clean, bounded end of the log', async () => {
    const log = [...Array(50).fill('x'.repeat(5000)), '\u001b[31mERROR\u001b[0m: no\u0007 table\r'];
    const estate = estateOf(PAIR, { tasks: { bootstrap: [{ exitCodes: { app: 3 }, log }] } });

    const { stage, cause } = await rollout(estate, BOTH);

    expect(changes(stage)).toEqual(['run bootstrap:1']);
    expect(cause).toMatch(/^Task bootstrap \(bootstrap:1\) failed: container app ended with exit code 3/);
    expect(cause).toMatch(/Log group \/ecs\/bootstrap, stream task\/app\/\w+\n/);
    expect(cause).toMatch(/\| ERROR: no table$/);
    expect(cause.length).toBeLessThan(8000);
  });

  test('is not hidden by a log that cannot be read', async () => {
    const simulate = {
      tasks: { migrate: [{ exitCodes: { app: 1 } }] },
      faults: [{ action: 'logs:GetLogEvents', error: 'ServiceUnavailable', times: 99 }],
    };

    expect((await rollout(estateOf(PAIR, simulate), only())).cause).toContain('exit code 1');
  });
});

describe('relaunching', () => {
  test.each([
    [{ failure: 'Capacity is unavailable at this time.' }, 5],
    [{ failure: 'You’ve reached the limit on the number of vCPUs you can run concurrently' }, 5],
    [{ stoppedReason: 'Timeout waiting for network interface provisioning to complete.' }, 5],
    [{ stoppedReason: 'CannotPullContainerError: toomanyrequests' }, 5],
    [{ stoppedReason: 'CannotPullContainerError: app:1: not found' }, 1],
    [{ stoppedReason: 'ResourceInitializationError: unable to pull secrets: i/o timeout' }, 1],
    [{ failure: 'ATTRIBUTE' }, 1],
    [{ stopCode: 'SpotInterruption', stoppedReason: 'Your Spot Task was interrupted.' }, 1],
  ])('%j is tried %i times', async (run, tries) => {
    const { stage, error, cause } = await rollout(migrating([run]), only());

    expect([error, cause]).toEqual(['TaskFailed', expect.stringContaining(run.failure ?? run.stoppedReason)]);
    expect(new Set(callsOf(stage, 'ecs:RunTask').map(({ input }) => input.clientToken)).size).toBe(tries);
  });

  test('a lost reply starts no second task', async () => {
    const { stage, status } = await rollout(
      estateOf(PAIR, { faults: [{ action: 'ecs:RunTask', loseReply: true, times: 5 }] }),
      only(),
    );

    expect([status, launches(stage)]).toEqual(['SUCCEEDED', 1]);
  });
});

describe('a task past its timeout', () => {
  const timedOut = () => rollout(migrating([{ seconds: 3000 }]), only({ timeoutMinutes: 10 }));

  test('is left running, and the next request adopts it', async () => {
    const { stage, error, cause, seconds } = await timedOut();
    expect([error, seconds, cause]).toEqual([
      'TaskTimedOut',
      600,
      expect.stringContaining('aws ecs stop-task --region us-east-2 --cluster app --task arn:'),
    ]);

    expect((await runOn(stage, only())).result.tasks[0]).toMatchObject({
      status: 'succeeded',
      why: expect.stringContaining('adopted'),
    });
    expect(launches(stage)).toBe(1);
  });

  test.each([
    ['another revision', only({ taskDefinition: 'migrate:2' })],
    ['a task before it', BOTH],
    ['an upgrade, even of a replica', { database: 'read', targetVersion: '16.15' }],
  ])('keeps out %s', async (_name, request) => {
    const { stage } = await timedOut();

    expect((await runOn(stage, request)).cause).toContain('Task migrate, from an earlier rollout, is still running');
    expect(changes(stage)).toEqual(['run migrate:1']);
  });

  test('counts as done if it then succeeds, and as unknown once ECS has forgotten it', async () => {
    const [soon, late] = [(await timedOut()).stage, (await timedOut()).stage];
    await soon.time.runFor(3000);
    await late.time.runFor(9000);

    expect((await runOn(soon, only())).result.outcome).toBe('unchanged');
    expect((await runOn(late, only())).cause).toContain('is unknown');
  });
});

test('MISSING is tolerated at first; later the task runs again only when forced', async () => {
  expect((await rollout(migrating([{ missingSeconds: 300 }]), only())).status).toBe('SUCCEEDED');

  const { stage, error, cause } = await rollout(migrating([{ missingSeconds: 99_999 }, {}]), only());
  expect([error, cause]).toEqual(['TaskFailed', expect.stringContaining('outcome is unknown')]);
  expect((await runOn(stage, only())).cause).toContain('"force": ["migrate"]');
  expect((await runOn(stage, only({}, { force: ['migrate'] }))).status).toBe('SUCCEEDED');
  expect(launches(stage)).toBe(2);
});

test('a task whose outcome was unknown is looked for again, and never run beside itself', async () => {
  const { stage } = await rollout(migrating([{ missingSeconds: 400, seconds: 3000 }]), only());
  await stage.time.runFor(100);

  expect((await runOn(stage, { database: 'app', targetVersion: '16.15' })).cause).toContain('is still running');
  expect((await runOn(stage, only({}, { force: ['migrate'] }))).status).toBe('SUCCEEDED');
  expect(launches(stage)).toBe(1);
});

describe('a secret', () => {
  const ARN = `arn:aws:secretsmanager:${REGION}:${ACCOUNT}:secret:url-Ab12Cd`;
  const estateWith = (emptySeconds, fields) => {
    const SecretList = [{ ARN, Name: 'url', SecretVersionsToStages: { v1: ['AWSCURRENT'] }, ...fields }];
    return estateOf(
      PAIR,
      { secrets: { url: { emptySeconds } } },
      { SecretList, ...withDefinition({}, { secrets: [{ name: 'URL', valueFrom: `${ARN}:url::` }] }) },
    );
  };

  test('is waited for, for ten minutes at most', async () => {
    const { stage, status } = await rollout(estateWith(400), only());
    expect([status, launches(stage)]).toEqual(['SUCCEEDED', 1]);

    expect(await rollout(estateWith(9999), only())).toMatchObject({
      error: 'TaskFailed',
      seconds: 600,
      cause: expect.stringContaining(`${ARN} has no current version`),
    });
  });

  test('that is being deleted stops the upgrade before it', async () => {
    const { error, cause } = await rollout(
      estateWith(0, { DeletedDate: '2026-03-01T00:00:00Z' }),
      only({}, { targetVersion: '16.15' }),
    );

    expect([error, cause]).toEqual(['PreflightFailed', expect.stringContaining('scheduled for deletion')]);
  });
});

test.each([
  [
    'the cluster',
    { clusters: [{ clusterArn: `arn:aws:ecs:${REGION}:${ACCOUNT}:cluster/other` }] },
    {},
    'The ECS cluster app does not exist',
  ],
  ['the container', {}, { container: 'web' }, 'has no container named web. Set container to one of its own: app'],
  ['the revision', withDefinition({ status: 'INACTIVE' }), {}, 'is deregistered'],
  ['the subnets', {}, { subnets: [] }, 'has no subnets'],
  [
    'the network mode',
    withDefinition({ networkMode: 'bridge', requiresCompatibilities: ['EC2'] }),
    { launchType: 'EC2' },
    'takes no subnets',
  ],
  ['the overrides', {}, { command: ['x'.repeat(9000)] }, 'ECS takes 8192'],
])('%s is checked before the database is touched', async (_name, extra, fields, words) => {
  const { stage, cause } = await rollout(estateOf(PAIR, {}, extra), only(fields, { targetVersion: '16.15' }));

  expect(cause).toContain(words);
  expect(changes(stage)).toEqual([]);
});

test('launch options reach ECS, with a task’s own over the shared ones', async () => {
  const strategy = [{ capacityProvider: 'FARGATE', weight: 1 }];
  const fields = {
    capacityProviderStrategy: strategy,
    assignPublicIp: true,
    platformVersion: '1.4.0',
    command: ['sh', '-c', 'echo "$A"'],
    environment: { A: 'b' },
  };
  const { stage } = await rollout(estateOf(PAIR), only(fields, { ecs: { ...ECS, launchType: 'EC2' } }));

  const [{ input }] = callsOf(stage, 'ecs:RunTask');
  expect(input).toMatchObject({
    capacityProviderStrategy: strategy,
    platformVersion: '1.4.0',
    networkConfiguration: {
      awsvpcConfiguration: { subnets: ECS.subnets, securityGroups: ECS.securityGroups, assignPublicIp: 'ENABLED' },
    },
    overrides: {
      containerOverrides: [{ name: 'app', command: fields.command, environment: [{ name: 'A', value: 'b' }] }],
    },
  });
  expect(input.launchType).toBeUndefined();
});

test('tasks wait for a new cluster and its writer, but not for its readers', async () => {
  const tree = {
    id: 'app',
    engine: 'aurora-postgresql',
    members: 2,
    fields: { Status: 'creating' },
    memberFields: { DBInstanceStatus: 'creating' },
  };
  const { stage } = await rollout(
    estateOf(tree, {
      databases: { app: { busySeconds: 100 }, 'app-1': { busySeconds: 200 }, 'app-2': { busySeconds: 900 } },
    }),
    only(),
  );

  expect(callsOf(stage, 'ecs:RunTask')[0].at).toBe(200);
});
