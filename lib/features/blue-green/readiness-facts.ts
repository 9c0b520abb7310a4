import type { Aws } from '../../aws/clients';
import { latestPoints } from '../../aws/metrics';
import { describeDatabases } from '../../aws/rds-databases';
import {
  type BlueGreenDeployment,
  type BlueGreenPlan,
  greenKeysOf,
  productionKeysOf,
} from '../../core/databases/blue-green';
import { RolloutError } from '../../core/errors';
import { lagTimeout, upgradeTimeout } from '../../core/request/defaults';
import { duration, MINUTE } from '../../core/time';
import type { Step, Waiting } from '../../workflow/step';
import type { Observation, Obstacle } from './green';
import { lagLimitsOf, obstacleInLag } from './lag';

/** RDS takes a quarter of an hour or more to make green. */
const EARLIEST_MS = 5 * MINUTE;

export const REPAIR_OR_DELETE =
  'Remove the cause, and start again. If green cannot be repaired, first delete green with `rds-rollout cleanup`.';

/** A deployment, with blue and green. Their databases are read only once RDS has done its part. */
export async function observe(aws: Aws, plan: BlueGreenPlan, deployment: BlueGreenDeployment): Promise<Observation> {
  const keys = deployment.status === 'PROVISIONING' ? [] : [...productionKeysOf(plan), ...greenKeysOf(deployment)];
  return { deployment, databases: await describeDatabases(aws, keys) };
}

export function greenFailure(reason: string, ...sentences: string[]): RolloutError {
  const what = `Green cannot be switched to: ${reason.replace(/\.$/, '')}. Production is still on blue.`;
  return new RolloutError('BlueGreenFailed', [what, ...sentences].join(' '));
}

/** Waits for an obstacle that may clear, and fails on one that will not, or has not in time. */
export function waitOut(step: Step, { reason, isFinal }: Obstacle, isProvisioning = false): Waiting {
  if (isFinal) throw greenFailure(reason, REPAIR_OR_DELETE);
  const limitMs = upgradeTimeout(step.state.request);
  const pace = { laterWaits: 2, earliestMs: isProvisioning ? EARLIEST_MS : 0 };
  const wait = step.waitUpTo('green', limitMs, `Waiting for green: ${reason}.`, pace);
  if (wait) return wait;
  throw greenFailure(`after ${duration(limitMs)}, ${reason}`);
}

/** Undefined once green has caught up. That can take as long as making it did, so by default it gets the same time. */
export async function waitForLag(
  step: Step,
  plan: BlueGreenPlan,
  observation: Observation,
): Promise<Waiting | undefined> {
  const { request, place } = step.state;
  const limits = lagLimitsOf(plan, observation, request.maxReplicaLagSeconds);
  const obstacle = obstacleInLag(limits, await latestPoints(step.aws, place.region, limits), step.now);
  if (!obstacle) return undefined;
  const limitMs = request.replicaLagTimeoutMinutes ? lagTimeout(request) : upgradeTimeout(request);
  const wait = step.waitUpTo('lag', limitMs, `Waiting for green to catch up: ${obstacle.reason}.`, { laterWaits: 1 });
  if (wait) return wait;
  throw new RolloutError(
    'ReplicaLagging',
    `Green has not caught up after ${duration(limitMs)}: ${obstacle.reason}. There was no switchover.`,
  );
}
