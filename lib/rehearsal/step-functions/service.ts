import type * as sfn from '@aws-sdk/client-sfn';
import { AwsError, type Service } from '../model';
import type { Reading } from '../model/estate/readings';
import type { Engine } from './engine';
import type { Execution, HistoryEvent } from './execution';

export function describeExecution(execution: Execution): sfn.DescribeExecutionOutput {
  const { arn, name, stateMachineArn, status, startedAt, stoppedAt, input, output, error, cause, redriveCount } =
    execution;
  const stopDate = stoppedAt === undefined ? undefined : new Date(stoppedAt);
  return {
    executionArn: arn,
    name,
    stateMachineArn,
    status,
    startDate: new Date(startedAt),
    stopDate,
    input,
    output,
    error,
    cause,
    redriveCount,
  };
}

function describeEvent({ id, type, at, state: name, data }: HistoryEvent): sfn.HistoryEvent {
  const json = JSON.stringify(data);
  return {
    id,
    previousEventId: id - 1,
    type: type as sfn.HistoryEventType,
    timestamp: new Date(at),
    stateEnteredEventDetails: type.endsWith('StateEntered') ? { name, input: json } : undefined,
    stateExitedEventDetails: type.endsWith('StateExited') ? { name, output: json } : undefined,
  };
}

function page<T>(
  items: readonly T[],
  { maxResults, nextToken }: { maxResults?: number; nextToken?: string },
): { items: T[]; nextToken?: string } {
  if ((maxResults ?? 0) > 1000) throw new AwsError('ValidationException', 'maxResults must be at most 1000');
  const start = Number(nextToken ?? 0);
  const end = start + (maxResults || 100);
  return { items: items.slice(start, end), nextToken: end < items.length ? String(end) : undefined };
}

const SHOWS_LATE_MS = 10_000;
const LISTING_LAG_MS = 60_000;

/** The Step Functions API over the engine, for the handlers and for outside clients. */
export function stepFunctionsService(engine: Engine, now: () => number, readings: readonly Reading[]): Service {
  const isShown = ({ status, startedAt }: Execution): boolean =>
    !readings.includes('new-execution-shows-late') || status !== 'RUNNING' || now() - startedAt >= SHOWS_LATE_MS;
  const listedStatus = ({ status, startedAt, stoppedAt = 0 }: Execution): string | undefined => {
    if (!readings.includes('execution-list-is-stale')) return status;
    if (startedAt > now() - LISTING_LAG_MS) return undefined;
    return stoppedAt > now() - LISTING_LAG_MS ? 'RUNNING' : status;
  };
  const operations = {
    StartExecution({ stateMachineArn = '', input = '{}', name }: sfn.StartExecutionInput): sfn.StartExecutionOutput {
      const execution = engine.start(stateMachineArn, input, name);
      return { executionArn: execution.arn, startDate: new Date(execution.startedAt) };
    },
    DescribeExecution: ({ executionArn = '' }: sfn.DescribeExecutionInput): sfn.DescribeExecutionOutput => {
      const execution = engine.executionOf(executionArn);
      if (isShown(execution)) return describeExecution(execution);
      throw new AwsError('ExecutionDoesNotExist', `Execution Does Not Exist: '${executionArn}'`);
    },
    ListExecutions({
      stateMachineArn = '',
      statusFilter,
      ...paging
    }: sfn.ListExecutionsInput): sfn.ListExecutionsOutput {
      engine.definitionOf(stateMachineArn);
      const matching = [...engine.executions.values()].filter(
        (found) =>
          found.stateMachineArn === stateMachineArn &&
          listedStatus(found) !== undefined &&
          listedStatus(found) === (statusFilter ?? listedStatus(found)),
      );
      const { items, nextToken } = page(matching.filter(isShown).reverse(), paging);
      return {
        executions: items
          .map(describeExecution)
          .map(({ input, output, error, cause, name, ...listed }) => ({ ...listed, name })),
        nextToken,
      };
    },
    GetExecutionHistory({
      executionArn = '',
      reverseOrder,
      ...paging
    }: sfn.GetExecutionHistoryInput): sfn.GetExecutionHistoryOutput {
      const { history } = engine.executionOf(executionArn);
      const { items, nextToken } = page(reverseOrder ? history.toReversed() : history, paging);
      return { events: items.map(describeEvent), nextToken };
    },
    StopExecution({ executionArn = '', error, cause }: sfn.StopExecutionInput): sfn.StopExecutionOutput {
      engine.stop(engine.executionOf(executionArn), { error, cause });
      return { stopDate: new Date(now()) };
    },
    RedriveExecution({ executionArn = '' }: sfn.RedriveExecutionInput): sfn.RedriveExecutionOutput {
      engine.redrive(engine.executionOf(executionArn));
      return { redriveDate: new Date(now()) };
    },
    SendTaskSuccess({ taskToken = '', output = '' }: sfn.SendTaskSuccessInput): void {
      try {
        JSON.parse(output);
      } catch {
        throw new AwsError('InvalidOutput', 'Invalid Output: it must be JSON');
      }
      engine.answerTask(taskToken, { payload: output });
    },
    DescribeStateMachine({
      stateMachineArn = '',
    }: sfn.DescribeStateMachineInput): Partial<sfn.DescribeStateMachineOutput> {
      const definition = engine.definitionOf(stateMachineArn);
      return {
        stateMachineArn,
        name: stateMachineArn.split(':').at(-1),
        status: 'ACTIVE',
        type: 'STANDARD',
        definition,
      };
    },
  };
  return { signingName: 'states', protocol: 'json', operations };
}
