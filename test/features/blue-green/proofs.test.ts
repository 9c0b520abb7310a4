import { terraformCommands } from '../../../lib/core/terraform-state';
import { withoutGreen } from '../../../lib/features/blue-green/decisions';
import { changesToGreen, obstacleToGreen, twinsOf } from '../../../lib/features/blue-green/green';
import { lagLimitsOf, obstacleInLag } from '../../../lib/features/blue-green/lag';
import { describePartialSwitchover, resultAfter } from '../../../lib/features/blue-green/result';
import {
  isGreenServing,
  isRetry,
  judgeSwitchover,
  stayedOnBlue,
  switchoverSeconds,
  whyNotSwitched,
} from '../../../lib/features/blue-green/switchover';
import { PAIR, rdsArn } from '../../support/estates';
import { keyOf, planOf, treeOf } from './trees';

const [APP, READ] = ['app-green-aaaaaa', 'read-green-bbbbbb'];
const plan = planOf(treeOf(PAIR), '17.11');

function observe({ deployment = {}, row = {}, app = {}, read = {}, blue = [] } = {}) {
  const green = { id: APP, version: '17.11', replicas: [{ id: READ }] };
  const tree = treeOf({ id: 'app', replicas: [{ id: 'read' }, green, ...blue] });
  Object.assign(tree.databases.get(keyOf(APP)), app);
  Object.assign(tree.databases.get(keyOf(READ)), read);
  const rows = [
    { blue: rdsArn('db', 'app'), green: rdsArn('db', APP), status: 'AVAILABLE' },
    { blue: rdsArn('db', 'read'), green: rdsArn('db', READ), status: 'AVAILABLE', ...row },
  ];
  const tasks = [{ name: 'CONFIGURE_BACKUPS', status: 'COMPLETED' }];
  return { ...tree, deployment: { status: 'AVAILABLE', source: rows[0].blue, rows, tasks, ...deployment } };
}

const group = (name, status) => ({ groups: { parameter: { name, status } } });

test.each([
  [{}, 'ready'],
  [{ row: { status: 'SWITCHOVER_FAILED' } }, 'ready'],
  [{ deployment: { status: 'PROVISIONING' } }, 'wait: the deployment is PROVISIONING'],
  [{ deployment: { status: 'SOMETHING_NEW' } }, 'wait: the deployment is SOMETHING_NEW'],
  [{ deployment: { tasks: [{ name: 'T', status: 'IN_PROGRESS' }] } }, 'wait: the deployment is AVAILABLE, at T'],
  [
    { deployment: { tasks: [{ name: 'T', status: 'FAILED' }] } },
    'fail: the deployment is AVAILABLE, and its task T failed',
  ],
  [
    { deployment: { status: 'PROVISIONING_FAILED', statusDetails: 'no' } },
    'fail: the deployment is PROVISIONING_FAILED. RDS says: no',
  ],
  [{ row: { status: undefined } }, 'wait: the switchover status of read is empty'],
  [{ row: { status: 'MISSING_TARGET' } }, 'fail: the switchover status of read is MISSING_TARGET'],
  [{ blue: [{ id: 'late' }] }, 'fail: late has no twin'],
  [{ read: { status: 'storage-optimization' } }, `wait: ${READ} is storage-optimization`],
  [{ read: { status: 'storage-full' } }, `fail: ${READ} is storage-full`],
  [{ read: { version: '16.13' } }, `wait: ${READ} is not on the target`],
  [{ read: group('other', 'in-sync') }, `wait: ${READ} does not have its parameter group`],
  [{ app: { replication: undefined } }, 'ready'],
  [{ app: { replication: { status: 'error' } } }, `wait: ${APP} has replication status "error"`],
  [{ app: { replication: { status: 'replication degraded' } } }, `fail: ${APP} has replication status`],
])('green with %j: %s', (changes, expected) => {
  const obstacle = obstacleToGreen(plan, observe(changes));
  expect(obstacle ? `${obstacle.isFinal ? 'fail' : 'wait'}: ${obstacle.reason}` : 'ready').toContain(expected);
});

test.each([
  [{ app: { version: '16.13' }, read: { version: '16.13' } }, [`upgrade ${READ}`]],
  [{ app: { version: '16.13' }, read: group('other') }, [`upgrade ${APP}`]],
  [{ app: group('default.postgres17', 'pending-reboot'), read: group('other') }, [`attach-group ${READ}`]],
  [{ app: group('default.postgres17', 'pending-reboot') }, [`reboot ${APP}`]],
])('what is left to do on green with %j', (changes, expected) => {
  const found = changesToGreen(plan, twinsOf(plan, observe(changes)));
  expect(found.map(({ action, green }) => `${action} ${green.id}`)).toEqual(expected);
});

