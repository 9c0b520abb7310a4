// What IAM is asked for a call to RDS.
// https://docs.aws.amazon.com/service-authorization/latest/reference/list_amazonrds.html
import type { Tag } from '@aws-sdk/client-rds';
import { parseArn } from '../arn';
import type { Call } from '../aws-model';
import type { Member } from '../rds/blue-green/deployment';
import { Cluster, Instance } from '../rds/database';
import type { Rds } from '../rds/rds';
import { taggedResource } from '../rds/tags';
import { AwsError } from '../wire/aws-error';
import { type AccessCheck, ANY_NAME } from './access-check';

/** The type of resource that an input field names, whatever the field's prefix. */
const TYPE_BY_NOUN: Record<string, string> = {
  DBInstance: 'db',
  DBCluster: 'cluster',
  GlobalCluster: 'global-cluster',
  DBSnapshot: 'snapshot',
  DBClusterSnapshot: 'cluster-snapshot',
  Snapshot: 'cluster-snapshot',
  DBParameterGroup: 'pg',
  DBInstanceParameterGroup: 'pg',
  DBClusterParameterGroup: 'cluster-pg',
  OptionGroup: 'og',
  DBSubnetGroup: 'subgrp',
  BlueGreenDeployment: 'deployment',
};
const NAMING_FIELD = /^(?:Source|Target|New|Final)?(\w+?)(?:Identifier|Name)$/;

/** The noun in the name of a call that makes a resource. */
const CREATION =
  /^rds:(?:Create|Copy|Restore)(DB(?:Cluster)?(?:ParameterGroup|Snapshot)|DBInstance|DBCluster|BlueGreenDeployment)/;

export function rdsChecks(rds: Rds, call: Call): AccessCheck[] {
  const { action, input } = call;
  const arnOf = (type: string, name: string): string =>
    name.startsWith('arn:')
      ? name
      : `arn:${rds.world.home.partition}:rds:${type === 'global-cluster' ? '' : call.region}:${call.account}:${type}:${name.toLowerCase()}`;
  const requested = (input.Tags ?? []) as Tag[];
  const check = (resource: string, implied = action): AccessCheck => ({
    action: implied,
    resource,
    context: { ...resourceContext(rds, resource, call), ...requestContext(call, requested) },
  });

  const named = Object.entries(input).flatMap(([field, value]) => {
    if (typeof value !== 'string') return [];
    if (['Source', 'ResourceName', 'ResourceIdentifier'].includes(field)) return [value];
    if (field === 'BlueGreenDeploymentName') return [arnOf('deployment', `bgd-${ANY_NAME}`)];
    const type = TYPE_BY_NOUN[NAMING_FIELD.exec(field)?.[1] ?? ''];
    return type ? [arnOf(type, value)] : [];
  });
  if (named.length === 0) {
    const listed = TYPE_BY_NOUN[/^rds:Describe(\w+)s$/.exec(action)?.[1] ?? ''];
    return [{ action, resource: listed ? arnOf(listed, ANY_NAME) : '*' }];
  }

  const createdType = TYPE_BY_NOUN[CREATION.exec(action)?.[1] ?? ''];
  const target = input.TargetDBInstanceIdentifier ?? (createdType === 'cluster' && input.DBClusterIdentifier);
  const created = target
    ? arnOf(createdType ?? '', String(target))
    : named.findLast((arn) => parseArn(arn)?.type === createdType);
  // A restore is checked against the default groups too, where it names no others.
  const groupTypes = action.startsWith('rds:Restore')
    ? [createdType === 'db' ? 'pg' : 'cluster-pg', 'og', 'subgrp']
    : [];
  const defaults = groupTypes
    .filter((type) => !named.some((arn) => parseArn(arn)?.type === type))
    .map((type) => arnOf(type, { subgrp: 'default', og: `default:${ANY_NAME}` }[type] ?? `default.${ANY_NAME}`));

  return [
    ...[...named, ...defaults, ...unnamedResources(rds, call, arnOf)].map((resource) => check(resource)),
    ...(created && requested.length > 0 ? [check(created, 'rds:AddTagsToResource')] : []),
    ...impliedCalls(rds, call, arnOf).map(([implied, resource]) => check(resource, `rds:${implied}`)),
    ...inheritedTagChecks(rds, call, arnOf),
    ...keyChecks(rds, call),
    ...monitoringRoles(rds, call).map((resource) => ({
      action: 'iam:PassRole',
      resource,
      context: { 'iam:PassedToService': 'rds.amazonaws.com' },
    })),
  ];
}

