import type { Aws } from '../../aws/clients';
import { isLockHeld } from '../../aws/executions';
import { readLedger } from '../../aws/ledger';
import type { Table } from '../../aws/table';
import { readTimings } from '../../aws/timings';
import { executionName } from '../../core/arn';
import type { Finding } from '../../core/errors';
import { emptyJournal, type Journal } from '../../core/journal';
import type { Link } from '../../core/link';
import { type Progress, withWarnings } from '../../core/progress/progress';
import { entryAfter } from '../../core/tasks/earlier-task';
import { type Launch, type Ledger, ledgerKey } from '../../core/tasks/ledger';
import { pluralize } from '../../core/text';
import { ledgerIdOf, mayLaunchTasks } from '../ledger-id';
import { describePauses } from '../pauses';
import { findPausedRollout } from '../queue-facts';
import type { Discovered } from '../state';
import { draftPlan, type Planner } from './draft';
import { inspectEarlierTask } from './earlier-task-facts';
import { dueWork, stepsOf } from './plan';

export interface DryRun {
  progress: Progress;
  findings: readonly Finding[];
}

/**
 * The real run's plan, with no lock, no wait and no write.
 * With no table, as before anything is deployed, every task counts as one that has never run.
 */
export async function dryRun(
  planners: readonly Planner[],
  aws: Aws,
  state: Discovered,
  table: Table | undefined,
  stateMachineArn?: string,
): Promise<DryRun> {
  const { request, subject } = state;
  const now = Date.now();
  const ledger: Ledger = table && mayLaunchTasks(state) ? await readLedger(table, ledgerIdOf(state)) : new Map();
  const journals: Journal[] = [];
  const runningTasks: Launch[] = [];
  let lockHolder: string | undefined;
  let link: Link | undefined;
  for (const item of table ? await Promise.all(subject.lockIds.map((id) => table.readTree(id))) : []) {
    journals.push(item.journal);
    link ??= item.link;
    if (await isLockHeld(item)) lockHolder = item.holder;
    const task = item.journal.task && !lockHolder ? await inspectEarlierTask(aws, item.journal.task, now) : undefined;
    if (task?.is === 'running') runningTasks.push(task.launch);
    if (task?.is === 'ended' && task.launch.ledgerId === ledgerIdOf(state))
      ledger.set(ledgerKey(task.launch), entryAfter(ledger.get(ledgerKey(task.launch)), task));
  }

  const [journal = emptyJournal()] = journals;
  const timed = request.targetVersion && subject.named?.key;
  const timings = table && timed ? await readTimings(table, state.place.account, timed) : [];
  const rolloutAhead =
    lockHolder && request.lockTimeoutMinutes ? lockHolder : await findPausedRollout(request, journal);
  const draft = await draftPlan(planners, {
    rolloutAhead,
    aws,
    state,
    run: { isDry: true },
    now,
    journal,
    link,
    ledger,
    history: table && stateMachineArn ? { table, stateMachineArn } : undefined,
    timings,
    runningTasks,
  });
  const plan = stepsOf(draft.plan);
  const changes = plan.filter(({ action }) => action !== 'skip-task').length;
  const { pauses, warnings } = describePauses(request, draft, now, timings);
  const idle = dueWork(draft.plan).verify
    ? 'A real run would verify an earlier upgrade.'
    : 'A real run would have nothing to do.';
  const run = request.trial ? 'The trial' : 'A real run';
  const summary = changes > 0 ? `${run} would take ${pluralize(changes, 'step')}.` : idle;
  const inTheWay = lockHolder ?? draft.queuesBehind;
  const progress = withWarnings(
    { ...state.progress, ...draft.progress, outcome: 'planned', summary, plan, pauses, lockHolder },
    [
      ...(inTheWay ? [describeLockHolder(inTheWay, request.lockTimeoutMinutes)] : []),
      ...draft.warnings,
      ...draft.delays.map(({ condition }) => `A real run would wait while ${condition}.`),
      ...warnings,
    ],
  );
  return { progress, findings: draft.findings };
}

export function describeLockHolder(holder: string, lockTimeoutMinutes = 0): string {
  const effect = lockTimeoutMinutes > 0 ? `waits for up to ${pluralize(lockTimeoutMinutes, 'minute')}` : 'is refused';
  return `Execution ${executionName(holder)} is at work on these databases. Until it ends, a real run ${effect}.`;
}
