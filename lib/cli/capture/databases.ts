import {
  type BlueGreenDeployment,
  type DBCluster,
  type DBInstance,
  type GlobalCluster,
  paginateDescribeBlueGreenDeployments,
  paginateDescribeDBClusters,
  paginateDescribeDBInstances,
  paginateDescribeGlobalClusters,
  RDSClient,
} from '@aws-sdk/client-rds';
import { type Aws, allItems } from '../../aws/clients';
import { fromCluster, fromGlobalCluster, fromInstance } from '../../aws/rds-shapes';
import { asOtherKind, type Database, refOf, regionsOf } from '../../core/databases/database';
import { type Fields, pick } from './pick';

/** A database, and the part of its description that goes into the file. */
export interface Found {
  database: Database;
  description: DBInstance | DBCluster | GlobalCluster;
}

const COMMON = {
  Engine: true,
  EngineVersion: true,
  BackupRetentionPeriod: true,
  PreferredMaintenanceWindow: true,
  MultiAZ: true,
  KmsKeyId: true,
  AutoMinorVersionUpgrade: true,
  EngineLifecycleSupport: true,
  TagList: { Key: true, Value: true },
  DBClusterIdentifier: true,
  MasterUserSecret: { SecretStatus: true },
  IAMDatabaseAuthenticationEnabled: true,
  CertificateDetails: { CAIdentifier: true, ValidTill: true },
  // A replication error's message can quote a statement, with its data.
  StatusInfos: { StatusType: true, Normal: true, Status: true },
} as const;

const INSTANCE: Fields<DBInstance> = {
  DBInstanceIdentifier: true,
  DBInstanceArn: true,
  DbiResourceId: true,
  DBInstanceStatus: true,
  DBInstanceClass: true,
  ...COMMON,
  DBParameterGroups: { DBParameterGroupName: true, ParameterApplyStatus: true },
  OptionGroupMemberships: { OptionGroupName: true, Status: true },
  ReadReplicaSourceDBInstanceIdentifier: true,
  ReadReplicaSourceDBClusterIdentifier: true,
  ReadReplicaDBInstanceIdentifiers: true,
  ReadReplicaDBClusterIdentifiers: true,
  ReplicaMode: true,
  AllocatedStorage: true,
  MaxAllocatedStorage: true,
  DBCapacityReservationIdentifier: true,
};

const CLUSTER: Fields<DBCluster> = {
  DBClusterArn: true,
  DbClusterResourceId: true,
  Status: true,
  EngineMode: true,
  BacktrackWindow: true,
  ServerlessV2ScalingConfiguration: { MinCapacity: true, MaxCapacity: true },
  ...COMMON,
  DBClusterParameterGroup: true,
  DBClusterMembers: {
    DBInstanceIdentifier: true,
    IsClusterWriter: true,
    DBClusterParameterGroupStatus: true,
    PromotionTier: true,
  },
  DBClusterInstanceClass: true,
  ReplicationSourceIdentifier: true,
  ReadReplicaIdentifiers: true,
  GlobalClusterIdentifier: true,
};

const GLOBAL: Fields<GlobalCluster> = {
  GlobalClusterIdentifier: true,
  GlobalClusterArn: true,
  GlobalClusterResourceId: true,
  Status: true,
  Engine: true,
  EngineVersion: true,
  TagList: { Key: true, Value: true },
  GlobalClusterMembers: { DBClusterArn: true, Readers: true, IsWriter: true, SynchronizationStatus: true },
};

const BLUE_GREEN: Fields<BlueGreenDeployment> = {
  BlueGreenDeploymentIdentifier: true,
  BlueGreenDeploymentName: true,
  Status: true,
  Source: true,
  Target: true,
  Tasks: { Name: true, Status: true },
  TagList: { Key: true, Value: true },
  SwitchoverDetails: { SourceMember: true, TargetMember: true, Status: true },
};

const PENDING_TEXT_TO_KEEP = ['EngineVersion', 'DBInstanceClass', 'DBInstanceIdentifier', 'DBClusterIdentifier'];

