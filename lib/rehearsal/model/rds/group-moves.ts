import { isSamePlace } from '../arn';
import { Cluster, type Database, Instance, type NamedGroups } from './database';
import { defaultOptionGroupOf, isCustom } from './groups';
import type { Rds } from './rds';
import { majorOf } from './versions';

export interface Change {
  to: string;
  isMajor: boolean;
  groups: NamedGroups;
}

/** What a parameter group reads once a restart has brought it into force, or failed to. */
export function statusOnceApplied({ behaviour }: Database, group: string | undefined): string {
  return behaviour.groupFails && isCustom(group) ? 'failed-to-apply' : 'in-sync';
}

/** Puts a database on the groups that it has once upgraded. The restart applies whatever was waiting for one. */
export function moveGroups(rds: Rds, database: Database, { to, isMajor, groups }: Change, leavesReboot: boolean): void {
  const { engine } = database;
  const familyDefault = isMajor ? rds.catalog.defaultGroupOf(engine, to) : undefined;
  rds.noteFamilyInUse(database, rds.catalog.familyOf(engine, to));
  const statusOf = (named: string | undefined, current: string | undefined): string =>
    leavesReboot && isCustom(named) && named !== current ? 'pending-reboot' : statusOnceApplied(database, named);
  if (database instanceof Cluster) {
    const [named, current] = [groups.clusterParameters, database.data.DBClusterParameterGroup];
    database.setParameterGroup(named ?? familyDefault ?? current, statusOf(named, current));
  } else if (database instanceof Instance) {
    const [named, current] = [groups.parameters, database.parameterGroup];
    database.setParameterGroup(named ?? familyDefault ?? current, statusOf(named, current));
    const optionDefault =
      isMajor && database.optionGroup ? defaultOptionGroupOf(engine, majorOf(engine, to)) : undefined;
    const fails = database.behaviour.groupFails && isCustom(groups.options);
    database.setOptionGroup(groups.options ?? optionDefault, fails ? 'failed' : 'in-sync');
  }
}

/** The groups of a replica that RDS takes through a major with its source. No call can name them. */
export function groupsOfReplica(
  rds: Rds,
  replica: Instance,
  source: Instance,
  { to, isMajor, groups }: Change,
): NamedGroups {
  if (!isMajor) return {};
  const { engine, parameterGroup, optionGroup } = replica;
  const major = majorOf(engine, to);
  const recreated = (name: string): string => `${name}-upgrade-${major.replace('.', '-')}`;
  const isLocal = isSamePlace(replica, source);
  const result: NamedGroups = { options: isLocal ? groups.options : undefined };
  if (!isLocal && isCustom(optionGroup)) {
    result.options = recreated(optionGroup);
    rds.optionGroups.add(replica, { name: result.options, family: `${engine} ${major}` });
  }
  if (engine === 'postgres' && isCustom(parameterGroup)) {
    result.parameters = recreated(parameterGroup);
    const { parameters } = rds.parameterGroups.require(replica, parameterGroup);
    rds.parameterGroups.add(replica, { name: result.parameters, family: rds.catalog.familyOf(engine, to), parameters });
  } else if (engine !== 'postgres' && isLocal && parameterGroup === source.parameterGroup) {
    result.parameters = groups.parameters;
  }
  return result;
}
