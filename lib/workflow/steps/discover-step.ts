import { findNamed } from '../../aws/rds-tree';
import { NOT_FOUND_MS } from '../../core/databases/statuses';
import { defineStep } from '../handler';
import { subjectInRollback } from '../moving-name-facts';
import type { Requested, Subject } from '../state';
import { skipMissing, subjectOf } from '../subject-facts';

export const discover = defineStep<Requested, { subject: Subject }>(async (step) => {
  const { aws, state } = step;
  const { database, dryRun } = state.request;
  const named = database ? await findNamed(aws, database) : undefined;
  const inRollback = await subjectInRollback(step.table, state, named);
  if (inRollback) return { summary: `A rollback is moving the name ${database}.`, adds: { subject: inRollback } };
  if (named || !database) {
    step.record({ database: named?.id });
    const summary = named ? `Found ${named.id}: ${named.engine} ${named.version}.` : 'No database is named.';
    return { summary, adds: { subject: await subjectOf(aws, state, named) } };
  }

  const wait = step.waitUpTo(
    'found',
    dryRun ? 0 : NOT_FOUND_MS,
    `${database} is not found; it may have just been created.`,
  );
  if (wait) return wait;
  const skipped = skipMissing(state);
  step.record(skipped);
  return { summary: skipped.summary, adds: { subject: { lockIds: [] } } };
});
