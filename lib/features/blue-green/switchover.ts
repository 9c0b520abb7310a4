import {
  type BlueGreenDeployment,
  type BlueGreenMember,
  type BlueGreenPlan,
  statusesIn,
} from '../../core/databases/blue-green';
import { type Database, type DatabaseKey, type Databases, lookUp, refOf } from '../../core/databases/database';
import { isBelow } from '../../core/databases/versions';
import { type Attempt, type BlueGreenRecord, isSameAttempt } from '../../core/journal';

export interface DeploymentEvent {
  at: number;
  message: string;
}

export type SwitchoverVerdict = 'not-begun' | 'in-progress' | 'rolled-back' | 'ended';

/**
 * What became of a switchover that was asked for. `ended` may mean that only some databases switched.
 *
 * @param events The deployment's events since the call.
 * @param call `hadFailedRows` if SWITCHOVER_FAILED showed before the call, so that it says nothing of this one.
 */
export function judgeSwitchover(
  deployment: BlueGreenDeployment,
  events: readonly DeploymentEvent[],
  call: { hadFailedRows?: boolean; wasSeenInProgress?: boolean },
): SwitchoverVerdict {
  const statuses = statusesIn(deployment);
  if (statuses.includes('SWITCHOVER_IN_PROGRESS')) return 'in-progress';
  if (statuses.includes('SWITCHOVER_COMPLETED')) return 'ended';
  const isCanceled = events.some(({ message }) => /switchover.*cancel/i.test(message));
  const hasNewFailure = statuses.includes('SWITCHOVER_FAILED') && !call.hadFailedRows;
  return isCanceled || hasNewFailure || call.wasSeenInProgress ? 'rolled-back' : 'not-begun';
}

/**
 * Whether an attempt is someone's decision to try again after a rollback: a redrive, or a start that followed the report.
 *
 * @param waitingSince When its execution first waited for the lock, a window or an approval.
 */
export function isRetry({ switchover }: BlueGreenRecord, attempt: Attempt, waitingSince = Infinity): boolean {
  const report = switchover?.rollbackReportedBy;
  if (!report || isSameAttempt(report, attempt)) return false;
  return report.execution === attempt.execution || waitingSince >= report.at;
}

/** By RDS's own events, from its last start to its completion. */
export function switchoverSeconds(events: readonly DeploymentEvent[]): number | undefined {
  const [started, completed] = [/^switchover (from .+ )?started/i, /switchover completed/i].map((pattern) =>
    events.findLast(({ message }) => pattern.test(message)),
  );
  return started && completed && Math.round((completed.at - started.at) / 1000);
}

/**
 * The production names that have not passed to green: blue still has them, or was renamed and nothing took its place.
 *
 * @param survivors Those of blue's instances that still exist, under any name.
 */
export function stayedOnBlue(
  { members }: BlueGreenPlan,
  databases: Databases,
  survivors: readonly Database[] = [],
): DatabaseKey[] {
  const isStillBlue = ({ key, blueResourceId }: BlueGreenMember): boolean =>
    (databases.has(key) ? lookUp(databases, [key]) : survivors).some(({ resourceId }) => resourceId === blueResourceId);
  return members.filter(isStillBlue).map(({ key }) => key);
}

/** Whether green has the primary's name. A database that was restored or recreated under it is neither blue nor green. */
export function isGreenServing({ plan, wasPartial, verified }: BlueGreenRecord, databases: Databases): boolean {
  const [primary] = plan.members;
  const wasSeen = Boolean(primary.greenResourceId ?? wasPartial ?? verified);
  return wasSeen && whyNotSwitched([primary], plan.to, databases).length === 0;
}

/** Why the members' production names are not proved to be the new databases. Names move, so this goes by resource id. */
export function whyNotSwitched(members: readonly BlueGreenMember[], to: string, databases: Databases): string[] {
  return members.flatMap(({ key, blueResourceId, greenResourceId }) => {
    const found = databases.get(key);
    const { id } = refOf(key);
    if (!found) return `no database has the name ${id}`;
    if (found.resourceId === blueResourceId) return `${id} is still the old database, on ${found.version}`;
    if (found.resourceId !== (greenResourceId ?? found.resourceId))
      return `${id} is ${found.resourceId}, and green was ${greenResourceId}`;
    return isBelow(found.version, to) ? `${id} is on ${found.version}` : [];
  });
}
