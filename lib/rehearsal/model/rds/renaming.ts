import { Cluster, Instance } from './database';
import { statusOnceApplied } from './group-moves';
import { rename } from './lifecycle';
import type { Rds } from './rds';
import { liftReadOnly } from './read-only';

const LATE_START_SECONDS = 40;

/** The old name goes at once. The database reboots, and serves under the new name after `renameSeconds`. */
export function startRename(rds: Rds, database: Instance | Cluster, name: string): void {
  const { world } = rds;
  const begin = (): void => {
    rename(rds, database, name);
    database.occupy('renaming', database.behaviour.renameSeconds, () => {
      if (!(database instanceof Instance)) return;
      database.setParameterGroup(database.parameterGroup, statusOnceApplied(database, database.parameterGroup));
      liftReadOnly(rds, database);
    });
  };
  if (!world.follows('rename-starts-late')) {
    begin();
    return;
  }
  const field = database instanceof Cluster ? 'DBClusterIdentifier' : 'DBInstanceIdentifier';
  const { data } = database;
  if (Reflect.has(data.PendingModifiedValues ?? {}, field)) return;
  data.PendingModifiedValues = { ...data.PendingModifiedValues, [field]: name };
  world.after(LATE_START_SECONDS, () => {
    Reflect.deleteProperty(data.PendingModifiedValues ?? {}, field);
    if (database.status !== 'deleting') begin();
  });
}
