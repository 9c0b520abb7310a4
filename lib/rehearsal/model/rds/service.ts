import * as sdk from '@aws-sdk/client-rds';
import type { Service } from '../wire/service';
import { blueGreenOperations } from './blue-green/operations';
import { instanceCreations } from './create-instances';
import { deleteOperations } from './delete';
import { catalogDescribes } from './describe-catalog';
import { databaseDescribes } from './describe-databases';
import { historyDescribes } from './describe-history';
import { failoverOperations } from './failover';
import { modifyOperations } from './modify';
import { parameterGroupOperations } from './parameter-groups';
import { pendingActionOperations } from './pending-actions';
import { proxyOperations } from './proxies';
import type { Rds } from './rds';
import { clusterRestores } from './restore-clusters';
import { instanceRestores } from './restore-instances';
import { snapshotOperations } from './snapshots';
import { tagOperations } from './tags';

export function rdsService(rds: Rds): Service {
  return {
    signingName: 'rds',
    protocol: 'query',
    xmlNamespace: 'http://rds.amazonaws.com/doc/2014-10-31/',
    // Named one by one, so that a bundle leaves the rest of the SDK out.
    schemas: [
      sdk.AddTagsToResource$,
      sdk.ApplyPendingMaintenanceAction$,
      sdk.CopyDBParameterGroup$,
      sdk.CreateBlueGreenDeployment$,
      sdk.CreateDBClusterParameterGroup$,
      sdk.CreateDBClusterSnapshot$,
      sdk.CreateDBInstance$,
      sdk.CreateDBInstanceReadReplica$,
      sdk.CreateDBParameterGroup$,
      sdk.CreateDBSnapshot$,
      sdk.DeleteBlueGreenDeployment$,
      sdk.DeleteDBCluster$,
      sdk.DeleteDBClusterSnapshot$,
      sdk.DeleteDBInstance$,
      sdk.DeleteDBSnapshot$,
      sdk.DescribeBlueGreenDeployments$,
      sdk.DescribeDBClusterParameterGroups$,
      sdk.DescribeDBClusterParameters$,
      sdk.DescribeDBClusterSnapshots$,
      sdk.DescribeDBClusters$,
      sdk.DescribeDBEngineVersions$,
      sdk.DescribeDBInstances$,
      sdk.DescribeDBLogFiles$,
      sdk.DescribeDBMajorEngineVersions$,
      sdk.DescribeDBParameterGroups$,
      sdk.DescribeDBParameters$,
      sdk.DescribeDBProxies$,
      sdk.DescribeDBProxyTargetGroups$,
      sdk.DescribeDBProxyTargets$,
      sdk.DescribeDBSnapshots$,
      sdk.DescribeEngineDefaultClusterParameters$,
      sdk.DescribeEngineDefaultParameters$,
      sdk.DescribeEvents$,
      sdk.DescribeGlobalClusters$,
      sdk.DescribeOptionGroups$,
      sdk.DescribeOrderableDBInstanceOptions$,
      sdk.DescribePendingMaintenanceActions$,
      sdk.DownloadDBLogFilePortion$,
      sdk.FailoverDBCluster$,
      sdk.ListTagsForResource$,
      sdk.ModifyDBCluster$,
      sdk.ModifyDBClusterParameterGroup$,
      sdk.ModifyDBInstance$,
      sdk.ModifyDBParameterGroup$,
      sdk.ModifyGlobalCluster$,
      sdk.RebootDBCluster$,
      sdk.RebootDBInstance$,
      sdk.RemoveTagsFromResource$,
      sdk.ResetDBClusterParameterGroup$,
      sdk.ResetDBParameterGroup$,
      sdk.RestoreDBClusterFromSnapshot$,
      sdk.RestoreDBClusterToPointInTime$,
      sdk.RestoreDBInstanceFromDBSnapshot$,
      sdk.RestoreDBInstanceToPointInTime$,
      sdk.SwitchoverBlueGreenDeployment$,
    ],
    operations: {
      ...databaseDescribes(rds),
      ...catalogDescribes(rds),
      ...parameterGroupOperations(rds),
      ...proxyOperations(rds),
      ...historyDescribes(rds),
      ...snapshotOperations(rds),
      ...modifyOperations(rds),
      ...failoverOperations(rds),
      ...pendingActionOperations(rds),
      ...instanceRestores(rds),
      ...clusterRestores(rds),
      ...instanceCreations(rds),
      ...deleteOperations(rds),
      ...blueGreenOperations(rds),
      ...tagOperations(rds),
    },
  };
}
