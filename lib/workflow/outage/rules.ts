// When an outage ends. The rules know nothing of the change, so they hold for every step that takes the writer down.
import type { KeptError, Outage } from '../../core/outage';
import { MINUTE } from '../../core/time';
import type { Work } from '../work';

/** The work of "Run outage tasks". While it is in the state it is the only work, so every other Choice answers no. */
export interface OutageTasksWork {
  when: 'before-outage' | 'after-outage';
  /** Where the tasks run, which for an earlier rollout's may not be this one's region. */
  region: string;
  /** The work, and the deadlines of its interrupted step, to go on with afterwards. */
  goOnWith: Work;
  timers?: Readonly<Record<string, number>>;
  /** The rollout ends with this error once the after-outage tasks have run. */
  error?: KeptError;
  /** No step has seen the writer serve again, so the tasks wait for that. */
  waitsForWriter?: boolean;
  /** The tasks have ended, and the progress shows it. All that is left is to fail with `error`. */
  isOver?: boolean;
}

/** What the sender or the loop has seen during one run of a step. */
export type OutageSignal =
  /** A change is due, and waits only for the before-outage tasks. */
  | 'needs-tasks'
  /** RDS answered "busy" to the call that takes the writer down. */
  | 'busy'
  /** No change of this step keeps the writer down, or is about to. */
  | 'writer-serves';

/** Applications wait meanwhile, so a call that RDS will not take yet is tried for only this long. */
const BUSY_PATIENCE_MS = MINUTE;

/** Whether an outage lasts through a wait of the step. Any wait that is not for the writer ends it. */
export function lastsThroughWait(outage: Outage, signal: OutageSignal | undefined, now: number): boolean {
  if (outage.isUnderWay) return signal !== 'writer-serves';
  // Nothing is paused and the writer has not gone down, so waiting costs nothing, and people are not told twice.
  if (outage.pausedAt === undefined && outage.downAt === undefined) return true;
  return signal === 'busy' && now - (outage.backAt ?? outage.pausedAt ?? 0) < BUSY_PATIENCE_MS;
}

/** With the steps between a poll and a launch, the after-outage tasks start within 10 s of the writer's return. */
const POLL_SECONDS = 5;
/** About two hours of such polls. The rest of the history is kept for the rollout's other work. */
const QUICK_UNTIL_EVENT = 14_000;

/** While anything is paused, polls do not slow down as they do in other waits. */
export const quickly = (waitSeconds: number, historyEvents: number): number =>
  historyEvents < QUICK_UNTIL_EVENT ? Math.min(waitSeconds, POLL_SECONDS) : waitSeconds;
