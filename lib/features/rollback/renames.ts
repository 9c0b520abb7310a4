// Which renames can be sent now. Only what RDS shows decides, so any execution can go on from wherever one stopped.
import { type Database, refOf } from '../../core/databases/database';
import { abandonedName } from '../../core/databases/rollback-names';
import { describeReplication, isBusy, isReplicationBroken, isSettling, isStuck } from '../../core/databases/statuses';
import { isSameVersion } from '../../core/databases/versions';
import type { NameMove, RollbackPlan } from '../../core/rollback';
import { awsCommand } from '../../core/shell';
import type { Sides } from './sides';

export interface Rename {
  database: Database;
  to: string;
}

/** RDS can show the old name, and the new one as pending, for a while after it has taken the call. */
const isRenaming = ({ status, pendingChanges }: Database): boolean =>
  status === 'renaming' || pendingChanges.some((name) => /^DB(Instance|Cluster)Identifier$/.test(name));

/** Whether production's primary or cluster has begun to give up its name, which is where the outage starts. */
export function hasBegun({ moves }: RollbackPlan, sides: Sides): boolean {
  const [{ key, leaving }] = moves;
  const root = sides.named(key);
  if (!root || root.resourceId !== leaving || isRenaming(root)) return true;
  // Someone may have given the root its name back, and left other names halfway.
  return moves.some((move) => move.leaving && sides.named(move.key)?.resourceId !== move.leaving);
}

function renameFor({ key, leaving: leavingId, returning: returningId }: NameMove, sides: Sides): Rename | undefined {
  const [leaving, returning] = [sides.withId(leavingId), sides.withId(returningId)];
  const { id } = refOf(key);
  // A name is never freed unless its next holder is there.
  if (returningId && !returning) return undefined;
  if (leaving?.key === key) return { database: leaving, to: abandonedName(id, leaving.resourceId) };
  const isFree = !sides.named(key) && !(leaving && isRenaming(leaving));
  return returning && isFree ? { database: returning, to: id } : undefined;
}

export function renamesDue(plan: RollbackPlan, sides: Sides): Rename[] {
  const [root] = plan.moves;
  // The writer goes first, so that a refusal of its rename leaves every name where it was.
  const moves = sides.named(root.key)?.resourceId === root.leaving ? [root] : plan.moves;
  const due = moves.flatMap((move) => renameFor(move, sides) ?? []);
  return due.filter(({ database }) => {
    const cluster = sides.named(database.partOf);
    const members = database.parts.flatMap((key) => sides.named(key) ?? []);
    const isClusterFirst = cluster && (isBusy(cluster) || due.some((other) => other.database === cluster));
    return !isBusy(database) && !isRenaming(database) && !isClusterFirst && !members.some(isRenaming);
  });
}

/** What stands in the way of one name. `isLasting`: it does not clear by itself. */
export interface Obstacle {
  key: string;
  sentence: string;
  isLasting?: boolean;
}

export function renameCommand({ kind, id, region }: Database, to: string): string {
  const names = { [`db-${kind}-identifier`]: id, [`new-db-${kind}-identifier`]: to };
  return awsCommand(`rds modify-db-${kind}`, { ...names, 'apply-immediately': true, region });
}

/** Why each production name is not yet proved to be with its database, by resource id. */
export function namesNotBack({ moves }: RollbackPlan, sides: Sides): Obstacle[] {
  return moves.flatMap(({ key, leaving: leavingId, returning: returningId }): Obstacle[] => {
    const { id } = refOf(key);
    const [holder, leaving, returning] = [sides.named(key), sides.withId(leavingId), sides.withId(returningId)];
    if (returningId && !returning) {
      const undo = leaving && !holder ? ` This gives the name back: ${renameCommand(leaving, id)}` : '';
      return [{ key, sentence: `The database that was to take the name ${id} is gone.${undo}`, isLasting: true }];
    }
    if (holder && holder === leaving) return [{ key, sentence: `${id} is still the upgraded database.` }];
    if (!returning) return [];
    if (!holder) return [{ key, sentence: `No database has the name ${id}; ${returning.id} is ${returning.status}.` }];
    if (holder !== returning) {
      const sentence = `Another database (${holder.resourceId}) has taken the name ${id}. Rename or delete that one.`;
      return [{ key, sentence, isLasting: true }];
    }
    return isSettling(holder) || isRenaming(holder) ? [{ key, sentence: `${id} is ${holder.status}.` }] : [];
  });
}

/** Why the primary or cluster might refuse writes, by all that RDS shows of that. */
function whyReadOnly({ source }: RollbackPlan, root: Database, { deployment }: Sides): string | undefined {
  if (root.source) return `it is a replica of ${refOf(root.source).id}`;
  if (deployment) return `the blue/green deployment ${deployment.name} still exists`;
  if (root.kind === 'cluster') return root.writer ? undefined : 'it has no writer';
  const group = source.is === 'old-blue' ? source.writableGroup : undefined;
  const { name, status = 'in-sync' } = root.groups.parameter ?? {};
  return group && (name !== group || status !== 'in-sync') ? `the parameter group ${group} is not in force` : undefined;
}

/** What is wrong with the databases that have their names back: status, version, replication, and taking writes. */
export function faultsAfterRollback(plan: RollbackPlan, sides: Sides): string[] {
  return plan.moves.flatMap((move) => {
    const database = move.returning ? sides.named(move.key) : undefined;
    if (!database) return [];
    const { id, status, version } = database;
    if (isStuck(database) || !isSameVersion(version, plan.to)) return `${id} is ${status} on ${version}.`;
    const readOnly = move === plan.moves[0] && whyReadOnly(plan, database, sides);
    if (readOnly) return `${id} may refuse writes: ${readOnly}.`;
    return isReplicationBroken(database) ? `${id} has ${describeReplication(database)}.` : [];
  });
}
