import type * as sdk from '@aws-sdk/client-rds';
import { AwsError, invalidCombination, invalidValue } from '../wire/aws-error';
import type { Context, Operation } from '../wire/service';
import type { Cluster, Instance } from './database';
import { describedDefaults, listedDefaults, requireFamily, settableParameters } from './engine-defaults';
import { type Group, type Groups, isCustom } from './groups';
import { requireIdentifier } from './identifiers';
import { filtered, type Paged, page } from './listing';
import { checkCount, checkValue, requireModifiable } from './parameter-checks';
import type { Rds } from './rds';
import { noteReadOnlySetting } from './read-only';
import { checkTags } from './tags';

/** The calls on cluster groups report errors under the instance group's codes. */
const NOT_FOUND = 'DBParameterGroupNotFound';
const SOURCES = ['user', 'system', 'engine-default'];

type Listing = Paged & { Filters?: sdk.Filter[] };
type Page = { Parameters: sdk.Parameter[]; Marker?: string };
type Creation = Pick<sdk.CreateDBParameterGroupMessage, 'DBParameterGroupFamily' | 'Description' | 'Tags'>;
type Reset = Pick<sdk.ResetDBParameterGroupMessage, 'ResetAllParameters' | 'Parameters'>;

function pageOfParameters(rows: readonly sdk.Parameter[], input: Listing): Page {
  const matches = filtered(rows, input.Filters, { 'parameter-name': ({ ParameterName }) => [ParameterName] });
  const { items, Marker } = page(matches, input);
  return { Parameters: items, Marker };
}

/** The calls that instance groups and cluster groups have in common. */
class ParameterGroupCalls {
  readonly #groups: Groups;

  constructor(
    private readonly rds: Rds,
    private readonly isCluster: boolean,
  ) {
    this.#groups = isCluster ? rds.clusterGroups : rds.parameterGroups;
  }

  defaults(input: Listing & { DBParameterGroupFamily?: string }): { EngineDefaults: sdk.EngineDefaults } {
    const { DBParameterGroupFamily = '' } = input;
    const rows = describedDefaults(this.rds, DBParameterGroupFamily, this.isCluster);
    return { EngineDefaults: { DBParameterGroupFamily, ...pageOfParameters(rows, input) } };
  }

  describe(name: string | undefined, input: Listing & { Source?: string }, caller: Context): Page {
    const { family, parameters = [] } = this.#groups.require(caller, name ?? '', NOT_FOUND);
    if (input.Source && !SOURCES.includes(input.Source)) throw invalidValue(`Invalid source: ${input.Source}`);
    const rows = new Map(listedDefaults(this.rds, family, this.isCluster)?.map((row) => [row.ParameterName, row]));
    for (const row of parameters)
      rows.set(row.ParameterName, { ...rows.get(row.ParameterName), Source: 'user', ...row });
    const matches = [...rows.values()].filter(({ Source }) => !input.Source || Source === input.Source);
    return pageOfParameters(matches, input);
  }

  /** Returns the name as RDS stores it, and the ARN. */
  create(givenName: string | undefined, input: Creation, caller: Context): [name: string, arn: string] {
    const { DBParameterGroupFamily: family = '', Description: description, Tags: TagList } = input;
    const name = givenName?.toLowerCase() ?? '';
    requireIdentifier(this.isCluster ? 'DBClusterParameterGroupName' : 'DBParameterGroupName', name, 255);
    requireFamily(this.rds, family);
    if (!description?.trim()) throw invalidValue('The parameter Description must be provided and must not be blank.');
    checkTags(TagList);
    const custom = this.#groups.at(caller).filter((group) => isCustom(group.name));
    if (custom.some((group) => group.name === name)) {
      throw new AwsError('DBParameterGroupAlreadyExists', `Parameter group ${name} already exists`);
    }
    const quota = caller.region === 'ap-south-1' && !this.isCluster ? 20 : 50;
    if (custom.length >= quota) {
      throw new AwsError('DBParameterGroupQuotaExceeded', `Cannot create more than ${quota} parameter groups.`);
    }
    this.#groups.add(caller, { name, family, description, TagList, parameters: [] });
    return [name, this.#groups.arnOf(caller, name)];
  }

  copy(input: sdk.CopyDBParameterGroupMessage, caller: Context): sdk.DBParameterGroup {
    const { family, parameters } = this.#requireCustom(input.SourceDBParameterGroupIdentifier, caller);
    const group = { DBParameterGroupFamily: family, Description: input.TargetDBParameterGroupDescription };
    const [name, arn] = this.create(input.TargetDBParameterGroupIdentifier, { ...group, Tags: input.Tags }, caller);
    this.#groups.require(caller, name).parameters = structuredClone(parameters);
    return { ...group, DBParameterGroupName: name, DBParameterGroupArn: arn };
  }

  modify(name: string | undefined, changes: readonly sdk.Parameter[], caller: Context): string {
    const group = this.#requireCustom(name, caller);
    checkCount(changes);
    const defaults = settableParameters(this.rds, group.family, this.isCluster);
    const rows = changes.flatMap((change) => {
      const row = requireModifiable(change, defaults, group.family);
      const { ParameterValue, ApplyMethod } = change;
      checkValue(row, ParameterValue);
      const isUnlisted =
        ParameterValue === row.ParameterValue && !this.rds.world.follows('default-value-counts-as-set');
      return isUnlisted ? [] : [{ ...row, ParameterValue, ApplyMethod, Source: 'user' }];
    });
    noteReadOnlySetting(group, changes);
    return this.#replace(group, changes, rows, caller);
  }

  reset(name: string | undefined, { ResetAllParameters, Parameters = [] }: Reset, caller: Context): string {
    const group = this.#requireCustom(name, caller);
    if (ResetAllParameters && Parameters.length > 0) {
      throw invalidCombination('Parameters cannot be named when ResetAllParameters is true.');
    }
    if (Parameters.length === 0 && ResetAllParameters !== false) {
      const all = (group.parameters ?? []).filter(({ Source = 'user' }) => Source === 'user');
      const changes = all.map(({ ParameterName, ApplyType }): sdk.Parameter => {
        return { ParameterName, ApplyMethod: ApplyType === 'static' ? 'pending-reboot' : 'immediate' };
      });
      return this.#replace(group, changes, [], caller);
    }
    checkCount(Parameters);
    const defaults = settableParameters(this.rds, group.family, this.isCluster);
    for (const change of Parameters) requireModifiable(change, defaults, group.family);
    return this.#replace(group, Parameters, [], caller);
  }

  #requireCustom(name: string | undefined, caller: Context): Group {
    const group = this.#groups.require(caller, name ?? '', NOT_FOUND);
    if (!isCustom(group.name)) throw invalidValue('Default parameter groups cannot be modified.');
    return group;
  }