test("green is taken out of blue's tree, even before the deployment names it", () => {
  for (const deployment of [{}, { status: 'PROVISIONING', rows: [] }]) {
    const observed = observe({ deployment });
    const tree = withoutGreen(observed, observed.deployment);
    expect([[...tree.databases.keys()], tree.named.replicas]).toEqual([[keyOf('app'), keyOf('read')], [keyOf('read')]]);
  }
});

test.each([
  [[0, 0], 0, undefined],
  [[2 ** 26, 60], 240_000, undefined],
  [[0, 0], 241_000, 'app has reported no recent OldestReplicationSlotLag'],
  [[-1, 0], 0, 'app reports OldestReplicationSlotLag -1'],
  [[2 ** 30, 0], 0, '1024 MiB, and the limit is 128 MiB'],
  [[0, 61], 0, `${READ} reports ReplicaLag 61 s`],
  [[0], 0, `${READ} has reported no recent`],
])('lag of %j, %i ms ago: %s', (values, age, reason) => {
  const points = values.map((value) => ({ at: 0, value }));
  expect(obstacleInLag(lagLimitsOf(plan, observe(), undefined), points, age)?.reason).toEqual(
    reason && expect.stringContaining(reason),
  );
});

test.each([
  ['a busy database', {}, 13e6, 0, true],
  ['a quiet one', {}, 1e5, 0, false],
  ['one whose rate of WAL is out of date', {}, 13e6, -300_000, false],
  ['a busy one with a lower limit', { maxSlotLagMebibytes: 191 }, 13e6, 0, false],
  ['a quiet one with a higher limit', { maxSlotLagMebibytes: 192 }, 0, 0, true],
])('192 MiB of slot lag on %s', (_, request, walRate, at, isCaughtUp) => {
  const points = [
    { at: 0, value: 192 * 2 ** 20 },
    { at: 0, value: 0 },
    { at, value: walRate },
  ];
  expect(obstacleInLag(lagLimitsOf(plan, observe(), request), points, 0) === undefined).toBe(isCaughtUp);
});

const CANCELED = [{ at: 0, message: 'Switchover canceled on blue/green deployment.' }];

test.each([
  ['AVAILABLE', 'AVAILABLE', [], {}, 'not-begun'],
  ['SWITCHOVER_IN_PROGRESS', 'AVAILABLE', [], {}, 'in-progress'],
  ['SWITCHOVER_COMPLETED', 'SWITCHOVER_IN_PROGRESS', [], {}, 'in-progress'],
  ['SWITCHOVER_COMPLETED', 'SWITCHOVER_FAILED', [], {}, 'ended'],
  ['SWITCHOVER_FAILED', 'SWITCHOVER_COMPLETED', [], {}, 'ended'],
  ['SWITCHOVER_FAILED', 'AVAILABLE', [], {}, 'rolled-back'],
  ['AVAILABLE', 'SWITCHOVER_FAILED', [], {}, 'rolled-back'],
  ['AVAILABLE', 'SWITCHOVER_FAILED', [], { hadFailedRows: true }, 'not-begun'],
  ['AVAILABLE', 'SWITCHOVER_FAILED', CANCELED, { hadFailedRows: true }, 'rolled-back'],
  ['AVAILABLE', 'AVAILABLE', [], { wasSeenInProgress: true }, 'rolled-back'],
])('a deployment that is %s with a row %s, %j, %j: %s', (status, row, events, call, verdict) => {
  expect(judgeSwitchover({ status, rows: [{ status: row }] }, events, call)).toBe(verdict);
});

test.each([
  ['the attempt that reported it', 'first', 0, undefined, false],
  ['its redrive', 'first', 1, 50, true],
  ['a later start', 'second', 0, undefined, true],
  ['a later start that had to wait', 'second', 0, 150, true],
  ['a request that was waiting already', 'second', 0, 50, false],
])('after a rollback, %s', (_, execution, redrives, waitingSince, expected) => {
  const switchover = { rollbackReportedBy: { execution: 'first', redrives: 0, at: 100 } };
  expect(isRetry({ switchover }, { execution, redrives }, waitingSince)).toBe(expected);
});

test.each([
  ['green', 'db-NEW', {}, true],
  ['another database', 'db-GREEN', {}, false],
  ['a new database, and green was never seen', undefined, {}, false],
  ['a new database, after a switchover by hand', undefined, { wasPartial: true }, true],
])('whether green is serving when the name is on %s', (_, greenResourceId, seen, expected) => {
  const databases = new Map([[keyOf('app'), { resourceId: 'db-NEW', version: '17.11' }]]);
  const record = { plan: { ...plan, members: [{ ...plan.members[0], greenResourceId }] }, ...seen };
  expect(isGreenServing(record, databases)).toBe(expected);
});

