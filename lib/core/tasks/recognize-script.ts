import type { TaskRequest } from '../request/schema';
import { familyOfTask } from './task-spec';

/** Whether a task runs a ready-made script after the upgrade, going by the end of its name or of its family. */
export function runsScript(
  { name, taskDefinition, when }: TaskRequest,
  script: 'analyze' | 'update-extensions',
): boolean {
  const isNamedSo = (text: string): boolean => `-${text.toLowerCase().replaceAll('_', '-')}`.endsWith(`-${script}`);
  return when !== 'before-upgrade' && [name, familyOfTask(taskDefinition)].some(isNamedSo);
}
