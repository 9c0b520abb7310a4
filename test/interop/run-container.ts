import { secretArn, synthesizeTask } from '../cdk/bootstrap-container';
import { scratch } from '../files/scratch';
import { run } from '../support/programs';

/** Runs a construct's container as ECS does: its entry point and command, its environment and its secrets. */
export function runContainer(Task, props, { clients, password, env = {} }) {
  const { container, environment, secrets } = synthesizeTask(Task, props);
  const [file, ...args] = [...container.EntryPoint, ...container.Command];
  const values = { [`${secretArn}:username::`]: 'master', [`${secretArn}:password::`]: password };
  const injected = Object.fromEntries(Object.entries(secrets).map(([name, from]) => [name, values[from]]));
  const image = { PATH: `${clients}:/usr/bin:/bin`, HOME: scratch() };
  return run(file, args, { env: { ...image, ...environment, ...injected, ...env } });
}