test('an old primary that has been deleted is neither billed nor a way back', () => {
  const row = (id, status) => ({ blue: rdsArn('db', `${id}-old1`), green: rdsArn('db', id), status });
  const rows = [row('app', 'MISSING_SOURCE'), row('read', 'SWITCHOVER_COMPLETED')];
  expect(resultAfter(plan, { rows }, 35)).toMatchObject({
    kept: ['read-old1'],
    billing: expect.stringMatching(/billed until `rds-rollout cleanup`.*read-old1/),
    wayBack: { steps: [] },
  });
});

test('a switchover is timed from its last start', () => {
  const event = (seconds, word) => ({ at: seconds * 1000, message: `Switchover ${word} on blue/green deployment.` });
  expect(
    switchoverSeconds([event(0, 'started'), event(9, 'canceled'), event(100, 'started'), event(135, 'completed')]),
  ).toBe(35);
  expect(switchoverSeconds([event(0, 'started')])).toBeUndefined();
});

test.each([
  [{ resourceId: 'db-GREEN', version: '17.11' }, [], 0],
  [{}, ['read is still the old database, on 16.13'], 1],
  [{ resourceId: 'db-OTHER', version: '17.11' }, ['read is db-OTHER, and green was db-GREEN'], 0],
  [{ resourceId: 'db-GREEN' }, ['read is on 16.13'], 0],
])('the name read on %j', (fields, reasons, stayed) => {
  const databases = new Map([[keyOf('read'), { ...treeOf(PAIR, 'read').named, ...fields }]]);
  expect(whyNotSwitched([{ ...plan.members[1], greenResourceId: 'db-GREEN' }], '17.11', databases)).toEqual(reasons);
  expect(stayedOnBlue(plan, databases)).toHaveLength(stayed);
});

test('a name that blue gave up to nobody, and a custom endpoint whose row failed, count as left behind', () => {
  expect(stayedOnBlue(plan, new Map(), [treeOf(PAIR, 'read').named])).toEqual([keyOf('read')]);
  const withEndpoint = (status) => ({ rows: [{ blue: rdsArn('cluster-endpoint', 'reports'), status }] });
  expect(describePartialSwitchover(plan, [], withEndpoint('SWITCHOVER_FAILED')).problem).toMatch(
    /endpoint reports stayed/,
  );
  expect(describePartialSwitchover(plan, [], withEndpoint('SWITCHOVER_COMPLETED'))).toBeUndefined();
});

test('the way back renames by the names that RDS chose, and makes an instance writable', () => {
  const commandsOf = (way) =>
    way.steps.flatMap(({ commands }) => commands).map((line) => line.replace(/^aws rds | --region.*/g, ''));
  const row = (type, id) => ({
    blue: rdsArn(type, `${id}-old2`),
    green: rdsArn(type, id),
    status: 'SWITCHOVER_COMPLETED',
  });
  const wayBack = (switched, ...rows) => resultAfter(switched, { id: 'bgd-1', rows }, 35).wayBack;
  const way = wayBack(plan, row('db', 'app'), row('db', 'read'));
  expect(way.summary).toMatch(/no switch back.*loses every write/);
  expect(commandsOf(way)).toEqual([
    'delete-blue-green-deployment --blue-green-deployment-identifier bgd-1',
    'while aws rds describe-blue-green-deployments --blue-green-deployment-identifier bgd-1',
    expect.stringMatching(/^create-db-parameter-group .* --db-parameter-group-family postgres16/),
    expect.stringContaining('ParameterName=default_transaction_read_only,ParameterValue=0'),
    'modify-db-instance --db-parameter-group-name app-old2-writable --db-instance-identifier app-old2',
    'until aws rds wait db-instance-available --db-instance-identifier app-old2',
    ...['app app-upgraded', 'app-old2 app', 'read read-upgraded', 'read-old2 read'].flatMap((names) => [
      `modify-db-instance --db-instance-identifier ${names.replace(' ', ' --new-db-instance-identifier ')} --apply-immediately`,
      `until aws rds wait db-instance-available --db-instance-identifier ${names.split(' ')[1]}`,
    ]),
  ]);
  const aurora = planOf(treeOf({ id: 'app', engine: 'aurora-postgresql', members: 1 }), '17.4');
  expect(
    commandsOf(wayBack(aurora, row('cluster', 'app'), row('db', 'app-1'))).map((line) => line.split(' ')[0]),
  ).toEqual([
    'delete-blue-green-deployment',
    'while',
    ...['cluster', 'cluster', 'instance', 'instance'].flatMap((kind) => [`modify-db-${kind}`, 'until']),
  ]);
});

test("Terraform's lines find the resource by old blue's id, and import by name", () => {
  expect(terraformCommands([{ name: 'app', oldResourceId: 'db-OLD' }])).toEqual([
    'address=$(terraform state list -id=db-OLD) && terraform state rm "$address" && terraform import "$address" app',
  ]);
});
