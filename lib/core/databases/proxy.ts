import type { DatabaseKey } from './database';

/** An instance or a cluster that a proxy sends connections to. */
export interface ProxyTarget {
  database: DatabaseKey;
  /** `AVAILABLE`, `REGISTERING`, `UNAVAILABLE` or `UNUSED`. RDS gives a cluster none, and reports on its instances. */
  state?: string;
  reason?: string;
}

/** An RDS Proxy, with what its target groups say. */
export interface DatabaseProxy {
  name: string;
  region: string;
  endpoint?: string;
  /** The SQL with which the proxy opens each connection to the database. */
  initQueries: string[];
  targets: ProxyTarget[];
}

/** The targets that the proxy should reach and does not. `UNUSED` is a reader that no endpoint of the proxy needs. */
export function unhealthyTargets({ targets }: DatabaseProxy): ProxyTarget[] {
  return targets.filter(({ state }) => state !== undefined && state !== 'AVAILABLE' && state !== 'UNUSED');
}
