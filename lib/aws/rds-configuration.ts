import type { DBCluster, DBInstance } from '@aws-sdk/client-rds';
import type { Configuration } from '../core/databases/configuration';

function sharedConfiguration(database: DBInstance | DBCluster): Configuration {
  return {
    securityGroups: database.VpcSecurityGroups?.filter(({ Status }) => Status !== 'removing').flatMap(
      ({ VpcSecurityGroupId }) => VpcSecurityGroupId ?? [],
    ),
    isPublic: database.PubliclyAccessible,
    networkType: database.NetworkType,
    isMultiAz: database.MultiAZ,
    storageType: database.StorageType,
    allocatedStorage: database.AllocatedStorage,
    backupRetentionDays: database.BackupRetentionPeriod,
    iops: database.Iops,
    storageThroughput: database.StorageThroughput,
    hasIamAuthentication: database.IAMDatabaseAuthenticationEnabled,
    hasDeletionProtection: database.DeletionProtection,
    hasManagedPassword: database.MasterUserSecret && true,
    roleArns: database.AssociatedRoles?.flatMap(({ RoleArn }) => RoleArn ?? []),
    monitoringRoleArn: database.MonitoringInterval === 0 ? undefined : database.MonitoringRoleArn,
    logExports: database.EnabledCloudwatchLogsExports,
  };
}

export function instanceConfiguration(instance: DBInstance): Configuration {
  return {
    ...sharedConfiguration(instance),
    subnetGroup: instance.DBSubnetGroup?.DBSubnetGroupName,
    port: instance.Endpoint?.Port,
    maxAllocatedStorage: instance.MaxAllocatedStorage,
    capacityReservation: instance.DBCapacityReservationIdentifier,
  };
}

export function clusterConfiguration(cluster: DBCluster): Configuration {
  const scaling = cluster.ServerlessV2ScalingConfiguration;
  return {
    ...sharedConfiguration(cluster),
    subnetGroup: cluster.DBSubnetGroup,
    port: cluster.Port,
    hasBacktracking: cluster.BacktrackWindow ? true : undefined,
    clusterInstanceClass: cluster.DBClusterInstanceClass,
    serverlessCapacity: scaling && { min: scaling.MinCapacity, max: scaling.MaxCapacity },
  };
}