/** Resources that a call does not name, and against which other readings of the reference check it too. */
function unnamedResources(rds: Rds, call: Call, arnOf: ArnOf): string[] {
  const { action, input } = call;
  const { world } = rds;
  if (action === 'rds:DeleteDBCluster' && world.follows('delete-checks-cluster-snapshot'))
    return [arnOf('cluster-snapshot', ANY_NAME)];
  if (action.endsWith('ToPointInTime') && world.follows('restore-checks-automated-backup'))
    return [arnOf(action.includes('Cluster') ? 'cluster-auto-backup' : 'auto-backup', ANY_NAME)];
  if (!world.follows('modify-checks-what-is-attached')) return [];
  if (action === 'rds:ModifyDBCluster') {
    const group = rds.clusters.get(String(input.DBClusterIdentifier), call)?.data.DBClusterParameterGroup;
    return group ? [arnOf('cluster-pg', group)] : [];
  }
  const instance = action === 'rds:ModifyDBInstance' && rds.instances.get(String(input.DBInstanceIdentifier), call);
  if (!instance) return [];
  const { parameterGroup: pg, optionGroup: og, data } = instance;
  const groups = { pg, og, subgrp: data.DBSubnetGroup?.DBSubnetGroupName ?? 'default' };
  return Object.entries(groups).flatMap(([type, name]) => (name ? arnOf(type, name) : []));
}

/** Under one reading, the caller must be allowed to give green the tags that it inherits from blue. */
function inheritedTagChecks(rds: Rds, call: Call, arnOf: ArnOf): AccessCheck[] {
  if (call.action !== 'rds:CreateBlueGreenDeployment' || !rds.world.follows('caller-tags-green')) return [];
  const blue = databaseAt(rds, String(call.input.Source), call);
  const context = { ...requestContext(call, blue?.data.TagList ?? []), 'rds:TagsFromRequest': 'false' };
  const resource = arnOf(blue instanceof Cluster ? 'cluster' : 'db', ANY_NAME);
  return [{ action: 'rds:AddTagsToResource', resource, context }];
}

/** Whoever makes a database under a key must be allowed to have RDS use that key. A copy takes its source's. */
function keyChecks(rds: Rds, call: Call): AccessCheck[] {
  const { action, input, region } = call;
  if (!/^rds:(Restore|CreateBlueGreenDeployment$|CreateDBInstance$)/.test(action)) return [];
  const sources = [
    input.Source && databaseAt(rds, String(input.Source), call),
    rds.instances.get(String(input.SourceDBInstanceIdentifier), call),
    rds.clusters.get(String(input.SourceDBClusterIdentifier ?? input.DBClusterIdentifier), call),
    rds.snapshots.all.find(({ data }) => data.DBSnapshotIdentifier === input.DBSnapshotIdentifier),
  ] as ({ data: { KmsKeyId?: string } } | undefined)[];
  const resource = input.KmsKeyId ?? sources.find((source) => source?.data.KmsKeyId)?.data.KmsKeyId;
  if (typeof resource !== 'string' || !resource.startsWith('arn:')) return [];
  const context = { 'kms:ViaService': `rds.${region}.amazonaws.com` };
  return [
    { action: 'kms:DescribeKey', resource, context },
    { action: 'kms:CreateGrant', resource, context: { ...context, 'kms:GrantIsForAWSResource': 'true' } },
  ];
}

type ArnOf = (type: string, name: string) => string;
type Implied = [action: string, resource: string];

