import type { BlueGreenPlan } from '../../core/databases/blue-green';
import type { Tree } from '../../core/databases/database';
import type { RolloutRequest } from '../../core/request/schema';
import type { BuiltInScripts } from '../../core/tasks/built-in-scripts';
import { runsScript } from '../../core/tasks/recognize-script';
import { afterSwitchover, beforeOutage, beforeStart, type Warning } from '../../core/warnings';
import { whatBreaksGreen } from './checks';
import { mirroredBy } from './decisions';

/** What the switchover does not carry from blue to green. */
export function* switchoverWarnings(
  plan: BlueGreenPlan,
  tree: Tree,
  request: RolloutRequest,
  scripts?: BuiltInScripts,
): Generator<Warning> {
  yield* backtrackingAndReservations(tree);
  yield* replicationWarnings(plan, request, scripts?.own ?? []);
  yield* adviceAfterSwitchover(tree);
}

/** Green shows all that these need, so a rollout that only finishes another's switchover can give them too. */
export function* adviceAfterSwitchover({ named: { id, kind, tags } }: Tree): Generator<Warning> {
  if (kind === 'cluster')
    yield afterSwitchover(`If ${id} had auto scaling policies, create them again. RDS does not copy them to green.`);
  if (tags?.['aws:cloudformation:stack-name'])
    yield afterSwitchover(
      `CloudFormation manages ${id}, and does not know of the switchover. Put the new version and groups in its template; a change of group there reboots the database.`,
    );
  yield afterSwitchover(
    `Point-in-time recovery of ${id} reaches back only to the creation of green. Earlier times stay with old blue, and AWS Backup and Performance Insights see a new database.`,
  );
}

/** No data is lost with either, and point-in-time recovery remains, so neither needs consent. */
function* backtrackingAndReservations(tree: Tree): Generator<Warning> {
  const { id, configuration } = tree.named;
  if (configuration?.hasBacktracking) {
    yield beforeStart(
      `${id} loses backtracking in a switchover. RDS makes green without it, and cannot turn it on later. Only "strategy": "in-place" keeps it.`,
    );
    yield afterSwitchover(`${id} no longer has backtracking. To undo a mistake, restore it to a point in time.`);
  }
  for (const member of mirroredBy(tree)) {
    const reservation = member.configuration?.capacityReservation;
    if (!reservation) continue;
    yield beforeStart(
      `Green does not draw on the capacity reservation ${reservation}, so ${member.id} runs outside it after the switchover.`,
    );
    yield afterSwitchover(
      `${member.id} now runs outside the capacity reservation ${reservation}, which is still billed. Move ${member.id} into it, or cancel it.`,
    );
  }
}

function* replicationWarnings(
  { engine, replication }: BlueGreenPlan,
  request: RolloutRequest,
  scripts: BuiltInScripts['own'],
): Generator<Warning> {
  if (replication === 'binlog')
    yield beforeOutage(
      request,
      "Whatever is to read the binary log after the switchover (DMS, Debezium, or old blue as a way back) must start at the binary log position in the result. Green does not inherit binlog retention, so before the switchover run CALL mysql.rds_set_configuration('binlog retention hours', 24) on green, as a before-switchover task can. Delete any zero-ETL integration first.",
    );
  // The precheck of a major names each slot, publication and subscription that is really there.
  else if (replication !== 'logical' || !scripts.includes('precheck'))
    yield beforeStart(
      'If anything captures changes (DMS, Debezium, zero-ETL), drop it first and recreate it after the switchover. RDS allows no logical slot, publication or subscription of your own on blue.',
    );
  if (replication !== 'logical') return;
  yield beforeStart(
    `Logical replication takes a slot and a worker for each database, and does not carry unlogged tables or refreshes of materialized views. ${whatBreaksGreen(engine)} Run none until the switchover.`,
  );
  if (
    !scripts.includes('analyze') &&
    !request.tasks?.some((task) => task.when === 'before-switchover' && runsScript(task, 'analyze'))
  )
    yield beforeOutage(
      request,
      'No task gathers statistics on green, so its first queries may be slow. ANALYZE green before the switchover.',
    );
}
