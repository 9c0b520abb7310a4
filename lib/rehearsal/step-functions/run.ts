import { progressIn } from '../../core/progress/progress';
import type { InvokeResult } from '../functions';
import type { SimulatedTime } from '../simulated-time';
import { type Execution, MOST_DATA_BYTES, MOST_HISTORY_EVENTS } from './execution';
import type * as Interpreter from './interpreter';

interface Definition {
  StartAt: string;
  States: Record<string, { Type: string; Resource?: string; Parameters?: object; TimeoutSecondsPath?: string }>;
}

export interface Machinery {
  interpreter: typeof Interpreter;
  /** Calls a function with a state machine's role. */
  invoke: (stateMachineArn: string, functionArn: string, payload: string) => Promise<InvokeResult>;
  time: SimulatedTime;
  onEnd: (execution: Execution) => void;
  /** The execution has begun to wait for this task token. */
  onToken: (execution: Execution, token: string) => void;
}

const stateError = (name: string, message: string): Error => Object.assign(new Error(message), { name });

/**
 * One go at an execution on the interpreter: its start, or a redrive. It supplies what the interpreter leaves out:
 * the Lambda integrations, task tokens, the history as AWS counts it, and the service's limits.
 */
export class Run {
  readonly #execution: Execution;
  readonly #machinery: Machinery;
  readonly #abort: () => void;
  #isOver = false;
  #tokensIssued = 0;
  #callback?: { token: string; answer: (result: InvokeResult) => void };

