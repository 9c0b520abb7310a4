import type { Catalog } from '../databases/catalog';
import { type Database, type GroupKind, isDefaultGroup, lookUp, type Tree } from '../databases/database';
import { majorOf } from '../databases/versions';
import type { PendingGroups } from '../journal';
import type { Operation, SentGroups } from './version-step';

/**
 * The groups to name in an operation's call. Aurora applies one instance group to every member, so the writer's is
 * sent, and a member that should have another gets a pending group change.
 */
export function groupsToSend(
  operation: Operation,
  version: string,
  tree: Tree,
  catalog: Catalog,
  pendingGroups: PendingGroups,
): SentGroups | undefined {
  const database = tree.databases.get(operation.database);
  if (!operation.isMajor || !database || database.kind === 'global') return undefined;
  const major = majorOf(database.engine, version);
  const wanted = (key: string | undefined, kind: GroupKind): string | undefined =>
    pendingGroups[key ?? '']?.[kind]?.byMajor[major];
  // RDS replaces one default group with the next by itself, and may refuse the name of one that is not in use yet.
  const needsName = ({ key, groups: { parameter } }: Database): boolean => {
    const next = wanted(key, 'parameter');
    return next !== undefined && !(isDefaultGroup(next) && (!parameter || isDefaultGroup(parameter.name)));
  };
  const groups: SentGroups = {
    parameter: needsName(database) ? wanted(database.key, 'parameter') : undefined,
    option: wanted(database.key, 'option'),
  };

  const members = database.engine.startsWith('aurora') ? lookUp(tree.databases, database.parts) : [];
  if (!members.some(needsName)) return groups;
  const byDefault = `default.${catalog.family(database.region, version)}`;
  groups.memberParameter = wanted(database.writer, 'parameter') ?? byDefault;
  for (const member of members.filter(({ key }) => !wanted(key, 'parameter'))) {
    const from = member.groups.parameter?.name ?? byDefault;
    const parameter = { from, fromMajor: majorOf(member.engine, member.version), byMajor: { [major]: byDefault } };
    pendingGroups[member.key] = { resourceId: member.resourceId, parameter };
  }
  return groups;
}
