import { Duration } from 'aws-cdk-lib';
import { MathExpression } from 'aws-cdk-lib/aws-cloudwatch';
import {
  Choice,
  Condition,
  DefinitionBody,
  Errors,
  JsonPath,
  StateMachine,
  Succeed,
  Wait,
  WaitTime,
} from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { acknowledge } from '../../cdk/private/acknowledge';
import type { FunctionSpec } from '../../cdk/private/function-spec';
import type { HandlerFunction } from '../../cdk/private/handler-function';
import { handlerTask } from '../../cdk/private/handler-task';
import type { Monitoring } from '../../cdk/private/monitoring';
import { TRIAL, TRIAL_DELETION } from './permissions';

export interface TrialDeletionProps {
  readonly handlers: ReadonlyMap<FunctionSpec, HandlerFunction>;
  readonly monitoring: Monitoring;
}

/**
 * The state machine that deletes a trial's copy. No state runs after an abort or a timeout, and a status event can be
 * lost, so a trial starts one of these before it restores anything, and that waits for the trial to end.
 */
export class TrialDeletion extends Construct {
  constructor(scope: Construct, id: string, { handlers, monitoring }: TrialDeletionProps) {
    super(scope, id);
    const [restoring, deleting] = [TRIAL, TRIAL_DELETION].map((spec) => handlers.get(spec)) as [
      HandlerFunction,
      HandlerFunction,
    ];
    const poll = handlerTask(this, 'Delete the copy if its time has come', deleting.function, {
      execution: { Id: JsonPath.executionId },
      state: JsonPath.entirePayload,
    });
    // Waits of 15 and 30 minutes, 1, 2 and 4 hours, and then 11 of 6 hours: three days, with the alarm raised each time.
    poll.addRetry({
      errors: [Errors.ALL],
      interval: Duration.minutes(15),
      backoffRate: 2,
      maxDelay: Duration.hours(6),
      maxAttempts: 16,
    });
    const wait = new Wait(this, 'Wait for the trial or the deletion', { time: WaitTime.secondsPath('$.waitSeconds') });
    const isGone = new Choice(this, 'Is the copy gone?')
      .when(Condition.booleanEquals('$.isDone', true), new Succeed(this, 'The copy is gone'))
      .otherwise(wait.next(poll));
    const stateMachine = new StateMachine(this, 'StateMachine', {
      comment: "Deletes a trial's copy once the trial has ended, however it ends.",
      definitionBody: DefinitionBody.fromChainable(poll.next(isGone)),
    });
    acknowledge(stateMachine, {
      'AwsSolutions-IAM5': 'The CDK lets a task call every version of its one function.',
      'AwsSolutions-SF1': 'A Standard workflow keeps its whole history for 90 days, and its step writes its own log.',
      'AwsSolutions-SF2': 'It only polls. Its history shows all that a trace would.',
    });
    restoring.function.addEnvironment('DELETION_ARN', stateMachine.stateMachineArn);
    stateMachine.grantStartExecution(restoring.role);

    const troubles = new MathExpression({
      expression: 'FILL(errors, 0) + FILL(failed, 0) + FILL(aborted, 0)',
      usingMetrics: {
        errors: deleting.function.metricErrors(),
        failed: stateMachine.metricFailed(),
        aborted: stateMachine.metricAborted(),
      },
    });
    const symptom = "A trial's copy of production has outlived its time, or nothing is left to delete it.";
    monitoring.addAlarm('TrialCopyRemains', troubles, symptom);
  }
}
