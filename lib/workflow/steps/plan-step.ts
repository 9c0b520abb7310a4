import { readLedger, writeLedgerEntry } from '../../aws/ledger';
import { readTimings } from '../../aws/timings';
import { stateMachineArnOf } from '../../core/arn';
import { refusal } from '../../core/errors';
import type { Journal } from '../../core/journal';
import { hasBegunUpgrading } from '../../core/progress/database-rows';
import { type Progress, planWithin } from '../../core/progress/progress';
import { resultOf } from '../../core/progress/summary';
import type { RolloutResult } from '../../core/result';
import { openChanges } from '../../core/sent-changes';
import { entryAfter } from '../../core/tasks/earlier-task';
import { type Launch, type Ledger, ledgerKey } from '../../core/tasks/ledger';
import { MISSING_TOLERANCE_MS } from '../../core/tasks/outcome';
import { tellOfWindow } from '../announce-step';
import { fleetEndingBeforePlan } from '../fleet-facts';
import { defineLastStep, defineStep, type StepHandler } from '../handler';
import { ledgerIdOf, mayLaunchTasks } from '../ledger-id';
import { planningWithinOutage } from '../outage/end-step';
import { decidePause } from '../pauses';
import { draftPlan, type Planner } from '../planning/draft';
import { dryRun } from '../planning/dry-run-facts';
import { inspectEarlierTask } from '../planning/earlier-task-facts';
import { dueItems, dueWork, stepsOf, takingWriterDown } from '../planning/plan';
import { findPausedRollout, queueBehind } from '../queue-facts';
import { routine } from '../routine';
import type { Discovered, Locked } from '../state';
import type { Done, Step, StepEvent, StepFunction, Waiting } from '../step';

export const FIRST_PLAN_MAX_BYTES = 16 * 1024;

export function planAndCheck(planners: readonly Planner[]): StepHandler<Locked, Partial<Locked>> {
  const plan: StepFunction<Locked, Partial<Locked>> = async (step) => {
    const { aws, now, attempt } = step;
    const runningTasks = await recordEarlierTasks(step);
    if (!Array.isArray(runningTasks)) return runningTasks;
    const stop = await step.stopRequest();
    if (stop) throw stop;

    const held = await step.journal();
    const state = step.isRedriven
      ? { ...step.state, polling: { ...step.state.polling, finishedWork: [] } }
      : step.state;
    const ledger: Ledger = mayLaunchTasks(state) ? await readLedger(step.table, ledgerIdOf(state)) : new Map();
    const run = { isDry: false, execution: attempt.execution } as const;
    const rolloutAhead = await findPausedRollout(state.request, held.current, attempt.execution);
    const timed = state.request.window && state.request.targetVersion && state.subject.named?.key;
    const timings = timed ? await readTimings(step.table, state.place.account, timed) : [];
    const history = { table: step.table, stateMachineArn: stateMachineArnOf(attempt.execution) };
    const context = { aws, state, run, timings, rolloutAhead, now, journal: held.current, ledger, runningTasks };
    const draft = await draftPlan(planners, { ...context, history, link: held.link });
    step.record({ ...draft.progress, mayBeOutdated: undefined });
    const fleetEnding = await fleetEndingBeforePlan(step, draft.plan);
    if (fleetEnding) throw fleetEnding;

    for (const { condition, limitMs } of draft.delays) {
      const wait = step.waitUpTo('ready', limitMs, `Waiting while ${condition}.`);
      if (wait) return wait;
    }
    const findings = [...draft.findings, ...draft.delays.flatMap(({ finding }) => finding ?? [])];
    if (findings.length > 0) throw refusal('PreflightFailed', findings);
    if (draft.queuesBehind) return queueBehind(step, draft.queuesBehind);
    // Advice for an approver comes from this plan alone. What is left for afterwards may come from any.
    step.record({ advice: step.progress.advice?.filter(({ moment }) => moment === 'afterwards') });
    step.warn(...draft.warnings);
    step.record({ plan: step.progress.plan ?? planWithin(stepsOf(draft.plan), FIRST_PLAN_MAX_BYTES) });

    const lastDisruptionAt = lastDisruptionIn(step.progress, held.current);
    const { request, pauses: before } = state;
    const { pauses, approval, wait } = decidePause({
      request,
      draft,
      timings,
      pauses: { ...before, queue: undefined },
      approval: step.progress.approval,
      lastDisruptionAt,
      now,
    });
    step.record({ approval, pause: wait?.pause });
    if (wait && draft.strategy) await held.update({ pausedBy: attempt.execution });
    const window = wait?.work.window;
    if (window) await tellOfWindow(step, window.outageAt ?? window.opensAt);
    if (wait) return pause(step, wait.summary, { pauses, work: wait.work });
    await held.update(draft.journal);
    const idle = draft.progress.leavesSwitchoverToFleet ? 'Only the switchover is left.' : 'Nothing needs upgrading.';
    const summary = dueItems(draft.plan).find((item) => item.summary)?.summary ?? idle;
    const planned = {
      summary,
      adds: { pauses, work: dueWork(draft.plan), takesWriterDown: takingWriterDown(draft.plan), plannedAt: now },
    };
    // A later plan only repeats the checks, and the step after it says what happens next.
    return state.progress.plan ? routine(planned) : planned;
  };
  return defineStep<Locked, Partial<Locked>>((step) => planningWithinOutage(step, () => plan(step)));
}

