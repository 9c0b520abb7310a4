import {
  DescribeAlarmHistory$,
  GetMetricData$,
  type GetMetricDataInput,
  type GetMetricDataOutput,
  type Metric,
  type MetricDataQuery,
  type MetricDataResult,
} from '@aws-sdk/client-cloudwatch';
import { alarmOperations } from './alarms';
import { greenLagAt, slotLagAt, walBytesPerSecond } from './rds/blue-green/lag';
import { type Cluster, type Database, Instance } from './rds/database';
import type { Rds } from './rds/rds';
import { isAurora } from './rds/versions';
import { AwsError } from './wire/aws-error';
import type { Context, Service } from './wire/service';

const MINUTE_MS = 60_000;
const MAX_QUERIES = 500;
const KEPT_MS = 15 * 24 * 60 * MINUTE_MS;
const SLOT_LAG = 'OldestReplicationSlotLag';
/** The metric that counts the bytes of WAL written in a second, by engine. */
const WAL_RATE: Record<string, string> = {
  postgres: 'TransactionLogsGeneration',
  'aurora-postgresql': 'WriteThroughput',
};
const IN_MILLISECONDS = ['AuroraReplicaLag', 'AuroraGlobalDBReplicationLag'];

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const STATISTICS: Record<string, (values: number[]) => number> = {
  Maximum: (values) => Math.max(...values),
  Minimum: (values) => Math.min(...values),
  Average: (values) => sum(values) / values.length,
  Sum: sum,
  SampleCount: (values) => values.length,
};

/** The lag metrics of RDS, one point a minute. As on AWS, a metric that does not exist is empty and no error. */
export function cloudWatchService(rds: Rds): Service {
  function resultOf(
    { Id = '', MetricStat }: MetricDataQuery,
    input: GetMetricDataInput,
    caller: Context,
  ): MetricDataResult {
    if (!/^[a-z]\w{0,254}$/.test(Id))
      throw invalid(`The value ${Id} for parameter Id does not match ^[a-z][a-zA-Z0-9_]*$.`);
    const { Metric: metric = {}, Period = 0, Stat = '' } = MetricStat ?? {};
    const statistic = STATISTICS[Stat];
    if (!statistic)
      throw invalid(`The model of AWS needs a MetricStat with one of ${Object.keys(STATISTICS).join(', ')}.`);
    if (Period <= 0 || Period % 60 !== 0) throw invalid('The parameter Period must be a multiple of 60.');
    const database = measured(rds, metric, caller);
    const isMilliseconds = IN_MILLISECONDS.includes(metric.MetricName ?? '');
    const { now } = rds.world;
    const start = Math.floor(Math.max(Number(input.StartTime), now - KEPT_MS) / MINUTE_MS) * MINUTE_MS;
    const periods = new Map<number, number[]>();
    for (let time = start; database && time < Number(input.EndTime) && time <= now; time += MINUTE_MS) {
      const lag = valueAt(rds, database, metric, time);
      if (lag === undefined || (lag < 0 && isMilliseconds)) continue;
      const period = time - ((time - start) % (Period * 1000));
      periods.set(period, [...(periods.get(period) ?? []), isMilliseconds ? lag * 1000 : lag]);
    }
    const points = input.ScanBy === 'TimestampAscending' ? [...periods] : [...periods].reverse();
    return {
      Id,
      Label: metric.MetricName,
      StatusCode: 'Complete',
      Timestamps: points.map(([time]) => new Date(time)),
      Values: points.map(([, values]) => statistic(values)),
    };
  }

  function GetMetricData(input: GetMetricDataInput, caller: Context): GetMetricDataOutput {
    const queries = input.MetricDataQueries ?? [];
    if (queries.length < 1 || queries.length > MAX_QUERIES)
      throw invalid('MetricDataQueries must have 1 to 500 members.');
    if (new Set(queries.map(({ Id }) => Id)).size < queries.length) throw invalid('The values for Id must be unique.');
    if (!(Number(input.StartTime) < Number(input.EndTime))) {
      throw invalid('The parameter StartTime must be less than parameter EndTime.');
    }
    return { MetricDataResults: queries.map((query) => resultOf(query, input, caller)), Messages: [] };
  }

  return {
    signingName: 'monitoring',
    iamPrefix: 'cloudwatch',
    protocol: 'json',
    schemas: [GetMetricData$, DescribeAlarmHistory$],
    operations: { GetMetricData, ...alarmOperations(rds.world) },
  };
}

