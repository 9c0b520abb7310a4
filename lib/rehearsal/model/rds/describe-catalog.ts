import type * as sdk from '@aws-sdk/client-rds';
import { invalidCombination } from '../wire/aws-error';
import type { Context, Operation } from '../wire/service';
import type { Version } from './catalog';
import type { Group, Groups } from './groups';
import { filtered, page } from './listing';
import type { Rds } from './rds';
import { majorOf } from './versions';

const MAX_ORDERABLE_OPTIONS = 1000;
/** The cluster describes report a missing group under the instance group's code. */
const CLUSTER_GROUP_NOT_FOUND = 'DBParameterGroupNotFound';

function groupsNamed(groups: Groups, name: string | undefined, caller: Context, code?: string): Group[] {
  return name ? [groups.require(caller, name, code)] : groups.at(caller);
}

/** What a database can move to: versions, classes and groups. */
export function catalogDescribes({
  world,
  catalog,
  parameterGroups,
  clusterGroups,
  optionGroups,
}: Rds): Record<string, Operation> {
  function versionsMatching(engine: string, input: sdk.DescribeDBEngineVersionsMessage): Version[] {
    const wanted = input.EngineVersion?.toLowerCase();
    const versions = catalog
      .versionsOf(engine)
      .filter(({ Status }) => input.IncludeAll || Status === 'available')
      .filter(
        ({ EngineVersion }) =>
          !wanted || [EngineVersion.toLowerCase(), majorOf(engine, EngineVersion)].includes(wanted),
      )
      .filter(
        (version) => !input.DBParameterGroupFamily || version.DBParameterGroupFamily === input.DBParameterGroupFamily,
      );
    const newest = versions.at(-1);
    if (!input.DefaultOnly || !newest) return versions;
    const byDefault = catalog.defaultOf(engine, majorOf(engine, newest.EngineVersion));
    return versions.filter(({ EngineVersion }) => EngineVersion === byDefault?.EngineVersion);
  }

  return {
    DescribeDBEngineVersions(input: sdk.DescribeDBEngineVersionsMessage): sdk.DBEngineVersionMessage {
      const engines = input.Engine ? [input.Engine] : catalog.engines();
      const versions = engines.flatMap((engine) => versionsMatching(engine, input));
      const matches = filtered(versions, input.Filters, {
        engine: ({ Engine }) => [Engine],
        'engine-version': ({ EngineVersion }) => [EngineVersion],
        'db-parameter-group-family': ({ DBParameterGroupFamily }) => [DBParameterGroupFamily],
        status: ({ Status }) => [Status],
      });
      const { items, Marker } = page(matches, input);
      return { DBEngineVersions: items, Marker };
    },

    // The model knows only the dates of support that the estate lists.
    DescribeDBMajorEngineVersions(
      input: sdk.DescribeDBMajorEngineVersionsRequest,
    ): sdk.DescribeDBMajorEngineVersionsResponse {
      const matches = world.estate.DBMajorEngineVersions.filter(
        ({ Engine, MajorEngineVersion }) =>
          Engine === (input.Engine ?? Engine) &&
          MajorEngineVersion === (input.MajorEngineVersion ?? MajorEngineVersion),
      );
      const { items, Marker } = page(matches, input);
      return { DBMajorEngineVersions: items, Marker };
    },

    DescribeOrderableDBInstanceOptions(
      input: sdk.DescribeOrderableDBInstanceOptionsMessage,
    ): sdk.OrderableDBInstanceOptionsMessage {
      const options = catalog.orderable(input.Engine ?? '', input.EngineVersion, input.DBInstanceClass);
      const { Engine = '', EngineVersion } = input;
      const isRetired = EngineVersion && catalog.find(Engine, EngineVersion)?.Status !== 'available';
      if (isRetired && catalog.orderable(Engine, EngineVersion).length === 0 && options.length === 0)
        throw invalidCombination(`Cannot find version ${EngineVersion} for ${Engine}`);
      const { items, Marker } = page(options, input, MAX_ORDERABLE_OPTIONS);
      return { OrderableDBInstanceOptions: items, Marker };
    },

    DescribeDBParameterGroups(
      input: sdk.DescribeDBParameterGroupsMessage,
      caller: Context,
    ): sdk.DBParameterGroupsMessage {
      const { items, Marker } = page(groupsNamed(parameterGroups, input.DBParameterGroupName, caller), input);
      const DBParameterGroups = items.map(({ name, family, description }) => ({
        DBParameterGroupName: name,
        DBParameterGroupFamily: family,
        Description: description,
        DBParameterGroupArn: parameterGroups.arnOf(caller, name),
      }));
      return { DBParameterGroups, Marker };
    },

    DescribeDBClusterParameterGroups(
      input: sdk.DescribeDBClusterParameterGroupsMessage,
      caller: Context,
    ): sdk.DBClusterParameterGroupsMessage {
      const groups = groupsNamed(clusterGroups, input.DBClusterParameterGroupName, caller, CLUSTER_GROUP_NOT_FOUND);
      const { items, Marker } = page(groups, input);
      const DBClusterParameterGroups = items.map(({ name, family, description }) => ({
        DBClusterParameterGroupName: name,
        DBParameterGroupFamily: family,
        Description: description,
        DBClusterParameterGroupArn: clusterGroups.arnOf(caller, name),
      }));
      return { DBClusterParameterGroups, Marker };
    },

    DescribeOptionGroups(input: sdk.DescribeOptionGroupsMessage, caller: Context): sdk.OptionGroups {
      const groups = groupsNamed(optionGroups, input.OptionGroupName, caller)
        .map(({ name, family, description, options }) => ({
          OptionGroupName: name,
          OptionGroupDescription: description,
          EngineName: family?.split(' ')[0],
          MajorEngineVersion: family?.split(' ')[1],
          Options: options ?? [],
          OptionGroupArn: optionGroups.arnOf(caller, name),
        }))
        .filter(({ EngineName }) => !input.EngineName || EngineName === input.EngineName)
        .filter(
          ({ MajorEngineVersion }) => !input.MajorEngineVersion || MajorEngineVersion === input.MajorEngineVersion,
        );
      const { items, Marker } = page(groups, input);
      return { OptionGroupsList: items, Marker };
    },
  };
}
