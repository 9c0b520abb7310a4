import type * as sdk from '@aws-sdk/client-rds';
import { isSamePlace } from '../arn';
import { AwsError } from '../wire/aws-error';
import type { Context, Operation } from '../wire/service';
import type { Cluster, Database, Instance } from './database';
import { localName } from './identifiers';
import { filtered, page } from './listing';
import type { Rds } from './rds';
import { withRestorableTime } from './restoring';
import { isAurora } from './versions';

const isVisible = (database: Database): boolean => database.isVisible;

export function databaseDescribes(rds: Rds): Record<string, Operation> {
  /** The usual filters name what they want, so a large estate need not be searched for them. */
  function candidateInstances({ Filters }: sdk.DescribeDBInstancesMessage, caller: Context): readonly Instance[] {
    const ids = Filters?.find(({ Name }) => Name === 'db-instance-id')?.Values;
    if (!ids) return rds.instances.at(caller);
    const found = new Set(ids.flatMap((id) => rds.instances.get(id, caller) ?? []));
    return [...found].filter((instance) => isSamePlace(instance, caller));
  }

  function requireMatch(matches: readonly Database[], filters: sdk.Filter[] | undefined, code: string): void {
    if (filters && !matches.some(isVisible) && rds.world.follows('empty-filter-is-not-found'))
      throw new AwsError(code, 'No database matches the filters.');
  }

  /** The API promises ReadReplicaDBClusterIdentifiers only for an Aurora replica. */
  function describeInstance({ data, replicas }: Instance): sdk.DBInstance {
    if (!rds.world.follows('source-omits-cluster-replica')) return data;
    const omitted = replicas.filter(({ engine }) => !isAurora(engine)).flatMap(({ name, arn }) => [name, arn]);
    const listed = data.ReadReplicaDBClusterIdentifiers?.filter((id) => !omitted.includes(id));
    return { ...data, ReadReplicaDBClusterIdentifiers: listed };
  }

  return {
    DescribeDBInstances(input: sdk.DescribeDBInstancesMessage, caller: Context): sdk.DBInstanceMessage {
      const id = input.DBInstanceIdentifier;
      const candidates = id ? [rds.instance(localName(id, 'db', caller), caller)] : candidateInstances(input, caller);
      const matches = filtered(candidates, input.Filters, {
        'db-instance-id': ({ name, arn }) => [name, arn],
        'db-cluster-id': ({ data, cluster }) => [data.DBClusterIdentifier, cluster?.arn],
        'dbi-resource-id': ({ data }) => [data.DbiResourceId],
        engine: ({ engine }) => [engine],
      });
      requireMatch(matches, input.Filters, 'DBInstanceNotFound');
      const { items, Marker } = page(matches.filter(isVisible), input);
      return { DBInstances: items.map((item) => withRestorableTime(rds, describeInstance(item))), Marker };
    },

    DescribeDBClusters(input: sdk.DescribeDBClustersMessage, caller: Context): sdk.DBClusterMessage {
      const id = input.DBClusterIdentifier;
      const candidates = id ? [rds.cluster(localName(id, 'cluster', caller), caller)] : rds.clusters.at(caller);
      const matches = filtered<Cluster>(candidates, input.Filters, {
        'db-cluster-id': ({ name, arn }) => [name, arn],
        'db-cluster-resource-id': ({ data }) => [data.DbClusterResourceId],
        engine: ({ engine }) => [engine],
      });
      requireMatch(matches, input.Filters, 'DBClusterNotFoundFault');
      const { items, Marker } = page(matches.filter(isVisible), input);
      return { DBClusters: items.map(({ data }) => withRestorableTime(rds, data)), Marker };
    },

    DescribeGlobalClusters(input: sdk.DescribeGlobalClustersMessage, caller: Context): sdk.GlobalClustersMessage {
      const id = input.GlobalClusterIdentifier;
      const candidates = id ? [rds.global(id, caller)] : rds.globals.at({ ...caller, region: '' });
      const matches = filtered(candidates, input.Filters, {
        region: ({ clusters }) => clusters.map(({ region }) => region),
      });
      const { items, Marker } = page(matches.filter(isVisible), input);
      return { GlobalClusters: items.map(({ data }) => data), Marker };
    },
  };
}
