import {
  FailoverDBClusterCommand,
  ModifyDBClusterCommand,
  ModifyDBInstanceCommand,
  ModifyGlobalClusterCommand,
  RDSClient,
  RebootDBClusterCommand,
  RebootDBInstanceCommand,
} from '@aws-sdk/client-rds';
import { type DatabaseKey, type DatabaseRef, refOf } from '../core/databases/database';
import type { Operation } from '../core/plan/version-step';
import { AwsCallError, orRefusal } from './call-error';
import type { Aws } from './clients';

type Upgrade = Pick<Operation, 'database' | 'region' | 'isMajor' | 'groups' | 'instanceClass'>;

/** Nothing is left to modify only if RDS has taken the same call before, as it has when the first reply was lost. */
export async function unlessTakenBefore(modify: Promise<unknown>): Promise<void> {
  const reply = await orRefusal(modify);
  if (reply instanceof AwsCallError && !/No modifications were requested/i.test(reply.reason)) throw reply;
}

export const sendUpgrade = (aws: Aws, upgrade: Upgrade, version: string): Promise<void> =>
  unlessTakenBefore(modifyVersion(aws, upgrade, version));

function modifyVersion(
  aws: Aws,
  { database, region, isMajor, groups, instanceClass }: Upgrade,
  version: string,
): Promise<unknown> {
  const { kind, id } = refOf(database);
  const rds = aws.client(RDSClient, region);
  const upgrade = { EngineVersion: version, AllowMajorVersionUpgrade: isMajor || undefined };
  if (kind === 'global') return rds.send(new ModifyGlobalClusterCommand({ GlobalClusterIdentifier: id, ...upgrade }));
  const now = { ...upgrade, ApplyImmediately: true };
  if (kind === 'cluster') {
    const named = {
      DBClusterParameterGroupName: groups?.parameter,
      DBInstanceParameterGroupName: groups?.memberParameter,
    };
    return rds.send(new ModifyDBClusterCommand({ DBClusterIdentifier: id, ...now, ...named }));
  }
  const named = {
    DBParameterGroupName: groups?.parameter,
    OptionGroupName: groups?.option,
    DBInstanceClass: instanceClass,
  };
  return rds.send(new ModifyDBInstanceCommand({ DBInstanceIdentifier: id, ...now, ...named }));
}

/** A group is attached at once without ApplyImmediately, which would also set off whatever else is queued. */
export function attachParameterGroup(aws: Aws, database: DatabaseKey, group: string): Promise<unknown> {
  const { region, kind, id } = refOf(database);
  const rds = aws.client(RDSClient, region);
  return kind === 'cluster'
    ? rds.send(new ModifyDBClusterCommand({ DBClusterIdentifier: id, DBClusterParameterGroupName: group }))
    : rds.send(new ModifyDBInstanceCommand({ DBInstanceIdentifier: id, DBParameterGroupName: group }));
}

export function reboot(aws: Aws, database: DatabaseKey): Promise<unknown> {
  const { region, kind, id } = refOf(database);
  const rds = aws.client(RDSClient, region);
  return kind === 'cluster'
    ? rds.send(new RebootDBClusterCommand({ DBClusterIdentifier: id }))
    : rds.send(new RebootDBInstanceCommand({ DBInstanceIdentifier: id }));
}

export function failOver(aws: Aws, cluster: DatabaseKey, target: DatabaseKey): Promise<unknown> {
  const { region, id } = refOf(cluster);
  const input = { DBClusterIdentifier: id, TargetDBInstanceIdentifier: refOf(target).id };
  return aws.client(RDSClient, region).send(new FailoverDBClusterCommand(input));
}

export function setDeletionProtection(
  aws: Aws,
  { region, kind, id }: DatabaseRef,
  DeletionProtection: boolean,
): Promise<unknown> {
  const rds = aws.client(RDSClient, region);
  return kind === 'cluster'
    ? rds.send(new ModifyDBClusterCommand({ DBClusterIdentifier: id, DeletionProtection }))
    : rds.send(new ModifyDBInstanceCommand({ DBInstanceIdentifier: id, DeletionProtection }));
}
