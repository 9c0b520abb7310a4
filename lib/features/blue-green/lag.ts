import type { BlueGreenPlan } from '../../core/databases/blue-green';
import { type Database, refOf } from '../../core/databases/database';
import type { LagMetric } from '../../core/databases/lag';
import type { RolloutRequest } from '../../core/request/schema';
import { MINUTE } from '../../core/time';
import { type Observation, type Obstacle, twinsOf } from './green';

const MEBIBYTE = 2 ** 20;
const SLOT_LAG = 'OldestReplicationSlotLag';
/** Two of RDS's WAL segments. A slot that keeps up still holds on to part of one. */
const IDLE_SLOT_LAG_BYTES = 128 * MEBIBYTE;
/** PostgreSQL moves a slot's restart point on about every 15 s, so a slot that keeps up can trail by twice that. */
const SLOT_TRAIL_SECONDS = 30;
/** The replica of an idle PostgreSQL source reports a lag that climbs to 300 s, and is under 60 s once in each climb. */
const DEFAULT_MAX_LAG_SECONDS = { physical: 60, binlog: 30 };
/** CloudWatch has a point for each minute, and publishes it up to two minutes late. */
const RECENT_MS = 4 * MINUTE;

export interface LagLimit extends LagMetric {
  max: number;
  /** The metric for the bytes of WAL that blue writes in a second, if the limit grows with that. */
  walRate?: LagMetric;
}

type Point = { at: number; value: number } | undefined;

const metricOf = (name: string, id: string): LagMetric => ({
  name,
  dimension: 'DBInstanceIdentifier',
  id,
  unitsPerSecond: 1,
});

function writerOf(database: Database | undefined): string {
  if (!database) throw new Error('Lag is read only once both blue and green have been described.');
  return refOf(database.writer ?? database.key).id;
}

/** The metrics that show whether green has caught up, and whether its own replicas have. */
export function lagLimitsOf(
  plan: BlueGreenPlan,
  observation: Observation,
  {
    maxReplicaLagSeconds,
    maxSlotLagMebibytes,
  }: Pick<RolloutRequest, 'maxReplicaLagSeconds' | 'maxSlotLagMebibytes'> = {},
): LagLimit[] {
  const [primary, ...others] = twinsOf(plan, observation);
  const seconds =
    maxReplicaLagSeconds ?? DEFAULT_MAX_LAG_SECONDS[plan.replication === 'binlog' ? 'binlog' : 'physical'];
  const isAurora = plan.engine.startsWith('aurora');
  // Aurora's readers share the writer's storage.
  const ofReplicas = (isAurora ? [] : others).map(({ member, green }) => ({
    ...metricOf('ReplicaLag', green.id),
    max: seconds + (member.applyDelaySeconds ?? 0),
  }));
  if (plan.replication !== 'logical') {
    const metric = metricOf(isAurora ? 'AuroraBinlogReplicaLag' : 'ReplicaLag', writerOf(primary?.green));
    return [{ ...metric, max: seconds }, ...ofReplicas];
  }
  const blue = writerOf(observation.databases.get(plan.members[0].key));
  // All that an Aurora writer sends to storage is its log.
  const walRate = metricOf(isAurora ? 'WriteThroughput' : 'TransactionLogsGeneration', blue);
  const limit = maxSlotLagMebibytes ? { max: maxSlotLagMebibytes * MEBIBYTE } : { max: IDLE_SLOT_LAG_BYTES, walRate };
  return [{ ...metricOf(SLOT_LAG, blue), ...limit }, ...ofReplicas];
}

/** The metrics to fetch: each limit's own, and then the rate of WAL. */
export const metricsFor = (limits: readonly LagLimit[]): LagMetric[] => [
  ...limits,
  ...limits.flatMap(({ walRate }) => walRate ?? []),
];

const amountOf = ({ name }: LagMetric, value: number): string =>
  name === SLOT_LAG ? `${Math.round(value / MEBIBYTE)} MiB` : `${value} s`;

export const describeLag = (metric: LagMetric, value: number): string =>
  `${metric.id} reports ${metric.name} ${amountOf(metric, value)}`;

/**
 * No data, old data and -1 all mean "unknown", never "no lag". An unknown rate of WAL adds nothing to the limit.
 *
 * @param points The newest of each of `metricsFor(limits)`.
 */
export function obstacleInLag(
  limits: readonly LagLimit[],
  points: readonly Point[],
  now: number,
): Obstacle | undefined {
  const values = points.map((point) => (point && now - point.at <= RECENT_MS ? point.value : undefined));
  const walBytesPerSecond = values[limits.length] ?? 0;
  for (const [index, limit] of limits.entries()) {
    const { name, id } = limit;
    const value = values[index];
    if (value === undefined) return { reason: `${id} has reported no recent ${name}` };
    if (value < 0) return { reason: `${id} reports ${name} -1, which means that replication is not active` };
    const max = limit.max + (limit.walRate ? walBytesPerSecond * SLOT_TRAIL_SECONDS : 0);
    if (value <= max) continue;
    const field = name === SLOT_LAG ? 'maxSlotLagMebibytes' : 'maxReplicaLagSeconds';
    return {
      reason: `${describeLag(limit, value)}, and the limit is ${amountOf(limit, max)}`,
      fix: `Start again once it has, or set ${field} to a lag that green can make up within switchoverTimeoutSeconds.`,
    };
  }
  return undefined;
}
