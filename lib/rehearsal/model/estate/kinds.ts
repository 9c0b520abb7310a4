import { CompositeAlarm$, MetricAlarm$ } from '@aws-sdk/client-cloudwatch';
import { Cluster$, TaskDefinition$ } from '@aws-sdk/client-ecs';
import {
  BlueGreenDeployment$,
  DBCluster$,
  DBClusterParameterGroup$,
  DBClusterSnapshot$,
  DBEngineVersion$,
  DBInstance$,
  DBMajorEngineVersion$,
  DBParameterGroup$,
  DBProxy$,
  DBProxyTarget$,
  DBProxyTargetGroup$,
  DBSnapshot$,
  EngineDefaults$,
  GlobalCluster$,
  OptionGroup$,
  OrderableDBInstanceOption$,
  Parameter$,
  ResourcePendingMaintenanceActions$,
  Tag$,
} from '@aws-sdk/client-rds';
import { SecretListEntry$ } from '@aws-sdk/client-secrets-manager';
import type { StaticStructureSchema } from '@smithy/types';
import * as z from 'zod';
import { type Shape, shapeOf } from '../wire/shape';
import type { Resources } from './estate';

export interface Kind {
  schema: StaticStructureSchema;
  /** The fields that the model cannot do without. All others are checked against the SDK's schema. */
  needs: z.ZodType;
  /** The fields that tell one resource from another. */
  identity: string[];
  /** The command that prints this kind. */
  command: string;
  /** Fields that an entry may have beyond the SDK's schema. */
  extras?: Record<string, Shape>;
}

const text = z.string({ error: (issue) => (issue.input === undefined ? 'is missing' : undefined) }).min(1, 'is empty');
const engine = { Engine: text, EngineVersion: text };

function arn(service: string, resource: string, region = '[a-z0-9-]+'): z.ZodString {
  const pattern = resource.replace(/TYPE|NAME/g, '.+').replace('REVISION', '\\d+');
  return text.regex(
    new RegExp(`^arn:[a-z-]+:${service}:${region}:\\d{12}:${pattern}$`),
    `must look like arn:aws:${service}:${region && 'us-east-1'}:111122223333:${resource}`,
  );
}

function kind(schema: StaticStructureSchema, command: string, identity: z.ZodRawShape, more: z.ZodRawShape = {}): Kind {
  return { schema, command, identity: Object.keys(identity), needs: z.object({ ...identity, ...more }) };
}

const listOf = (item: StaticStructureSchema): Shape => ({
  kind: 'list',
  item: { wireName: 'member', shape: shapeOf(item) },
});
const parameters = { Parameters: z.array(z.object({ ParameterName: text })).optional() };

function groupKind(schema: StaticStructureSchema, command: string, identity: z.ZodRawShape): Kind {
  const extras = { Parameters: listOf(Parameter$), TagList: listOf(Tag$) };
  return { ...kind(schema, command, identity, parameters), extras };
}

/** The AWS CLI leaves the family out when it joins pages. */
const family = z.string('is missing. Add it beside Parameters, as in "DBParameterGroupFamily": "postgres17"');

const targets = z.array(
  z.object({ RdsResourceId: text }),
  'is missing. Add the list that "aws rds describe-db-proxy-targets" prints for the proxy',
);

