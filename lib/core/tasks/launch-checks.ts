import type { Finding } from '../errors';
import { isAllowed, type Settings } from '../settings';
import { formatList } from '../text';
import { isScriptDefinition, SCRIPT_FAMILY_PREFIX, SCRIPT_ROLE_PATH } from './built-in-scripts';
import {
  type ContainerOverrides,
  familyOfTask,
  overridesOf,
  revisionOf,
  type TaskDefinition,
  type TaskSpec,
  workContainers,
} from './task-spec';

/** An active ECS cluster. A field that ECS did not report is absent, and is not checked. */
export interface EcsCluster {
  arn: string;
  instanceCount?: number;
  capacityProviders?: string[];
}

export interface SecretState {
  arn: string;
  /** `hidden`: describing it was denied, as is usual for a secret of another account. */
  is: 'ready' | 'empty' | 'missing' | 'deleted' | 'hidden';
}

/** ECS's limit on `overrides`, as JSON. */
const OVERRIDES_MAX_CHARACTERS = 8192;

const isFargateProvider = (name: string): boolean => name === 'FARGATE' || name === 'FARGATE_SPOT';

const providersOf = (spec: TaskSpec): string[] =>
  spec.capacityProviderStrategy?.map(({ capacityProvider }) => capacityProvider) ?? [];

/** Whatever would make ECS, or IAM, refuse the launch. */
export function* taskFindings(
  spec: TaskSpec,
  definition: TaskDefinition,
  cluster: EcsCluster | undefined,
  settings: Settings,
): Generator<Finding> {
  const task = `Task ${spec.name} (${revisionOf(definition.arn)})`;
  if (
    isScriptDefinition(definition.arn) ||
    definition.roleArns.some((arn) => arn.includes(`:role${SCRIPT_ROLE_PATH}`))
  ) {
    yield {
      problem: `${task} has the family or the role of a built-in script. Those hold a master password, so only the workflow launches them.`,
      fix: `Choose built-in scripts with the field scripts. Give a task of your own its own roles, and a family that does not begin with ${SCRIPT_FAMILY_PREFIX}.`,
    };
    return;
  }
  if (!definition.isActive) yield { problem: `${task} is deregistered.`, fix: 'Name an active revision.' };
  yield* containerFindings(task, spec, definition, settings);
  yield* networkFindings(task, spec, definition);
  yield* capacityFindings(task, spec, cluster);

  const unlisted = (what: string, list: string, name: string): Finding => ({
    problem: `${task} needs ${what}, which this deployment may not use.`,
    fix: `Add "${name}" to ${list}, and deploy.`,
  });
  if (cluster && !isAllowed(settings.ecsClusters, cluster.arn))
    yield unlisted('a cluster', 'ecsClusters', spec.cluster);
  if (!isAllowed(settings.taskFamilies, definition.arn.replace(/:\d+$/, '')))
    yield unlisted('a family', 'taskFamilies', familyOfTask(definition.arn));
  for (const role of definition.roleArns.filter((arn) => !isAllowed(settings.passableRoles, arn)))
    yield unlisted('a role', 'passableRoles', role);
}

function* containerFindings(
  task: string,
  spec: TaskSpec,
  definition: TaskDefinition,
  settings: Settings,
): Generator<Finding> {
  const names = definition.containers.map(({ name }) => name);
  const work = workContainers(spec, definition);
  if (work.length === 0 || !work.every((name) => names.includes(name))) {
    const problem = `${task} has no ${spec.container ? `container named ${spec.container}` : 'essential container that is not a log router'}.`;
    yield { problem, fix: `Set container to one of its own: ${formatList(names)}.` };
  }
  const overrides = overridesOf(spec);
  if (!overrides) return;
  if (!settings.allowTaskOverrides) {
    yield {
      problem: `${task} overrides its command or environment, which this deployment does not allow.`,
      fix: 'Put them in the task definition, or deploy with allowTaskOverrides.',
    };
  }
  if (work.length > 1)
    yield {
      problem: `${task} has overrides and several essential containers.`,
      fix: `Set container to one of ${formatList(work)}.`,
    };
}

