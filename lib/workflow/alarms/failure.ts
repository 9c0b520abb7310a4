// The cause of AlarmRaised: the alarm's own reason, what has changed so far, and the way back.
import { executionName } from '../../core/arn';
import { RolloutError } from '../../core/errors';
import { totalCounts } from '../../core/fleet-result';
import type { Progress } from '../../core/progress/progress';
import { describeWorkDone } from '../../core/progress/summary';
import { quoteLines, sanitize, truncate } from '../../core/text';
import { type AlarmObservation, isRaised } from './observation';

const REASON_MAX_CHARACTERS = 1000;

export interface AlarmFailure {
  problem: string;
  alarms: readonly AlarmObservation[];
  /** What the operator does next. */
  advice: string;
  /** @default where to find it, if this execution has changed a database */
  wayBack?: string;
}

export const reportWithWayBack = (execution: string): string =>
  `"rds-rollout report ${executionName(execution)}" has the way back.`;

/** The versions, or a fleet's counts, follow in every cause. */
function changesIn(progress: Progress, execution: string, wayBack?: string): string[] {
  if (progress.rings) {
    const { upgraded, running } = totalCounts(progress.rings);
    const where = `"rds-rollout report ${executionName(execution)}" names each tree's execution, whose report has its way back.`;
    return upgraded + running > 0 ? [where] : [];
  }
  const hasChangedDatabase = progress.databases.some(({ status }) => status !== 'unchanged' && status !== 'waiting');
  const done = describeWorkDone(progress);
  const way = wayBack ?? (hasChangedDatabase ? reportWithWayBack(execution) : undefined);
  return [...(done.length > 0 ? [`So far: ${done.join(' ')}`] : []), ...(way ? [way] : [])];
}

export function alarmRaised(
  { problem, alarms, advice, wayBack }: AlarmFailure,
  progress: Progress,
  execution: string,
): RolloutError {
  const reasons = alarms.flatMap((alarm) =>
    alarm.reason && (isRaised(alarm) || alarm.state !== 'OK')
      ? `${alarm.name} says: ${quoteLines(truncate(sanitize(alarm.reason), REASON_MAX_CHARACTERS))}`
      : [],
  );
  const lines = [`${problem} ${advice}`, ...reasons, ...changesIn(progress, execution, wayBack)];
  return new RolloutError('AlarmRaised', lines.join('\n'));
}
