import { AwsCallError } from '../aws/call-error';
import { RolloutError } from '../core/errors';
import type { Progress } from '../core/progress/progress';
import { aftermath } from '../core/progress/summary';
import { sanitize, truncate } from '../core/text';

/** A cause may have 32,768 characters, of which Lambda's JSON around the message takes a few. */
const MESSAGE_MAX_CHARACTERS = 32_000;

interface Invocation {
  execution: { Id: string };
  changesAs?: string;
  /** What the step had seen by the time that it failed. */
  progress?: () => Progress;
}

/** Any failure, as one of the errors that the runbook lists. */
export function toRolloutError(error: unknown): RolloutError {
  if (error instanceof RolloutError) return error;
  if (!(error instanceof AwsCallError)) {
    const message = `rds-rollout met a fault of its own: ${error}. The function's log has the details. Please report it.`;
    return new RolloutError('InternalError', message, { cause: error });
  }
  return error.isTransient
    ? new RolloutError('AwsUnavailable', `${error.message} Start the same request again, or redrive it.`, {
        cause: error,
      })
    : new RolloutError('AwsCallRefused', `${error.message} Remove the cause, then start the same request again.`, {
        cause: error,
      });
}

/** The error to hand to Step Functions: sentences for a person, where things stand, and no stack trace. */
function forOperator(error: unknown, { progress, changesAs }: Invocation): RolloutError {
  const { name, message } = toRolloutError(error);
  // What an execution saw before another took its lock is out of date.
  const ending =
    name === 'LockLost' ? '' : aftermath(progress?.(), changesAs !== undefined && name === 'AwsUnavailable');
  let text = sanitize(message);
  while (JSON.stringify(`${text}\n${ending}`).length > MESSAGE_MAX_CHARACTERS)
    text = truncate(text, Math.floor(text.length * 0.8));
  const failure = new RolloutError(name, `${text}\n${ending}`.trim());
  failure.stack = '';
  return failure;
}

/** Runs a handler's work, logs a failure in full, and throws it in the operator's form. */
export async function reportingFailures<T>(invocation: Invocation, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const failure = forOperator(error, invocation);
    const stack = failure.name === 'InternalError' && error instanceof Error ? error.stack : undefined;
    console.error({ execution: invocation.execution.Id, error: failure.name, cause: failure.message, stack });
    throw failure;
  }
}
