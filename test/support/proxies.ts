import { ACCOUNT, REGION } from './estates';

/** The estate keys for one proxy in front of some instances. `health` is that of every target. */
export function proxyOf(name, instances, { initQuery, health, family = 'POSTGRESQL', region = REGION } = {}) {
  const DBProxyArn = `arn:aws:rds:${region}:${ACCOUNT}:db-proxy:prx-${name}`;
  const Targets = instances.map((RdsResourceId) => ({ Type: 'RDS_INSTANCE', RdsResourceId, TargetHealth: health }));
  return {
    DBProxies: [{ DBProxyName: name, DBProxyArn, Status: 'available', EngineFamily: family }],
    TargetGroups: [{ DBProxyName: name, ConnectionPoolConfig: { InitQuery: initQuery }, Targets }],
  };
}
