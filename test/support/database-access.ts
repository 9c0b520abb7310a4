// Deployments with databaseAccess, and the launches of built-in scripts that a stage has seen.
import { SWITCHES } from '../../lib/cdk/config';
import { ACCOUNT, REGION } from './estates';
import { ALLOW_ALL, templateOf } from './synth';

export const secretOf = (id, region = REGION, account = ACCOUNT) =>
  `arn:aws:secretsmanager:${region}:${account}:secret:${id}-master-Ab12Cd`;

export const accessTo = (id, region = REGION, account = ACCOUNT) => ({
  [id]: { secretArn: secretOf(id, region, account), subnets: ['subnet-0a', 'subnet-0b'], securityGroups: ['sg-0a'] },
});

const EVERYTHING = { ...ALLOW_ALL, ...Object.fromEntries(SWITCHES.map((name) => [name, true])) };
const templates = new Map();

/** Stage options for a deployment that allows everything, and whose scripts reach these databases. */
export function withAccess(...ids) {
  const databaseAccess = Object.assign({}, ...ids.map((id) => accessTo(id)));
  if (!templates.has(ids.join())) templates.set(ids.join(), templateOf({ ...EVERYTHING, databaseAccess }));
  return { template: templates.get(ids.join()) };
}

/** The variables that a launch, or a task, overrides. */
export const variablesOf = ({ overrides }) =>
  Object.fromEntries((overrides?.containerOverrides?.[0]?.environment ?? []).map(({ name, value }) => [name, value]));

/** Scripts, tasks and changes to databases, in order. A script reads `analyze on green`. */
export function story(stage) {
  return stage.model.calls.flatMap(({ action, input, error }) => {
    if (error) return [];
    if (action !== 'ecs:RunTask') {
      if (action.startsWith('rds:Modify') && input.EngineVersion) return [`upgrade to ${input.EngineVersion}`];
      return /^rds:(Switchover|Restore|CreateBlueGreen)/.exec(action)?.[1].toLowerCase() ?? [];
    }
    const { ROLLOUT_SCRIPT: script, ROLLOUT_STAGE: time, PGHOST, MYSQL_HOST } = variablesOf(input);
    if (!script) return [`task ${input.taskDefinition.split('/').at(-1)}`];
    const [name] = (PGHOST ?? MYSQL_HOST).split('.');
    const server = name.includes('-green-') ? 'green' : name.startsWith('rds-rollout-trial-') ? 'the copy' : name;
    return [`${script} on ${server}${time && time !== 'before-upgrade' ? ` ${time}` : ''}`];
  });
}