function valueAt(rds: Rds, database: Database, { MetricName }: Metric, time: number): number | undefined {
  if (MetricName === SLOT_LAG) return slotLagAt(rds, database, time);
  if (MetricName === WAL_RATE[database.engine]) return walBytesPerSecond(rds);
  return greenLagAt(rds, database, time, lagAt(database, time));
}

function invalid(message: string): AwsError {
  return new AwsError('ValidationError', message);
}

/** The database whose lag a metric reports. Dimensions must match exactly, letter case included. */
function measured(rds: Rds, { Namespace, MetricName, Dimensions = [] }: Metric, caller: Context): Database | undefined {
  const { DBInstanceIdentifier, DBClusterIdentifier, ...others } = Object.fromEntries(
    Dimensions.map(({ Name = '', Value = '' }) => [Name, Value]),
  );
  const name = DBInstanceIdentifier ?? DBClusterIdentifier ?? '';
  const database = (DBInstanceIdentifier ? rds.instances : rds.clusters).get(name, caller);
  if (Namespace !== 'AWS/RDS' || database?.name !== name) return undefined;
  if (database instanceof Instance) return Dimensions.length === 1 ? ofInstance(database, MetricName) : undefined;
  const allows = (extra: string): boolean => ['', extra].includes(Object.entries(others).flat().join('='));
  if (MetricName === 'AuroraGlobalDBReplicationLag') {
    return database.isSecondary && allows(`SourceRegion=${database.global?.primary?.region}`) ? database : undefined;
  }
  if (MetricName === 'AuroraBinlogReplicaLag')
    return isBinlogReplica(database) && allows('Role=WRITER') ? database : undefined;
  const hasReader = isAurora(database.engine) && database.members.some((member) => member !== database.writer);
  return MetricName === 'AuroraReplicaLag' && hasReader && allows('Role=READER') ? database : undefined;
}

function isReplica({ source, sourceId }: Database): boolean {
  return source !== undefined || sourceId !== undefined;
}

function isBinlogReplica(cluster: Cluster): boolean {
  return cluster.engine === 'aurora-mysql' && isReplica(cluster) && !cluster.isSecondary;
}

function ofInstance(instance: Instance, metric: string | undefined): Database | undefined {
  const { cluster, engine } = instance;
  if (metric === SLOT_LAG) return engine.includes('postgres') ? instance : undefined;
  if (metric && metric === WAL_RATE[engine]) return instance;
  if (!cluster) return metric === 'ReplicaLag' && isReplica(instance) ? instance : undefined;
  if (instance !== cluster.writer) {
    return metric === (isAurora(engine) ? 'AuroraReplicaLag' : 'ReplicaLag') ? instance : undefined;
  }
  // A cluster that is a replica reports its lag through its writer.
  if (metric === 'ReplicaLag') return !isAurora(engine) && isReplica(cluster) ? cluster : undefined;
  return metric === 'AuroraBinlogReplicaLag' && isBinlogReplica(cluster) ? cluster : undefined;
}

/** In seconds; -1 when replication has ended, and nothing when no point was reported. */
function lagAt({ outages, terminatedAt, behaviour }: Database, time: number): number | undefined {
  const outage = outages.findLast(({ from }) => from <= time);
  const secondsSince = outage ? (time - (outage.to ?? Number.POSITIVE_INFINITY)) / 1000 : undefined;
  if (secondsSince !== undefined && secondsSince < behaviour.lagMissingSeconds) return undefined;
  if (terminatedAt !== undefined && terminatedAt <= time) return -1;
  return secondsSince !== undefined && secondsSince < behaviour.lagForSeconds ? behaviour.lagSeconds : 0;
}
