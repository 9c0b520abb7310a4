import { MINUTE } from '../time';
import { type Database, isAutoScaled } from './database';

/** How long RDS may fail to find a database that exists, as it does just after creating one. */
export const NOT_FOUND_MS = MINUTE;

const READY = new Set(['available', 'storage-optimization']);

/** Statuses that are known to clear with nobody's help, besides every `configuring-*`. */
const TRANSIENT = new Set([
  'backing-up',
  'backtracking',
  'converting-to-vpc',
  'creating',
  'failing-over',
  'maintenance',
  'migrating',
  'modifying',
  'moving-to-vpc',
  'preparing-data-migration',
  'promoting',
  'rebooting',
  'renaming',
  'resetting-master-credentials',
  'scaling-compute',
  'scaling-storage',
  'starting',
  'storage-config-upgrade',
  'storage-initialization',
  'switching-over',
  'update-iam-db-auth',
  'upgrading',
]);

/** Statuses that are known not to. AWS's lists of both kinds are incomplete. */
const NEEDS_OPERATOR =
  /^(stopped|stopping|storage-full|insufficient-capacity|delet.+|incompatible-.+|inaccessible-.+|(.+-)?failed|.+-error)$/;

const FIXES: Record<string, string> = {
  stopped: 'Start it, then try again.',
  stopping: 'Start it once it has stopped, then try again.',
  'storage-full': 'Add storage, then try again.',
  'incompatible-parameters': 'Correct its parameter group and reboot it, then try again.',
  deleting: 'Try again once it is gone.',
};

const isReady = (database: Database): boolean => READY.has(database.status);

export const isBusy = ({ status }: Database): boolean => TRANSIENT.has(status) || status.startsWith('configuring-');

/** Before a change, a status that nobody knows is reason enough not to make it. */
export const isStuck = (database: Database): boolean => !isReady(database) && !isBusy(database);

export const needsOperator = ({ status }: Database): boolean => NEEDS_OPERATOR.test(status);

/** Auto scaling removes its readers when it likes, which is no fault of the tree. */
export const isBeingScaledIn = (database: Database): boolean =>
  isAutoScaled(database) && database.status.startsWith('delet');

/** After a change, calling it failed would be a guess, so a status that nobody knows is waited out too. */
export const isSettling = (database: Database): boolean => !isReady(database) && !needsOperator(database);

/** Such as `the parameter group app-17 in status failed-to-apply`. Undefined if no group of the database has failed. */
export function describeFailedGroup({ groups: { parameter, option } }: Database): string | undefined {
  if (parameter?.status === 'failed-to-apply') return `the parameter group ${parameter.name} in status failed-to-apply`;
  return option?.status === 'failed' ? `the option group ${option.name} in status failed` : undefined;
}

export const FIX_FOR_FAILED_GROUP =
  "The database's events say why. Correct the group, reboot if need be, then try again.";

export function fixForStatus(database: Database): string {
  return FIXES[database.status] ?? 'Read its events in the RDS console, repair or replace it, then try again.';
}

export function isReplicationBroken(database: Database): boolean {
  return database.replication !== undefined && database.replication.status !== 'replicating';
}

/** Terminated replication never resumes. */
export function isReplicationEnded(database: Database): boolean {
  return database.replication?.status === 'terminated';
}

export function describeReplication({ replication }: Database): string {
  return `replication status "${replication?.status}"${replication?.message ? ` (${replication.message})` : ''}`;
}
