import type * as sdk from '@aws-sdk/client-rds';
import { AwsError, invalidCombination, invalidValue } from '../wire/aws-error';
import type { Context, Operation } from '../wire/service';
import { checkClass, checkNamedGroups, requireIdle } from './checks';
import type { Cluster, Instance } from './database';
import { defaultOptionGroupOf } from './groups';
import { addInstance, describeReplication, freeInstanceName, openEndpoint } from './lifecycle';
import type { Rds } from './rds';
import { tagsOfCopy, whileCreating } from './restoring';
import { isAurora, majorOf } from './versions';

type Settings = Partial<sdk.CreateDBInstanceMessage>;

export function instanceCreations(rds: Rds): Record<string, Operation> {
  return {
    CreateDBInstance(input: sdk.CreateDBInstanceMessage, caller: Context): sdk.CreateDBInstanceResult {
      const create = input.DBClusterIdentifier ? createMember : createPrimary;
      return { DBInstance: create(rds, input, caller) };
    },
    CreateDBInstanceReadReplica: (input: sdk.CreateDBInstanceReadReplicaMessage, caller) => ({
      DBInstance: createReadReplica(rds, input, caller),
    }),
  };
}

function createMember(rds: Rds, input: sdk.CreateDBInstanceMessage, caller: Context): sdk.DBInstance {
  const name = freeInstanceName(rds, 'DBInstanceIdentifier', input.DBInstanceIdentifier, caller);
  const cluster = rds.cluster(input.DBClusterIdentifier, caller);
  const { engine, version, data } = cluster;
  if (!isAurora(engine) || data.EngineMode === 'serverless')
    throw invalidCombination(`DB instances cannot be added to the DB cluster ${cluster.name}.`);
  if (input.Engine !== engine)
    throw invalidCombination(`The engine name requested for your DB instance does not match that of ${cluster.name}.`);
  if (input.VpcSecurityGroupIds?.length || input.DeletionProtection !== undefined)
    throw invalidCombination('Set security groups and deletion protection on the DB cluster, not on its instance.');
  if (input.DBInstanceClass === 'db.serverless' && !data.ServerlessV2ScalingConfiguration) {
    throw new AwsError(
      'InvalidDBClusterStateFault',
      'Set the Serverless v2 scaling configuration on the parent DB cluster before creating a Serverless v2 DB instance.',
    );
  }
  requireIdle(cluster);
  checkClass(rds, engine, version, input.DBInstanceClass);
  checkNamedGroups(rds, cluster, version, { parameters: input.DBParameterGroupName });
  return addMember(rds, cluster, name, input);
}

export function addMember(rds: Rds, cluster: Cluster, name: string, input: Settings): sdk.DBInstance {
  const { engine, version, data, behaviour } = cluster;
  const DBParameterGroupName = input.DBParameterGroupName?.toLowerCase() ?? rds.catalog.defaultGroupOf(engine, version);
  const member = addInstance(
    rds,
    { name, place: cluster, behaviour },
    {
      Engine: engine,
      EngineVersion: version,
      DBClusterIdentifier: cluster.name,
      DBInstanceClass: input.DBInstanceClass,
      BackupRetentionPeriod: data.BackupRetentionPeriod,
      DBParameterGroups: [{ DBParameterGroupName, ParameterApplyStatus: 'in-sync' }],
      DBSubnetGroup: { DBSubnetGroupName: data.DBSubnetGroup },
      VpcSecurityGroups: data.VpcSecurityGroups,
      PubliclyAccessible: input.PubliclyAccessible ?? data.DBSubnetGroup === 'default',
      AutoMinorVersionUpgrade: input.AutoMinorVersionUpgrade ?? true,
      TagList: tagsOfCopy(input.Tags),
    },
  );
  whileCreating(rds, member, () => openEndpoint(rds, member, data.Port));
  return member.data;
}

/** A rollout makes no instance outside a cluster, but Terraform does before its first rollout. */
function createPrimary(rds: Rds, input: sdk.CreateDBInstanceMessage, caller: Context): sdk.DBInstance {
  const { Engine = '', EngineVersion = '' } = input;
  if (!rds.catalog.find(Engine, EngineVersion))
    throw invalidCombination(`Cannot find version ${EngineVersion} for ${Engine}`);
  return addStandalone(rds, caller, { BackupRetentionPeriod: 1, ...input }).data;
}

