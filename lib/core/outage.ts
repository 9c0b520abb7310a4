// An outage: the time from the first before-outage task, or the first call that takes the writer down, until the last
// after-outage task has ended. The journal holds the latest one, so any later execution can finish it.
import type { DatabaseKey } from './databases/database';
import type { ErrorName } from './errors';
import type { Attempt } from './journal';
import type { Launch } from './tasks/ledger';
import type { TaskSpec } from './tasks/task-spec';
import { formatList } from './text';
import { iso } from './time';

export type OutageMoment = 'before-outage' | 'after-outage';

export const isAroundOutage = ({ when }: { when?: string }): boolean =>
  when === 'before-outage' || when === 'after-outage';

/** An error that is kept while the after-outage tasks run. */
export interface KeptError {
  name: ErrorName;
  message: string;
}

/** The latest run of one task of an outage. It is written before the launch. */
export interface OutageRun extends Attempt {
  name: string;
  when: OutageMoment;
  status: 'running' | 'succeeded' | 'failed';
  startedAt: number;
  finishedAt?: number;
  failure?: KeptError;
}

export interface Outage extends Attempt {
  at: number;
  /** The database that the rollout named, and the region in which its tasks run. */
  database: DatabaseKey;
  region: string;
  /** What takes the writer down, as in "upgrade shop". */
  change: string;
  /** With their revisions pinned, since the request that finishes the outage may have other tasks, or none. */
  before: TaskSpec[];
  after: TaskSpec[];
  runs: OutageRun[];
  /** When every before-outage task had succeeded. */
  pausedAt?: number;
  /** People have been told that the writer is going down. */
  isAnnounced?: boolean;
  /** The first and the latest call that takes the writer down. */
  downAt?: number;
  lastCallAt?: number;
  /** The latest call has not been seen to end. */
  isUnderWay?: boolean;
  /** When the writer was seen to serve again. */
  backAt?: number;
  hasToldOfReturn?: boolean;
  /** A before-outage task that outlasted its timeout. It may yet pause what the after-outage tasks have resumed. */
  leftRunning?: Launch;
  /** A success of an after-outage task that ended before this does not count. */
  resumeFrom?: number;
  endedAt?: number;
}

/** An outage that had tasks, as a result shows it. */
export interface OutageResult {
  change: string;
  startedAt: string;
  /** Absent if the rollout held the change back after all. */
  downAt?: string;
  backAt?: string;
  /** Absent while tasks are owed. */
  finishedAt?: string;
  tasks: (Pick<OutageRun, 'name' | 'when' | 'status'> & { startedAt: string; finishedAt?: string })[];
}

export const openOutage = (outage: Outage | undefined): Outage | undefined =>
  outage?.endedAt === undefined ? outage : undefined;

export const hasTasks = ({ before, after }: Outage): boolean => before.length + after.length > 0;

export const runOf = ({ runs }: Outage, name: string): OutageRun | undefined => runs.find((run) => run.name === name);

export const withRun = ({ runs }: Outage, run: OutageRun): OutageRun[] => [
  ...runs.filter(({ name }) => name !== run.name),
  run,
];

/** Until a task has been launched or a call sent, there is nothing to resume. */
export const hasBegun = ({ runs, downAt }: Outage): boolean => runs.length > 0 || downAt !== undefined;

/** The after-outage tasks that must still succeed. */
export const owedTasks = (outage: Outage): TaskSpec[] =>
  outage.after.filter(({ name }) => outage.leftRunning || runOf(outage, name)?.status !== 'succeeded');

/** The tasks' settings go, since they may hold the request's overrides. */
export const ended = (outage: Outage, now: number): Outage => ({ ...outage, before: [], after: [], endedAt: now });

export const nameTasks = (tasks: readonly { name: string }[]): string =>
  `${tasks.length === 1 ? 'task' : 'tasks'} ${formatList(tasks.map(({ name }) => name))}`;

/** What a failure or an abort would leave behind. It is said before the first launch too, which an abort cannot recall. */
export function describeStillPaused(outage: Outage | undefined): string | undefined {
  const owed = outage && openOutage(outage) ? owedTasks(outage) : [];
  if (!outage || owed.length === 0) return undefined;
  const is = outage.pausedAt === undefined ? 'may still be paused' : 'is still paused';
  const paused = outage.before.length > 0 ? `What ${nameTasks(outage.before)} paused ${is}. ` : '';
  return `${paused}The next request on this database, of any kind, first runs ${nameTasks(owed)}, as soon as the writer serves.`;
}

const isoIfSet = (time: number | undefined): string | undefined => (time === undefined ? undefined : iso(time));

/** The rows of a result, with the journal's outage added or brought up to date. */
export function withOutage(rows: readonly OutageResult[] = [], outage: Outage | undefined): OutageResult[] | undefined {
  const others = rows.filter(({ startedAt }) => !outage || startedAt !== iso(outage.at));
  if (!outage || (others.length === rows.length && !hasTasks(outage))) return rows.length > 0 ? [...rows] : undefined;
  const row: OutageResult = {
    change: outage.change,
    startedAt: iso(outage.at),
    downAt: isoIfSet(outage.downAt),
    backAt: isoIfSet(outage.backAt),
    finishedAt: isoIfSet(outage.endedAt),
    tasks: outage.runs.map(({ name, when, status, startedAt, finishedAt }) => ({
      ...{ name, when, status },
      startedAt: iso(startedAt),
      finishedAt: isoIfSet(finishedAt),
    })),
  };
  return [...others, row];
}
