import { AwsError, invalidCombination } from '../wire/aws-error';
import { checkClass } from './checks';
import { Cluster, type Database, Instance } from './database';
import { applyQueued } from './queued';
import type { Rds } from './rds';
import { isAurora } from './versions';

const APPLYING = 'Applying modification to database instance class';

const classOf = ({ data }: Instance | Cluster): string | undefined =>
  'DBClusterInstanceClass' in data ? data.DBClusterInstanceClass : (data as Instance['data']).DBInstanceClass;

const isShortOfCapacity = ({ world }: Rds, { behaviour }: Database): boolean =>
  world.elapsedSeconds < behaviour.noCapacitySeconds;

const noCapacityFor = (instanceClass: string, { region }: Database): string =>
  `Cannot modify the instance class because there are no instances of the requested class ${instanceClass} available in the current instance's availability zone in ${region}. Please try your request again at a later time.`;

/** Refuses a new class that the version, the zone, the storage or the kind of database does not allow. */
export function checkNewClass(rds: Rds, database: Instance | Cluster, wanted: string, isImmediate: boolean): void {
  const { engine, version } = database;
  const cluster = database instanceof Instance ? database.cluster : undefined;
  if (database instanceof Cluster && isAurora(engine))
    throw invalidCombination("DBClusterInstanceClass isn't supported for DB engine aurora.");
  if (cluster && !isAurora(engine))
    throw invalidCombination('The instance class of a Multi-AZ DB cluster can be changed only on the cluster.');
  checkClass(rds, engine, version, wanted);
  if (wanted === classOf(database)) return;
  if (wanted === 'db.serverless' && !cluster?.data.ServerlessV2ScalingConfiguration)
    throw new AwsError(
      'InvalidDBClusterStateFault',
      'Set the Serverless v2 scaling configuration on the parent DB cluster before creating a Serverless v2 DB instance.',
    );
  const { StorageType, MultiAZ, AvailabilityZone: zone } = database.data as Instance['data'];
  const fits = rds.catalog
    .orderable(engine, version, wanted)
    .filter((option) => !StorageType || (option.StorageType ?? StorageType) === StorageType)
    .filter((option) => !(MultiAZ && database instanceof Instance && option.MultiAZCapable === false))
    .filter((option) => !(cluster?.global && option.SupportsGlobalDatabases === false))
    .some(({ AvailabilityZones: zones }) => !zone || !zones?.length || zones.some(({ Name }) => Name === zone));
  if (!fits)
    throw invalidCombination(`RDS does not support ${wanted} with this instance's zone, storage or deployment.`);
  if (isImmediate && isShortOfCapacity(rds, database) && !rds.world.follows('capacity-shortage-shows-late'))
    throw new AwsError('InsufficientDBInstanceCapacity', noCapacityFor(wanted, database));
}

/**
 * The course of an accepted change of class, which releases everything else that is queued too.
 *
 * @param restart What a start of the engine does to an instance.
 */
export function startResize(
  rds: Rds,
  database: Instance | Cluster,
  to: string,
  restart: (instance: Instance) => void,
): void {
  const { world } = rds;
  const { startLagSeconds, resizeSeconds, showsPending } = database.behaviour;
  const instances = database.parts.filter((part) => part instanceof Instance);
  const activity = world.begin('resize', database, `${classOf(database)} -> ${to}`);
  const withdraw = (): void => {
    if (database instanceof Instance) delete database.data.PendingModifiedValues?.DBInstanceClass;
  };
  const end = (outcome: string, message: string): void => {
    for (const part of database.parts) part.setStatus('available');
    database.resizingTo = undefined;
    database.emit(message, outcome === 'succeeded' ? 'configuration change' : 'failure');
    world.end(activity, outcome);
  };
  database.resizingTo = to;
  if (!showsPending) withdraw();
  const isShort = isShortOfCapacity(rds, database);

  world.after(startLagSeconds, () => {
    if (isShort) {
      withdraw();
      return end('failed', `Unable to modify the DB instance class. ${noCapacityFor(to, database)}`);
    }
    activity.downAt = world.elapsedSeconds;
    database.emit(APPLYING, 'configuration change');
    for (const part of database.parts) part.setStatus('modifying');
    for (const instance of instances) instance.outages.push({ from: world.now });
    world.after(resizeSeconds, () => {
      applyQueued(database);
      if (database instanceof Cluster) database.data.DBClusterInstanceClass = to;
      for (const instance of instances) {
        Object.assign(instance.data, { DBInstanceClass: to, DBCapacityReservationIdentifier: undefined });
        const outage = instance.outages.at(-1);
        if (outage) outage.to ??= world.now;
        restart(instance);
      }
      end('succeeded', `Finished ${APPLYING.toLowerCase()}`);
    });
  });
}
