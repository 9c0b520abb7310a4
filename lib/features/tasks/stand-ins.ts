// An estate file holds no variable's value, yet a rehearsal should aim and refuse a task as a real run would.
import type { TaskDefinition, TaskSpec } from '../../core/tasks/task-spec';
import { aimedContainers } from './aim';
import { hostsHeldBy, rdsEndpointsIn } from './hosts';
import { AIMED, wayIn } from './other-hosts';

const PRODUCTION = 'database.invalid';

/** For each container, harmless values for the variables that lead to a database. Every RDS endpoint counts as production. */
export function standInVariables(spec: TaskSpec, definition: TaskDefinition): Record<string, string>[] {
  if (!spec.hostVariable) return [];
  const values = definition.containers.flatMap(({ environment }) => Object.values(environment));
  const endpoints = Object.fromEntries(values.flatMap(rdsEndpointsIn).map((endpoint) => [endpoint, AIMED]));
  const aimed = aimedContainers({ ...spec, environment: undefined }, definition, { host: AIMED, endpoints });
  return aimed.map(({ environment }, index) =>
    Object.fromEntries(
      Object.entries(environment).flatMap(([name, value]) => {
        const real = definition.containers[index]?.environment[name] ?? value;
        if (name === spec.hostVariable) return [[name, hostsHeldBy(real) ? PRODUCTION : '****']];
        if (wayIn(name, value)) return [[name, 'other.invalid.rds.amazonaws.com']];
        return value === real ? [] : [[name, PRODUCTION]];
      }),
    ),
  );
}
