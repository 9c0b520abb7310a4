import { setTimeout as sleep } from 'node:timers/promises';
import type { DescribeExecutionOutput } from '@aws-sdk/client-sfn';
import { AwsCallError } from '../../aws/call-error';
import { describeExecution, isRunning } from '../../aws/executions';
import { executionLink, executionName } from '../../core/arn';
import { FIRST_STATE } from '../../core/deployment';
import { drawTimeline } from '../../core/document/timeline';
import { rolloutAt } from '../../core/document/view';
import { unwrapCause } from '../../core/errors';
import { awaitsApproval, type Progress } from '../../core/progress/progress';
import { duration, SECOND } from '../../core/time';
import { type HistoryEntry, HistoryReader, readHistory, type StepOutput } from '../aws/history';
import { commandLine, type Session } from '../aws/session';
import { EXIT, type ExitCode } from '../exit-codes';
import { interruptible } from '../interrupt';
import { describeEnding } from '../output/ending';
import { LiveArea } from '../output/live-area';
import { describeEntry, describeProgress, newsAmong } from '../output/progress';
import { barsOf, spansOf } from '../output/rollout-timeline';
import { type Line, narration, print, printJson, styled } from '../output/terminal';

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
  const rollout = rolloutAt(execution, progress);
  const spans = rollout ? spansOf(rollout, false) : [];
  const timeline = drawTimeline(barsOf(spans, startedAt, stoppedAt), (stoppedAt - startedAt) / SECOND);
  const ending = describeEnding(execution, progress, duration(stoppedAt - startedAt));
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
  let lastShown: string | undefined;
  while (!signal.aborted) {
    try {
      // In this order, the history of an execution that has ended is complete.
      const execution = await describeExecution(executionArn);
      const startedAt = execution.startDate?.getTime() ?? 0;
      if (!seen.progress && !isRunning(execution)) {
        const { entries, progress } = await readHistory(executionArn);
        area.update(
          newsAmong(entries).map((entry) => describeEntry(entry, startedAt)),
          [],
        );
        return { execution, progress };
      }
      const steps = await history.next();
      const entries = newsAmong(steps.map(entryOf), lastShown);
      const isPartway = !seen.progress && steps[0] !== undefined && steps[0].step !== FIRST_STATE;
      const news = describeNews(entries, isPartway ? executionArn : undefined, startedAt);
      lastShown = entries.at(-1)?.summary ?? lastShown;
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

const entryOf = ({ at, step, progress: { summary, isRoutine } }: StepOutput): HistoryEntry => ({
  at,
  step,
  summary,
  isRoutine,
});

/** @param joinedPartway The execution's ARN, if its earlier steps were not read. */
function describeNews(entries: readonly HistoryEntry[], joinedPartway: string | undefined, startedAt: number): Line[] {
  if (!joinedPartway) return entries.map((entry) => describeEntry(entry, startedAt));
  return [
    styled('dim', `      ...  "rds-rollout report ${executionName(joinedPartway)}" has the earlier steps.`),
    ...entries.map((entry, index) => describeEntry(index === 0 ? { ...entry, at: undefined } : entry, startedAt)),
  ];
}

function howToAnswer(session: Session, executionArn: string): Line[] {
  return ['approve', 'reject'].map((verb) =>
    styled('yellow', `           ${commandLine(session, verb, executionName(executionArn))}`),
  );
}
