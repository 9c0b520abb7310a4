import { Cluster, type Database } from '../database';
import type { Rds } from '../rds';
import type { Deployment } from './deployment';
import { applyDelaySeconds } from './prerequisites';

const FAR_BEHIND_SECONDS = 3600;
const FAR_BEHIND_BYTES = 50 * 2 ** 30;
/** A slot that is keeping up still holds part of a WAL segment. */
const CAUGHT_UP_BYTES = 20 * 2 ** 20;
/** Counted from `restart_lsn`, a busy database's slot trails by some segments although green has confirmed everything. */
const TRAILING_BYTES = 192 * 2 ** 20;
const WAL_BYTES_PER_SECOND = { quiet: 100_000, busy: 13_000_000 };

export const walBytesPerSecond = ({ world }: Rds): number =>
  WAL_BYTES_PER_SECOND[world.follows('slot-lag-trails') ? 'busy' : 'quiet'];

const isBehind = ({ replication }: Deployment, time: number): boolean =>
  replication !== undefined && time < replication.behindUntil;

/** Green's lag in seconds, given what it would report as an ordinary replica. A logical green reports none. */
export function greenLagAt(rds: Rds, database: Database, time: number, usual: number | undefined): number | undefined {
  const deployment = rds.deployments.find(({ green }) => green === database);
  if (!deployment) {
    // Green's primary ignores a delay in its parameter group, and green's replicas keep to it.
    const isGreenReplica = rds.deployments.some(({ greens }) => greens.some((green) => green === database));
    return isGreenReplica && usual !== undefined && usual >= 0 ? usual + applyDelaySeconds(rds, database) : usual;
  }
  const { isLogical, replication, data } = deployment;
  if (isLogical || data.Status === 'PROVISIONING' || time < (replication?.from ?? 0)) return undefined;
  return usual !== undefined && isBehind(deployment, time) ? FAR_BEHIND_SECONDS : usual;
}

/** `OldestReplicationSlotLag` of a PostgreSQL instance, in bytes: -1 while it has no slot for a green. */
export function slotLagAt(rds: Rds, instance: Database, time: number): number {
  const deployment = rds.deployments.find(
    ({ blue, isFollowing, isLogical }) =>
      isLogical && isFollowing && (blue instanceof Cluster ? blue.writer : blue) === instance,
  );
  if (!deployment || time < Number(deployment.data.CreateTime ?? 0)) return -1;
  if (deployment.data.Status === 'PROVISIONING' || isBehind(deployment, time)) return FAR_BEHIND_BYTES;
  return rds.world.follows('slot-lag-trails') ? TRAILING_BYTES : CAUGHT_UP_BYTES;
}
