import type { BlueGreenPlan } from '../../core/databases/blue-green';
import type { Tree } from '../../core/databases/database';
import { whatBreaksGreen } from './checks';
import { mirroredBy } from './decisions';

/** What the switchover does not carry from blue to green. */
export function* switchoverWarnings({ engine, replication }: BlueGreenPlan, tree: Tree): Generator<string> {
  const members = mirroredBy(tree);
  const { id, kind, tags } = tree.named;
  if (tree.named.configuration?.hasBacktracking)
    yield `${id} loses backtracking in the switchover. RDS makes green without it, and cannot turn it on for an existing cluster. To keep it, set "strategy": "in-place".`;
  for (const { id, configuration } of members)
    if (configuration?.capacityReservation)
      yield `Green does not draw on the capacity reservation ${configuration.capacityReservation}, so ${id} runs outside it after the switchover, and the reservation is still billed.`;
  if (kind === 'cluster')
    yield `Auto scaling policies of ${id} are not copied to green. Create them again after the switchover.`;
  if (tags?.['aws:cloudformation:stack-name'])
    yield `CloudFormation manages ${id}, and does not know of the switchover. Afterwards, put the new version and groups in its template; a change of group there reboots the database.`;
  yield `Point-in-time recovery of ${id} will reach back only to the creation of green. Earlier times stay with old blue, and AWS Backup and Performance Insights see a new database.`;
  yield replication === 'binlog'
    ? "Change-capture readers (DMS, Debezium) cannot resume after the switchover: they need the binary log position from green's events, and binlog retention set again. Delete zero-ETL integrations before it."
    : 'Change-capture readers (DMS, Debezium) cannot resume after the switchover, and RDS allows no logical slot, publication or subscription of your own on blue. Drop them and zero-ETL integrations first, and recreate them afterwards.';
  if (replication === 'logical')
    yield `Logical replication takes a slot and a worker for each database, and does not carry unlogged tables or refreshes of materialized views. ${whatBreaksGreen(engine)} Run none until the switchover, and ANALYZE green before it.`;
}
