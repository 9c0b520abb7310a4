import { type Attempt, isSameAttempt } from '../../../core/journal';
import { type KeptError, nameTasks, type Outage } from '../../../core/outage';
import { stopCommand } from '../../../core/tasks/outcome';

/** The error to end with once the after-outage tasks have had their turn: the first one, and what was resumed. */
export function errorAfterResuming(outage: Outage, attempt: Attempt, first?: KeptError): KeptError | undefined {
  const { runs, leftRunning, region, isUnderWay } = outage;
  const after = runs.filter(({ when }) => when === 'after-outage');
  const failures = after.flatMap((run) => (isSameAttempt(run, attempt) && run.failure) || []);
  const stillRunning: KeptError | undefined = leftRunning && {
    name: 'TaskTimedOut',
    message: `Task ${leftRunning.name} is still running, and may pause again what has been resumed. Wait for it to end, or stop it: ${stopCommand(leftRunning, region)}`,
  };
  const errors = [first ?? stillRunning ?? [], failures].flat();
  if (!errors[0]) return undefined;
  const succeeded = after.filter(({ status }) => status === 'succeeded');
  const meanwhile = isUnderWay ? ', although the writer was not seen to serve' : '';
  const lines = [
    ...errors.map(({ message }) => message),
    ...(succeeded.length > 0 ? [`Resumed: the after-outage ${nameTasks(succeeded)} succeeded${meanwhile}.`] : []),
  ];
  return { name: errors[0].name, message: lines.join('\n') };
}
