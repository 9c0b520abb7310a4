import { isRecord } from '../../core/digest';
import type { Progress } from '../../core/progress/progress';
import { type Presets, withoutNulls, withPreset } from '../../core/request/parse';
import type { RolloutRequest } from '../../core/request/schema';
import { onlyGuards } from '../../core/tasks/guards';
import { iso } from '../../core/time';

export interface Retry {
  request: unknown;
  /** A sentence for each way in which it differs from the first. */
  changes: string[];
  /** When the request was written, where that is earlier than the execution's start. */
  writtenAt?: string;
}

/** The input that finishes what an execution began. */
export function retriedRequest(input: unknown, progress: Progress | undefined, presets: Presets = {}): Retry {
  if (!isRecord(input)) return { request: input, changes: [] };
  const { schedule, origin, fleetExecution, stopAtGreen, ...request } = input;
  const changes: string[] = [];
  if (isRecord(schedule)) {
    // With its occurrence left in, the request would be skipped as a repeated delivery.
    if (!schedule.runTasks)
      Object.assign(request, onlyGuards(withPreset(withoutNulls(request), presets) as RolloutRequest));
    const which = schedule.runTasks ? '' : ', which runs only the tasks that guard the upgrade';
    changes.push(`It is started by hand, and not by its schedule${which}.`);
  }
  if (fleetExecution) changes.push('It runs by itself, outside its fleet. To go on with the fleet, retry that.');

  const target = progress?.targetVersion;
  if (target && target !== request.targetVersion) {
    request.targetVersion = target;
    changes.push(`targetVersion is ${target}, which is what the first run chose.`);
  }

  const succeeded = (progress?.tasks ?? []).filter(({ status }) => status === 'succeeded').map(({ name }) => name);
  if (Array.isArray(request.force)) {
    const done = request.force.filter((name) => succeeded.includes(name));
    request.force = request.force.filter((name) => !done.includes(name));
    changes.push(...done.map((name) => `Task ${name} is not forced again, since it succeeded.`));
  }
  const writtenAt = isRecord(schedule) ? iso(0) : isRecord(origin) ? origin.writtenAt : undefined;
  return { request, changes, writtenAt: typeof writtenAt === 'string' ? writtenAt : undefined };
}
