// RDS switches over only while each proxy reaches blue and green, and then leads the proxy to green by itself.
import { type DatabaseKey, refOf } from '../../core/databases/database';
import { type DatabaseProxy, unhealthyTargets } from '../../core/databases/proxy';
import { awsCommand } from '../../core/shell';
import { formatList } from '../../core/text';
import { MINUTE } from '../../core/time';

/** A proxy finds a target again within a few minutes of a restart. */
export const PROXY_PATIENCE_MS = 10 * MINUTE;

/** @param oldBlue After a switchover, the databases to which no proxy may still lead. */
export function obstacleInProxies(
  proxies: readonly DatabaseProxy[],
  oldBlue: readonly DatabaseKey[] = [],
): { reason: string; fix: string } | undefined {
  for (const proxy of proxies) {
    const stale = proxy.targets.filter(({ database }) => oldBlue.includes(database));
    const unreached = unhealthyTargets(proxy).map(
      ({ database, state, reason }) => `${refOf(database).id} (${[state, reason].filter(Boolean).join(', ')})`,
    );
    if (stale.length + unreached.length === 0) continue;
    const command = awsCommand('rds describe-db-proxy-targets', { 'db-proxy-name': proxy.name, region: proxy.region });
    const fault =
      stale.length > 0
        ? `still leads to ${formatList(
            stale.map(({ database }) => refOf(database).id),
            5,
          )}, which takes no writes`
        : `does not reach ${formatList(unreached, 5)}`;
    return {
      reason: `the proxy ${proxy.name} ${fault}`,
      fix: `Mend the proxy's targets, which \`${command}\` describes, then start the same request again.`,
    };
  }
  return undefined;
}
