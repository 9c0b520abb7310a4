// The pieces of the graph that belong to no capability.
import { Duration } from 'aws-cdk-lib';
import {
  Chain,
  Condition,
  Errors,
  IntegrationPattern,
  JsonPath,
  TaskInput,
  Timeout,
  Wait,
  WaitTime,
} from 'aws-cdk-lib/aws-stepfunctions';
import { LambdaInvoke } from 'aws-cdk-lib/aws-stepfunctions-tasks';
import { FIRST_STATE } from '../../core/deployment';
import { CONFIRM_SECONDS } from '../../workflow/pacing';
import type { Locked, Requested } from '../../workflow/state';
import { type Graph, Piece } from './graph';
import { handlerTask, RETRY_TRANSIENT_FAULTS } from './handler-task';
import { PLAN } from './plan-permissions';

/** Whether an optional flag of the request is true. */
export function askedFor(flag: keyof Requested['request']): Condition {
  return Condition.and(Condition.isPresent(`$.request.${flag}`), Condition.booleanEquals(`$.request.${flag}`, true));
}

/** @param settings The deployment's settings and presets, as JSON. */
export function readRequest(graph: Graph, settings: string): Piece<unknown, Requested> {
  const payload = { step: 'readRequest', execution: JsonPath.objectAt('$$.Execution'), settings };
  return new Piece(Chain.start(handlerTask(graph.scope, FIRST_STATE, graph.functionFor(PLAN), payload)));
}

/** Puts the question in `progress.pause` to people, and fails unless they approve. */
export function askForApproval(
  graph: Graph,
  titles = { ask: 'Ask for approval', record: 'Record decision' },
): Piece<Requested> {
  const answerPath = '$.progress.pause.answer';
  const record = graph.step(PLAN, 'recordDecision', titles.record);
  const ask = new LambdaInvoke(graph.scope, titles.ask, {
    lambdaFunction: graph.functionFor(PLAN),
    integrationPattern: IntegrationPattern.WAIT_FOR_TASK_TOKEN,
    payload: TaskInput.fromObject({ ...graph.payloadFor(PLAN, 'askForApproval'), token: JsonPath.taskToken }),
    taskTimeout: Timeout.at('$.progress.pause.timeoutSeconds'),
    resultPath: answerPath,
    retryOnServiceExceptions: false,
  })
    .addRetry(RETRY_TRANSIENT_FAULTS)
    .addCatch(record.chain, { errors: [Errors.TIMEOUT], resultPath: answerPath });
  return graph.state<Requested>(ask).next(record);
}

/** A plan that has to pause holds no other work. After the pause, "More to do?" leads back to a new plan. */
export function pauseIfNeeded(graph: Graph): Piece<Locked> {
  const window = new Wait(graph.scope, 'Wait for window', { time: WaitTime.timestampPath('$.work.window.opensAt') });
  const release = graph.step(PLAN, 'releaseLocks', 'Release lock');
  return graph
    .ifPlanned('Pausing before any upgrade?', 'releaseLocks', release)
    .next(graph.ifPlanned('Needs approval?', 'approval', askForApproval(graph)))
    .next(graph.settings.fleets ? waitForWindowInFleet(graph) : undefined)
    .next(graph.ifPlanned('Window shut?', 'window', graph.state(window)));
}

function waitForWindowInFleet(graph: Graph): Piece<Locked> {
  const isWaiting = Condition.and(
    Condition.isPresent('$.work.window'),
    Condition.isPresent('$.request.fleetExecution'),
  );
  const names = { title: 'Check on the fleet', done: 'Window open for tree?', wait: 'Wait for window of tree' };
  return graph.onlyIf('Window shut for a tree of a fleet?', isWaiting, graph.poll(PLAN, 'watchFleet', names));
}

export function verify(graph: Graph): Piece<Locked> {
  // A describe can be stale, so an upgrade that seems done is checked again a little later.
  const settle = new Wait(graph.scope, 'Let RDS settle', {
    time: WaitTime.duration(Duration.seconds(CONFIRM_SECONDS)),
  });
  const poll = graph.poll(PLAN, 'verify', { title: 'Verify', done: 'Verified?', wait: 'Wait to verify' });
  return graph.ifPlanned('Upgrade to verify?', 'verify', graph.state<Locked>(settle).next(poll));
}
