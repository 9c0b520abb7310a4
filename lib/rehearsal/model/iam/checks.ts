// https://docs.aws.amazon.com/service-authorization/latest/reference/
import type { DescribeAlarmHistoryInput, DescribeAlarmsInput } from '@aws-sdk/client-cloudwatch';
import type {
  GetItemInput,
  KeysAndAttributes,
  PutItemInput,
  QueryInput,
  ScanInput,
  WriteRequest,
} from '@aws-sdk/client-dynamodb';
import type { RunTaskRequest } from '@aws-sdk/client-ecs';
import type { Call } from '../aws-model';
import type { Registry } from '../ecs/registry';
import type { Rds } from '../rds/rds';
import { type AccessCheck, ANY_NAME } from './access-check';
import { rdsChecks } from './rds-checks';

/** What must be looked up to tell which resources a call touches. */
export interface Resources {
  rds: Rds;
  ecs: Registry;
  /** Each table's partition key, by table. */
  partitionKeys: ReadonlyMap<string, string>;
}

/** Everything that IAM checks for one call: its action on each resource that it names, and the actions that it implies. */
export function accessChecks(call: Call, { rds, ecs, partitionKeys }: Resources): AccessCheck[] {
  const { action, input, region, account } = call;
  const [service] = action.split(':');
  const arnOf = (prefix: string, name: unknown): string =>
    String(name).startsWith('arn:')
      ? String(name)
      : `arn:${rds.world.home.partition}:${service}:${region}:${account}:${prefix}${name}`;
  const onEach = (prefix: string, names: unknown[]): AccessCheck[] =>
    names.map((name) => ({ action, resource: arnOf(prefix, name) }));

  if (service === 'rds') return rdsChecks(rds, call);
  if (service === 'dynamodb' && input.RequestItems) {
    const batches = input.RequestItems as Record<string, KeysAndAttributes | WriteRequest[]>;
    return Object.entries(batches).map(([table, batch]) => {
      const keys = Array.isArray(batch)
        ? batch.map((write) => write.PutRequest?.Item ?? write.DeleteRequest?.Key)
        : batch.Keys;
      const leading = (keys ?? []).map((key) => key?.[partitionKeys.get(table) ?? '']?.S ?? '');
      return { action, resource: arnOf('table/', table), context: { 'dynamodb:LeadingKeys': [...new Set(leading)] } };
    });
  }
  if (action === 'dynamodb:Scan')
    return [{ action, resource: arnOf('table/', input.TableName), context: scanKeys(input) }];
  if (service === 'dynamodb') {
    const key = leadingKey(input, partitionKeys.get(String(input.TableName)) ?? '');
    const context = key === undefined ? undefined : { 'dynamodb:LeadingKeys': [key] };
    return [{ action, resource: arnOf('table/', input.TableName), context }];
  }
  switch (action) {
    case 'sts:GetCallerIdentity':
      return [];
    case 'sts:AssumeRole': {
      const externalId = typeof input.ExternalId === 'string' && { 'sts:ExternalId': input.ExternalId };
      const context = { 'sts:RoleSessionName': String(input.RoleSessionName), ...externalId };
      return [{ action, resource: String(input.RoleArn), context }];
    }
    case 'iam:SimulatePrincipalPolicy':
      return [{ action, resource: String(input.PolicySourceArn) }];
    case 'ecs:RunTask':
      return launchChecks(ecs, call, arnOf('task-definition/', input.taskDefinition));
    case 'ecs:DescribeClusters':
      return onEach('cluster/', (input.clusters as string[] | undefined) ?? ['default']);
    case 'ecs:DescribeTasks':
    case 'ecs:StopTask': {
      const context = { 'ecs:cluster': ecs.clusterArn(String(input.cluster ?? 'default'), call) };
      const tasks = [input.tasks ?? input.task].flat();
      return onEach(`task/${context['ecs:cluster'].split('/').at(-1)}/`, tasks).map((check) => ({ ...check, context }));
    }
    case 'logs:GetLogEvents':
      return onEach('log-group:', [`${input.logGroupName}:log-stream:${input.logStreamName}`]);
    case 'cloudwatch:DescribeAlarms':
    case 'cloudwatch:DescribeAlarmHistory': {
      const { AlarmName, AlarmNames, AlarmTypes } = input as DescribeAlarmsInput & DescribeAlarmHistoryInput;
      // CloudWatch shows composite alarms only to a caller who may see every alarm.
      const isForAll = AlarmTypes?.includes('CompositeAlarm');
      return onEach('alarm:', isForAll ? [ANY_NAME] : (AlarmNames ?? [AlarmName ?? ANY_NAME]));
    }
    default: {
      if (input.SecretId) return onEach('secret:', [input.SecretId]);
      return [{ action, resource: String(input.TopicArn ?? input.executionArn ?? input.stateMachineArn ?? '*') }];
    }
  }
}

/** The attributes that a scan names anywhere, and whether it returns only some. */
function scanKeys(input: Partial<ScanInput>): AccessCheck['context'] {
  const { ProjectionExpression, FilterExpression, ExpressionAttributeNames = {}, Select } = input;
  const words = [ProjectionExpression, FilterExpression].join().match(/(?<![:\w])#?\w+\b(?!\()/g) ?? [];
  const names = words
    .filter((word) => !/^(AND|OR|NOT|IN)$/.test(word))
    .map((word) => ExpressionAttributeNames[word] ?? word);
  return {
    'dynamodb:Select': Select ?? (ProjectionExpression ? 'SPECIFIC_ATTRIBUTES' : 'ALL_ATTRIBUTES'),
    ...(names.length > 0 && { 'dynamodb:Attributes': [...new Set(names)] }),
  };
}

function leadingKey(
  input: Partial<GetItemInput & PutItemInput & QueryInput>,
  partitionKey: string,
): string | undefined {
  const { Key, Item, KeyConditionExpression = '', ExpressionAttributeNames, ExpressionAttributeValues } = input;
  const equalities = [...KeyConditionExpression.matchAll(/(#?\w+) *= *(:\w+)/g)];
  const [, , value = ''] =
    equalities.find(([, name = '']) => (ExpressionAttributeNames?.[name] ?? name) === partitionKey) ?? [];
  return ((Key ?? Item)?.[partitionKey] ?? ExpressionAttributeValues?.[value])?.S;
}

function launchChecks(ecs: Registry, call: Call, named: string): AccessCheck[] {
  const { cluster = 'default', overrides, tags = [] } = call.input as Partial<RunTaskRequest>;
  const definition = ecs.definition(named, call);
  const clusterArn = ecs.clusterArn(cluster, call);
  const roles = [
    overrides?.executionRoleArn ?? definition?.executionRoleArn,
    overrides?.taskRoleArn ?? definition?.taskRoleArn,
  ].flatMap((role) => role ?? []);
  const tagging = {
    action: 'ecs:TagResource',
    resource: `${clusterArn.replace(':cluster/', ':task/')}/${ANY_NAME}`,
    context: { 'ecs:CreateAction': 'RunTask' },
  };
  return [
    { action: call.action, resource: definition?.taskDefinitionArn ?? named, context: { 'ecs:cluster': clusterArn } },
    ...(tags.length > 0 ? [tagging] : []),
    ...roles.map((role) => ({
      action: 'iam:PassRole',
      // A task definition may give a role's bare name.
      resource: role.startsWith('arn:') ? role : `${clusterArn.split(':ecs:')[0]}:iam::${call.account}:role/${role}`,
      context: { 'iam:PassedToService': 'ecs-tasks.amazonaws.com' },
    })),
  ];
}
