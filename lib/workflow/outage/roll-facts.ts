import type { Database, Databases } from '../../core/databases/database';
import type { ChangeKind } from '../../core/sent-changes';
import { findSent } from '../../core/sent-changes';
import { isRunning, type Turn } from '../rolling/roll';
import type { Step } from '../step';
import { areServing, describeWriters } from './writer-facts';

/** As much of a reason to roll as tells whether a database has its change. */
interface Effect<T extends Turn> {
  kind: ChangeKind;
  isDone(database: Database, turn: T, databases: Databases): boolean;
  isReportedOver?(turn: T): boolean;
}

/**
 * Tells the step when none of a roll's turns keeps the writer down. That can be long before its turn ends: RDS goes on
 * to upgrade the replicas of PostgreSQL, and takes a backup.
 */
export async function noteIfWriterServes<T extends Turn>(
  reason: Effect<T>,
  step: Step,
  turns: readonly T[],
): Promise<void> {
  const own = turns.filter(({ role }) => role === 'primary');
  const running = own.filter(isRunning);
  const hasTasks = step.progress.outages?.some(({ finishedAt }) => !finishedAt);
  if (step.outageSignal || !(hasTasks || step.outage || running.some(({ alsoChanges }) => alsoChanges?.length))) return;
  const waiting = own.filter(({ status }) => status === 'waiting');
  if (running.length > 0 && (waiting.length > 0 || !(await serveWithEffect(reason, step, running)))) return;
  const journal = (await step.journal()).current;
  // A call whose reply was lost may yet take the writer down.
  if (waiting.some(({ database }) => findSent(journal, { kind: reason.kind, target: database })?.isOpen)) return;
  step.outageSignal = 'writer-serves';
}

async function serveWithEffect<T extends Turn>(reason: Effect<T>, step: Step, turns: readonly T[]): Promise<boolean> {
  for (const turn of turns) {
    const writers = await describeWriters(step.aws, turn.database);
    const databases = new Map(writers.map((database) => [database.key, database]));
    if (reason.isReportedOver?.(turn) && areServing(writers)) continue;
    // Whether a member of a cluster has a change may show only in the cluster, so its turn is waited for.
    if (!areServing(writers) || writers[0]?.partOf) return false;
    if (!writers.every((database) => reason.isDone(database, turn, databases))) return false;
  }
  return true;
}
