// What a rollout reports of the changes that it makes besides upgrades.
import type { PlanStep } from './result';
import { formatList } from './text';
import { iso } from './time';

export type MaintenanceAction = 'resize' | 'failover' | 'reboot' | 'patch';

/** A step of the plan whose call was sent. */
export interface MaintenanceResult extends Pick<PlanStep, 'name' | 'from' | 'to'> {
  action: MaintenanceAction;
  status: 'running' | 'done' | 'failed';
  startedAt: string;
  finishedAt?: string;
}

type Rows = readonly MaintenanceResult[] | undefined;
export type PlannedMaintenance = Omit<MaintenanceResult, 'status' | 'startedAt'>;

const isUnderWay = (row: MaintenanceResult, { action, name, to }: PlannedMaintenance): boolean =>
  row.status === 'running' && row.action === action && row.name === name && row.to === to;

export function withMaintenanceStarted(rows: Rows, step: PlannedMaintenance, at: number): MaintenanceResult[] {
  const { action, name, from, to } = step;
  // A new try replaces one that failed.
  const others = (rows ?? []).filter(
    (row) => row.status === 'done' || !isUnderWay({ ...row, status: 'running' }, step),
  );
  return [...others, { action, name, from, to, status: 'running', startedAt: iso(at) }];
}

export const withMaintenanceEnded = (
  rows: Rows,
  step: PlannedMaintenance,
  status: 'done' | 'failed',
  at: number,
): MaintenanceResult[] | undefined =>
  rows?.map((row) => (isUnderWay(row, step) ? { ...row, status, finishedAt: iso(at) } : row));

const SENTENCES: Record<MaintenanceAction, (names: string, to?: string) => string> = {
  resize: (names, to) => `Resized ${names} to ${to}.`,
  failover: (names, to) => `Failed ${names} over to ${to}, which takes the writes now.`,
  reboot: (names) => `Rebooted ${names}.`,
  patch: (names, to) => `Applied ${to} to ${names}.`,
};

/** One sentence for each kind of change that was seen to its end. */
export function summarizeMaintenance(rows: Rows): string[] {
  const done = (rows ?? []).filter(({ status }) => status === 'done');
  const sentences = done.map(({ action, to }) => {
    const names = done.filter((row) => row.action === action && row.to === to).map(({ name }) => name);
    return SENTENCES[action](formatList([...new Set(names)], 5), to);
  });
  return [...new Set(sentences)];
}
