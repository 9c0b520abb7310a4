// Runs a launch's container as ECS would: the definition's command, variables and secrets, and the launch's overrides.
import { scratch } from '../../files/scratch';
import { run } from '../../support/programs';
import { binOf } from '../sql-tasks/servers';
import type { Network } from './network';

const byName = (list = [], valueFor = ({ value }) => value) =>
  Object.fromEntries(list.map((entry) => [entry.name, valueFor(entry)]));

/** The command and the variables of a task's only container. `secrets` maps an ARN to the secret's JSON. */
export function containerOf({ definition, data }, secrets) {
  const [container, ...others] = definition.containerDefinitions;
  if (others.length > 0) throw new Error(`${definition.family} has several containers, and only one can be run.`);
  const override = data.overrides?.containerOverrides?.find(({ name }) => name === container.name) ?? {};
  function secretValue({ valueFrom }) {
    const parts = valueFrom.split(':');
    const value = secrets[parts.slice(0, 7).join(':')]?.[parts[7]];
    if (value === undefined)
      throw new Error(`${definition.family} asks for ${valueFrom}, which the test does not have.`);
    return value;
  }
  return {
    name: container.name,
    command: [...(container.entryPoint ?? []), ...(override.command ?? container.command ?? [])],
    variables: {
      ...byName(container.environment),
      ...byName(override.environment),
      ...byName(container.secrets, secretValue),
    },
  };
}

/** The image's place is taken by the psql of its major. The log has both outputs, in the order of writing. */
export async function runToEnd({ command, variables }, network: Network) {
  const image = { PATH: `${binOf('postgresql-18')}:/usr/bin:/bin`, HOME: scratch() };
  const env = { ...image, ...variables, ...network.env };
  const { code, stdout } = await run('/bin/sh', ['-c', 'exec "$@" 2>&1', 'container', ...command], { env });
  return { exitCode: code, log: stdout.split('\n').filter(Boolean) };
}