  /** Takes out the rows that `changes` names and puts in `rows`. Databases on the group may then need a reboot. */
  #replace(group: Group, changes: readonly sdk.Parameter[], rows: sdk.Parameter[], caller: Context): string {
    const names = new Set(changes.map(({ ParameterName }) => ParameterName));
    group.parameters = [...(group.parameters ?? []).filter(({ ParameterName }) => !names.has(ParameterName)), ...rows];
    if (changes.some(({ ApplyMethod }) => ApplyMethod === 'pending-reboot')) {
      for (const database of this.#usersOf(group, caller)) database.setParameterGroup(group.name, 'pending-reboot');
    }
    return group.name;
  }

  #usersOf({ name }: Group, caller: Context): (Cluster | Instance)[] {
    return this.isCluster
      ? this.rds.clusters.at(caller).filter(({ data }) => data.DBClusterParameterGroup === name)
      : this.rds.instances.at(caller).filter(({ parameterGroup }) => parameterGroup === name);
  }
}

export function parameterGroupOperations(rds: Rds): Record<string, Operation> {
  const instances = new ParameterGroupCalls(rds, false);
  const clusters = new ParameterGroupCalls(rds, true);
  return {
    DescribeEngineDefaultParameters: (input: sdk.DescribeEngineDefaultParametersMessage) => instances.defaults(input),
    DescribeEngineDefaultClusterParameters: (input: sdk.DescribeEngineDefaultClusterParametersMessage) =>
      clusters.defaults(input),

    DescribeDBParameters: (input: sdk.DescribeDBParametersMessage, caller) =>
      instances.describe(input.DBParameterGroupName, input, caller),
    DescribeDBClusterParameters: (input: sdk.DescribeDBClusterParametersMessage, caller) =>
      clusters.describe(input.DBClusterParameterGroupName, input, caller),

    CreateDBParameterGroup(input: sdk.CreateDBParameterGroupMessage, caller): sdk.CreateDBParameterGroupResult {
      const [DBParameterGroupName, DBParameterGroupArn] = instances.create(input.DBParameterGroupName, input, caller);
      return { DBParameterGroup: { ...input, DBParameterGroupName, DBParameterGroupArn } };
    },
    CopyDBParameterGroup: (input: sdk.CopyDBParameterGroupMessage, caller) => ({
      DBParameterGroup: instances.copy(input, caller),
    }),
    CreateDBClusterParameterGroup(
      input: sdk.CreateDBClusterParameterGroupMessage,
      caller,
    ): sdk.CreateDBClusterParameterGroupResult {
      const [name, arn] = clusters.create(input.DBClusterParameterGroupName, input, caller);
      return {
        DBClusterParameterGroup: { ...input, DBClusterParameterGroupName: name, DBClusterParameterGroupArn: arn },
      };
    },

    ModifyDBParameterGroup: (input: sdk.ModifyDBParameterGroupMessage, caller) => ({
      DBParameterGroupName: instances.modify(input.DBParameterGroupName, input.Parameters ?? [], caller),
    }),
    ModifyDBClusterParameterGroup: (input: sdk.ModifyDBClusterParameterGroupMessage, caller) => ({
      DBClusterParameterGroupName: clusters.modify(input.DBClusterParameterGroupName, input.Parameters ?? [], caller),
    }),

    ResetDBParameterGroup: (input: sdk.ResetDBParameterGroupMessage, caller) => ({
      DBParameterGroupName: instances.reset(input.DBParameterGroupName, input, caller),
    }),
    ResetDBClusterParameterGroup: (input: sdk.ResetDBClusterParameterGroupMessage, caller) => ({
      DBClusterParameterGroupName: clusters.reset(input.DBClusterParameterGroupName, input, caller),
    }),
  };
}
