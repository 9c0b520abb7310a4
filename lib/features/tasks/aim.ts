// Aims a task at green, or at a trial's copy, by overriding every variable through which it would find production.
import type { Finding } from '../../core/errors';
import type { TaskAim } from '../../core/tasks/aim';
import {
  type ContainerDefinition,
  type ContainerOverrides,
  initContainers,
  overridesOf,
  type TaskDefinition,
  type TaskSpec,
  workContainers,
} from '../../core/tasks/task-spec';
import { formatList } from '../../core/text';
import { hostsHeldBy, isAmbiguous, namesHost, type Replacements, replaceHosts } from './hosts';
import { AIMED, otherWaysOf } from './other-hosts';
import { isNamedLikeHost } from './setting-names';

/** The ready-made check of queries compares production with the upgraded server, so it alone keeps a way to production. */
const SOURCE_HOST = 'ROLLOUT_SOURCE_HOST';

/** Each container as it would be launched, with the request's own overrides, and with only the variables to be aimed. */
function asLaunched(spec: TaskSpec, definition: TaskDefinition): ContainerDefinition[] {
  const [work] = workContainers(spec, definition);
  return definition.containers.map((container) => {
    const own = container.name === work ? spec : undefined;
    const all = { ...container.environment, ...own?.environment };
    const { [SOURCE_HOST]: _, ...withoutSource } = all;
    const environment = container.name === 'check-queries' ? withoutSource : all;
    return { ...container, command: own?.command ?? container.command, environment };
  });
}

/** Production is its own endpoints, and whatever the `hostVariable` holds: in any container, and before any override. */
function replacementsFor(spec: TaskSpec, definition: TaskDefinition, { host, endpoints }: TaskAim): Replacements {
  const held = [...definition.containers, ...asLaunched(spec, definition)].flatMap(({ isLogRouter, environment }) => {
    const value = isLogRouter || !spec.hostVariable ? undefined : environment[spec.hostVariable];
    return (value && hostsHeldBy(value)) || [];
  });
  return new Map([...held.map((name) => [name, host] as const), ...Object.entries(endpoints)]);
}

/** The variables of one container that lead to production, changed to lead to green or the copy. */
function aimedVariables(
  { environment, isLogRouter }: ContainerDefinition,
  hostVariable: string | undefined,
  replacements: Replacements,
): Record<string, string> {
  const aimed = Object.entries(environment).map(([name, value]): [string, string] => {
    const isHost = !isLogRouter && (name === hostVariable || isNamedLikeHost(name));
    const [bare = ''] = (isHost && hostsHeldBy(value)) || [];
    const standIn = isAmbiguous(bare) ? replacements.get(bare) : undefined;
    return [name, standIn === undefined ? replaceHosts(value, replacements) : value.replace(/^[^:]+/, standIn)];
  });
  return Object.fromEntries(aimed.filter(([name, value]) => value !== environment[name]));
}

/** Why a task is bound to reach production. No consent answers these. */
export function* aimFindings(spec: TaskSpec, definition: TaskDefinition, aim: TaskAim): Generator<Finding> {
  const { name: task, hostVariable: variable } = spec;
  if (!variable) {
    yield {
      problem: `Task ${task} is to run on green, but has no hostVariable, so it would reach production.`,
      fix: 'Set hostVariable to the variable through which it finds the database, or set when to "after-upgrade".',
    };
    return;
  }
  const work = workContainers(spec, definition);
  const production = [...replacementsFor(spec, definition, aim).keys()];
  for (const container of asLaunched(spec, definition)) {
    const { name, secretVariables, environment, entryPoint = [], command } = container;
    if (container.isLogRouter && !work.includes(name)) continue;
    const value = environment[variable];
    const where = `${variable}, the hostVariable of task ${task},`;
    if (secretVariables.includes(variable)) {
      yield {
        problem: `${where} comes from a secret in container ${name}, which cannot be overridden, so the task would reach production.`,
        fix: 'Give the container the host in a plain environment variable, and name that.',
      };
    } else if (value === undefined && work.includes(name)) {
      yield {
        problem: `${where} is not in the environment of container ${name}.`,
        fix: 'Name the variable through which it finds the database, or set container to the one that does the work.',
      };
    } else if (value !== undefined && !hostsHeldBy(value)) {
      yield {
        problem: `${where} is neither a host name nor a longer value whose hosts are all RDS endpoints, so the task could reach production.`,
        fix: "Put the database's own endpoint in it, or only a host name.",
      };
    }
    const named = production.find((host) => namesHost([...entryPoint, ...command].join(' '), host));
    if (named) {
      yield {
        problem: `The command of container ${name} in task ${task} names ${named}, which is production.`,
        fix: `Have it read ${variable} instead.`,
      };
    }
  }
}

/** A container as it would be launched, with `AIMED` wherever green or the copy would stand. */
export function aimedContainers(spec: TaskSpec, definition: TaskDefinition, aim: TaskAim): ContainerDefinition[] {
  const replacements = new Map([...replacementsFor(spec, definition, aim).keys()].map((host) => [host, AIMED]));
  const inWords = (words: string[] = []): string[] => [replaceHosts(words.join(' '), replacements)];
  return asLaunched(spec, definition).map((container) => ({
    ...container,
    environment: { ...container.environment, ...aimedVariables(container, spec.hostVariable, replacements) },
    entryPoint: inWords(container.entryPoint),
    command: inWords(container.command),
  }));
}

/** Why a task cannot be shown to reach only green or the copy. Accepting `other-hosts` answers these. */
export function* otherHostFindings(spec: TaskSpec, definition: TaskDefinition, aim: TaskAim): Generator<Finding> {
  const { name: task, hostVariable: variable } = spec;
  if (!variable) return;
  for (const container of aimedContainers(spec, definition, aim).filter(({ isLogRouter }) => !isLogRouter)) {
    const { name, environment, secretVariables } = container;
    const isAimed = Object.values(environment).some((value) => value.includes(AIMED));
    const isUnaimedInit = initContainers(definition).includes(name) && !isAimed && !(variable in environment);
    const ways = [
      ...otherWaysOf({ ...container, secretVariables: secretVariables.filter((secret) => secret !== variable) }),
      ...(isUnaimedInit ? [`it is an init container with no ${variable}`] : []),
    ];
    if (ways.length === 0) continue;
    yield {
      problem: `Container ${name} of task ${task} could still reach production: ${formatList(ways, 8)}.`,
      fix: `Have it find the database only through ${variable}. If it cannot reach production in these ways, add "other-hosts" to accept.`,
    };
  }
}

/** What a launch overrides: the request's own, what the workflow tells the task, and its aim. */
export function containerOverrides(
  spec: TaskSpec,
  definition: TaskDefinition,
  { variables, aim }: { variables?: Record<string, string>; aim?: TaskAim },
): ContainerOverrides[] {
  const work = workContainers(spec, definition);
  const replacements = aim && replacementsFor(spec, definition, aim);
  return asLaunched(spec, definition).flatMap((container) => {
    const { name } = container;
    const own = name === work[0] ? spec : undefined;
    const environment = {
      ...own?.environment,
      ...(work.includes(name) && variables),
      ...(replacements && aimedVariables(container, spec.hostVariable, replacements)),
    };
    const overrides = overridesOf({ ...spec, command: own?.command, environment });
    return overrides ? [{ name, ...overrides }] : [];
  });
}
