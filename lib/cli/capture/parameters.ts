import type { DBClusterParameterGroup, DBParameterGroup, EngineDefaults, Parameter, Tag } from '@aws-sdk/client-rds';
import { unless } from '../../aws/call-error';
import type { Aws } from '../../aws/clients';
import { describeGroupTags, engineDefaultRows, parameterRows } from '../../aws/parameter-groups';
import { describeCatalog } from '../../aws/rds-facts';
import { parseArn } from '../../core/arn';
import { type Database, isDefaultGroup } from '../../core/databases/database';
import type { ParameterGroupRef } from '../../core/databases/parameters';
import { LOCK_OUT_PARAMETERS } from '../../features/parameters/changed-defaults';
import { CARRIED_FROM_TAG, COMPLETED_AT_TAG, hasOwnName } from '../../features/parameters/own-groups';
import { CONVERSION_INPUTS, successorOf } from '../../features/parameters/renames';
import { unlessDenied } from './denied';
import { type Fields, pick } from './pick';

interface Contents {
  Parameters?: Parameter[];
  TagList?: Tag[];
}

export interface CapturedGroups {
  DBParameterGroups: (DBParameterGroup & Contents)[];
  DBClusterParameterGroups: (DBClusterParameterGroup & Contents)[];
}

type Defaults = EngineDefaults & { Cluster?: boolean };

const PARAMETER: Fields<Parameter> = {
  ParameterName: true,
  ParameterValue: true,
  Source: true,
  ApplyType: true,
  DataType: true,
  AllowedValues: true,
  IsModifiable: true,
};

/** The parameters that a check reads, whoever set them. */
const CHECKED = [
  'binlog_format',
  'lower_case_table_names',
  'rds.global_db_rpo',
  ...LOCK_OUT_PARAMETERS,
  ...CONVERSION_INPUTS,
];

/** The families that a database is on or can reach, in any number of upgrades. */
async function familiesOf(aws: Aws, databases: readonly Database[]): Promise<ParameterGroupRef[]> {
  const families = new Map<string, ParameterGroupRef>();
  const alike = databases
    .filter(({ region }) => region)
    .map((database): [string, Database] => [`${database.kind}/${database.engine}/${database.version}`, database]);
  for (const { kind, engine, version, region } of new Map(alike).values()) {
    const catalog = await describeCatalog(aws, engine, [region]);
    const versions = new Set([version]);
    for (const reached of versions) {
      for (const target of catalog.targets(region, reached)) versions.add(target);
      const type = kind === 'cluster' ? 'cluster parameter' : 'parameter';
      const name = catalog.family(region, reached);
      families.set(`${type}/${name}`, { type, region, name });
    }
  }
  return [...families.values()];
}

async function readContents(aws: Aws, group: ParameterGroupRef, arn: string): Promise<Contents> {
  const Parameters = await unless(/NotFound/, parameterRows(aws, group));
  if (!hasOwnName(group.name)) return { Parameters };
  const tags = await describeGroupTags(aws, group.region, arn);
  const ours = [CARRIED_FROM_TAG, COMPLETED_AT_TAG].filter((Key) => Key in tags);
  return { Parameters, TagList: ours.map((Key) => ({ Key, Value: tags[Key] })) };
}

/** A family has hundreds of parameters. Only those that some group sets, or that a check reads, are kept. */
function keepRelevant(entries: readonly Contents[]): void {
  const set = entries
    .flatMap(({ Parameters = [] }) => Parameters)
    .flatMap(({ Source, ParameterName = '' }) => (Source === 'user' ? ParameterName : []));
  const relevant = new Set([...CHECKED, ...set, ...set.map((name) => successorOf(name)?.name)]);
  for (const entry of entries) {
    const rows = entry.Parameters?.filter(({ ParameterName }) => relevant.has(ParameterName));
    entry.Parameters = rows && pick(rows, PARAMETER);
  }
}

/** Fills in the settings of the groups that the databases could use, and returns their families' defaults. */
export async function captureParameters(
  aws: Aws,
  databases: readonly Database[],
  { DBParameterGroups, DBClusterParameterGroups }: CapturedGroups,
): Promise<{ EngineDefaults: Defaults[]; notes: string[] }> {
  const families = await familiesOf(aws, databases);
  const EngineDefaults: Defaults[] = [];
  const notes = new Set<string>();
  const ifAllowed = <T>(call: Promise<T>): Promise<T | undefined> =>
    unlessDenied(call, 'a rehearsal cannot check every parameter', notes);

  for (const { type, region, name: family } of families) {
    const Cluster = type === 'cluster parameter' || undefined;
    const groups: (DBParameterGroup & DBClusterParameterGroup)[] = Cluster
      ? DBClusterParameterGroups
      : DBParameterGroups;
    for (const group of groups.filter(({ DBParameterGroupFamily }) => DBParameterGroupFamily === family)) {
      const name = group.DBParameterGroupName ?? group.DBClusterParameterGroupName ?? '';
      const arn = group.DBParameterGroupArn ?? group.DBClusterParameterGroupArn ?? '';
      if (isDefaultGroup(name) && !Cluster) continue;
      const ref = { type, region: parseArn(arn)?.region ?? region, name };
      Object.assign(group, await ifAllowed(readContents(aws, ref, arn)));
    }
    // RDS stops describing a family some time after its last version has gone.
    const Parameters = await ifAllowed(
      unless(/InvalidParameterValue/, engineDefaultRows(aws, { type, region }, family)),
    );
    if (Parameters) EngineDefaults.push({ DBParameterGroupFamily: family, Cluster, Parameters });
  }
  keepRelevant([...DBParameterGroups, ...DBClusterParameterGroups, ...EngineDefaults]);
  return { EngineDefaults, notes: [...notes] };
}