function createReadReplica(rds: Rds, input: sdk.CreateDBInstanceReadReplicaMessage, caller: Context): sdk.DBInstance {
  const source = rds.instance(input.SourceDBInstanceIdentifier?.split(':').at(-1) ?? '', caller);
  requireIdle(source);
  if (source.data.BackupRetentionPeriod === 0) {
    throw new AwsError('InvalidDBInstanceState', 'Automated backups are not enabled for this database instance.');
  }
  // https://docs.aws.amazon.com/AmazonRDS/latest/UserGuide/rds-secrets-manager.html
  if (source.data.MasterUserSecret && !source.engine.startsWith('sqlserver')) {
    throw invalidValue(
      `Creating read replicas for source instance with engine ${source.engine} where ManageMasterUserPassword is enabled is not supported.`,
    );
  }
  const { Engine, EngineVersion, DBInstanceClass, AllocatedStorage, MasterUsername, StorageEncrypted } = source.data;
  const inherited = { Engine, EngineVersion, DBInstanceClass, AllocatedStorage, MasterUsername, StorageEncrypted };
  const DBSubnetGroupName = source.data.DBSubnetGroup?.DBSubnetGroupName;
  const replica = addStandalone(rds, caller, { ...inherited, DBSubnetGroupName, BackupRetentionPeriod: 0, ...input });
  replica.data.StatusInfos = [{ StatusType: 'read replication', Normal: true, Status: 'replicating' }];
  replica.source = source;
  // Within a region a replica begins with its source's groups.
  replica.setParameterGroup(source.parameterGroup, 'in-sync');
  replica.setOptionGroup(source.optionGroup);
  const { PubliclyAccessible, MultiAZ, DeletionProtection } = input;
  Object.assign(replica.data, { PubliclyAccessible, MultiAZ, DeletionProtection });
  source.replicas.push(replica);
  for (const database of [source, replica]) describeReplication(database);
  return replica.data;
}

function addStandalone(rds: Rds, place: Context, input: Settings): Instance {
  const name = freeInstanceName(rds, 'DBInstanceIdentifier', input.DBInstanceIdentifier, place);
  const { Engine = '', EngineVersion = '', DBInstanceClass, DBSubnetGroupName = 'default' } = input;
  if (input.DBParameterGroupName || input.OptionGroupName) {
    throw new AwsError('InvalidAction', 'The model of AWS creates a DB instance only with default groups.');
  }
  checkClass(rds, Engine, EngineVersion, DBInstanceClass);
  const DBParameterGroupName = rds.catalog.defaultGroupOf(Engine, EngineVersion);
  const OptionGroupName = defaultOptionGroupOf(Engine, majorOf(Engine, EngineVersion));
  const SecretArn = `arn:${rds.world.home.partition}:secretsmanager:${place.region}:${place.account}:secret:rds!${name}-AbCdEf`;
  const instance = addInstance(
    rds,
    { name, place },
    {
      Engine,
      EngineVersion,
      DBInstanceClass,
      AllocatedStorage: input.AllocatedStorage,
      MasterUsername: input.MasterUsername,
      MasterUserSecret: input.ManageMasterUserPassword ? { SecretArn, SecretStatus: 'active' } : undefined,
      StorageEncrypted: input.StorageEncrypted ?? false,
      BackupRetentionPeriod: input.BackupRetentionPeriod,
      AutoMinorVersionUpgrade: input.AutoMinorVersionUpgrade ?? true,
      DBParameterGroups: [{ DBParameterGroupName, ParameterApplyStatus: 'in-sync' }],
      OptionGroupMemberships: [{ OptionGroupName, Status: 'in-sync' }],
      DBSubnetGroup: { DBSubnetGroupName },
      VpcSecurityGroups: input.VpcSecurityGroupIds?.map((id) => ({ VpcSecurityGroupId: id, Status: 'active' })),
      ReadReplicaDBInstanceIdentifiers: [],
      TagList: tagsOfCopy(input.Tags),
    },
  );
  whileCreating(rds, instance, () => openEndpoint(rds, instance, input.Port));
  return instance;
}
