import type { TaskRequest } from '../request/schema';
import type { SqlTaskName } from './sql-task-names';
import { familyOfTask } from './task-spec';

/** Whether a task's name or family ends in the name of a ready-made script. */
export function isNamedAfter({ name, taskDefinition }: TaskRequest, script: SqlTaskName): boolean {
  const isNamedSo = (text: string): boolean => `-${text.toLowerCase().replaceAll('_', '-')}`.endsWith(`-${script}`);
  return [name, familyOfTask(taskDefinition)].some(isNamedSo);
}

export const followsUpgrade = ({ when }: TaskRequest): boolean => when !== 'before-upgrade' && when !== 'before-outage';

/** Whether a task runs a ready-made script after the upgrade, going by its names. */
export const runsScript = (task: TaskRequest, script: 'analyze' | 'update-extensions'): boolean =>
  followsUpgrade(task) && isNamedAfter(task, script);
