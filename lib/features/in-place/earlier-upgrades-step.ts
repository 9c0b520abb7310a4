import { describeDatabases } from '../../aws/rds-databases';
import type { Database } from '../../core/databases/database';
import { keyOf } from '../../core/databases/database';
import { isBelow } from '../../core/databases/versions';
import { upgradedBy } from '../../core/plan/version-step';
import { listDatabases, withUpgradeStarted } from '../../core/progress/database-rows';
import { changesDatabases } from '../../core/request/changes-databases';
import { openChanges } from '../../core/sent-changes';
import { noteIfWriterServes } from '../../workflow/outage/roll-facts';
import { hasFailed, isRunning } from '../../workflow/rolling/roll';
import { adopt } from '../../workflow/send-step';
import type { Step } from '../../workflow/step';
import { rediscover } from '../../workflow/subject-facts';
import type { EarlierUpgrades } from '../../workflow/work';
import { done, type WorkOutcome } from '../../workflow/work-step';
import type { OperationProgress, SentUpgrade } from './decisions';
import { earlierOperation } from './earlier-upgrades';
import { upgradeFailure } from './failure-facts';
import { pollUpgrades, waitForUpgrades } from './watch-step';

/** Follows the upgrades in the journal to their end, so that none is sent twice and no task runs beside one. */
export async function followEarlierUpgrades(work: EarlierUpgrades, step: Step): Promise<WorkOutcome<EarlierUpgrades>> {
  const isChanging = changesDatabases(step.state.request);
  const known = step.isRedriven ? undefined : work.operations;
  const found = known ?? (await readFromJournal(step));
  // The poll that sees an upgrade end takes it out of the journal, so the state must have it first.
  if (!known && (await recordOwnUpgrades(step)))
    return step.again('Found an upgrade that was sent before the redrive.', { waitedMs: 0, leftMs: 0 });
  const polled = await pollUpgrades(step, found);
  // What ended before this execution began is history, and a new request means "try again".
  const operations = known ? polled : polled.filter(({ status }) => status === 'running');

  for (const operation of known ? [] : operations.filter(isRunning))
    step.record({
      databases: withUpgradeStarted(step.progress.databases, upgradedBy(operation), operation.watch.sentAt, true),
    });
  if (operations.some(isRunning)) {
    // An upgrade that shows no sign of life is no reason to outstay a request to stop.
    const isQuiet = operations.filter(isRunning).every(({ watch }) => watch.aliveAt < step.now);
    const stop = isQuiet ? await step.stopRequest() : undefined;
    if (stop) throw stop;
    await noteIfWriterIsUpgraded(step, operations);
    return { ...waitForUpgrades(step, operations, 0), work: { ...work, operations } };
  }

  const seenThrough = isChanging && operations.find(({ status }) => status === 'done');
  if (seenThrough) await adopt(step, { kind: 'upgrade', target: seenThrough.database });
  const failures = operations.filter(hasFailed);
  if (failures.some(({ status, isSilent }) => status === 'timed-out' || (isChanging && !isSilent)))
    throw await upgradeFailure(step, operations);
  step.warn(...failures.map(({ failure }) => `An earlier rollout's upgrade failed: ${failure}`));
  return done('No upgrade of an earlier rollout is under way.');
}

/** What an earlier rollout paused is resumed once the writer serves, although RDS may go on to upgrade its replicas. */
async function noteIfWriterIsUpgraded(step: Step, operations: readonly OperationProgress[]): Promise<void> {
  if (!step.state.work.outageTasks) return;
  const { outage } = (await step.journal()).current;
  const own = operations.filter(({ database }) => database === outage?.database);
  const turns = own.map((operation) => ({ ...operation, role: 'primary' as const }));
  const isDone = (database: Database, { version }: OperationProgress): boolean => !isBelow(database.version, version);
  if (turns.some(isRunning)) await noteIfWriterServes({ kind: 'upgrade', isDone }, step, turns);
}

async function readFromJournal(step: Step): Promise<OperationProgress[]> {
  const { aws, state, now } = step;
  const upgrades = openChanges<SentUpgrade>((await step.journal()).current, 'upgrade');
  const tree = (await rediscover(aws, state))?.tree;
  if (tree) step.record({ databases: listDatabases(tree, undefined, step.progress.databases) });
  const databases = await describeDatabases(
    aws,
    upgrades.map(({ target }) => target),
  );
  return upgrades.map((sent) => {
    const wanted = tree?.databases.has(sent.target) ? state.request.targetVersion : undefined;
    return earlierOperation(sent, databases.get(sent.target), wanted, now);
  });
}

/** An abort directly after a call leaves an execution's own upgrade only in the journal. True if there was one. */
async function recordOwnUpgrades(step: Step): Promise<boolean> {
  const unrecorded = step.progress.databases.filter(({ startedAt }) => !startedAt).map(keyOf);
  const own = openChanges<SentUpgrade>((await step.journal()).current, 'upgrade').filter(
    ({ target, execution }) => execution === step.attempt.execution && unrecorded.includes(target),
  );
  for (const { target, details, at } of own)
    step.record({
      databases: withUpgradeStarted(step.progress.databases, [target, ...(details?.alsoChanges ?? [])], at),
    });
  return own.length > 0;
}
