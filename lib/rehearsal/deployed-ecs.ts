import type { TaskDefinition } from '@aws-sdk/client-ecs';
import { isRecord } from '../core/digest';
import type { Deployment } from './deployment';
import type { AwsModel } from './model';

/** CloudFormation spells ECS's fields with a capital. */
function inApiSpelling(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inApiSpelling);
  if (!isRecord(value)) return value;
  const uncapitalized = (key: string): string => key.replace(/^./, (letter) => letter.toLowerCase());
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [uncapitalized(key), inApiSpelling(item)]));
}

/** Gives the model's ECS the clusters and task definitions of a stack, as `databaseAccess` makes them. */
export function registerEcs(deployment: Deployment, model: AwsModel): void {
  for (const { arn } of deployment.resources('AWS::ECS::Cluster')) model.ecs.addCluster(arn);
  for (const { arn, properties } of deployment.resources('AWS::ECS::TaskDefinition'))
    model.ecs.addDefinition({ ...(inApiSpelling(properties) as TaskDefinition), taskDefinitionArn: arn });
}
