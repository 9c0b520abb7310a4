import { isDeepStrictEqual } from 'node:util';
import type * as ecs from '@aws-sdk/client-ecs';
import { AwsError, invalidParameter } from '../wire/aws-error';
import { pageOf } from '../wire/paging';
import type { Context, Service } from '../wire/service';
import type { World } from '../world';
import { checkLaunch } from './launch-checks';
import type { Registry } from './registry';
import { type Launched, type Tasks, taskArnOf } from './tasks';

/** What a client token remembers. */
interface Run {
  input: ecs.RunTaskRequest;
  at: number;
  launched: Launched[];
  failures: ecs.Failure[];
}

const TOKEN_LIFE_MS = 24 * 3_600_000;
const PAGE_SIZE = 100;

export function ecsService(world: World, registry: Registry, tasks: Tasks): Service {
  const runs = new Map<string, Run>();

  function DescribeClusters(input: ecs.DescribeClustersRequest, caller: Context): ecs.DescribeClustersResponse {
    const ids = input.clusters?.length ? input.clusters : ['default'];
    return {
      clusters: ids.flatMap((id) => registry.cluster(id, caller) ?? []),
      failures: ids
        .filter((id) => !registry.cluster(id, caller))
        .map((id) => ({ arn: registry.clusterArn(id, caller), reason: 'MISSING' })),
    };
  }

  function DescribeTaskDefinition(
    input: ecs.DescribeTaskDefinitionRequest,
    caller: Context,
  ): ecs.DescribeTaskDefinitionResponse {
    const taskDefinition = registry.definition(input.taskDefinition ?? '', caller);
    if (!taskDefinition) throw new AwsError('ClientException', 'Unable to describe task definition.');
    return { taskDefinition, tags: [] };
  }

  function ListTaskDefinitions(
    input: ecs.ListTaskDefinitionsRequest,
    caller: Context,
  ): ecs.ListTaskDefinitionsResponse {
    const { familyPrefix, status = 'ACTIVE', maxResults = PAGE_SIZE } = input;
    // Despite its name, familyPrefix is a whole family name in this call.
    const arns = registry
      .definitionsAt(caller)
      .filter((definition) => definition.status === status && (!familyPrefix || definition.family === familyPrefix))
      .map(({ taskDefinitionArn = '' }) => taskDefinitionArn);
    if (input.sort === 'DESC') arns.reverse();
    const { items, next } = pageOf(arns, input.nextToken, maxResults, invalidParameter);
    return { taskDefinitionArns: items, nextToken: next };
  }

  function isRemembered({ at, launched }: Run): boolean {
    const hasExpired = launched.length > 0 && launched.every((task) => tasks.isExpired(task));
    return !hasExpired && world.now < at + TOKEN_LIFE_MS;
  }

  function RunTask(input: ecs.RunTaskRequest, caller: Context): ecs.RunTaskResponse {
    const cluster = registry.activeCluster(input.cluster, caller);
    const token = `${cluster.clusterArn} ${input.clientToken}`;
    const earlier = runs.get(token);
    if (earlier && isRemembered(earlier)) return replay(earlier, input);
    const definition = registry.definition(input.taskDefinition ?? '', caller);
    if (!definition) throw new AwsError('ClientException', 'TaskDefinition not found.');
    checkLaunch(input, definition, cluster);
    const script = tasks.nextScript(definition, input);
    if (script.clientError) throw new AwsError('ClientException', script.clientError);
    const failures = script.failure ? [{ reason: script.failure }] : [];
    const length = script.failure ? 0 : (input.count ?? 1);
    const launched = Array.from({ length }, () => tasks.launch(input, definition, cluster, script));
    const usesToken = launched.length > 0 || !world.follows('refused-launch-keeps-its-token-free');
    if (input.clientToken && usesToken) runs.set(token, { input, at: world.now, launched, failures });
    return { tasks: launched.map(({ data }) => data), failures };
  }

  function DescribeTasks(input: ecs.DescribeTasksRequest, caller: Context): ecs.DescribeTasksResponse {
    const cluster = registry.activeCluster(input.cluster, caller);
    if (!input.tasks?.length) throw invalidParameter('Tasks cannot be empty.');
    if (input.tasks.length > PAGE_SIZE) throw invalidParameter('Tasks cannot be longer than 100.');
    const found: ecs.Task[] = [];
    const failures: ecs.Failure[] = [];
    for (const id of input.tasks) {
      const task = tasks.find(cluster, id);
      if (!task || world.now < task.visibleAt) {
        failures.push({ arn: id.startsWith('arn:') ? id : taskArnOf(cluster, id), reason: 'MISSING' });
      } else found.push(input.include?.includes('TAGS') ? task.data : { ...task.data, tags: [] });
    }
    return { tasks: found, failures };
  }

  function ListTasks(input: ecs.ListTasksRequest, caller: Context): ecs.ListTasksResponse {
    const { clusterArn } = registry.activeCluster(input.cluster, caller);
    const { startedBy, family, launchType, desiredStatus = 'RUNNING', maxResults = PAGE_SIZE } = input;
    if (startedBy && (family || launchType || input.desiredStatus)) {
      throw invalidParameter('When startedBy is specified, it must be the only filter.');
    }
    const arns = tasks.all
      .filter((task) => !tasks.isExpired(task) && (!family || task.definition.family === family))
      .map(({ data }) => data)
      .filter((task) => task.clusterArn === clusterArn && task.desiredStatus === desiredStatus)
      .filter((task) => (!startedBy || task.startedBy === startedBy) && (!launchType || task.launchType === launchType))
      .map(({ taskArn = '' }) => taskArn);
    const { items, next } = pageOf(arns, input.nextToken, maxResults, invalidParameter);
    return { taskArns: items, nextToken: next };
  }

  function StopTask(input: ecs.StopTaskRequest, caller: Context): ecs.StopTaskResponse {
    const task = tasks.find(registry.activeCluster(input.cluster, caller), input.task ?? '');
    if (!task) throw invalidParameter('The referenced task was not found.');
    tasks.stop(task, input.reason ?? 'Task stopped by user');
    return { task: task.data };
  }

  return {
    signingName: 'ecs',
    protocol: 'json',
    operations: {
      DescribeClusters,
      DescribeTaskDefinition,
      ListTaskDefinitions,
      RunTask,
      DescribeTasks,
      ListTasks,
      StopTask,
    },
  };
}

function replay({ input, launched, failures }: Run, again: ecs.RunTaskRequest): ecs.RunTaskResponse {
  if (!isDeepStrictEqual(input, again)) {
    throw new AwsError('ConflictException', 'The RunTask request could not be processed due to conflicts.', {
      fields: { resourceIds: launched.map(({ data }) => data.taskArn) },
    });
  }
  const briefIfStopped = ({ data }: Launched): ecs.Task => {
    const { taskArn, lastStatus, desiredStatus } = data;
    return lastStatus === 'STOPPED' ? { taskArn, lastStatus, desiredStatus } : data;
  };
  return { tasks: launched.map(briefIfStopped), failures };
}
