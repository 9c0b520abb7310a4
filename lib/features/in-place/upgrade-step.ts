import { AwsCallError, isBusyRefusal, orRefusal } from '../../aws/call-error';
import { sendUpgrade } from '../../aws/rds-changes';
import { describeDatabases } from '../../aws/rds-databases';
import type { Databases } from '../../core/databases/database';
import { majorOf } from '../../core/databases/versions';
import { without } from '../../core/journal';
import { upgradedBy } from '../../core/plan/version-step';
import { keptKeys, withUpgradeStarted, withVersions } from '../../core/progress/database-rows';
import { upgradeTimeout } from '../../core/request/defaults';
import { truncate } from '../../core/text';
import { MINUTE } from '../../core/time';
import { reasonToHold } from '../../workflow/guard-step';
import { waitForReplicaLag } from '../../workflow/lag-facts';
import { adopt } from '../../workflow/send-step';
import type { Step, Waiting } from '../../workflow/step';
import { markUnverified } from '../../workflow/verification';
import { done, type PlanAgain, planAgain, type WorkOutcome } from '../../workflow/work-step';
import {
  dueOperations,
  failed,
  hasFailed,
  heldBack,
  isRunning,
  type OperationProgress,
  readinessOf,
  replacing,
  type UpgradesWork,
} from './decisions';
import { pollUpgrades, waitForUpgrades } from './facts';
import { upgradeFailure } from './failure-facts';
import { withGroupsDue, withGroupsNotDue } from './pending-groups';
import { startWatch } from './verdict';

/** How long RDS may call a database busy that reads ready, before that counts as a refusal. */
const BUSY_REFUSALS_MS = 30 * MINUTE;

/** One poll of "Upgrade replicas" or "Upgrade primary": see what has ended, and start whatever may go next. */
export async function upgrade(work: UpgradesWork, step: Step): Promise<WorkOutcome<UpgradesWork>> {
  const polled = await pollUpgrades(step, work.operations);
  const { operations, hold } = await startDueUpgrades(step, { ...work, operations: polled });
  const started = operations.find(isRunning);
  if (started) await adopt(step, { kind: 'upgrade', target: started.database });
  const later = { work: { ...work, operations } };

  const waiting = operations.filter(({ status }) => status === 'waiting');
  const laterWaits = work.laterWaits + Math.ceil(waiting.length / work.atOnce);
  if (operations.some(isRunning)) return { ...waitForUpgrades(step, operations, laterWaits), ...later };
  if (operations.some(hasFailed)) throw await upgradeFailure(step, operations);
  if (hold instanceof Error) throw hold;
  if (hold) return { ...hold, ...later };
  if (waiting.length === 0)
    return done(`${operations[0]?.role === 'primary' ? 'The primary is' : 'The replicas are'} on ${work.version}.`);

  const due = dueOperations(operations, work.atOnce);
  const waitedMs = step.now - Math.min(step.now, ...due.map(({ heldSince = step.now }) => heldSince));
  const summary = `Waiting until ${step.label(...due.map(({ database }) => database))} can be upgraded.`;
  return {
    ...step.again(summary, { waitedMs, leftMs: upgradeTimeout(step.state.request) - waitedMs, laterWaits }),
    ...later,
  };
}