/** Moves the outcomes of earlier rollouts' tasks into the ledger, and gives those that are still running. */
async function recordEarlierTasks(step: Step): Promise<Launch[] | Waiting> {
  const running: Launch[] = [];
  for (const lockId of step.state.subject.lockIds) {
    const held = await step.journal(lockId);
    if (!held.current.task) continue;
    const task = await inspectEarlierTask(step.aws, held.current.task, step.now);
    const { launch } = task;
    if (task.is === 'in-doubt') {
      const waitedMs = step.now - launch.at;
      const summary = `Waiting to see whether an earlier rollout launched ${launch.name}.`;
      return step.again(summary, { waitedMs, leftMs: MISSING_TOLERANCE_MS - waitedMs });
    }
    if (task.is === 'ended') {
      const entry = (await readLedger(step.table, launch.ledgerId)).get(ledgerKey(launch));
      await writeLedgerEntry(
        step.table,
        launch.ledgerId,
        entryAfter(entry, task),
        step.state.subject.copy !== undefined,
      );
    } else {
      running.push(launch);
    }
    await held.update({ task: task.is === 'running' ? launch : undefined });
  }
  return running;
}

function lastDisruptionIn({ databases, maintenance = [] }: Progress, journal: Journal): number | undefined {
  const times = [
    ...[...databases, ...maintenance].flatMap(({ finishedAt }) => (finishedAt ? Date.parse(finishedAt) : [])),
    ...openChanges(journal, 'reboot').map(({ at }) => at),
  ];
  return times.length > 0 ? Math.max(...times) : undefined;
}

/** Until a database has been changed there is nothing to protect, so the lock is given up and deploys can go on. */
function pause(step: Step, summary: string, { pauses, work }: Pick<Locked, 'pauses' | 'work'>): Done<Partial<Locked>> {
  const { state, progress, now } = step;
  const polling = { ...state.polling, finishedWork: [] };
  if (hasBegunUpgrading(progress.databases) || progress.maintenance?.length)
    return { summary, adds: { polling, pauses, work: { ...work, anotherPlan: true } } };
  step.record({ mayBeOutdated: true });
  return {
    summary,
    adds: {
      polling,
      pauses: { ...pauses, firstUnlockedAt: pauses.firstUnlockedAt ?? now },
      work: { ...work, releaseLocks: state.heldLocks, anotherPlan: true },
      heldLocks: [],
    },
  };
}

/** A dry run ends here, with the whole plan as its result. */
export function planOnly(planners: readonly Planner[]): (event: StepEvent<Discovered>) => Promise<RolloutResult> {
  return defineLastStep(async (step: Step<Discovered>) => {
    const { progress, findings } = await dryRun(
      planners,
      step.aws,
      step.state,
      step.table,
      stateMachineArnOf(step.attempt.execution),
    );
    step.record(progress);
    if (findings.length > 0) throw refusal('PreflightFailed', findings);
    return resultOf(progress);
  });
}
