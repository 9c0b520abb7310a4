import type {
  DBCluster,
  DBEngineVersion,
  DBInstance,
  DBMajorEngineVersion,
  GlobalCluster,
  ResourcePendingMaintenanceActions,
} from '@aws-sdk/client-rds';
import { AwsCallError, unless } from '../../aws/call-error';
import { type Aws, groupBy } from '../../aws/clients';
import { describeCatalog, offeredVersionOf } from '../../aws/rds-facts';
import { describeSupportDates, listDatabases, supportDatesOf } from '../../aws/rds-listing';
import { listPendingActions, pendingActionsOf } from '../../aws/rds-pending-actions';
import { fromCluster, fromGlobalCluster, fromInstance } from '../../aws/rds-shapes';
import { parseArn } from '../../core/arn';
import { Catalog } from '../../core/databases/catalog';
import { type Database, type DatabaseKey, regionsOf } from '../../core/databases/database';
import type { PendingAction } from '../../core/databases/pending-maintenance';
import type { SupportDates } from '../../core/databases/support';
import { familyOf } from '../../core/plan/order-rules';
import type { AccountFacts, Unreadable } from './decisions';

/** DocumentDB and Neptune are listed with RDS's databases, and have versions of their own. */
const rdsEnginesOf = (databases: readonly Database[]): Set<string> =>
  new Set(databases.filter((database) => familyOf(database)).map(({ engine }) => engine));

/** Reads some regions of one account. Whatever AWS refuses is reported, and the rest is still read. */
export async function readAccount(
  aws: Aws,
  regions: readonly string[],
): Promise<{ facts: AccountFacts; unreadable: Unreadable[] }> {
  const { account } = aws.place;
  const databases = new Map<DatabaseKey, Database>();
  const catalogs = new Map<string, Map<string, Catalog>>();
  const supportDates = new Map<string, SupportDates[]>();
  const pendingActions = new Map<string, PendingAction[]>();

  async function readRegion(region: string): Promise<Unreadable[]> {
    const unreadable: Unreadable[] = [];
    const report = (error: unknown): undefined => {
      if (!(error instanceof AwsCallError)) throw error;
      unreadable.push({ account, region, reason: error.message });
    };
    const listed = (await listDatabases(aws, region).catch(report)) ?? [];
    for (const database of listed) databases.set(database.key, database);
    const byEngine = new Map<string, Catalog>();
    for (const engine of rdsEnginesOf(listed)) {
      const catalog = await describeCatalog(aws, engine, [region]).catch(report);
      if (catalog) byEngine.set(engine, catalog);
    }
    catalogs.set(region, byEngine);
    if (listed.length === 0) return unreadable;
    supportDates.set(region, (await describeSupportDates(aws, region).catch(report)) ?? []);
    // Versions and support are of use without this right, so its lack does not make the region unreadable.
    const pending = await unless(/AccessDenied/, listPendingActions(aws, region)).catch(report);
    if (pending) pendingActions.set(region, pending.flatMap(pendingActionsOf));
    return unreadable;
  }

  const unreadable = (await Promise.all(regions.map(readRegion))).flat();
  return { facts: { account, databases, catalogs, supportDates, pendingActions }, unreadable };
}

/** What the AWS CLI printed, as in an estate file. */
export interface Described {
  DBInstances: DBInstance[];
  DBClusters: DBCluster[];
  GlobalClusters: GlobalCluster[];
  DBEngineVersions: DBEngineVersion[];
  DBMajorEngineVersions: DBMajorEngineVersion[];
  PendingMaintenanceActions: ResourcePendingMaintenanceActions[];
}

/** The same facts from saved output, whose versions and dates hold in every region. */
export function accountsIn(described: Described): AccountFacts[] {
  const regionIn = (arn = ''): string => parseArn(arn)?.region ?? '';
  const accountOf = ({ arn }: Database): string => parseArn(arn)?.account ?? '';
  const all = [
    ...described.DBInstances.map((instance) => fromInstance(instance, regionIn(instance.DBInstanceArn))),
    ...described.DBClusters.map((cluster) => fromCluster(cluster, regionIn(cluster.DBClusterArn))),
    ...described.GlobalClusters.map(fromGlobalCluster),
  ];
  const catalogOf = (engine: string, region: string): Catalog =>
    new Catalog(engine, {
      [region]: described.DBEngineVersions.filter(({ Engine }) => Engine === engine).map(offeredVersionOf),
    });
  const regions = regionsOf(all);
  const engines = [...rdsEnginesOf(all)];
  const catalogs = new Map(
    regions.map((region) => [region, new Map(engines.map((engine) => [engine, catalogOf(engine, region)]))]),
  );
  const dates = described.DBMajorEngineVersions.map(supportDatesOf);
  const pendingIn = (account: string): Map<string, PendingAction[]> => {
    const own = described.PendingMaintenanceActions.filter(
      ({ ResourceIdentifier = '' }) => parseArn(ResourceIdentifier)?.account === account,
    );
    const actions = own.flatMap(pendingActionsOf);
    return new Map(regions.map((region) => [region, actions]));
  };
  return groupBy(all, accountOf).map((databases) => ({
    account: accountOf(databases[0]),
    databases: new Map(databases.map((database) => [database.key, database])),
    catalogs,
    supportDates: new Map(regions.map((region) => [region, dates])),
    pendingActions: pendingIn(accountOf(databases[0])),
  }));
}
