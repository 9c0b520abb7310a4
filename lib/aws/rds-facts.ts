import {
  type DBEngineVersion,
  DescribeDBClusterParameterGroupsCommand,
  DescribeDBParameterGroupsCommand,
  DescribeOptionGroupsCommand,
  paginateDescribeDBClusterParameters,
  paginateDescribeDBEngineVersions,
  RDSClient,
} from '@aws-sdk/client-rds';
import { Catalog, type OfferedVersion } from '../core/databases/catalog';
import type { GroupFacts, GroupRef } from '../core/plan/group-context';
import { unless } from './call-error';
import { type Aws, allItems } from './clients';

export async function describeCatalog(aws: Aws, engine: string, regions: readonly string[]): Promise<Catalog> {
  const offers = await Promise.all(
    regions.map(async (region) => [region, await describeOffers(aws, engine, region)] as const),
  );
  return new Catalog(engine, Object.fromEntries(offers));
}

export function describeOffers(aws: Aws, Engine: string, region: string): Promise<OfferedVersion[]> {
  // Without IncludeAll, a database on a deprecated version would find no entry for itself.
  return allItems(
    paginateDescribeDBEngineVersions({ client: aws.client(RDSClient, region) }, { Engine, IncludeAll: true }),
    (page) => page.DBEngineVersions?.filter(isForProvisioned).map(offeredVersionOf),
  );
}

/** Aurora lists some versions and targets again for Serverless v1, which has upgrade paths of its own. */
const isForProvisioned = ({ SupportedEngineModes: modes = [] }: { SupportedEngineModes?: string[] }): boolean =>
  modes.length === 0 || modes.some((mode) => mode !== 'serverless');

export function offeredVersionOf(entry: DBEngineVersion): OfferedVersion {
  return {
    version: entry.EngineVersion ?? '',
    isDeprecated: (entry.Status ?? 'available') !== 'available',
    family: entry.DBParameterGroupFamily,
    supportsGlobal: entry.SupportsGlobalDatabases,
    // Some targets are of another engine, such as Oracle's conversion to a container database.
    targets: (entry.ValidUpgradeTarget ?? [])
      .filter(isForProvisioned)
      .flatMap((target) => ((target.Engine ?? entry.Engine) === entry.Engine ? (target.EngineVersion ?? []) : [])),
  };
}

/** Undefined if the group does not exist. */
export async function describeGroup(aws: Aws, { type, region, name }: GroupRef): Promise<GroupFacts | undefined> {
  const rds = aws.client(RDSClient, region);
  if (type === 'option') {
    const [group] =
      (await unless(/NotFound/, rds.send(new DescribeOptionGroupsCommand({ OptionGroupName: name }))))
        ?.OptionGroupsList ?? [];
    const options = group?.Options ?? [];
    return (
      group && {
        family: group.MajorEngineVersion && `${group.EngineName} ${group.MajorEngineVersion}`,
        options: options.map(({ OptionName = '' }) => OptionName),
        permanentOptions: options.filter(({ Permanent }) => Permanent).map(({ OptionName = '' }) => OptionName),
      }
    );
  }
  const groups =
    type === 'parameter'
      ? (await unless(/NotFound/, rds.send(new DescribeDBParameterGroupsCommand({ DBParameterGroupName: name }))))
          ?.DBParameterGroups
      : (
          await unless(
            /NotFound/,
            rds.send(new DescribeDBClusterParameterGroupsCommand({ DBClusterParameterGroupName: name })),
          )
        )?.DBClusterParameterGroups;
  return groups?.[0] && { family: groups[0].DBParameterGroupFamily };
}

export async function describeClusterParameters(
  aws: Aws,
  region: string,
  group: string,
): Promise<Record<string, string>> {
  const parameters = allItems(
    paginateDescribeDBClusterParameters(
      { client: aws.client(RDSClient, region) },
      { DBClusterParameterGroupName: group },
    ),
    (page) => page.Parameters,
  );
  const found = (await unless(/NotFound/, parameters)) ?? [];
  return Object.fromEntries(
    found.map(({ ParameterName = '', ParameterValue = '' }) => [ParameterName, ParameterValue]),
  );
}
