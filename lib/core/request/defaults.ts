import { MINUTE } from '../time';
import type { Hazard, RolloutRequest, TaskRequest } from './schema';

export const upgradeTimeout = (request: RolloutRequest): number => (request.upgradeTimeoutMinutes ?? 1440) * MINUTE;

export const lagTimeout = (request: RolloutRequest): number => (request.replicaLagTimeoutMinutes ?? 60) * MINUTE;

export const lockTimeout = (request: RolloutRequest): number => (request.lockTimeoutMinutes ?? 0) * MINUTE;

export const approvalTimeout = (request: RolloutRequest): number => (request.approval?.timeoutMinutes ?? 1440) * MINUTE;

export const alarmTimeout = (request: RolloutRequest): number => (request.alarmTimeoutMinutes ?? 30) * MINUTE;

export const taskTimeout = (task: TaskRequest): number => (task.timeoutMinutes ?? 120) * MINUTE;

export const switchoverTimeoutSeconds = (request: RolloutRequest): number => request.switchoverTimeoutSeconds ?? 300;

export const accepts = (request: RolloutRequest, hazard: Hazard): boolean => request.accept?.includes(hazard) ?? false;

export function replicasAtOnce(request: RolloutRequest, replicaCount: number): number {
  const wanted = request.replicasAtOnce ?? Math.ceil(replicaCount / 2);
  return Math.max(1, wanted === 'all' ? replicaCount : wanted);
}
