import { type HistoryEvent, paginateGetExecutionHistory, SFNClient } from '@aws-sdk/client-sfn';
import { ownClient } from '../../aws/clients';
import { type Progress, progressIn } from '../../core/progress/progress';

/** Something that a step said, at the time that it first said it. */
export interface HistoryEntry {
  at: number;
  step: string;
  summary: string;
  /** Bookkeeping, which only the report shows. */
  isRoutine?: boolean;
}

/** The time that the workflow spent in one step, with all of its polls. */
export interface Phase {
  step: string;
  start: number;
  /** Absent for the step in which the execution failed, or is now. */
  end?: number;
}

export interface History {
  entries: HistoryEntry[];
  phases: Phase[];
  /** What the last step to finish left. Absent if the request was never read. */
  progress?: Progress;
  /** The time of the newest event. */
  latestAt: number;
}

/** What a step of the workflow left behind. Undefined for any other event. */
function progressAfter({ type, stateExitedEventDetails }: HistoryEvent): Progress | undefined {
  return type === 'TaskStateExited' ? progressIn(JSON.parse(stateExitedEventDetails?.output ?? 'null')) : undefined;
}

/** The whole of an execution's history. It may have 25,000 events, so only the last state is kept. */
export async function readHistory(executionArn: string): Promise<History> {
  const history: History = { entries: [], phases: [], latestAt: 0 };
  const { entries, phases } = history;
  const pages = paginateGetExecutionHistory({ client: ownClient(SFNClient), pageSize: 1000 }, { executionArn });
  for await (const { events = [] } of pages) {
    for (const event of events) {
      const { type, timestamp, stateEnteredEventDetails: entered, stateExitedEventDetails: exited } = event;
      const at = timestamp?.getTime() ?? 0;
      const step = entered?.name ?? exited?.name ?? '';
      const phase = phases.at(-1);
      history.latestAt = at;
      if (type === 'TaskStateEntered' && phase?.step !== step) phases.push({ step, start: at });
      else if (phase?.step === step) phase.end = type === 'TaskStateExited' ? at : undefined;
      const progress = progressAfter(event);
      if (progress && progress.summary !== history.progress?.summary)
        entries.push({ at, step, summary: progress.summary, isRoutine: progress.isRoutine });
      history.progress = progress ?? history.progress;
    }
  }
  return history;
}

export interface StepOutput {
  at: number;
  step: string;
  progress: Progress;
}

const STEPS_AT_FIRST = 20;

/** Reads an execution's history from its end, for a watch that asks again every few seconds. */
export class HistoryReader {
  /** The time of the newest event read. */
  latestAt = 0;
  readonly #executionArn: string;
  #latestId = 0;

  constructor(executionArn: string) {
    this.#executionArn = executionArn;
  }

  /** The steps that ended since the last call, oldest first. The first call gives only the most recent ones. */
  async next(): Promise<StepOutput[]> {
    const steps = new Map<number, StepOutput>();
    let newestId = this.#latestId;
    const pages = paginateGetExecutionHistory(
      { client: ownClient(SFNClient), pageSize: 50 },
      { executionArn: this.#executionArn, reverseOrder: true },
    );
    for await (const { events = [] } of pages) {
      const unread = events.filter(({ id = 0 }) => id > this.#latestId);
      for (const event of unread) {
        const { id = 0, timestamp, stateExitedEventDetails: exited } = event;
        const at = timestamp?.getTime() ?? 0;
        newestId = Math.max(newestId, id);
        this.latestAt = Math.max(this.latestAt, at);
        const progress = progressAfter(event);
        if (progress) steps.set(id, { at, step: exited?.name ?? '', progress });
      }
      if (unread.length < events.length || (this.#latestId === 0 && steps.size >= STEPS_AT_FIRST)) break;
    }
    this.#latestId = newestId;
    return [...steps].sort(([a], [b]) => a - b).map(([, step]) => step);
  }
}
