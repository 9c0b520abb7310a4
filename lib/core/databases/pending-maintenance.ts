// What waits on a database: pending maintenance actions, and parameters that need a reboot.
import { type Database, type DatabaseKey, type Databases, lookUp } from './database';
import { dateOf } from './support';

/** One entry of DescribePendingMaintenanceActions. */
export interface PendingAction {
  database: DatabaseKey;
  action: string;
  description?: string;
  /** `immediate` or `next-maintenance`, once someone has asked for the action. */
  optIn?: string;
  /** RDS applies the action in the first maintenance window after this time. */
  autoAppliedAfter?: number;
  /** RDS applies the action at this time, whatever the window. */
  forcedAt?: number;
}

/** The first three are words of `applyPending`. A rollout applies none of the others. */
export type Effect = 'os' | 'hardware' | 'certificate' | 'engine' | 'certificate-authority' | 'other';

const EFFECTS = new Map<string, Effect>([
  ['system-update', 'os'],
  ['os-upgrade', 'os'],
  ['hardware-maintenance', 'hardware'],
  ['server-certificate-rotation', 'certificate'],
  ['db-upgrade', 'engine'],
  ['ca-certificate-rotation', 'certificate-authority'],
]);

/** What an action really does. On an Aurora cluster, `system-update` patches the engine. */
export function effectOf(action: string, { kind, engine }: Pick<Database, 'kind' | 'engine'>): Effect {
  if (action === 'system-update' && kind === 'cluster' && engine.startsWith('aurora')) return 'engine';
  return EFFECTS.get(action) ?? 'other';
}

export const isAppliedByRollouts = (effect: Effect): effect is 'os' | 'hardware' | 'certificate' =>
  effect === 'os' || effect === 'hardware' || effect === 'certificate';

export const EFFECT_NOUNS: Record<Effect, string> = {
  os: 'an operating system update',
  hardware: 'hardware maintenance',
  certificate: 'a new server certificate',
  engine: 'an engine update',
  'certificate-authority': 'a new certificate authority',
  other: 'other maintenance',
};

/** When RDS may apply an action unasked. Undefined for an optional one. */
export function deadlineOf({ autoAppliedAfter, forcedAt }: PendingAction): number | undefined {
  const times = [autoAppliedAfter, forcedAt].filter((time) => time !== undefined);
  return times.length > 0 ? Math.min(...times) : undefined;
}

/** Such as "an operating system update (system-update), which RDS forces on 2026-04-01". */
export function describeAction(pending: PendingAction, database: Database): string {
  const { action, autoAppliedAfter, forcedAt } = pending;
  const dates = [
    ...(autoAppliedAfter === undefined ? [] : [`applies in the first window after ${dateOf(autoAppliedAfter)}`]),
    ...(forcedAt === undefined ? [] : [`forces on ${dateOf(forcedAt)}`]),
  ];
  const when = dates.length > 0 ? `, which RDS ${dates.join(' and ')}` : '';
  return `${EFFECT_NOUNS[effectOf(action, database)]} (${action})${when}`;
}

/** Whether a database's own parameter group, or its cluster's, reads `pending-reboot`. A cluster answers for its members. */
export function awaitsReboot({ key, groups, partOf, parts }: Database, databases: Databases): boolean {
  return (
    groups.parameter?.status === 'pending-reboot' ||
    Boolean(partOf && databases.get(partOf)?.partsPendingReboot?.includes(key)) ||
    lookUp(databases, parts).some((part) => awaitsReboot(part, databases))
  );
}
