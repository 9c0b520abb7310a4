import type { BlueGreenDeployment } from '../../core/databases/blue-green';
import { type Database, type DatabaseKey, keyOf, refOf } from '../../core/databases/database';
import type { NameMove } from '../../core/rollback';

/** The databases on both sides of a rollback, and whatever else has one of its production names, as RDS shows them now. */
export class Sides {
  constructor(
    readonly databases: readonly Database[],
    /** The blue/green deployment whose switchover is undone, while it exists. */
    readonly deployment?: BlueGreenDeployment,
  ) {}

  withId(resourceId: string | undefined): Database | undefined {
    return this.databases.find((database) => database.resourceId === resourceId);
  }

  named(key: DatabaseKey | undefined): Database | undefined {
    return this.databases.find((database) => database.key === key);
  }

  /** The database that is to take a move's name, if it exists yet. */
  returningIn(move: NameMove | undefined): Database | undefined {
    return move?.returning ? this.withId(move.returning) : this.named(move && madeKeyOf(move));
  }
}

/** The name under which the rollback makes the move's database, if it makes it. */
export const madeKeyOf = ({ key, make }: NameMove): DatabaseKey | undefined =>
  make && keyOf({ ...refOf(key), id: make.name });