/** @param containerOverrides All that a launch would override, with what the workflow itself adds. */
export function* overrideFindings(
  { name }: TaskSpec,
  containerOverrides: readonly ContainerOverrides[],
): Generator<Finding> {
  const { length } = JSON.stringify({ containerOverrides });
  if (length <= OVERRIDES_MAX_CHARACTERS) return;
  const variables = containerOverrides.flatMap(({ environment = [] }) => environment);
  const [longest] = variables.toSorted((a, b) => b.value.length - a.value.length);
  yield {
    problem: `Task ${name} would have ${length} characters of overrides, and ECS takes ${OVERRIDES_MAX_CHARACTERS}.${longest ? ` The longest variable is ${longest.name}.` : ''}`,
    fix: "Move the request's overrides into the task definition, and keep the database's host out of long variables, which are overridden whole.",
  };
}

function* networkFindings(
  task: string,
  spec: TaskSpec,
  { networkMode, compatibilities }: TaskDefinition,
): Generator<Finding> {
  const isFargate = spec.launchType === 'FARGATE' || providersOf(spec).some(isFargateProvider);
  if (networkMode === 'awsvpc' && !spec.subnets?.length) {
    yield { problem: `${task} uses the awsvpc network mode, and has no subnets.`, fix: 'Set ecs.subnets.' };
  }
  if (networkMode !== 'awsvpc' && (spec.subnets?.length || spec.securityGroups?.length)) {
    yield {
      problem: `${task} uses the ${networkMode} network mode, which takes no subnets or securityGroups.`,
      fix: 'Set both to [] on that task.',
    };
  }
  if (isFargate && (networkMode !== 'awsvpc' || (compatibilities.length > 0 && !compatibilities.includes('FARGATE')))) {
    yield {
      problem: `${task} cannot run on Fargate.`,
      fix: 'Set launchType to "EC2", or register it for Fargate with the awsvpc network mode.',
    };
  }
  if (!isFargate && (spec.assignPublicIp || spec.platformVersion)) {
    yield {
      problem: `${task} does not run on Fargate, yet has assignPublicIp or platformVersion.`,
      fix: 'Remove them.',
    };
  }
}

function* capacityFindings(task: string, spec: TaskSpec, cluster: EcsCluster | undefined): Generator<Finding> {
  const strategy = spec.capacityProviderStrategy ?? [];
  const providers = providersOf(spec);
  const attached = cluster?.capacityProviders;
  if (spec.launchType === 'EC2' && cluster?.instanceCount === 0) {
    const scaling = attached?.filter((name) => !isFargateProvider(name)) ?? [];
    yield {
      problem: `${task} has launchType "EC2", and the cluster ${spec.cluster} has no container instance.`,
      fix:
        scaling.length > 0
          ? `A launch type bypasses its capacity providers, so name ${formatList(scaling)} in capacityProviderStrategy instead.`
          : 'Register an instance, or give the cluster a capacity provider and name it in capacityProviderStrategy.',
    };
  }
  for (const name of providers.filter((provider) => attached?.includes(provider) === false)) {
    yield {
      problem: `${task} names the capacity provider ${name}, which the cluster ${spec.cluster} does not have.`,
      fix: `Associate it with the cluster, or correct capacityProviderStrategy${attached?.length ? `; the cluster has ${formatList(attached)}` : ''}.`,
    };
  }
  const flaws = [
    providers.some(isFargateProvider) && !providers.every(isFargateProvider) && 'mixes Fargate with other providers',
    strategy.length > 1 && strategy.every(({ weight }) => !weight) && 'has no weight above 0',
    strategy.filter(({ base }) => base).length > 1 && 'has more than one base',
  ];
  for (const flaw of flaws.filter(Boolean))
    yield {
      problem: `${task} has a capacityProviderStrategy that ${flaw}.`,
      fix: 'Correct it, since ECS refuses that.',
    };
}

/** A secret with no value yet is waited for at launch. One that is gone would fail the task after the upgrade. */
export function* secretFindings(taskName: string, secrets: readonly SecretState[]): Generator<Finding> {
  for (const { arn, is } of secrets) {
    const needs = `Task ${taskName} needs the secret ${arn}, which`;
    if (is === 'deleted')
      yield { problem: `${needs} is scheduled for deletion.`, fix: 'Restore it, or correct the task definition.' };
    if (is !== 'missing') continue;
    const partialArn = /-\w{6}$/.test(arn)
      ? ' If that is a partial ARN, give the whole one: a name that ends in a hyphen and six characters is not found by it.'
      : '';
    yield { problem: `${needs} does not exist.`, fix: `Create it, or correct the task definition.${partialArn}` };
  }
}
