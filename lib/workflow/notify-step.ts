import { AwsCallError, orRefusal } from '../aws/call-error';
import { describeExecution, latestProgress } from '../aws/executions';
import { publish } from '../aws/topic';
import type { Describe } from '../core/document/view';
import { type ExecutionEnding, endingNotice } from '../core/notices';

/** Whether a fleet was still running when one of its trees ended, and so speaks for it. */
async function isWatchedBy(fleetExecution: string, { stopDate }: ExecutionEnding): Promise<boolean> {
  const fleet = await orRefusal(describeExecution(fleetExecution));
  if (fleet instanceof AwsCallError || (fleet.stopDate && fleet.stopDate.getTime() < (stopDate ?? Infinity)))
    return false;
  return (await latestProgress(fleetExecution))?.rings !== undefined;
}

/** Handles an execution's status event, which also comes for aborts and timeouts, when no state runs. */
export function notifier(describe: Describe): (event: { detail: ExecutionEnding }) => Promise<void> {
  return async ({ detail }) => {
    const progress = await latestProgress(detail.executionArn);
    const isFleetsToTell = progress?.fleetExecution && (await isWatchedBy(progress.fleetExecution, detail));
    const notice = isFleetsToTell ? undefined : endingNotice(describe, detail, progress);
    if (notice) await publish(notice);
    console.info({ execution: detail.executionArn, status: detail.status, notice: notice?.title });
  };
}
