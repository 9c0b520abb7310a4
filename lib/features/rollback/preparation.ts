// What must be done to the old side before any name moves. Production serves throughout.
import type { BlueGreenDeployment } from '../../core/databases/blue-green';
import { type Database, refOf } from '../../core/databases/database';
import {
  describeFailedGroup,
  describeReplication,
  fixForStatus,
  isReplicationBroken,
  isSettling,
  needsOperator,
} from '../../core/databases/statuses';
import { isSameVersion } from '../../core/databases/versions';
import type { Finding } from '../../core/errors';
import type { NameMove, RollbackPlan } from '../../core/rollback';
import type { Sides } from './sides';

export type Preparation =
  | { is: 'delete-deployment'; deployment: BlueGreenDeployment; blue: Database }
  | { is: 'make'; make: NonNullable<NameMove['make']>; like: Database; parent?: Database }
  | { is: 'attach-group' | 'make-writable'; database: Database; group: string }
  | { is: 'keep-backups' | 'reboot'; database: Database }
  /** `condition` completes "Waiting while ...". RDS gives no sign of progress while `isDoubtful`. */
  | { is: 'wait'; condition: string; isDoubtful?: boolean };

/** What keeps the old side from ever taking the names. */
export function faultsOfOldSide({ moves, to }: RollbackPlan, sides: Sides): Finding[] {
  return moves.flatMap((move): Finding[] => {
    const database = sides.returningIn(move);
    if (!database) return [];
    const { id, status, version } = database;
    const remove = 'Delete it with `rds-rollout cleanup`, and start the same request again.';
    if (needsOperator(database))
      return [{ problem: `${id} is ${status}.`, fix: move.make ? remove : fixForStatus(database) }];
    const failedGroup = describeFailedGroup(database);
    if (failedGroup) return [{ problem: `${id} has ${failedGroup}.`, fix: 'Correct the group, and reboot it.' }];
    if (isSettling(database) || isSameVersion(version, to)) return [];
    const fix = move.make
      ? `RDS upgrades some versions as it restores them. If ${version} will do, move the names yourself with the commands in the upgrade's report; otherwise \`rds-rollout cleanup\` deletes it.`
      : 'Delete it, so that the rollback makes a new one.';
    return [{ problem: `${id} is on ${version}, and not on ${to}.`, fix }];
  });
}

const waitWhile = (condition: string, isDoubtful?: boolean): Preparation => ({ is: 'wait', condition, isDoubtful });

function toMake(move: NameMove, { moves }: RollbackPlan, sides: Sides): Preparation {
  const { key, make, leaving } = move;
  const like = sides.withId(leaving);
  if (!make || !like || move.returning) return waitWhile(`a database for ${refOf(key).id} is not found`, true);
  if (!make.parent) return { is: 'make', make, like };
  const parent = sides.returningIn(moves.find((other) => other.key === make.parent));
  if (!parent || isSettling(parent) || (parent.kind === 'instance' && !parent.hasBackups))
    return waitWhile(`the source of ${make.name} is not ready`);
  // Aurora makes the first instance of a cluster its writer.
  const isFirst = moves.find((other) => other.make?.parent === make.parent) === move;
  if (parent.kind === 'cluster' && !parent.writer && !isFirst) return waitWhile(`${parent.id} has no writer yet`);
  return { is: 'make', make, like, parent };
}

function toFinish(database: Database, move: NameMove, plan: RollbackPlan): Preparation | undefined {
  const { id, kind, status, groups, partOf, hasBackups, writer } = database;
  const { moves, source } = plan;
  if (isSettling(database)) return waitWhile(`${id} is ${status}`);
  if (kind === 'cluster') return writer ? undefined : waitWhile(`${id} has no writer yet`);

  const writableGroup = move === moves[0] && source.is === 'old-blue' ? source.writableGroup : undefined;
  const group = writableGroup ?? move.make?.parameterGroup;
  if (group && groups.parameter?.name !== group)
    return { is: writableGroup ? 'make-writable' : 'attach-group', database, group };
  if (group && groups.parameter?.status === 'applying') return waitWhile(`${id} is taking the group ${group}`);
  if (group && groups.parameter?.status === 'pending-reboot') return { is: 'reboot', database };
  if (!hasBackups && !partOf && moves.some(({ make }) => make?.parent === move.key))
    return { is: 'keep-backups', database };
  return isReplicationBroken(database) ? waitWhile(`${id} has ${describeReplication(database)}`, true) : undefined;
}

/** The next thing to do for each database. The old side is ready for its names when there is none. */
export function preparationsFor(plan: RollbackPlan, sides: Sides): Preparation[] {
  const { deployment } = sides;
  const blue = sides.returningIn(plan.moves[0]);
  // Deleting the deployment comes first and alone, since AWS may deny it.
  if (deployment?.status === 'DELETING') return [waitWhile(`the deployment ${deployment.name} is being deleted`)];
  if (deployment && blue) return [{ is: 'delete-deployment', deployment, blue }];

  const next = plan.moves.flatMap((move) => {
    const database = sides.returningIn(move);
    if (database) return toFinish(database, move, plan) ?? [];
    return move.make || move.returning ? toMake(move, plan, sides) : [];
  });
  // A source is given its own group and its backups before a replica is made from it.
  const changing = next.flatMap((preparation) => ('database' in preparation ? preparation.database : []));
  return next.filter((one) => !(one.is === 'make' && one.parent && changing.includes(one.parent)));
}
