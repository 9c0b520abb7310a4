// The messages that tell people of an outage in time.
import { executionName } from './arn';
import { utc } from './document/view';
import { goalOf, type Notice, noticeOf, subjectOf } from './notices';
import type { Outage } from './outage';
import type { Progress } from './progress/progress';
import { iso } from './time';

export function scheduledNotice(progress: Progress, execution: string, opensAt: string): Notice {
  const lines = [
    `The rollout waits for its window, which opens at ${utc(opensAt)}. No database goes down before then.`,
    ...goalOf(progress),
    `To call it off: rds-rollout stop ${executionName(execution)}`,
  ];
  return noticeOf('scheduled', progress, execution, `Rollout scheduled: ${subjectOf(progress)}`, lines.join('\n'));
}

/** @param change As in "upgrade shop". */
export function goingDownNotice(progress: Progress, execution: string, change: string): Notice {
  const lines = [`The rollout is about to ${change}, which takes the writer down.`, ...goalOf(progress)];
  const title = `Writer going down: ${subjectOf(progress)}`;
  return noticeOf('writer-going-down', progress, execution, title, lines.join('\n'));
}

export function writerBackNotice(progress: Progress, execution: string, { change, downAt }: Outage): Notice {
  const body =
    downAt === undefined
      ? `RDS did not take the call to ${change}, so the writer has not gone down.`
      : `The writer serves again. The call to ${change} was sent at ${utc(iso(downAt))}. The rollout's last message says whether the change worked.`;
  const title = `Writer ${downAt === undefined ? 'still serving' : 'back'}: ${subjectOf(progress)}`;
  return noticeOf('writer-back', progress, execution, title, body);
}
