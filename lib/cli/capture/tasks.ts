import { type Cluster, DescribeClustersCommand, ECSClient, type TaskDefinition } from '@aws-sdk/client-ecs';
import { DescribeSecretCommand, type SecretListEntry, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { AwsCallError, orRefusal } from '../../aws/call-error';
import type { Aws } from '../../aws/clients';
import { fetchTaskDefinition, secretReferences, toTaskDefinition } from '../../aws/ecs';
import { scriptFamily } from '../../core/tasks/built-in-scripts';
import { isMovingImage, type TaskSpec } from '../../core/tasks/task-spec';
import { standInVariables } from '../../features/tasks/stand-ins';
import { isDenied } from '../failure';
import { type Fields, pick } from './pick';

const DEFINITION: Fields<TaskDefinition> = {
  taskDefinitionArn: true,
  family: true,
  revision: true,
  status: true,
  networkMode: true,
  compatibilities: true,
  requiresCompatibilities: true,
  executionRoleArn: true,
  taskRoleArn: true,
  containerDefinitions: {
    name: true,
    essential: true,
    dependsOn: { containerName: true, condition: true },
    firelensConfiguration: { type: true },
    secrets: { name: true, valueFrom: true },
    repositoryCredentials: { credentialsParameter: true },
    logConfiguration: {
      logDriver: true,
      // Other log drivers take their API keys here.
      options: { 'awslogs-group': true, 'awslogs-region': true, 'awslogs-stream-prefix': true },
      secretOptions: { name: true, valueFrom: true },
    },
  },
};

const CLUSTER: Fields<Cluster> = {
  clusterArn: true,
  clusterName: true,
  status: true,
  registeredContainerInstancesCount: true,
  capacityProviders: true,
  defaultCapacityProviderStrategy: { capacityProvider: true, weight: true, base: true },
};

export interface CapturedTasks {
  taskDefinitions: TaskDefinition[];
  clusters: Cluster[];
  SecretList: SecretListEntry[];
  /** What could not be read, as sentences. */
  notes: string[];
}

/** @param identifier The request's database. An estate that lists any secret must list that of its built-in scripts too. */
export async function captureTasks(aws: Aws, specs: readonly TaskSpec[], identifier?: string): Promise<CapturedTasks> {
  const captured: CapturedTasks = { taskDefinitions: [], clusters: [], SecretList: [], notes: [] };
  if (specs.length === 0) return captured;
  for (const taskDefinition of new Set(specs.map((spec) => spec.taskDefinition))) {
    const found = await fetchTaskDefinition(aws, taskDefinition);
    if (found)
      captured.taskDefinitions.push(
        withStandIns(
          found,
          specs.filter((spec) => spec.taskDefinition === taskDefinition),
        ),
      );
    else captured.notes.push(`The task definition ${taskDefinition} does not exist.`);
  }

  const names = [...new Set(specs.map(({ cluster }) => cluster))];
  const { clusters = [] } = await aws.client(ECSClient).send(new DescribeClustersCommand({ clusters: names }));
  const { partition, region, account } = aws.place;
  // Where an estate lists no cluster, any exists; so a missing one is listed as ECS lists a deleted one.
  captured.clusters = names.map((name) => {
    const found = clusters.find(({ clusterName }) => clusterName === name);
    const clusterArn = `arn:${partition}:ecs:${region}:${account}:cluster/${name}`;
    return found ? pick(found, CLUSTER) : { clusterArn, clusterName: name, status: 'INACTIVE' };
  });

  const definitions = [...captured.taskDefinitions];
  if (identifier && definitions.flatMap(secretReferences).length > 0) {
    for (const dialect of ['postgres', 'mysql'] as const) {
      const ofScripts = await fetchTaskDefinition(aws, scriptFamily(dialect, identifier));
      if (ofScripts) definitions.push(ofScripts);
    }
  }
  const secrets = definitions.flatMap(secretReferences).map((reference) => reference.split(':', 7).join(':'));
  for (const arn of new Set(secrets)) await captureSecret(aws, arn, captured);
  return captured;
}

/** An image's name or a variable's value can hold a password, so those that the checks judge get stand-ins. */
function withStandIns(found: TaskDefinition, specs: readonly TaskSpec[]): TaskDefinition {
  const kept = pick(found, DEFINITION);
  const definition = toTaskDefinition(found);
  const variables = specs.map((spec) => standInVariables(spec, definition));
  for (const [index, container] of (kept.containerDefinitions ?? []).entries()) {
    const { image, hasEnvironmentFiles } = definition.containers[index] ?? {};
    const environment = Object.entries<string>(Object.assign({}, ...variables.map((each) => each[index])));
    if (environment.length > 0) container.environment = environment.map(([name, value]) => ({ name, value }));
    if (image && isMovingImage(image)) container.image = 'image:latest';
    if (hasEnvironmentFiles) container.environmentFiles = [{ type: 's3', value: '****' }];
  }
  return kept;
}

/** Its name and the ids of its versions. The value is never asked for. */
async function captureSecret(aws: Aws, arn: string, { SecretList, notes }: CapturedTasks): Promise<void> {
  const [, , , region, , , name] = arn.split(':');
  const secret = await orRefusal(
    aws.client(SecretsManagerClient, region).send(new DescribeSecretCommand({ SecretId: arn })),
  );
  if (!(secret instanceof AwsCallError)) {
    const { ARN, Name, DeletedDate, VersionIdsToStages } = secret;
    SecretList.push({ ARN, Name, DeletedDate, SecretVersionsToStages: VersionIdsToStages });
  } else if (/NotFound/.test(secret.code)) {
    notes.push(`The secret ${arn} does not exist. A rehearsal notices that only if the estate lists another secret.`);
  } else if (isDenied(secret)) {
    SecretList.push({ ARN: arn, Name: name, SecretVersionsToStages: { assumed: ['AWSCURRENT'] } });
    notes.push(`You may not describe the secret ${arn}, so the estate takes it to have a value.`);
  } else throw secret;
}
