import {
  type DBEngineVersion,
  type OrderableDBInstanceOption,
  paginateDescribeDBEngineVersions,
  paginateDescribeOrderableDBInstanceOptions,
  RDSClient,
} from '@aws-sdk/client-rds';
import { type Aws, allItems, groupBy } from '../../aws/clients';
import { type Database, regionsOf } from '../../core/databases/database';
import { type Fields, pick } from './pick';

const VERSION: Fields<DBEngineVersion> = {
  Engine: true,
  EngineVersion: true,
  MajorEngineVersion: true,
  DBParameterGroupFamily: true,
  Status: true,
  SupportsGlobalDatabases: true,
  ValidUpgradeTarget: { Engine: true, EngineVersion: true, IsMajorVersionUpgrade: true, SupportsGlobalDatabases: true },
};

/**
 * In an estate, versions and classes hold in every region. So it gets only those that all of its regions offer.
 *
 * @param newClasses The classes that the request asks for, which are captured beside those in use.
 */
export async function captureOffers(
  aws: Aws,
  databases: readonly Database[],
  newClasses: readonly string[] = [],
): Promise<object> {
  const DBEngineVersions: DBEngineVersion[] = [];
  const OrderableDBInstanceOptions: OrderableDBInstanceOption[] = [];
  for (const users of groupBy(databases, ({ engine }) => engine)) {
    const versions = await commonVersions(aws, users[0].engine, users);
    DBEngineVersions.push(...versions);
    const instances = users
      .filter(({ instanceClass }) => instanceClass)
      .flatMap((instance) => [instance, ...newClasses.map((instanceClass) => ({ ...instance, instanceClass }))]);
    for (const alike of groupBy(instances, ({ instanceClass }) => `${instanceClass}`))
      OrderableDBInstanceOptions.push(...(await commonClasses(aws, alike)));
  }
  return { DBEngineVersions, OrderableDBInstanceOptions };
}

async function commonVersions(aws: Aws, Engine: string, users: readonly Database[]): Promise<DBEngineVersion[]> {
  const regions = regionsOf(users);
  const offers: DBEngineVersion[] = [];
  for (const region of regions) {
    const listed = await allItems(
      paginateDescribeDBEngineVersions({ client: aws.client(RDSClient, region) }, { Engine, IncludeAll: true }),
      (page) => page.DBEngineVersions,
    );
    // Aurora lists a version once for each engine mode.
    offers.push(...new Map(listed.map((offer) => [offer.EngineVersion, pick(offer, VERSION)])).values());
  }
  const common = groupBy(offers, ({ EngineVersion }) => `${EngineVersion}`).filter(
    (same) => same.length === regions.length || users.some(({ version }) => version === same[0].EngineVersion),
  );
  const names = new Set(common.map(([{ EngineVersion }]) => EngineVersion));
  return common.map((same) => ({
    ...same[0],
    Status: (same.find(({ Status }) => Status !== 'available') ?? same[0]).Status,
    SupportsGlobalDatabases: (same.find((offer) => offer.SupportsGlobalDatabases === false) ?? same[0])
      .SupportsGlobalDatabases,
    ValidUpgradeTarget: same[0].ValidUpgradeTarget?.filter(
      ({ EngineVersion }) =>
        names.has(EngineVersion) &&
        same.every((offer) => offer.ValidUpgradeTarget?.some((target) => target.EngineVersion === EngineVersion)),
    ),
  }));
}

async function commonClasses(aws: Aws, alike: [Database, ...Database[]]): Promise<OrderableDBInstanceOption[]> {
  const wanted = { Engine: alike[0].engine, DBInstanceClass: alike[0].instanceClass };
  let common: string[] | undefined;
  for (const region of regionsOf(alike)) {
    const versions = await allItems(
      paginateDescribeOrderableDBInstanceOptions({ client: aws.client(RDSClient, region) }, wanted),
      (page) => page.OrderableDBInstanceOptions?.flatMap(({ EngineVersion }) => EngineVersion ?? []),
    );
    common = [...new Set(common ?? versions)].filter((version) => versions.includes(version));
  }
  return (common ?? []).map((EngineVersion) => ({ ...wanted, EngineVersion }));
}
