// An old blue instance refuses writes until its read-only parameter is set to 0 and it is rebooted.
// https://docs.aws.amazon.com/AmazonRDS/latest/UserGuide/blue-green-deployments-switching.html
import type { Parameter } from '@aws-sdk/client-rds';
import type { Instance } from './database';
import type { Group } from './groups';
import type { Rds } from './rds';

/** A describe may leave out a value that equals the default, so the groups in which someone has set it are kept here. */
const groupsThatLiftIt = new WeakSet<Group>();

/** Every family of these engines has the parameter, whether or not an estate lists it. */
export function readOnlyParameterIn(family = ''): Parameter[] {
  if (!/^(postgres|mysql|mariadb)/.test(family)) return [];
  const ParameterName = family.startsWith('postgres') ? 'default_transaction_read_only' : 'read_only';
  return [{ ParameterName, ApplyType: 'dynamic', IsModifiable: true }];
}

export function noteReadOnlySetting(group: Group, changes: readonly Parameter[]): void {
  const [row] = readOnlyParameterIn(group.family);
  const value = changes.find(({ ParameterName }) => ParameterName === row?.ParameterName)?.ParameterValue;
  if (value === '0') groupsThatLiftIt.add(group);
  else if (value !== undefined) groupsThatLiftIt.delete(group);
}

/** At the end of a reboot, which a rename includes. */
export function liftReadOnly({ parameterGroups }: Rds, instance: Instance): void {
  const group = parameterGroups.at(instance).find(({ name }) => name === instance.parameterGroup);
  if (group && groupsThatLiftIt.has(group)) instance.isReadOnly = false;
}
