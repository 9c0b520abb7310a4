import { isServerError, isThrottlingError, isTransientError } from '@smithy/core/retry';
import type { SdkError as SmithyError } from '@smithy/types';
import { quoteLines } from '../core/text';

export type SdkError = SmithyError & { Code?: string; code?: string };

/** A call to AWS that did not succeed, after the SDK's own retries. */
export class AwsCallError extends Error {
  override readonly name = 'AwsCallError';
  readonly action: string;
  /** The code on the wire, which for RDS often differs from the SDK's class name. */
  readonly code: string;
  /** AWS's own words. */
  readonly reason: string;
  /** Throttling, a fault on AWS's side, or no usable reply. The call may have taken effect. */
  readonly isTransient: boolean;
  /** AWS itself gave this error. Any other leaves open whether the call took effect. */
  readonly isFromAws: boolean;
  readonly isThrottled: boolean;
  /** The SDK tried more than once, so this may answer a repeat of a call that took effect. */
  readonly wasRetried: boolean;

  constructor(action: string, region: string | undefined, cause: SdkError) {
    const code = cause.Code ?? cause.code ?? cause.name;
    const reason = quoteLines(cause.message);
    super(`${action}${region ? ` in ${region}` : ''} failed with ${code}: ${reason.replace(/\.?$/, '.')}`, {
      cause,
    });
    const status = cause.$metadata?.httpStatusCode;
    this.action = action;
    this.code = code;
    this.reason = reason;
    // A reply that was cut off, or a fault of the network that the SDK does not know, leaves the outcome open too.
    const isUnanswered = status === undefined ? /^(E[A-Z_]+|AbortError)$/.test(code) : status < 300;
    this.isFromAws = status !== undefined && status >= 300;
    this.isThrottled = isThrottlingError(cause);
    this.wasRetried = (cause.$metadata?.attempts ?? 1) > 1;
    this.isTransient = this.isThrottled || isTransientError(cause) || isServerError(cause) || isUnanswered;
  }
}

/** The result of a call, or undefined if AWS refused it with a code that matches. */
export async function unless<T>(code: RegExp, call: Promise<T>): Promise<T | undefined> {
  const result = await orRefusal(call);
  if (!(result instanceof AwsCallError)) return result;
  if (code.test(result.code)) return undefined;
  throw result;
}

/** The result of a call, or AWS's refusal. A transient fault is thrown, so that the step is retried. */
export async function orRefusal<T>(call: Promise<T>): Promise<T | AwsCallError> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof AwsCallError && !error.isTransient) return error;
    throw error;
  }
}

/** RDS's answer when a database is busy with something else, or has no capacity for now. */
export function isBusyRefusal({ code, reason }: AwsCallError): boolean {
  if (/without a primary instance/i.test(reason)) return false;
  return (
    /^Invalid(DBInstance|DBCluster|GlobalCluster)State|^InsufficientDBInstanceCapacity/.test(code) ||
    /storage change is being optimized/.test(reason)
  );
}
