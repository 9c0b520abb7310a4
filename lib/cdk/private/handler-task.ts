import { Duration } from 'aws-cdk-lib';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { Errors, JitterType, type RetryProps, TaskInput, Timeout } from 'aws-cdk-lib/aws-stepfunctions';
import { LambdaInvoke } from 'aws-cdk-lib/aws-stepfunctions-tasks';
import type { Construct } from 'constructs';
import { HANDLER_TIMEOUT } from './handler-function';

/**
 * Waits of up to 2, 4, 8, 16 and 32 s, then 15 of up to 60 s. With full jitter that is 8 minutes on average,
 * which outlasts a burst of throttling or a short outage. Every step is safe to repeat.
 */
export const RETRY_TRANSIENT_FAULTS: RetryProps = {
  errors: [
    'AwsUnavailable',
    'Lambda.ServiceException',
    'Lambda.AWSLambdaException',
    'Lambda.SdkClientException',
    'Lambda.ClientExecutionTimeoutException',
    'Lambda.TooManyRequestsException',
    'Lambda.CodeArtifactUserPendingException',
    'Lambda.ResourceNotReadyException',
    'Lambda.ResourceConflictException',
    'Lambda.Unknown',
    'Sandbox.Timedout',
    'Runtime.ExitError',
  ],
  interval: Duration.seconds(2),
  backoffRate: 2,
  maxDelay: Duration.seconds(60),
  maxAttempts: 20,
  jitterStrategy: JitterType.FULL,
};

/** A state that calls a handler, passes on what it returns, and tries again after a transient fault. */
export function handlerTask(
  scope: Construct,
  title: string,
  lambdaFunction: IFunction,
  payload: Record<string, unknown>,
): LambdaInvoke {
  return new LambdaInvoke(scope, title, {
    lambdaFunction,
    payload: TaskInput.fromObject(payload),
    payloadResponseOnly: true,
    taskTimeout: Timeout.duration(HANDLER_TIMEOUT.plus(Duration.minutes(1))),
    retryOnServiceExceptions: false,
  }).addRetry({
    ...RETRY_TRANSIENT_FAULTS,
    errors: [...(RETRY_TRANSIENT_FAULTS.errors ?? []), Errors.TIMEOUT],
  }) as LambdaInvoke;
}
