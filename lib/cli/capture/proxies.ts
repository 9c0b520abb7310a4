import type { DBProxy } from '@aws-sdk/client-rds';
import type { Aws } from '../../aws/clients';
import { type ProxyDescription, proxyDescriptions } from '../../aws/rds-proxies';
import type { Database } from '../../core/databases/database';
import { unlessDenied } from './denied';
import { type Fields, pick } from './pick';

/** A proxy's `Auth` names secrets, and no check reads it. */
const PROXY: Fields<DBProxy> = { DBProxyName: true, DBProxyArn: true, Status: true, EngineFamily: true };

const TARGET_GROUP: Fields<ProxyDescription['groups']> = {
  DBProxyName: true,
  TargetGroupName: true,
  TargetGroupArn: true,
  ConnectionPoolConfig: { InitQuery: true },
  Targets: { Type: true, RdsResourceId: true, TrackedClusterId: true, TargetHealth: { State: true, Reason: true } },
};

/** The proxies in front of these databases, and their target groups. */
export async function captureProxies(
  aws: Aws,
  databases: readonly Database[],
): Promise<{ estate: object; notes: string[] }> {
  const notes = new Set<string>();
  const found = (await unlessDenied(proxyDescriptions(aws, databases), 'the file has no proxies', notes)) ?? [];
  return {
    estate: {
      DBProxies: found.map(({ proxy }) => pick(proxy, PROXY)),
      TargetGroups: found.flatMap(({ groups }) => pick(groups, TARGET_GROUP)),
    },
    notes: [...notes],
  };
}
