import { describeDeploymentEvents } from '../../aws/blue-green';
import type { Aws } from '../../aws/clients';
import { latestPoints } from '../../aws/metrics';
import { describeDatabases } from '../../aws/rds-databases';
import { describeEvents } from '../../aws/rds-events';
import { describeProxies } from '../../aws/rds-proxies';
import {
  type BlueGreenDeployment,
  type BlueGreenPlan,
  greenKeysOf,
  keyOfMember,
  productionKeysOf,
} from '../../core/databases/blue-green';
import { type Database, type DatabaseKey, lookUp } from '../../core/databases/database';
import { RolloutError } from '../../core/errors';
import { lagTimeout, upgradeTimeout } from '../../core/request/defaults';
import { duration, HOUR, iso, MINUTE } from '../../core/time';
import type { Step, Waiting } from '../../workflow/step';
import { type Observation, type Obstacle, obstacleInEvents, twinsOf } from './green';
import { describeLag, lagLimitsOf, metricsFor, obstacleInLag } from './lag';
import { obstacleInProxies, PROXY_PATIENCE_MS } from './proxies';
import { obstacleInReaders } from './settings';

/** RDS takes a quarter of an hour or more to make green. */
const EARLIEST_MS = 5 * MINUTE;
/** How long auto scaling gets to remove the readers that it has added. */
const SCALE_IN_MS = HOUR;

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
export function waitOut(step: Step, { reason, isFinal, fix }: Obstacle, isProvisioning = false): Waiting {
  if (isFinal) throw greenFailure(reason, fix ?? REPAIR_OR_DELETE);
  const limitMs = upgradeTimeout(step.state.request);
  const pace = { laterWaits: 2, earliestMs: isProvisioning ? EARLIEST_MS : 0 };
  const wait = step.waitUpTo('green', limitMs, `Waiting for green: ${reason}.`, pace);
  if (wait) return wait;
  throw greenFailure(`after ${duration(limitMs)}, ${reason}`, ...(fix ? [fix] : []));
}

/** What RDS has said since the deployment was made, of itself and of these databases, oldest first. */
async function messagesOn(
  aws: Aws,
  { id, createdAt = 0 }: BlueGreenDeployment,
  keys: readonly (DatabaseKey | undefined)[],
): Promise<string[]> {
  const events = await describeDeploymentEvents(aws, id, createdAt);
  // One call for each database, since a call for several reads the whole region's events.
  for (const key of keys) if (key) events.push(...(await describeEvents(aws, [key], createdAt)));
  return events.sort((a, b) => a.at - b.at).map(({ message }) => message);
}

/** The sentences in which RDS's events give the reason why green was not made, or not upgraded. */
export async function reasonsInEvents(aws: Aws, deployment: BlueGreenDeployment): Promise<string[]> {
  const messages = await messagesOn(aws, deployment, [keyOfMember(deployment.target)]);
  const reasons = messages.filter((message) => /fail|cannot|can't|unable|incompatible|invalid/i.test(message));
  return [...new Set(reasons)].slice(-3).map((message) => `RDS says: ${message.replace(/\.?$/, '.')}`);
}

/**
 * Undefined once nothing is in green's way, and it has caught up.
 *
 * @param obstacle What the descriptions alone show to be in the way.
 */
export async function waitUntilReady(
  step: Step,
  plan: BlueGreenPlan,
  observation: Observation,
  obstacle: Obstacle | undefined,
): Promise<Waiting | undefined> {
  const { deployment, databases } = observation;
  if (obstacle?.isFinal && !obstacle.fix)
    throw greenFailure(obstacle.reason, ...(await reasonsInEvents(step.aws, deployment)), REPAIR_OR_DELETE);
  if (obstacle) return waitOut(step, obstacle, deployment.status === 'PROVISIONING');
  if (plan.replication === 'logical') {
    const green = keyOfMember(deployment.target);
    const keys = [plan.members[0].key, green, green && databases.get(green)?.writer];
    const degraded = obstacleInEvents(await messagesOn(step.aws, deployment, keys));
    if (degraded) return waitOut(step, degraded);
  }
  return waitForLag(step, plan, observation);
}

/** Undefined once green has caught up. That can take as long as making it did, so by default it gets the same time. */
async function waitForLag(step: Step, plan: BlueGreenPlan, observation: Observation): Promise<Waiting | undefined> {
  const { request, place } = step.state;
  const limits = lagLimitsOf(plan, observation, request);
  const points = await latestPoints(step.aws, place.region, metricsFor(limits));
  const obstacle = obstacleInLag(limits, points, step.now);
  if (!obstacle) {
    const [[twin], [limit], [point]] = [twinsOf(plan, observation), limits, points];
    if (twin && limit && point) noteCaughtUp(step, twin.green, describeLag(limit, point.value));
    return undefined;
  }
  const limitMs = request.replicaLagTimeoutMinutes ? lagTimeout(request) : upgradeTimeout(request);
  const wait = step.waitUpTo('lag', limitMs, `Waiting for green to catch up: ${obstacle.reason}.`, { laterWaits: 1 });
  if (wait) return wait;
  const sentences = [
    `Green has not caught up after ${duration(limitMs)}: ${obstacle.reason}. There was no switchover.`,
  ];
  throw new RolloutError('ReplicaLagging', sentences.concat(obstacle.fix ?? []).join(' '));
}

function noteCaughtUp(step: Step, { id, endpoints: [endpoint = id], resourceId }: Database, lag: string): void {
  const { blueGreen } = step.progress;
  const green = { id, endpoint, resourceId, lag, seenAt: iso(step.now) };
  step.record({ blueGreen: blueGreen && { ...blueGreen, green } });
}

/**
 * Undefined once production's side allows the switchover: its proxies reach it, and green has as many readers.
 * Both can change at any time, so they are checked only now.
 */
export async function waitForProduction(
  step: Step,
  plan: BlueGreenPlan,
  observation: Observation,
): Promise<Waiting | undefined> {
  const blue = lookUp(observation.databases, productionKeysOf(plan));
  const obstacle = obstacleInReaders(plan, observation);
  const found = obstacle ?? obstacleInProxies(await describeProxies(step.aws, blue));
  if (!found) return undefined;
  const patienceMs = obstacle ? SCALE_IN_MS : PROXY_PATIENCE_MS;
  const wait = step.waitUpTo(obstacle ? 'readers' : 'proxies', patienceMs, `Waiting to switch over: ${found.reason}.`);
  if (wait) return wait;
  throw greenFailure(`after ${duration(patienceMs)}, ${found.reason}`, found.fix);
}
