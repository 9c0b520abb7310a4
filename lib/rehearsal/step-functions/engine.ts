import { type Deployment, distFile } from '../deployment';
import type { Functions, InvokeResult } from '../functions';
import { AwsError } from '../model';
import type { Iam } from '../permissions/iam';
import { loadBundle } from '../sandbox';
import { seededRandom } from '../seeded-random';
import type { SimulatedTime } from '../simulated-time';
import { Execution, MOST_DATA_BYTES } from './execution';
import { type Machinery, Run } from './run';

const EXECUTION_NAME = /^[^\s<>{}[\]?*"#%\\^|~`$&,;:/\p{Cc}]{1,80}$/u;
const REDRIVABLE_MS = 14 * 24 * 3600 * 1000;

/** Step Functions, for the state machines of one deployment. */
export class Engine {
  /** By ARN, oldest first. */
  readonly executions = new Map<string, Execution>();
  /** Each state machine's definition, by ARN. */
  definitions = new Map<string, string>();
  readonly endListeners: ((execution: Execution) => void)[] = [];
  /** Told when an execution waits for a task token. An answer that comes after the wait has ended is dropped. */
  readonly tokenListeners: ((execution: Execution, answer: (result: InvokeResult) => void) => void)[] = [];
  #roles = new Map<string, string>();
  readonly #runs = new Map<Execution, Run>();
  readonly #machinery: Machinery;

  constructor(deployment: Deployment, functions: Functions, time: SimulatedTime, iam?: Pick<Iam, 'firstDenied'>) {
    this.deploy(deployment);
    const { Date: ClockDate, setTimeout, clearTimeout } = time.clock;
    // Retry jitter is seeded, so that a rehearsal always goes the same way.
    const seededMath = Object.create(Math, { random: { value: seededRandom(1) } });
    const globals = { Date: ClockDate, setTimeout, clearTimeout, Math: seededMath };
    const onEnd = (execution: Execution): void => {
      this.#runs.delete(execution);
      for (const listener of this.endListeners) listener(execution);
    };
    const onToken: Machinery['onToken'] = (execution, token) => {
      for (const listener of this.tokenListeners)
        listener(execution, (result) => this.#runs.get(execution)?.answer(token, result));
    };
    const invoke: Machinery['invoke'] = async (stateMachineArn, resource, payload) => {
      const principal = this.#roles.get(stateMachineArn) ?? '';
      const check = { action: 'lambda:InvokeFunction', resource };
      if (iam && (await time.hold(iam.firstDenied({ ...deployment.home, principal }, [check])))) {
        const cause = `User: ${principal} is not authorized to perform: ${check.action} on resource: ${resource}`;
        return { error: 'Lambda.AWSLambdaException', cause };
      }
      return functions.invoke(resource, payload);
    };
    this.#machinery = {
      interpreter: loadBundle(distFile('rehearsal', 'interpreter.js'), { globals }),
      invoke,
      time,
      onEnd,
      onToken,
    };
  }

  /** An execution that is running keeps the definition that it began with. */
  deploy(deployment: Deployment): void {
    const machines = deployment.resources<{ DefinitionString: string; RoleArn: string }>(
      'AWS::StepFunctions::StateMachine',
    );
    this.definitions = new Map(machines.map(({ arn, properties }) => [arn, properties.DefinitionString]));
    this.#roles = new Map(machines.map(({ arn, properties }) => [arn, properties.RoleArn]));
  }

  /** Whether no execution of any state machine is running. */
  get isIdle(): boolean {
    return [...this.executions.values()].every(({ status }) => status !== 'RUNNING');
  }

  start(stateMachineArn: string, input: string, name = `rehearsal-${this.executions.size + 1}`): Execution {
    const definition = this.definitionOf(stateMachineArn);
    if (!EXECUTION_NAME.test(name)) throw new AwsError('InvalidName', `Invalid Name: '${name}'`);
    if (Buffer.byteLength(input) > MOST_DATA_BYTES) {
      throw new AwsError(
        'ValidationException',
        `The input is over the limit of Step Functions, ${MOST_DATA_BYTES} bytes.`,
      );
    }
    try {
      JSON.parse(input);
    } catch {
      throw new AwsError('InvalidExecutionInput', 'Invalid State Machine Execution Input');
    }
    const arn = `${stateMachineArn.replace(':stateMachine:', ':execution:')}:${name}`;
    const existing = this.executions.get(arn);
    if (existing?.status === 'RUNNING' && existing.input === input) return existing;
    if (existing) throw new AwsError('ExecutionAlreadyExists', `Execution Already Exists: '${arn}'`);

    const execution = new Execution(arn, name, stateMachineArn, input, this.#machinery.time.now);
    execution.record({ type: 'ExecutionStarted', at: execution.startedAt });
    this.executions.set(arn, execution);
    this.#runs.set(execution, new Run(execution, definition, this.#machinery));
    return execution;
  }

  stop(execution: Execution, details: { error?: string; cause?: string } = {}): void {
    this.#runs.get(execution)?.end('ABORTED', details);
  }

  /** Resumes the definition at the state that did not succeed, with its recorded input. */
  redrive(execution: Execution): void {
    const { now } = this.#machinery.time;
    if (['RUNNING', 'SUCCEEDED'].includes(execution.status) || now - (execution.stoppedAt ?? now) > REDRIVABLE_MS) {
      throw new AwsError('ExecutionNotRedrivable', `Execution is ${execution.status} and cannot be redriven`);
    }
    execution.reopen(now);
    this.#runs.set(execution, new Run(execution, this.definitionOf(execution.stateMachineArn), this.#machinery));
  }

  answerTask(token: string, result: InvokeResult): void {
    if (![...this.#runs.values()].some((run) => run.answer(token, result)))
      throw new AwsError('TaskTimedOut', 'Provided task does not exist anymore');
  }

  executionOf(arn: string): Execution {
    const execution = this.executions.get(arn);
    if (!execution) throw new AwsError('ExecutionDoesNotExist', `Execution Does Not Exist: '${arn}'`);
    return execution;
  }

  definitionOf(stateMachineArn: string): string {
    const definition = this.definitions.get(stateMachineArn);
    if (!definition)
      throw new AwsError('StateMachineDoesNotExist', `State Machine Does Not Exist: '${stateMachineArn}'`);
    return definition;
  }
}