export const KINDS: Record<keyof Resources, Kind> = {
  DBInstances: kind(DBInstance$, 'rds describe-db-instances', { DBInstanceArn: arn('rds', 'db:NAME') }, engine),
  DBClusters: kind(DBCluster$, 'rds describe-db-clusters', { DBClusterArn: arn('rds', 'cluster:NAME') }, engine),
  GlobalClusters: kind(
    GlobalCluster$,
    'rds describe-global-clusters',
    { GlobalClusterArn: arn('rds', 'global-cluster:NAME', '') },
    engine,
  ),
  DBEngineVersions: kind(
    DBEngineVersion$,
    'rds describe-db-engine-versions',
    { ...engine, SupportedEngineModes: z.array(text).optional() },
    {
      ValidUpgradeTarget: z.array(z.object({ EngineVersion: text })).optional(),
    },
  ),
  DBMajorEngineVersions: kind(DBMajorEngineVersion$, 'rds describe-db-major-engine-versions', {
    Engine: text,
    MajorEngineVersion: text,
  }),
  OrderableDBInstanceOptions: kind(OrderableDBInstanceOption$, 'rds describe-orderable-db-instance-options', {
    ...engine,
    DBInstanceClass: text,
    StorageType: text.optional(),
    LicenseModel: text.optional(),
  }),
  DBParameterGroups: groupKind(DBParameterGroup$, 'rds describe-db-parameter-groups', {
    DBParameterGroupName: text,
    DBParameterGroupArn: arn('rds', 'pg:NAME').optional(),
  }),
  DBClusterParameterGroups: groupKind(DBClusterParameterGroup$, 'rds describe-db-cluster-parameter-groups', {
    DBClusterParameterGroupName: text,
    DBClusterParameterGroupArn: arn('rds', 'cluster-pg:NAME').optional(),
  }),
  EngineDefaults: {
    ...kind(
      EngineDefaults$,
      'rds describe-engine-default-parameters',
      { DBParameterGroupFamily: family, Cluster: z.boolean().optional() },
      parameters,
    ),
    extras: { Cluster: { kind: 'boolean' } },
  },
  OptionGroupsList: kind(OptionGroup$, 'rds describe-option-groups', {
    OptionGroupName: text,
    OptionGroupArn: arn('rds', 'og:NAME').optional(),
  }),
  BlueGreenDeployments: kind(BlueGreenDeployment$, 'rds describe-blue-green-deployments', {
    BlueGreenDeploymentIdentifier: text.optional(),
    Source: arn('rds', 'TYPE:NAME'),
  }),
  PendingMaintenanceActions: kind(
    ResourcePendingMaintenanceActions$,
    'rds describe-pending-maintenance-actions',
    { ResourceIdentifier: arn('rds', 'TYPE:NAME') },
    { PendingMaintenanceActionDetails: z.array(z.object({ Action: text }), 'is missing') },
  ),
  DBProxies: kind(
    DBProxy$,
    'rds describe-db-proxies',
    { DBProxyArn: arn('rds', 'db-proxy:NAME') },
    { DBProxyName: text },
  ),
  TargetGroups: {
    ...kind(
      DBProxyTargetGroup$,
      'rds describe-db-proxy-target-groups',
      { DBProxyName: text, TargetGroupArn: arn('rds', 'target-group:NAME').optional() },
      { Targets: targets },
    ),
    extras: { Targets: listOf(DBProxyTarget$) },
  },
  DBSnapshots: kind(DBSnapshot$, 'rds describe-db-snapshots', { DBSnapshotArn: arn('rds', 'snapshot:NAME') }),
  DBClusterSnapshots: kind(DBClusterSnapshot$, 'rds describe-db-cluster-snapshots', {
    DBClusterSnapshotArn: arn('rds', 'cluster-snapshot:NAME'),
  }),
  SecretList: kind(
    SecretListEntry$,
    'secretsmanager list-secrets',
    { ARN: arn('secretsmanager', 'secret:NAME') },
    { Name: text },
  ),
  taskDefinitions: kind(
    TaskDefinition$,
    'ecs describe-task-definition',
    { taskDefinitionArn: arn('ecs', 'task-definition/NAME:REVISION') },
    { containerDefinitions: z.array(z.object({ name: text }), 'is missing').min(1, 'is empty') },
  ),
  clusters: kind(Cluster$, 'ecs describe-clusters', { clusterArn: arn('ecs', 'cluster/NAME') }),
  MetricAlarms: kind(MetricAlarm$, 'cloudwatch describe-alarms', { AlarmArn: arn('cloudwatch', 'alarm:NAME') }),
  CompositeAlarms: kind(CompositeAlarm$, 'cloudwatch describe-alarms', { AlarmArn: arn('cloudwatch', 'alarm:NAME') }),
};
