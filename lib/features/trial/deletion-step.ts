import { AwsCallError } from '../../aws/call-error';
import { Aws } from '../../aws/clients';
import { findExecution, isRunning } from '../../aws/executions';
import { describeDatabases } from '../../aws/rds-databases';
import { deleteDatabase, deleteSnapshot } from '../../aws/rds-deletes';
import { listSnapshots } from '../../aws/rds-snapshot-listing';
import { executionName } from '../../core/arn';
import { keyOf } from '../../core/databases/database';
import { changeSessionPrefix } from '../../core/deployment';
import { RolloutError } from '../../core/errors';
import { duration } from '../../core/time';
import { callAws } from '../../workflow/send-step';
import {
  DELETION_POLL_SECONDS,
  type DeletionOrder,
  decideDeletion,
  LATE_RESTORE_MS,
  secondsUntilNextPoll,
  type TrialEnding,
} from './deletion';

/** What the deleting state machine passes from one poll to the next. */
export interface DeletionState extends DeletionOrder {
  firstPollAt?: number;
  failedPolls?: number;
  isDone?: boolean;
  waitSeconds?: number;
}

interface DeletionEvent {
  execution: { Id: string };
  state: DeletionState;
}

/** Every error of this function raises the alarm, so transient faults are tolerated for this many polls in a row. */
const MAX_FAILED_POLLS = 30;

/** One poll: waits for the trial to end however it ends, then deletes what there is of its copy. */
export async function deleteCopy({ execution, state: before }: DeletionEvent): Promise<DeletionState> {
  const now = Date.now();
  const { firstPollAt = now, failedPolls = 0 } = before;
  const state = { ...before, firstPollAt, failedPolls: 0, isDone: false };
  try {
    const ending = await endingOf(state.trial, firstPollAt, now);
    if (!ending) return { ...state, waitSeconds: secondsUntilNextPoll(now - firstPollAt) };
    return { ...state, ...(await deleteRemains(state, ending, now)) };
  } catch (error) {
    if (!(error instanceof AwsCallError && error.isTransient) || failedPolls >= MAX_FAILED_POLLS) throw error;
    console.warn({ execution: execution.Id, problem: error.message });
    return { ...state, failedPolls: failedPolls + 1, waitSeconds: DELETION_POLL_SECONDS };
  }
}

async function endingOf(trial: string, firstPollAt: number, now: number): Promise<TrialEnding | undefined> {
  const found = await findExecution(trial);
  // A new execution may not be found yet, and an old one goes with its state machine.
  if (!found) return now - firstPollAt < LATE_RESTORE_MS ? undefined : { at: firstPollAt, isSuccess: false };
  return isRunning(found)
    ? undefined
    : { at: found.stopDate?.getTime() ?? now, isSuccess: found.status === 'SUCCEEDED' };
}

async function deleteRemains(
  order: DeletionOrder,
  ending: TrialEnding,
  now: number,
): Promise<Pick<DeletionState, 'isDone' | 'waitSeconds'>> {
  const { trial, place, copy } = order;
  const aws = new Aws(place, `${changeSessionPrefix('trial-deletion')}${executionName(trial)}`);
  const whole = [...(await describeDatabases(aws, [keyOf(copy)])).values()];
  const members = await describeDatabases(
    aws,
    whole.flatMap(({ parts }) => parts),
  );
  const remains = {
    databases: [...members.values(), ...whole],
    snapshots: copy.kind === 'cluster' ? await listSnapshots(aws, copy.region, copy.kind, copy.id) : [],
  };
  const { isDone, isOverdue, databases, snapshots, waitSeconds } = decideDeletion(order, ending, remains, now);
  // The trial has ended, so there is no journal and no stop. A refused deletion is tried again at the next poll.
  const kind = 'delete-copy';
  const answers = [];
  for (const database of databases)
    answers.push(await callAws(aws, { kind, target: database.id, call: (to) => deleteDatabase(to, database) }));
  for (const snapshot of snapshots)
    answers.push(await callAws(aws, { kind, target: snapshot.id, call: (to) => deleteSnapshot(to, snapshot) }));
  const refusals = answers.flatMap((answer) => (answer.is === 'accepted' ? [] : answer.refusal.message));
  const left = remains.databases.map(({ id, status }) => `${id} is ${status}.`);
  console.info({ execution: trial, step: 'delete-copy', copy: copy.id, isDone, left, refusals });
  if (!isOverdue) return { isDone, waitSeconds };
  throw new RolloutError(
    'TrialCopyRemains',
    [
      `The copy ${copy.id} in ${copy.region} is not gone ${duration(now - ending.at)} after its trial ended.`,
      ...left,
      ...refusals,
      'It holds production data, and is billed. "rds-rollout cleanup" can delete it.',
    ].join(' '),
  );
}