/** The checks need to know which settings are pending, and few of their values. One of them is a password. */
function withPending<T extends { PendingModifiedValues?: object }>(kept: T, { PendingModifiedValues = {} }: T): T {
  const masked = JSON.stringify(PendingModifiedValues, function (this: Record<string, unknown>, name, value: unknown) {
    return typeof this[name] === 'string' && !PENDING_TEXT_TO_KEEP.includes(name) ? '****' : value;
  });
  return { ...kept, PendingModifiedValues: JSON.parse(masked) };
}

/** A region's instances and clusters. Global clusters are in the region with no name. */
async function listRegion(aws: Aws, region: string): Promise<Found[]> {
  const rds = aws.client(RDSClient, region || undefined);
  if (!region) {
    return allItems(paginateDescribeGlobalClusters({ client: rds }, {}), (page) =>
      page.GlobalClusters?.map((raw): Found => ({ database: fromGlobalCluster(raw), description: pick(raw, GLOBAL) })),
    );
  }
  const instances = await allItems(paginateDescribeDBInstances({ client: rds }, {}), (page) => page.DBInstances);
  const clusters = await allItems(paginateDescribeDBClusters({ client: rds }, {}), (page) => page.DBClusters);
  return [
    ...instances.map((raw) => ({
      database: fromInstance(raw, region),
      description: withPending(pick(raw, INSTANCE), raw),
    })),
    ...clusters.map((raw) => ({
      database: fromCluster(raw, region),
      description: withPending(pick(raw, CLUSTER), raw),
    })),
  ];
}

/** The named database, or else all of these regions', with everything that is joined to them, upstream too. */
export async function findDatabases(aws: Aws, named: Database | undefined, whole: readonly string[]): Promise<Found[]> {
  const regions = new Map<string, Map<string, Found>>();
  const databasesIn = async (region: string): Promise<Map<string, Found>> => {
    const known = regions.get(region) ?? new Map((await listRegion(aws, region)).map((one) => [one.database.key, one]));
    regions.set(region, known);
    return known;
  };
  const home = aws.place.region;
  const keys = new Set(named ? [named.key] : []);
  for (const region of named ? [] : whole) for (const key of (await databasesIn(region)).keys()) keys.add(key);
  const found = new Set<Found>();
  for (const key of keys) {
    const known = await databasesIn(refOf(key).region);
    // RDS names some neighbours without saying whether they are instances or clusters.
    const one = known.get(key) ?? known.get(asOtherKind(key));
    if (!one) continue;
    found.add(one);
    const { source, partOf, parts, replicas } = one.database;
    for (const neighbour of [source, partOf, ...parts, ...replicas]) if (neighbour) keys.add(neighbour);
  }
  // A rehearsal runs in the region of the first database.
  const isHome = ({ database }: Found): number => Number(database.region === home);
  return [...found].sort((a, b) => isHome(b) - isHome(a));
}

export async function captureDatabases(aws: Aws, found: readonly Found[]): Promise<object> {
  const arns = new Set<string | undefined>(found.map(({ database }) => database.arn));
  const BlueGreenDeployments: BlueGreenDeployment[] = [];
  for (const region of regionsOf(found.map(({ database }) => database))) {
    const all = await allItems(
      paginateDescribeBlueGreenDeployments({ client: aws.client(RDSClient, region) }, {}),
      (page) => page.BlueGreenDeployments,
    );
    const related = all.filter(({ Source, Target }) => arns.has(Source) || arns.has(Target));
    BlueGreenDeployments.push(...pick(related, BLUE_GREEN));
  }
  const ofKind = (kind: Database['kind']): object[] =>
    found.filter(({ database }) => database.kind === kind).map(({ description }) => description);
  return {
    DBInstances: ofKind('instance'),
    DBClusters: ofKind('cluster'),
    GlobalClusters: ofKind('global'),
    BlueGreenDeployments,
  };
}