/** What RDS does on the caller's behalf, and with the caller's permissions. */
function impliedCalls(rds: Rds, call: Call, arnOf: ArnOf): Implied[] {
  const { action, input } = call;
  const deployment = rds.deployments.find(
    ({ data }) => data.BlueGreenDeploymentIdentifier === input.BlueGreenDeploymentIdentifier,
  );
  const { blue, green, greens = [] } = deployment ?? {};
  switch (action) {
    case 'rds:ModifyDBCluster': {
      const cluster = rds.clusters.get(String(input.DBClusterIdentifier), call);
      return (cluster?.members ?? []).map(({ arn }) => ['ModifyDBInstance', arn]);
    }
    case 'rds:ModifyGlobalCluster': {
      if (!rds.world.follows('modify-checks-what-is-attached')) return [];
      const global = rds.globals.all.find(({ name }) => name === input.GlobalClusterIdentifier);
      return (global?.parts ?? []).map(({ arn }) => ['ModifyDBCluster', arn]);
    }
    case 'rds:CreateBlueGreenDeployment': {
      // Green is made under internal names, so a pattern such as `shop-*` does not cover it.
      const [instance, cluster] = [arnOf('db', ANY_NAME), arnOf('cluster', ANY_NAME)];
      if (parseArn(String(input.Source))?.type === 'cluster') {
        return [
          ['CreateDBCluster', cluster],
          ['CreateDBInstance', instance],
          ['AddTagsToResource', cluster],
        ];
      }
      return [
        ['CreateDBInstanceReadReplica', instance],
        ['AddTagsToResource', instance],
      ];
    }
    case 'rds:SwitchoverBlueGreenDeployment': {
      if (!blue || !green) return [];
      const [modify, promote] =
        blue instanceof Cluster
          ? ['ModifyDBCluster', 'PromoteReadReplicaDBCluster']
          : ['ModifyDBInstance', 'PromoteReadReplica'];
      return [
        [modify, blue.arn],
        [modify, green.arn],
        [promote, green.arn],
      ];
    }
    case 'rds:DeleteBlueGreenDeployment':
      if (!input.DeleteTarget && !rds.world.follows('deleting-deployment-needs-delete-rights')) return [];
      return greens.map((member) => [member instanceof Cluster ? 'DeleteDBCluster' : 'DeleteDBInstance', member.arn]);
    default:
      return [];
  }
}

/** A new instance with Enhanced Monitoring is handed its role. */
function monitoringRoles(rds: Rds, call: Call): string[] {
  if (typeof call.input.MonitoringRoleArn === 'string') return [call.input.MonitoringRoleArn];
  if (call.action !== 'rds:CreateBlueGreenDeployment') return [];
  const source = databaseAt(rds, String(call.input.Source), call);
  return (source?.parts ?? []).flatMap((part) => (part instanceof Instance && part.data.MonitoringRoleArn) || []);
}

function databaseAt(rds: Rds, arn: string, call: Call): Member | undefined {
  return (parseArn(arn)?.type === 'db' ? rds.instances : rds.clusters).get(arn, call);
}

function tagsOf(rds: Rds, resource: string, call: Call): Tag[] | undefined {
  const arn = parseArn(resource);
  const deployment = rds.deployments.find(({ data }) => data.BlueGreenDeploymentIdentifier === arn?.name);
  try {
    return (deployment?.data ?? taggedResource(rds, resource, call)).TagList;
  } catch (error) {
    // IAM is asked first, so the resource need not exist.
    if (error instanceof AwsError) return undefined;
    throw error;
  }
}

const asKeys = (prefixes: string[], tags: Tag[]): Record<string, string> =>
  Object.fromEntries(prefixes.flatMap((prefix) => tags.map(({ Key, Value = '' }) => [`${prefix}/${Key}`, Value])));

function resourceContext(rds: Rds, resource: string, call: Call): AccessCheck['context'] {
  return asKeys(['aws:ResourceTag', `rds:${parseArn(resource)?.type}-tag`], tagsOf(rds, resource, call) ?? []);
}

function requestContext({ input }: Call, tags: Tag[]): AccessCheck['context'] {
  const keys = (input.TagKeys as string[] | undefined) ?? tags.map(({ Key = '' }) => Key);
  return {
    ...asKeys(['aws:RequestTag', 'rds:req-tag'], tags),
    ...(keys.length > 0 && { 'aws:TagKeys': keys }),
    ...(tags.length > 0 && { 'rds:TagsFromRequest': 'true' }),
    ...(input.PubliclyAccessible !== undefined && { 'rds:PubliclyAccessible': String(input.PubliclyAccessible) }),
  };
}
