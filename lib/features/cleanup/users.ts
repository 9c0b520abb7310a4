// Whether a rollout may be using a leftover. Only the deployment that made the leftover can say that none is.
import { DAY } from '../../core/databases/support';
import type { Leftover } from './leftovers';

/** What the deployments that could be found have said of their rollouts. */
export interface Rollouts {
  /** Why there is no answer, if no deployment was found. */
  whyUnknown?: string;
  /** `databases` is absent for a rollout that has not read its request yet. */
  running: { name: string; databases?: string[] }[];
  /** The executions that leftovers are tagged with, and that none of those deployments has. */
  foreign: string[];
}

/** Step Functions forgets an execution 90 days after it has ended. */
const EXECUTIONS_KEPT_MS = 90 * DAY;

const HOW_TO_ASK =
  'Name its deployment with --stack or --deployment-region. From another account, use the credentials of the ' +
  "deployment's with --role-arn. If that deployment is gone, pass --without-deployment.";

/** No rollout reads a final snapshot, a snapshot of a trial's copy, or a deployment whose databases are gone. */
const isOfUseToRollouts = ({ kind, execution }: Leftover): boolean =>
  kind === 'snapshot' ? execution !== undefined : kind !== 'deployment';

/** Why a leftover may be in use. With `isDeploymentGone`, the user has answered for a deployment that cannot be asked. */
export function usersOf(leftover: Leftover, rollouts: Rollouts, now: number, isDeploymentGone = false): string[] {
  const { kind, name, of, execution = '', createdAt } = leftover;
  // A rollout of production has no use for a trial's copy, but it may adopt a green or a snapshot.
  const database = kind === 'trial-copy' ? name : of;
  const users = rollouts.running
    .filter((rollout) => rollout.name === execution || (rollout.databases?.includes(database) ?? true))
    .map((rollout) => `The rollout ${rollout.name} is running, and may need it.`);
  if (users.length > 0 || isDeploymentGone || !isOfUseToRollouts(leftover)) return users;
  if (rollouts.whyUnknown) return [`${rollouts.whyUnknown}, so a rollout may be using it. ${HOW_TO_ASK}`];
  const isRecent = createdAt !== undefined && now - createdAt < EXECUTIONS_KEPT_MS;
  return isRecent && rollouts.foreign.includes(execution)
    ? [`It was made by ${execution} of another deployment, which may be using it. ${HOW_TO_ASK}`]
    : [];
}
