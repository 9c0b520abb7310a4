// Watches upgrades that are in flight.
import { describeDatabases } from '../../aws/rds-databases';
import { describeEvents } from '../../aws/rds-events';
import { type Databases, lookUp, refOf } from '../../core/databases/database';
import { isBelow } from '../../core/databases/versions';
import { type PlannedMaintenance, withMaintenanceEnded } from '../../core/maintenance';
import { upgradedBy } from '../../core/plan/version-step';
import { withUpgradeEnded, withVersions } from '../../core/progress/database-rows';
import { upgradeTimeout } from '../../core/request/defaults';
import { withEnded } from '../../core/sent-changes';
import { formatList, truncate } from '../../core/text';
import { duration, MINUTE, SECOND } from '../../core/time';
import { hasFailed, isRunning } from '../../workflow/rolling/roll';
import type { Step, Waiting } from '../../workflow/step';
import type { OperationProgress, RunningOperation } from './decisions';
import { REMEMBER_SILENT_UPGRADE_MS } from './earlier-upgrades';
import { withGroupsNotDue } from './pending-groups';
import { judge, needsEvents } from './verdict';

/** An upgrade that has got going takes minutes, so for a while it is polled less often. A failed precheck shows sooner. */
const UNLIKELY_TO_END = { fromMs: MINUTE, untilMs: 4 * MINUTE, pollMs: 20 * SECOND };

/** One poll of every upgrade in flight. The journal is read only when one has ended. */
export async function pollUpgrades(step: Step, operations: readonly OperationProgress[]): Promise<OperationProgress[]> {
  const { aws, state } = step;
  const running = operations.filter(isRunning);
  if (running.length === 0) return [...operations];
  // Only the global cluster says whether a secondary is in sync.
  const global = [state.subject.named?.key ?? []].flat().filter((key) => refOf(key).kind === 'global');
  const databases = await describeDatabases(aws, [...running.flatMap(upgradedBy), ...global]);
  const idle = running.flatMap((operation) =>
    lookUp(databases, upgradedBy(operation)).filter((database) => needsEvents(database, operation.version)),
  );
  const since = Math.min(...running.map(({ watch }) => watch.sentAt));
  const events = await describeEvents(
    aws,
    idle.map(({ key }) => key),
    since,
  );
  step.record({ databases: withVersions(step.progress.databases, databases) });

  const polled: OperationProgress[] = [];
  for (const operation of operations) {
    if (!isRunning(operation)) {
      polled.push(operation);
      continue;
    }
    const { version, earlier } = operation;
    const observation = {
      version,
      keys: upgradedBy(operation),
      databases,
      events,
      now: step.now,
      homeRegion: state.place.region,
    };
    const { watch, verdict } = judge(operation.watch, { ...observation, ...earlier });
    if (verdict.is === 'running') {
      polled.push(withDeadline(step, { ...operation, watch }, databases));
      continue;
    }
    const ended: OperationProgress =
      verdict.is === 'failed'
        ? { ...operation, watch, status: 'failed', failure: truncate(verdict.why, 500), isSilent: verdict.isSilent }
        : { ...operation, watch: undefined, groups: undefined, status: 'done' };
    await recordEnd(step, ended, databases);
    polled.push(ended);
  }
  return polled;
}

function withDeadline(step: Step, operation: RunningOperation, databases: Databases): OperationProgress {
  const limitMs = upgradeTimeout(step.state.request);
  if (step.now - operation.watch.progressAt < limitMs) return operation;
  const seen = lookUp(databases, upgradedBy(operation)).map(
    ({ key, status, version }) => `${step.label(key)} is ${status} on ${version}`,
  );
  const failure = `The upgrade of ${step.label(operation.database)} to ${operation.version} has not ended after ${duration(limitMs)}: ${formatList(seen, 4)}.`;
  return { ...operation, status: 'timed-out', failure };
}

/** The change of class that goes with an upgrade, as the result lists it. */
export const resizeIn = ({ database, instanceClass }: OperationProgress, step: Step): PlannedMaintenance => ({
  action: 'resize',
  name: step.label(database),
  to: instanceClass,
});

async function recordEnd(step: Step, operation: OperationProgress, databases: Databases): Promise<void> {
  const keys = upgradedBy(operation);
  const status = operation.status === 'done' ? 'upgraded' : 'failed';
  step.record({ databases: withUpgradeEnded(step.progress.databases, keys, status, step.now) });
  const resized = databases.get(operation.database)?.instanceClass === operation.instanceClass ? 'done' : 'failed';
  if (operation.instanceClass)
    step.record({
      maintenance: withMaintenanceEnded(step.progress.maintenance, resizeIn(operation, step), resized, step.now),
    });
  // An upgrade that may yet begin stays in the journal, so that the next rollout waits for it.
  if (operation.isSilent && step.now - (operation.watch?.sentAt ?? 0) < REMEMBER_SILENT_UPGRADE_MS) return;
  const held = await step.journal();
  const behind = lookUp(databases, keys).filter(({ version }) => isBelow(version, operation.version));
  await held.update({
    sent: withEnded(held.current, ['upgrade'], operation.database),
    pendingGroups: withGroupsNotDue(
      held.current.pendingGroups,
      behind.map(({ key }) => key),
    ),
    lastUpgradeEndedAt: step.now,
  });
}

/** Polls again when the oldest upgrade in flight warrants it, and no later than the nearest deadline. */
export function waitForUpgrades(step: Step, operations: readonly OperationProgress[], laterWaits: number): Waiting {
  const running = operations.filter(isRunning);
  const names = step.label(...running.map(({ database }) => database));
  const what = running.some(({ earlier }) => earlier)
    ? `Waiting for an earlier rollout's upgrade of ${names}`
    : `Upgrading ${names}`;
  const failed = operations.some(hasFailed) ? ' Another upgrade has failed, so nothing more will start.' : '';
  const waitedMs = step.now - Math.min(...running.map(({ watch }) => watch.sentAt));
  const { fromMs, untilMs, pollMs } = UNLIKELY_TO_END;
  return step.again(`${what} to ${running[0]?.version}.${failed}`, {
    waitedMs,
    leftMs: Math.min(...running.map(({ watch }) => watch.progressAt)) + upgradeTimeout(step.state.request) - step.now,
    shortestMs: waitedMs >= fromMs && waitedMs + pollMs <= untilMs ? pollMs : undefined,
    laterWaits,
  });
}
