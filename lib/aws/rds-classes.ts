import {
  ModifyDBClusterCommand,
  ModifyDBInstanceCommand,
  paginateDescribeOrderableDBInstanceOptions,
  RDSClient,
} from '@aws-sdk/client-rds';
import type { ClassOffer } from '../core/databases/class-offers';
import { type DatabaseKey, refOf } from '../core/databases/database';
import { unless } from './call-error';
import { type Aws, allItems } from './clients';
import { unlessTakenBefore } from './rds-changes';

/** The offers of one class for a version, or without `instanceClass` those of every class. */
export async function describeClassOffers(
  aws: Aws,
  {
    region,
    engine,
    version,
    instanceClass,
  }: { region: string; engine: string; version: string; instanceClass?: string },
): Promise<ClassOffer[]> {
  const input = { Engine: engine, EngineVersion: version, DBInstanceClass: instanceClass };
  const options = allItems(
    paginateDescribeOrderableDBInstanceOptions({ client: aws.client(RDSClient, region), pageSize: 1000 }, input),
    (page) => page.OrderableDBInstanceOptions,
  );
  // For a retired version RDS answers with this error, and not with an empty list.
  return ((await unless(/InvalidParameterCombination/, options)) ?? []).map((option) => ({
    instanceClass: option.DBInstanceClass ?? '',
    zones: option.AvailabilityZones?.flatMap(({ Name }) => Name ?? []),
    storageType: option.StorageType,
    allowsMultiAz: option.MultiAZCapable,
    allowsCluster: option.SupportsClusters,
    allowsGlobal: option.SupportsGlobalDatabases,
  }));
}

/** A Multi-AZ DB cluster takes its class as a whole. Aurora takes one for each instance. */
export function resize(aws: Aws, database: DatabaseKey, instanceClass: string): Promise<void> {
  const { region, kind, id } = refOf(database);
  const rds = aws.client(RDSClient, region);
  const now = { ApplyImmediately: true };
  return unlessTakenBefore(
    kind === 'cluster'
      ? rds.send(new ModifyDBClusterCommand({ DBClusterIdentifier: id, DBClusterInstanceClass: instanceClass, ...now }))
      : rds.send(new ModifyDBInstanceCommand({ DBInstanceIdentifier: id, DBInstanceClass: instanceClass, ...now })),
  );
}
