import { proxyOf } from '../../support/proxies';
import { AWAY, HOME, instance } from './builders';
import { estateOf, start } from './harness';

const APP = { DBInstances: [instance('app', 'postgres', '16.3')], DBEngineVersions: [] };
const POOL = proxyOf('pool', ['app'], { initQuery: 'SET x = 1', region: HOME });

test('a proxy is described in its own region, with its group and its targets', async () => {
  const aws = await start(APP, POOL);
  expect((await aws.rdsIn(AWAY).describeDBProxies({})).DBProxies).toEqual([]);
  expect((await aws.rds.describeDBProxies({})).DBProxies).toMatchObject([{ DBProxyName: 'pool' }]);
  expect((await aws.rds.describeDBProxyTargetGroups({ DBProxyName: 'pool' })).TargetGroups).toMatchObject([
    { TargetGroupName: 'default', ConnectionPoolConfig: { InitQuery: 'SET x = 1' } },
  ]);
  expect((await aws.rds.describeDBProxyTargets({ DBProxyName: 'pool' })).Targets).toMatchObject([
    { RdsResourceId: 'app', TargetHealth: { State: 'AVAILABLE' } },
  ]);
  expect(await aws.refusal(() => aws.rds.describeDBProxyTargets({ DBProxyName: 'other' }))).toMatch(/DBProxyNotFound/);
});

test('a target is unavailable while its instance upgrades', async () => {
  const aws = await start(
    { DBInstances: [instance('app', 'postgres', '16.3', { DBInstanceStatus: 'upgrading' })] },
    POOL,
  );
  const { Targets } = await aws.rds.describeDBProxyTargets({ DBProxyName: 'pool' });
  expect(Targets[0].TargetHealth).toEqual({ State: 'UNAVAILABLE', Reason: 'CONNECTION_FAILED' });
});

test('a target group without its targets is refused, since it would hide its proxy from every check', () => {
  expect(() => estateOf({ TargetGroups: [{ DBProxyName: 'pool' }] })).toThrow(
    /Targets is missing.*describe-db-proxy-targets/,
  );
});
