import type {
  CapacityProviderStrategyItem,
  Cluster,
  LaunchType,
  RunTaskRequest,
  TaskDefinition,
} from '@aws-sdk/client-ecs';
import { invalidParameter } from '../wire/aws-error';

const MAX_OVERRIDE_CHARACTERS = 8192;
const FARGATE_PROVIDERS = ['FARGATE', 'FARGATE_SPOT'];

export function launchTypeOf(input: RunTaskRequest, cluster: Cluster): LaunchType {
  if (input.launchType) return input.launchType;
  const provider = (input.capacityProviderStrategy?.[0] ?? cluster.defaultCapacityProviderStrategy?.[0])
    ?.capacityProvider;
  return FARGATE_PROVIDERS.includes(provider ?? '') ? 'FARGATE' : 'EC2';
}

function refuseIf(isWrong: unknown, message: string): void {
  if (isWrong) throw invalidParameter(message);
}

/** What RunTask refuses outright, before it looks for capacity. */
export function checkLaunch(input: RunTaskRequest, definition: TaskDefinition, cluster: Cluster): void {
  const { count = 1, clientToken, startedBy } = input;
  refuseIf(definition.status !== 'ACTIVE', 'TaskDefinition is inactive');
  refuseIf(count < 1 || count > 10, 'count must be between 1 and 10.');
  refuseIf(
    clientToken !== undefined && !/^[!-~]{1,64}$/.test(clientToken),
    'clientToken must be up to 64 characters in the ASCII range 33 to 126.',
  );
  refuseIf(
    startedBy !== undefined && !/^[\w/-]{0,128}$/.test(startedBy),
    'startedBy must be up to 128 letters, numbers, hyphens, forward slashes and underscores.',
  );
  checkCapacity(input, definition, cluster);
  checkNetwork(input, definition, cluster);
  checkOverrides(input, definition);
}

function checkCapacity(input: RunTaskRequest, definition: TaskDefinition, cluster: Cluster): void {
  const providers = (input.capacityProviderStrategy ?? []).map(({ capacityProvider = '' }) => capacityProvider);
  const launchType = launchTypeOf(input, cluster);
  refuseIf(
    input.launchType && providers.length > 0,
    'Specifying both a launch type and capacity provider strategy is not supported. Remove one and try again.',
  );
  refuseIf(
    providers.some((provider) => cluster.capacityProviders?.includes(provider) === false),
    'The specified capacity provider strategy cannot contain a capacity provider that is not associated with the cluster.',
  );
  checkStrategy(input.capacityProviderStrategy ?? []);
  if (launchType === 'FARGATE') {
    const compatible = definition.compatibilities ?? definition.requiresCompatibilities ?? ['FARGATE'];
    refuseIf(
      definition.networkMode !== 'awsvpc' || !compatible.includes('FARGATE'),
      'Task definition does not support launch_type FARGATE.',
    );
    return;
  }
  refuseIf(input.platformVersion, `The platform version must be null when specifying an ${launchType} launch type.`);
  const canScale = !input.launchType && (providers.length > 0 || cluster.defaultCapacityProviderStrategy?.length);
  refuseIf(
    !canScale && cluster.registeredContainerInstancesCount === 0,
    'No Container Instances were found in your cluster.',
  );
}

function checkStrategy(strategy: CapacityProviderStrategyItem[]): void {
  const onFargate = strategy.filter(({ capacityProvider = '' }) => FARGATE_PROVIDERS.includes(capacityProvider));
  refuseIf(
    onFargate.length > 0 && onFargate.length < strategy.length,
    'A capacity provider strategy cannot contain a mix of capacity providers using Auto Scaling groups and Fargate providers.',
  );
  refuseIf(
    strategy.length > 1 && strategy.every(({ weight }) => !weight),
    'There are no capacity providers in the capacity provider strategy with a weight value greater than zero.',
  );
  refuseIf(
    strategy.filter(({ base }) => base).length > 1,
    'Only one capacity provider in a capacity provider strategy can have a base defined.',
  );
}

function checkNetwork(input: RunTaskRequest, definition: TaskDefinition, cluster: Cluster): void {
  const network = input.networkConfiguration?.awsvpcConfiguration;
  if (definition.networkMode !== 'awsvpc') {
    refuseIf(network, 'Network Configuration is not valid for the given networkMode of this task definition.');
    return;
  }
  refuseIf(!network, "Network Configuration must be provided when networkMode 'awsvpc' is specified.");
  const { subnets = [], securityGroups = [], assignPublicIp } = network ?? {};
  refuseIf(subnets.length === 0, 'subnets can not be empty.');
  refuseIf(subnets.length > 16, 'subnets can have at most 16 items.');
  refuseIf(securityGroups.length > 5, 'securityGroups can have at most 5 items.');
  refuseIf(
    assignPublicIp === 'ENABLED' && launchTypeOf(input, cluster) !== 'FARGATE',
    'Assign public IP is not supported for this launch type.',
  );
}

function checkOverrides({ overrides = {} }: RunTaskRequest, definition: TaskDefinition): void {
  refuseIf(
    JSON.stringify(overrides).length > MAX_OVERRIDE_CHARACTERS,
    `Container Overrides length must be at most ${MAX_OVERRIDE_CHARACTERS}`,
  );
  for (const { name } of overrides.containerOverrides ?? []) {
    refuseIf(
      !definition.containerDefinitions?.some((container) => container.name === name),
      `Override for container named ${name} is not a container in the TaskDefinition.`,
    );
  }
}
