import {
  AddTagsToResourceCommand,
  CreateDBClusterParameterGroupCommand,
  CreateDBParameterGroupCommand,
  DescribeEngineDefaultClusterParametersCommand,
  DescribeEngineDefaultParametersCommand,
  ListTagsForResourceCommand,
  ModifyDBClusterParameterGroupCommand,
  ModifyDBParameterGroupCommand,
  paginateDescribeDBClusterParameterGroups,
  paginateDescribeDBClusterParameters,
  paginateDescribeDBParameterGroups,
  paginateDescribeDBParameters,
  RDSClient,
  type Parameter as Row,
} from '@aws-sdk/client-rds';
import type { ParameterGroupRef, Parameters } from '../core/databases/parameters';
import { unless } from './call-error';
import type { Aws } from './clients';
import { fromTagList, toTagList } from './tags';

type Scope = Pick<ParameterGroupRef, 'type' | 'region'>;

export interface ListedGroup {
  name: string;
  arn: string;
  family?: string;
}

function toParameters(rows: readonly Row[]): Parameters {
  return new Map(
    rows.map((row) => [
      row.ParameterName ?? '',
      {
        value: row.ParameterValue,
        isSetByUser: row.Source === 'user',
        isModifiable: row.IsModifiable !== false,
        isStatic: row.ApplyType !== 'dynamic',
        dataType: row.DataType,
        allowedValues: row.AllowedValues,
      },
    ]),
  );
}

/** Every row of a group, as RDS gives them. */
export async function parameterRows(aws: Aws, { type, region, name }: ParameterGroupRef): Promise<Row[]> {
  const client = aws.client(RDSClient, region);
  const pages =
    type === 'parameter'
      ? paginateDescribeDBParameters({ client }, { DBParameterGroupName: name })
      : paginateDescribeDBClusterParameters({ client }, { DBClusterParameterGroupName: name });
  const rows: Row[] = [];
  for await (const { Parameters = [] } of pages) rows.push(...Parameters);
  return rows;
}

/** Undefined if the group does not exist. */
export async function describeParameters(aws: Aws, group: ParameterGroupRef): Promise<Parameters | undefined> {
  const rows = await unless(/NotFound/, parameterRows(aws, group));
  return rows && toParameters(rows);
}

/** The SDK has no paginator for the cluster call, whose marker is inside `EngineDefaults`. */
export async function engineDefaultRows(aws: Aws, { type, region }: Scope, family: string): Promise<Row[]> {
  const client = aws.client(RDSClient, region);
  const rows: Row[] = [];
  let Marker: string | undefined;
  do {
    const input = { DBParameterGroupFamily: family, Marker };
    const { EngineDefaults } = await (type === 'parameter'
      ? client.send(new DescribeEngineDefaultParametersCommand(input))
      : client.send(new DescribeEngineDefaultClusterParametersCommand(input)));
    rows.push(...(EngineDefaults?.Parameters ?? []));
    Marker = EngineDefaults?.Marker;
  } while (Marker);
  return rows;
}

export async function describeEngineDefaults(aws: Aws, scope: Scope, family: string): Promise<Parameters> {
  return toParameters(await engineDefaultRows(aws, scope, family));
}

export async function listParameterGroups(aws: Aws, { type, region }: Scope): Promise<ListedGroup[]> {
  const client = aws.client(RDSClient, region);
  const groups: ListedGroup[] = [];
  const add = (name = '', arn = '', family?: string): number => groups.push({ name, arn, family });
  if (type === 'parameter') {
    for await (const page of paginateDescribeDBParameterGroups({ client }, {}))
      for (const group of page.DBParameterGroups ?? [])
        add(group.DBParameterGroupName, group.DBParameterGroupArn, group.DBParameterGroupFamily);
  } else {
    for await (const page of paginateDescribeDBClusterParameterGroups({ client }, {}))
      for (const group of page.DBClusterParameterGroups ?? [])
        add(group.DBClusterParameterGroupName, group.DBClusterParameterGroupArn, group.DBParameterGroupFamily);
  }
  return groups;
}

export async function describeGroupTags(aws: Aws, region: string, arn: string): Promise<Record<string, string>> {
  const { TagList = [] } = await aws
    .client(RDSClient, region)
    .send(new ListTagsForResourceCommand({ ResourceName: arn }));
  return fromTagList(TagList);
}

export async function tagResource(aws: Aws, region: string, arn: string, tags: Record<string, string>): Promise<void> {
  await aws.client(RDSClient, region).send(new AddTagsToResourceCommand({ ResourceName: arn, Tags: toTagList(tags) }));
}

export async function createParameterGroup(
  aws: Aws,
  { type, region, name, family }: ParameterGroupRef & { family: string },
  description: string,
  tags: Record<string, string>,
): Promise<void> {
  const client = aws.client(RDSClient, region);
  const input = { DBParameterGroupFamily: family, Description: description, Tags: toTagList(tags) };
  await (type === 'parameter'
    ? client.send(new CreateDBParameterGroupCommand({ ...input, DBParameterGroupName: name }))
    : client.send(new CreateDBClusterParameterGroupCommand({ ...input, DBClusterParameterGroupName: name })));
}

export async function setParameters(
  aws: Aws,
  { type, region, name }: ParameterGroupRef,
  settings: readonly { name: string; value: string; applyMethod: 'immediate' | 'pending-reboot' }[],
): Promise<void> {
  const client = aws.client(RDSClient, region);
  const Parameters = settings.map((setting) => ({
    ParameterName: setting.name,
    ParameterValue: setting.value,
    ApplyMethod: setting.applyMethod,
  }));
  await (type === 'parameter'
    ? client.send(new ModifyDBParameterGroupCommand({ DBParameterGroupName: name, Parameters }))
    : client.send(new ModifyDBClusterParameterGroupCommand({ DBClusterParameterGroupName: name, Parameters })));
}
