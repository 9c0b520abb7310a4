import { describeDatabases } from '../../aws/rds-databases';
import { describeEvents, readUpgradeLog } from '../../aws/rds-events';
import { type Databases, keyOf, refOf } from '../../core/databases/database';
import { isBelow } from '../../core/databases/versions';
import { RolloutError } from '../../core/errors';
import { logExcerpt } from '../../core/log-excerpt';
import { upgradedBy } from '../../core/plan/version-step';
import { truncate } from '../../core/text';
import { hasFailed } from '../../workflow/rolling/roll';
import type { Step } from '../../workflow/step';
import type { OperationProgress } from './decisions';
import { eventsSince, isFailureEvent } from './verdict';

/** More failures than this are named without their events and logs. */
const FAILURES_IN_DETAIL = 3;

/** The error for upgrades of which some have failed, with what RDS said about them. */
export async function upgradeFailure(step: Step, operations: readonly OperationProgress[]): Promise<RolloutError> {
  const failed = operations.filter(hasFailed);
  const details = await Promise.all(
    failed.slice(0, FAILURES_IN_DETAIL).map((operation) => whatRdsSaid(step, operation)),
  );
  const lines = failed.flatMap(({ failure = '' }, index) => [failure, ...(details[index] ?? [])]);
  if (failed.every(({ status }) => status === 'timed-out')) {
    const advice =
      'RDS cannot cancel an upgrade that has begun. Start the same request again to go on waiting, with a higher upgradeTimeoutMinutes if need be.';
    return new RolloutError('UpgradeTimedOut', [...lines, advice].join('\n'));
  }
  return new RolloutError('UpgradeFailed', [...lines, adviceOn(step, failed).join(' ')].join('\n'));
}

function adviceOn(step: Step, failed: readonly OperationProgress[]): string[] {
  const isBehind = (key: string, version: string): boolean =>
    isBelow(step.progress.databases.find((row) => keyOf(row) === key)?.to ?? version, version);
  const leftBehind = failed.flatMap(({ database, alsoChanges, version }) =>
    isBehind(database, version) || refOf(database).kind !== 'instance'
      ? []
      : alsoChanges.filter((key) => isBehind(key, version)),
  );
  const advice = ['Nothing more was started.'];
  if (leftBehind.length > 0)
    advice.push(`RDS upgraded the source without ${step.label(...leftBehind)}, which must be recreated.`);
  if (failed.some(({ isSilent }) => isSilent))
    advice.push(
      'RDS took the call, so the upgrade may yet begin. The next rollout on this database waits for it first.',
    );
  return [...advice, 'Remove the cause, then start the same request again: it does only what is left.'];
}

/** Failing to fetch the events or the log must not hide the failure itself. */
async function whatRdsSaid(step: Step, operation: OperationProgress): Promise<string[]> {
  const { watch, status } = operation;
  if (!watch) return [];
  const keys = upgradedBy(operation);
  const events = eventsSince(watch, keys, await describeEvents(step.aws, keys, watch.sentAt).catch(() => []));
  const telling = events.filter((event, index) => isFailureEvent(event) || index >= events.length - 3).slice(-5);
  const lines = telling.map(
    ({ database, message }) => `RDS said of ${step.label(database)}: ${truncate(message, 1000)}`,
  );
  if (status === 'timed-out') return lines;

  const own = await describeDatabases(step.aws, keys).catch(() => new Map() as Databases);
  const writers = [...own.values()].map(({ writer }) => writer);
  const instance = [operation.database, ...writers, ...keys].find((key) => key && refOf(key).kind === 'instance');
  const log = instance && (await readUpgradeLog(step.aws, instance, watch.sentAt).catch(() => undefined));
  return log ? [...lines, `From ${log.name}:`, logExcerpt(log.lines)] : lines;
}
