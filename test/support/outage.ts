import { ECS, taskDefinition } from './estates';

export const PAUSE = { name: 'pause', taskDefinition: 'pause:1', when: 'before-outage' };
export const RESUME = { name: 'resume', taskDefinition: 'resume:1', when: 'after-outage' };
export const AROUND_OUTAGE = { ecs: ECS, tasks: [PAUSE, RESUME] };

/** Adds the task definitions of those tasks to an estate, and by default makes each run brief. */
export function withOutageTasks<Estate extends Record<string, unknown>>(estate: Estate, more: string[] = []): Estate {
  const { taskDefinitions = [], simulate } = estate as { taskDefinitions?: unknown[]; simulate?: { tasks?: object } };
  const added = ['pause:1', 'resume:1', ...more].map((name) => taskDefinition(name));
  const tasks = { pause: [{ seconds: 12 }], resume: [{ seconds: 12 }], ...simulate?.tasks };
  return { ...estate, taskDefinitions: [...taskDefinitions, ...added], simulate: { ...simulate, tasks } };
}
