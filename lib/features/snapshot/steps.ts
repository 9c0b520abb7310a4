import { describeDatabases } from '../../aws/rds-databases';
import { createSnapshot, snapshotStatus } from '../../aws/rds-snapshots';
import { executionName } from '../../core/arn';
import { snapshotTags } from '../../core/databases/snapshot-tags';
import { isSettling } from '../../core/databases/statuses';
import type { Tags } from '../../core/databases/tags';
import { RolloutError } from '../../core/errors';
import type { SnapshotRecord } from '../../core/journal';
import { upgradeTimeout } from '../../core/request/defaults';
import { duration } from '../../core/time';
import type { Change } from '../../workflow/change';
import { send } from '../../workflow/send-step';
import type { Step } from '../../workflow/step';
import { databaseNotFound } from '../../workflow/subject-facts';
import { defineWork, donePreparing, type WorkOutcome } from '../../workflow/work-step';
import { isSnapshotFor, isUnderWay, judgeSnapshot, snapshotName } from './decisions';
import type { SnapshotWork } from './plan';

const NO_SNAPSHOT = 'With no snapshot there is no upgrade. Remove the cause, then start the same request again.';

async function takeSnapshot(work: SnapshotWork, step: Step): Promise<WorkOutcome<SnapshotWork>> {
  const { aws, now } = step;
  const { creating, target } = work;
  if (creating && isUnderWay(await snapshotStatus(aws, { database: work.database, name: creating })))
    return wait(step, work, creating);

  const held = await step.journal();
  const database = (await describeDatabases(aws, [work.database])).get(work.database);
  if (!database) throw databaseNotFound(step.state);
  const record = isSnapshotFor(held.current.snapshot, database, target) ? held.current.snapshot : undefined;
  const status = record && (await snapshotStatus(aws, record));
  const isWatched = record?.name === creating;
  const verdict = record && judgeSnapshot(record, status, isWatched, now);
  const others = step.progress.snapshots.filter((name) => name !== record?.name);

  if (record && verdict === 'ready') {
    await held.update({
      snapshot: { ...record, finishedAt: record.finishedAt ?? (isWatched ? now : record.startedAt) },
    });
    step.record({ snapshots: [...others, record.name] });
    return donePreparing(step, `Snapshot ${record.name} is ready.`);
  }
  if (record && verdict === 'failed') {
    await held.update({ snapshot: undefined });
    throw new RolloutError('SnapshotFailed', `Snapshot ${record.name} ended ${status}. ${NO_SNAPSHOT}`);
  }
  if (record && verdict === 'wait') return wait(step, work, record.name);
  if (status === undefined) step.record({ snapshots: others });
  // The name stays the same for as long as RDS refuses the call.
  const name = snapshotName(database, step.attempt.execution, now - step.waited('asking'));
  const wanted =
    record && verdict === 'ask-again'
      ? record
      : { name, database: database.key, resourceId: database.resourceId, target, startedAt: now };
  const { tags, leftOut } = snapshotTags(database, executionName(step.attempt.execution), target);
  const busy = await send(step, { ...snapshotChange(step, wanted, tags), isBusyExplained: isSettling(database) });
  if (busy) return busy;
  step.resetTimer('asking');
  step.warn(...leftOut.map((key) => `Snapshot ${wanted.name} has no room for the tag ${key} of ${database.id}.`));
  return wait(step, work, wanted.name);
}

async function wait(step: Step, work: SnapshotWork, name: string): Promise<WorkOutcome<SnapshotWork>> {
  // A snapshot needs no watching, and the next rollout finds it in the journal.
  const stop = await step.stopRequest();
  if (stop) throw new RolloutError(stop.name, `${stop.message} RDS goes on taking snapshot ${name}.`);
  const limitMs = upgradeTimeout(step.state.request);
  const waiting = step.waitUpTo('snapshot', limitMs, `Taking snapshot ${name}.`, {
    laterWaits: step.progress.databases.length,
  });
  if (waiting) return { ...waiting, work: { ...work, creating: name } };
  throw new RolloutError(
    'SnapshotFailed',
    `Snapshot ${name} is not ready after ${duration(limitMs)}, so nothing was upgraded. Start the same request again to go on waiting.`,
  );
}

/** The name is recorded before the call, so that a repeat asks for the same snapshot. */
function snapshotChange(step: Step, record: SnapshotRecord, tags: Tags): Omit<Change, 'disrupts'> {
  return {
    kind: 'snapshot',
    target: record.database,
    describe: `take a snapshot of ${step.label(record.database)}`,
    records: { snapshot: record },
    call: (aws) => createSnapshot(aws, record, tags),
    alreadyTakenCodes: /AlreadyExists/,
    failsWith: 'SnapshotFailed',
    advice: ({ code }) =>
      `${/Quota/.test(code) ? 'Delete old manual snapshots, or raise the quota. ' : ''}${NO_SNAPSHOT}`,
  };
}

export const steps = { snapshot: defineWork('snapshot', takeSnapshot, { prepares: true }) };
