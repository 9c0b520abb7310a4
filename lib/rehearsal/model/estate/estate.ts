import type { CompositeAlarm, MetricAlarm } from '@aws-sdk/client-cloudwatch';
import type { Cluster, TaskDefinition } from '@aws-sdk/client-ecs';
import type * as rds from '@aws-sdk/client-rds';
import type { SecretListEntry } from '@aws-sdk/client-secrets-manager';
import { arnOf, type Place, parseArn } from '../arn';
import type { Simulate } from './simulate';

/** What other calls say of a group, kept in its entry. */
interface GroupContents {
  Parameters?: rds.Parameter[];
  TagList?: rds.Tag[];
}

export interface Resources {
  DBInstances: rds.DBInstance[];
  DBClusters: rds.DBCluster[];
  GlobalClusters: rds.GlobalCluster[];
  DBEngineVersions: rds.DBEngineVersion[];
  DBMajorEngineVersions: rds.DBMajorEngineVersion[];
  OrderableDBInstanceOptions: rds.OrderableDBInstanceOption[];
  DBParameterGroups: (rds.DBParameterGroup & GroupContents)[];
  DBClusterParameterGroups: (rds.DBClusterParameterGroup & GroupContents)[];
  EngineDefaults: (rds.EngineDefaults & { Cluster?: boolean })[];
  OptionGroupsList: rds.OptionGroup[];
  BlueGreenDeployments: rds.BlueGreenDeployment[];
  PendingMaintenanceActions: rds.ResourcePendingMaintenanceActions[];
  DBProxies: rds.DBProxy[];
  TargetGroups: (rds.DBProxyTargetGroup & { Targets?: rds.DBProxyTarget[] })[];
  DBSnapshots: rds.DBSnapshot[];
  DBClusterSnapshots: rds.DBClusterSnapshot[];
  SecretList: SecretListEntry[];
  taskDefinitions: TaskDefinition[];
  clusters: Cluster[];
  MetricAlarms: MetricAlarm[];
  CompositeAlarms: CompositeAlarm[];
}

export interface Estate extends Resources {
  simulate: Simulate;
  /** What was in the files and had no effect. */
  notes: string[];
  /** Where the workflow runs, if not beside the first database. */
  home?: Partial<Place>;
}

export interface Home extends Place {
  partition: string;
}

/** Where the workflow runs. */
export function homeOf(estate: Estate): Home {
  const arn = parseArn(
    estate.DBInstances[0]?.DBInstanceArn ??
      estate.DBClusters[0]?.DBClusterArn ??
      estate.taskDefinitions[0]?.taskDefinitionArn,
  );
  const { partition = 'aws', account = '111122223333', region = 'us-east-1' } = arn ?? {};
  return { partition, account: estate.home?.account ?? account, region: estate.home?.region ?? region };
}

/** A name in `simulate` that matches nothing is likely a slip, but one `simulate` may serve several estates. */
export function unmatchedNames(estate: Estate): string[] {
  const databases = [
    ...estate.DBInstances.map((instance) => arnOf(instance.DBInstanceArn)),
    ...estate.DBClusters.map((cluster) => arnOf(cluster.DBClusterArn)),
    ...estate.GlobalClusters.map((global) => arnOf(global.GlobalClusterArn)),
  ].flatMap(({ region, name }) => [name.toLowerCase(), `${region}/${name.toLowerCase()}`]);
  const families = estate.taskDefinitions.map(({ taskDefinitionArn }) => arnOf(taskDefinitionArn).name.split(':')[0]);
  const unmatched = (
    section: 'databases' | 'tasks' | 'secrets' | 'alarms',
    noun: string,
    known: Set<unknown>,
  ): string[] =>
    Object.keys(estate.simulate[section])
      .filter((name) => !known.has(name))
      .map((name) => `simulate.${section}.${name} matches no ${noun} in the estate, so it has no effect.`);
  const secrets = new Set(estate.SecretList.map((secret) => secret.Name));
  const alarms = [...estate.MetricAlarms, ...estate.CompositeAlarms].map(({ AlarmArn }) => arnOf(AlarmArn).name);
  return [
    ...unmatched('alarms', 'alarm', new Set(alarms)),
    ...unmatched('databases', 'database', new Set(['*', ...databases])),
    ...unmatched('tasks', 'task definition family', new Set(families)),
    ...(secrets.size > 0 ? unmatched('secrets', 'secret', secrets) : []),
  ];
}
