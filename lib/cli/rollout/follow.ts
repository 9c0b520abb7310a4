import { setTimeout as sleep } from 'node:timers/promises';
import type { DescribeExecutionOutput } from '@aws-sdk/client-sfn';
import { AwsCallError } from '../../aws/call-error';
import { describeExecution, isRunning } from '../../aws/executions';
import { executionLink, executionName } from '../../core/arn';
import { FIRST_STATE } from '../../core/deployment';
import { unwrapCause } from '../../core/errors';
import { awaitsApproval, type Progress } from '../../core/progress/progress';
import { duration, SECOND } from '../../core/time';
import { HistoryReader, readHistory, type StepOutput } from '../aws/history';
import { commandLine, type Session } from '../aws/session';
import { EXIT, type ExitCode } from '../exit-codes';
import { interruptible } from '../interrupt';
import { describeEnding, withFailedTask } from '../output/ending';
import { LiveArea } from '../output/live-area';
import { describeEntry, describeProgress } from '../output/progress';
import { barsOf, spansOf } from '../output/rollout-timeline';
import { type Line, narration, print, printJson, styled } from '../output/terminal';
import { drawTimeline } from '../output/timeline';

/** A watch may last for hours, so it tolerates a dropped connection, and a new execution that is not yet found. */
const MAX_FAILED_POLLS = 20;

/** What `--json` prints about one execution. */
export function executionReport(executionArn: string, execution: Partial<DescribeExecutionOutput>): object {
  const { status, startDate, stopDate, error, cause, output } = execution;
  return {
    name: executionName(executionArn),
    executionArn,
    status,
    startedAt: startDate,
    stoppedAt: stopDate,
    error,
    cause: cause && unwrapCause(cause),
    output: output && JSON.parse(output),
    link: executionLink(executionArn),
  };
}

export function howToWatch(session: Session, executionArn: string): string {
  return `To follow it: ${commandLine(session, 'watch', executionName(executionArn))}`;
}

interface ExecutionSeen {
  execution: Partial<DescribeExecutionOutput>;
  progress?: Progress;
}

/** Shows an execution until it ends, or until Ctrl-C, which leaves it running. */
export async function follow(
  session: Session,
  executionArn: string,
  intervalSeconds: number,
  moreJson: object = {},
): Promise<ExitCode> {
  const area = new LiveArea(narration(session.options));
  const sayHowToResume = (): void =>
    print(
      ['', 'Only the watching has stopped; the rollout carries on.', howToWatch(session, executionArn)],
      process.stderr,
    );
  const { execution, progress } = await interruptible((signal) =>
    poll(session, executionArn, area, { intervalSeconds, signal }),
  ).catch((error: unknown) => {
    area.update([], []);
    sayHowToResume();
    throw error;
  });
  area.update([], []);
  if (session.options.json) printJson({ ...executionReport(executionArn, execution), ...moreJson });
  if (isRunning(execution)) {
    sayHowToResume();
    return EXIT.interrupted;
  }

  const startedAt = execution.startDate?.getTime() ?? 0;
  const stoppedAt = execution.stopDate?.getTime() ?? startedAt;
  const spans = progress ? spansOf({ ...progress, tasks: withFailedTask(progress.tasks, execution) }, false) : [];
  const timeline = drawTimeline(barsOf(spans, startedAt, stoppedAt), (stoppedAt - startedAt) / SECOND);
  const ending = describeEnding(execution, duration(stoppedAt - startedAt));
  area.update(['', ...ending, ...(timeline.length > 0 ? ['', ...timeline] : [])], []);
  return execution.status === 'SUCCEEDED' ? EXIT.ok : EXIT.failed;
}

async function poll(
  session: Session,
  executionArn: string,
  area: LiveArea,
  { intervalSeconds, signal }: { intervalSeconds: number; signal: AbortSignal },
): Promise<ExecutionSeen> {
  const history = new HistoryReader(executionArn);
  const seen: ExecutionSeen = { execution: { status: 'RUNNING' } };
  let failedPolls = 0;
  while (!signal.aborted) {
    try {
      // In this order, the history of an execution that has ended is complete.
      const execution = await describeExecution(executionArn);
      const startedAt = execution.startDate?.getTime() ?? 0;
      if (!seen.progress && !isRunning(execution)) {
        const { entries, progress } = await readHistory(executionArn);
        area.update(
          entries.map((entry) => describeEntry(entry, startedAt)),
          [],
        );
        return { execution, progress };
      }
      const steps = await history.next();
      const news = newsIn(steps, seen.progress, startedAt);
      Object.assign(seen, { execution, progress: steps.at(-1)?.progress ?? seen.progress });
      if (isRunning(execution) && steps.length > 0 && awaitsApproval(seen.progress))
        news.push(...howToAnswer(session, executionArn));
      // A served model's clock runs ahead of this machine's.
      const now = Math.max(Date.now(), history.latestAt);
      area.update(news, seen.progress ? describeProgress(seen.progress, startedAt, now) : []);
      if (!isRunning(execution)) break;
      failedPolls = 0;
    } catch (error) {
      const isTransient =
        error instanceof AwsCallError && (error.isTransient || error.code === 'ExecutionDoesNotExist');
      failedPolls += 1;
      if (!isTransient || failedPolls > MAX_FAILED_POLLS) throw error;
      if (failedPolls === 1 && error.isTransient) area.update([styled('yellow', `${error.message} Trying again.`)], []);
    }
    await sleep(intervalSeconds * SECOND, undefined, { signal }).catch(() => undefined);
  }
  return seen;
}

/** A poll that saw no change says the same as the one before. */
function newsIn(steps: readonly StepOutput[], before: Progress | undefined, startedAt: number): Line[] {
  const isPartway = !before && steps[0] !== undefined && steps[0].step !== FIRST_STATE;
  const lines = steps
    .filter(({ progress }, index) => progress.summary !== (steps[index - 1]?.progress ?? before)?.summary)
    .map(({ at, step, progress }, index) =>
      describeEntry({ at: isPartway && index === 0 ? undefined : at, step, summary: progress.summary }, startedAt),
    );
  return isPartway ? [styled('dim', '      ...  "rds-rollout report" has the earlier steps.'), ...lines] : lines;
}

function howToAnswer(session: Session, executionArn: string): Line[] {
  return ['approve', 'reject'].map((verb) =>
    styled('yellow', `           ${commandLine(session, verb, executionName(executionArn))}`),
  );
}
