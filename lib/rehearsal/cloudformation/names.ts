import { digest } from '../../core/digest';
import type { Home } from '../deployment';

/** What `Ref` and `Fn::GetAtt` give for a resource that exists. */
export interface Identity {
  ref: string;
  attribute(name: string): unknown;
}

interface NamedResource {
  logicalId: string;
  type: string;
  properties: Record<string, unknown>;
}

interface Form {
  /** The service, and the start of the ARN's resource part. */
  arn: [service: string, prefix: string];
  nameProperty?: string;
  refIsArn?: boolean;
}

const FORMS: Record<string, Form> = {
  'AWS::DynamoDB::Table': { arn: ['dynamodb', 'table/'] },
  'AWS::ECS::Cluster': { arn: ['ecs', 'cluster/'], nameProperty: 'ClusterName' },
  'AWS::ECS::TaskDefinition': { arn: ['ecs', 'task-definition/'], nameProperty: 'Family', refIsArn: true },
  'AWS::IAM::Role': { arn: ['iam', 'role/'], nameProperty: 'RoleName' },
  'AWS::Lambda::Function': { arn: ['lambda', 'function:'] },
  'AWS::Lambda::Version': { arn: ['lambda', 'function:'], nameProperty: 'FunctionName', refIsArn: true },
  'AWS::Logs::LogGroup': { arn: ['logs', 'log-group:'] },
  'AWS::RDS::DBCluster': { arn: ['rds', 'cluster:'], nameProperty: 'DBClusterIdentifier' },
  'AWS::RDS::DBInstance': { arn: ['rds', 'db:'], nameProperty: 'DBInstanceIdentifier' },
  'AWS::SNS::Topic': { arn: ['sns', ''], refIsArn: true },
  'AWS::SQS::Queue': { arn: ['sqs', ''] },
  'AWS::StepFunctions::StateMachine': { arn: ['states', 'stateMachine:'], refIsArn: true },
};

/** Those whose ARN ends in a number, which goes up each time that one of the same name is made. */
export const isNumbered = (type: string): boolean => /::(TaskDefinition|Version)$/.test(type);

export const namePropertyOf = (type: string): string => FORMS[type]?.nameProperty ?? '';

/** A resource that the template does not name is named by its logical id. */
export function identify(
  { logicalId, type, properties }: NamedResource,
  { partition, region, account }: Home,
  revision = 1,
): Identity & { name: string; arn: string } {
  const name = String(properties[namePropertyOf(type)] ?? logicalId.slice(-64));
  const [service, prefix] = FORMS[type]?.arn ?? [type.split('::')[1]?.toLowerCase(), ''];
  const place = `${service === 'iam' ? '' : region}:${account}`;
  const path = service === 'iam' ? String(properties.Path ?? '/').slice(1) : '';
  const arn = `arn:${partition}:${service}:${place}:${prefix}${path}${name}${isNumbered(type) ? `:${revision}` : ''}`;
  const attribute = (attributeName: string): string => {
    if (attributeName === 'GroupId') return `sg-${digest(logicalId, 17)}`;
    return attributeName.endsWith('Arn') ? arn : name;
  };
  return { name, arn, ref: FORMS[type]?.refIsArn ? arn : name, attribute };
}
