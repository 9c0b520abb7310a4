// The databases that a rollback has abandoned, and those that it restored and did not put in service.
import type { Database } from '../../core/databases/database';
import { ABANDONED_TAG, isAbandoned, isRestored, productionNameIn } from '../../core/databases/rollback-names';
import { EXECUTION_TAG } from '../../core/databases/tags';
import type { Leftover } from './leftovers';

/** A database, and below it the replicas and members that `belongs` accepts, in the order of deletion. */
export function withThoseBelow(
  top: Database,
  all: readonly Database[],
  belongs: (database: Database) => boolean,
): Database[] {
  const below = all.filter((database) => (database.partOf ?? database.source) === top.key && belongs(database));
  return [...below.flatMap((database) => withThoseBelow(database, all, belongs)), top];
}

/** A name that was cut short to fit is completed from the database that has it, if only one can. */
function productionNameOf({ id, kind, tags }: Database, all: readonly Database[]): string {
  const name = tags[ABANDONED_TAG] ?? productionNameIn(id);
  const fitting = all.filter((other) => other.kind === kind && !other.source && other.id.startsWith(name));
  const [only] = fitting.length === 1 && id.length >= 62 ? fitting : [];
  return only?.id ?? name;
}

/** A replica or member that still has a production name is not included, and so keeps its source from being deleted. */
export function leftByRollbacks(all: readonly Database[]): Omit<Leftover, 'obstacles'>[] {
  const isScaledOut = ({ id, partOf }: Database): boolean => !!partOf && id.startsWith('application-autoscaling-');
  return all
    .filter((top) => !top.source && !top.partOf && (isAbandoned(top) || isRestored(top)))
    .map((top) => {
      const isOfItsSide = isAbandoned(top) ? isAbandoned : isRestored;
      return {
        kind: isAbandoned(top) ? 'abandoned' : 'restored',
        name: top.id,
        of: productionNameOf(top, all),
        execution: isAbandoned(top) ? top.tags[EXECUTION_TAG] : undefined,
        createdAt: top.createdAt,
        databases: withThoseBelow(top, all, (database) => isOfItsSide(database) || isScaledOut(database)),
      };
    });
}