/** `hold` is why nothing may start now: an error to end with, or a wait or a new plan, once nothing is in flight. */
async function startDueUpgrades(
  step: Step,
  { version, atOnce, ...work }: UpgradesWork,
): Promise<{ operations: readonly OperationProgress[]; hold?: Error | Waiting | PlanAgain }> {
  if (dueOperations(work.operations, atOnce).length === 0) return { operations: work.operations };
  // This step ran before, sent a call, and its result was lost.
  const { upgrades } = (await step.journal()).current;
  let operations = work.operations.map((operation) => {
    const sent = upgrades[operation.database];
    const wasSent = operation.status === 'waiting' && sent?.isAccepted && sent.at >= step.state.plannedAt;
    return wasSent ? begun(step, operation, sent.at) : operation;
  });
  const [first] = dueOperations(operations, atOnce);
  if (!first) return { operations };
  const guard = await reasonToHold(step, first.role);
  if (guard) return { operations, hold: guard };

  const databases = await describeDatabases(step.aws, keptKeys(step.progress.databases));
  step.record({ databases: withVersions(step.progress.databases, databases) });
  const lag = await waitForReplicaLag(step, version, databases);
  if (lag) return { operations, hold: lag };

  for (const operation of dueOperations(operations, atOnce)) {
    if (operations.filter(isRunning).length >= atOnce || operations.some(hasFailed)) break;
    const { database } = operation;
    const readiness = readinessOf(operation, databases, step.state.request, step.state.place.region);
    const intent = upgrades[database];
    if (intent && (readiness.is === 'already-there' || databases.get(database)?.status === 'upgrading'))
      operations = replacing(operations, begun(step, operation, intent.at));
    else if (readiness.is === 'already-there')
      return { operations, hold: planAgain(`Something else has upgraded ${step.label(database)}.`) };
    else if (readiness.is === 'held')
      operations = replacing(operations, heldBack(operation, readiness, step.label(database), step.now));
    else operations = replacing(operations, await send(step, operation, databases, operations.some(isRunning)));
  }
  return { operations };
}

function begun(step: Step, operation: OperationProgress, sentAt: number): OperationProgress {
  step.record({
    databases: withUpgradeStarted(step.progress.databases, upgradedBy(operation), sentAt),
  });
  return { ...operation, status: 'running', watch: startWatch(sentAt), heldSince: undefined };
}

/** The intent is recorded first: that confirms the lock, and tells a later execution what may be under way. */
async function send(
  step: Step,
  operation: OperationProgress,
  databases: Databases,
  isAnotherRunning: boolean,
): Promise<OperationProgress> {
  const { request, subject } = step.state;
  const { database, version, region, carries } = operation;
  const held = await step.journal();
  const before = held.current;
  const lead = databases.get(database);
  const wasQueued = before.upgrades[database]?.wasQueued ?? lead?.pendingVersion !== undefined;
  const { execution } = step.attempt;
  const intent = { version, region, carries, at: Date.now(), isAccepted: false, wasQueued, execution };
  await held.update({
    upgrades: { ...before.upgrades, [database]: intent },
    unverified: markUnverified(before, subject.named?.key ?? database, version, request, operation.isMajor),
    pendingGroups: withGroupsDue(before.pendingGroups, operation, majorOf(lead?.engine ?? '', version), databases),
    // A reboot for an earlier version's group does nothing for this one's.
    rebootedAt: {},
  });

  const reply = await orRefusal(sendUpgrade(step.aws, operation, version));
  if (!(reply instanceof AwsCallError)) {
    await adopt(step, { kind: 'upgrade', target: database });
    const running = begun(step, operation, intent.at);
    await held.update({ upgrades: { ...before.upgrades, [database]: { ...intent, isAccepted: true } } });
    return running;
  }

  // Storage optimization, or another upgrade in the same global database, explains a busy answer while it lasts.
  const refusedSince =
    lead?.status !== 'available' || isAnotherRunning ? undefined : (operation.refusedSince ?? step.now);
  if (isBusyRefusal(reply) && step.now - (refusedSince ?? step.now) < BUSY_REFUSALS_MS) {
    // The SDK's own retry meets this when its first try took effect, so the intent stays.
    const busy = { is: 'held', why: reply.message, limitMs: upgradeTimeout(request), isBusy: true } as const;
    return heldBack({ ...operation, refusedSince }, busy, step.label(database), step.now);
  }
  await held.update({
    upgrades: without(before.upgrades, [database]),
    unverified: before.unverified,
    pendingGroups: operation.isMajor
      ? withGroupsNotDue(before.pendingGroups, upgradedBy(operation))
      : before.pendingGroups,
  });
  return failed(operation, `RDS refused to upgrade ${step.label(database)}: ${truncate(reply.message, 1000)}`);
}