  constructor(execution: Execution, definitionJson: string, machinery: Machinery) {
    this.#execution = execution;
    this.#machinery = machinery;
    const { parse, StateMachine } = machinery.interpreter;
    const definition: Definition = parse(definitionJson);
    definition.StartAt = execution.current?.state ?? definition.StartAt;
    // AWS reads this path from the state's input. The interpreter reads it from what Parameters made of that.
    for (const state of Object.values(definition.States)) {
      if (!state.TimeoutSecondsPath || !state.Parameters) continue;
      Object.assign(state.Parameters, { 'TimeoutSeconds.$': state.TimeoutSecondsPath });
      state.TimeoutSecondsPath = '$.TimeoutSeconds';
    }
    const input = parse(execution.current ? JSON.stringify(execution.current.input) : execution.input);

    const handlers = Object.entries(definition.States).flatMap(([state, { Resource }]) =>
      Resource ? [[state, (parameters: unknown) => this.#runTask(state, Resource, parameters)]] : [],
    );
    const nextToken = (): string => `${execution.name}/${execution.redriveCount}/${++this.#tokensIssued}`;
    const context = {
      Execution: { Id: execution.arn, Name: execution.name, RedriveCount: execution.redriveCount },
      Task: Object.defineProperty({}, 'Token', { enumerable: true, get: nextToken }),
    };
    const machine = new StateMachine(definition as never, { validationOptions: { noValidate: true } });
    const { abort, eventLogs, result } = machine.run(input, {
      context,
      overrides: { taskResourceLocalHandlers: Object.fromEntries(handlers) },
    });
    this.#abort = abort;
    // The outcome is read from the events, which keeps it in order with them.
    result.catch(() => undefined);
    this.#follow(eventLogs).catch((error) => machinery.time.fail(error));
  }

  /** As on AWS, no further state runs, but a function that is already running is not cancelled. */
  end(status: Parameters<Execution['end']>[0], details: Parameters<Execution['end']>[2]): void {
    if (this.#isOver) return;
    this.#isOver = true;
    this.#execution.end(status, this.#machinery.time.now, details);
    this.#abort();
    this.#callback?.answer({ error: 'States.Runtime', cause: 'The execution has ended.' });
    this.#callback = undefined;
    this.#machinery.onEnd(this.#execution);
  }

  /** False if the token is not the one that this run is waiting for. */
  answer(token: string, result: InvokeResult): boolean {
    if (this.#callback?.token !== token) return false;
    this.#callback.answer(result);
    this.#callback = undefined;
    return true;
  }

  #record(type: string, state: string, data?: unknown, isNews?: boolean): void {
    if (this.#isOver) return;
    this.#execution.record({ type, at: this.#machinery.time.now, state, data, isNews });
    if (this.#execution.history.length < MOST_HISTORY_EVENTS - 1) return;
    this.end('FAILED', {
      error: 'States.Runtime',
      cause: `The execution reached the maximum number of history events (${MOST_HISTORY_EVENTS}).`,
    });
  }

  async #follow(events: ReturnType<Interpreter.StateMachine['run']>['eventLogs']): Promise<void> {
    const execution = this.#execution;
    for await (const event of events) {
      if (this.#isOver) return;
      if (event.type === 'StateEntered') {
        const { name, type, input } = event.state;
        execution.current = { state: name, input };
        execution.transitions += 1;
        this.#record(`${type}StateEntered`, name, input);
      } else if (event.type === 'StateExited') {
        const { name, type, output } = event.state;
        const { summary, isRoutine } = (type === 'Task' && progressIn(output)) || {};
        const isNews = summary !== undefined && summary !== execution.reports.at(-1)?.summary;
        this.#record(`${type}StateExited`, name, output, isNews);
        if (typeof summary === 'string')
          execution.reports.push({ at: this.#machinery.time.now, state: name, summary, isRoutine });
      } else if (event.type === 'StateRetried') {
        execution.transitions += 1;
      } else if (event.type === 'StateFailed' && event.Error === 'States.Timeout') {
        this.#callback = undefined;
        this.#record('TaskTimedOut', event.state.name);
      } else if (event.type === 'ExecutionSucceeded') {
        this.end('SUCCEEDED', { output: JSON.stringify(event.output) });
      } else if (event.type === 'ExecutionFailed') {
        this.end('FAILED', { error: event.Error, cause: String(event.Cause) });
      } else if (event.type === 'ExecutionTimeout') {
        this.end('TIMED_OUT', { error: 'States.Timeout' });
      }
    }
  }

  async #runTask(state: string, resource: string, parameters: unknown): Promise<never> {
    const { invoke, time, interpreter } = this.#machinery;
    // The events that lead up to this task are recorded first.
    await time.hold(new Promise((resume) => setImmediate(resume)));
    if (this.#isOver) throw stateError('States.Runtime', 'The execution has ended.');
    const waitsForToken = resource.endsWith(':lambda:invoke.waitForTaskToken');
    if (!waitsForToken && !resource.includes(':function:')) throw new Error(`A rehearsal cannot run ${resource}.`);
    const { FunctionName, Payload } = waitsForToken
      ? (parameters as Record<string, unknown>)
      : { FunctionName: resource, Payload: parameters };
    const kind = waitsForToken ? 'Task' : 'LambdaFunction';

    const payload = this.#withinLimit(state, JSON.stringify(Payload));
    const token = `${this.#execution.name}/${this.#execution.redriveCount}/${this.#tokensIssued}`;
    const answered = waitsForToken && new Promise<InvokeResult>((answer) => (this.#callback = { token, answer }));
    this.#record(`${kind}Scheduled`, state);
    this.#record(`${kind}Started`, state);
    let result = await invoke(this.#execution.stateMachineArn, String(FunctionName), payload);
    if (answered && 'payload' in result) {
      this.#record('TaskSubmitted', state);
      if (!this.#isOver) this.#machinery.onToken(this.#execution, token);
      result = await answered;
    }
    this.#record(`${kind}${'error' in result ? 'Failed' : 'Succeeded'}`, state);
    if ('error' in result) throw stateError(result.error, result.cause);
    return interpreter.parse(this.#withinLimit(state, result.payload));
  }

  #withinLimit(state: string, json: string): string {
    const bytes = Buffer.byteLength(json);
    this.#execution.largestDataBytes = Math.max(this.#execution.largestDataBytes, bytes);
    if (bytes <= MOST_DATA_BYTES) return json;
    throw stateError(
      'States.DataLimitExceeded',
      `The state '${state}' has data that exceeds the maximum number of bytes service limit.`,
    );
  }
}
