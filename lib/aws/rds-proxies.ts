import {
  type DBProxy,
  type DBProxyTarget,
  type DBProxyTargetGroup,
  paginateDescribeDBProxies,
  paginateDescribeDBProxyTargetGroups,
  paginateDescribeDBProxyTargets,
  RDSClient,
} from '@aws-sdk/client-rds';
import { type Database, type DatabaseKey, keyOf, regionsOf } from '../core/databases/database';
import type { DatabaseProxy } from '../core/databases/proxy';
import { unless } from './call-error';
import { type Aws, allItems } from './clients';

/** A proxy as RDS describes it, with each group's targets inside the group. */
export interface ProxyDescription {
  region: string;
  proxy: DBProxy;
  groups: (DBProxyTargetGroup & { Targets: DBProxyTarget[] })[];
}

/** The engines that each family of proxy serves. RDS Proxy has none for Oracle or Db2. */
const ENGINES_BY_FAMILY: Readonly<Record<string, RegExp>> = {
  MYSQL: /mysql|mariadb|^aurora$/,
  POSTGRESQL: /postgres/,
  SQLSERVER: /sqlserver/,
};

function databaseOf({ Type, RdsResourceId = '' }: DBProxyTarget, region: string): DatabaseKey {
  return keyOf({ region, kind: Type === 'TRACKED_CLUSTER' ? 'cluster' : 'instance', id: RdsResourceId });
}

/** Undefined if the proxy was deleted after it was listed. */
async function describeGroups(
  client: RDSClient,
  { DBProxyName }: DBProxy,
  isWanted: (target: DBProxyTarget) => boolean,
): Promise<ProxyDescription['groups'] | undefined> {
  // A proxy has one target group, which the call reads where it names none.
  const targetPages = paginateDescribeDBProxyTargets({ client }, { DBProxyName });
  const Targets = await unless(
    /NotFound/,
    allItems(targetPages, (page) => page.Targets),
  );
  if (!Targets?.some(isWanted)) return undefined;
  const groupPages = paginateDescribeDBProxyTargetGroups({ client }, { DBProxyName });
  const groups = await unless(
    /NotFound/,
    allItems(groupPages, (page) => page.TargetGroups),
  );
  return groups?.map((group) => ({ ...group, Targets }));
}

/** The proxies that have one of these databases as a target. RDS can only list a region's, and be asked about each. */
export async function proxyDescriptions(aws: Aws, databases: readonly Database[]): Promise<ProxyDescription[]> {
  const served = databases.filter(({ engine }) => Object.values(ENGINES_BY_FAMILY).some((it) => it.test(engine)));
  const keys = new Set(served.map(({ key }) => key));
  const descriptions: ProxyDescription[] = [];
  for (const region of regionsOf(served)) {
    const client = aws.client(RDSClient, region);
    const listing = allItems(paginateDescribeDBProxies({ client }, {}), (page) => page.DBProxies);
    // A region without RDS Proxy does not know the call.
    for (const proxy of (await unless(/^InvalidAction/, listing)) ?? []) {
      const engines = ENGINES_BY_FAMILY[proxy.EngineFamily ?? ''];
      if (proxy.Status === 'deleting' || (engines && !served.some(({ engine }) => engines.test(engine)))) continue;
      const groups = await describeGroups(client, proxy, (target) => keys.has(databaseOf(target, region)));
      if (groups) descriptions.push({ region, proxy, groups });
    }
  }
  return descriptions;
}

/** The proxies in front of these databases, with the health of their targets. */
export async function describeProxies(aws: Aws, databases: readonly Database[]): Promise<DatabaseProxy[]> {
  return (await proxyDescriptions(aws, databases)).map(({ region, proxy, groups }) => ({
    name: String(proxy.DBProxyName),
    region,
    endpoint: proxy.Endpoint,
    initQueries: groups.flatMap(({ ConnectionPoolConfig }) => ConnectionPoolConfig?.InitQuery || []),
    targets: groups
      .flatMap(({ Targets }) => Targets)
      .map((target) => ({
        database: databaseOf(target, region),
        state: target.TargetHealth?.State,
        reason: target.TargetHealth?.Reason,
      })),
  }));
}
