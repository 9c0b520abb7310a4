import { rdsArn } from '../../support/estates';
import { estateWithActions } from '../../support/pending';
import { start } from './harness';

const APP = rdsArn('db', 'app');
const apply = (aws, ApplyAction = 'system-update', ResourceIdentifier = APP, OptInType = 'immediate') =>
  aws.rds.applyPendingMaintenanceAction({ ResourceIdentifier, ApplyAction, OptInType });

async function listed(aws, input = {}) {
  const { PendingMaintenanceActions } = await aws.rds.describePendingMaintenanceActions(input);
  return PendingMaintenanceActions.flatMap(({ PendingMaintenanceActionDetails }) =>
    PendingMaintenanceActionDetails.map(({ Action, OptInStatus }) => OptInStatus ?? Action),
  );
}

test('an action starts late, and stays listed for a minute after it is done', async () => {
  const aws = await start(estateWithActions({ id: 'app' }, { app: ['system-update'] }));
  await apply(aws);
  const seen = [];
  for (const seconds of [4, 5, 65, 124, 125]) {
    aws.at(seconds);
    seen.push([aws.find('app').DBInstanceStatus, ...(await listed(aws))].join(' '));
  }
  expect(seen).toEqual([
    'available immediate',
    'upgrading immediate',
    'available immediate',
    'available immediate',
    'available',
  ]);
});

test('an action that is not pending, a busy database and an unknown one are refused', async () => {
  const aws = await start(estateWithActions({ id: 'app' }, { app: ['system-update', 'hardware-maintenance'] }));
  expect(await aws.refusal(() => apply(aws, 'db-upgrade'))).toMatch(
    /^InvalidParameterCombination.*no pending db-upgrade/,
  );
  expect(await aws.refusal(() => apply(aws, 'system-update', rdsArn('db', 'other')))).toMatch(/^ResourceNotFoundFault/);
  await apply(aws);
  aws.at(10);
  expect(await aws.refusal(() => apply(aws, 'hardware-maintenance'))).toMatch(/^InvalidDBInstanceState/);
  aws.at(70);
  expect(await aws.refusal(() => apply(aws))).toMatch(/no pending system-update/);
});

test('a failure shows only as an event, and not in the category failure', async () => {
  const simulate = { databases: { app: { outcome: 'reverts' } } };
  const aws = await start(estateWithActions({ id: 'app' }, { app: ['system-update'] }, simulate));
  await apply(aws);
  aws.at(200);
  const { Events } = await aws.rds.describeEvents({});
  expect(Events.at(-1)).toMatchObject({
    Message: expect.stringContaining("can't perform"),
    EventCategories: ['maintenance'],
  });
  expect([aws.find('app').DBInstanceStatus, await listed(aws)]).toEqual(['available', ['system-update']]);
});

test("a cluster's ARN lists its own actions, and its update clears its members'", async () => {
  const actions = {
    'cluster:app': ['os-upgrade', 'system-update'],
    'app-1': ['system-update', 'hardware-maintenance'],
  };
  const aws = await start(estateWithActions({ id: 'app', engine: 'aurora-postgresql', members: 1 }, actions));
  const ResourceIdentifier = rdsArn('cluster', 'app');
  expect(await listed(aws, { ResourceIdentifier })).toEqual(['os-upgrade', 'system-update']);
  await apply(aws, 'os-upgrade', ResourceIdentifier);
  aws.at(125);
  expect(await listed(aws)).toEqual(['hardware-maintenance', 'system-update']);
});
