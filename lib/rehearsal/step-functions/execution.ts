export type Status = 'RUNNING' | 'SUCCEEDED' | 'FAILED' | 'ABORTED' | 'TIMED_OUT';

export interface HistoryEvent {
  id: number;
  type: string;
  at: number;
  state?: string;
  /** The state's input or output. Only recent events keep it, and those that say something new, since a long history would fill the memory. */
  data?: unknown;
  isNews?: boolean;
}

/** A step's own sentence on what it did. */
export interface StepReport {
  at: number;
  state: string;
  summary: string;
  isRoutine?: boolean;
}

export const MOST_HISTORY_EVENTS = 25_000;
export const MOST_DATA_BYTES = 262_144;
const MOST_CAUSE_CHARACTERS = 32_768;
const EVENTS_WITH_DATA = 500;

/** What Step Functions records of one execution. */
export class Execution {
  readonly history: HistoryEvent[] = [];
  readonly reports: StepReport[] = [];
  status: Status = 'RUNNING';
  stoppedAt?: number;
  output?: string;
  error?: string;
  cause?: string;
  redriveCount = 0;
  /** What Step Functions bills: each state entered, each retry, and the start and the end. */
  transitions = 2;
  largestDataBytes = 0;
  /** The state that was entered last, and its input, which is where a redrive resumes. */
  current?: { state: string; input: unknown };

  constructor(
    readonly arn: string,
    readonly name: string,
    readonly stateMachineArn: string,
    readonly input: string,
    readonly startedAt: number,
  ) {}

  record(event: Omit<HistoryEvent, 'id'>): void {
    const id = this.history.push({ ...event, id: this.history.length + 1 });
    const old = this.history[id - 1 - EVENTS_WITH_DATA];
    if (old && !old.isNews) old.data = undefined;
  }

  end(
    status: Exclude<Status, 'RUNNING'>,
    at: number,
    { output, error, cause }: Pick<Execution, 'output' | 'error' | 'cause'>,
  ): void {
    const type = { SUCCEEDED: 'Succeeded', FAILED: 'Failed', ABORTED: 'Aborted', TIMED_OUT: 'TimedOut' }[status];
    this.record({ type: `Execution${type}`, at });
    Object.assign(this, { status, stoppedAt: at, output, error, cause: cause?.slice(0, MOST_CAUSE_CHARACTERS) });
  }

  reopen(at: number): void {
    this.record({ type: 'ExecutionRedriven', at });
    Object.assign(this, { status: 'RUNNING', stoppedAt: undefined, error: undefined, cause: undefined });
    this.redriveCount += 1;
  }
}
