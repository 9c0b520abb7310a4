// The few shapes that the workflow is drawn with. Nothing catches a failure, so that the failing step names the error
// and a redrive resumes there.
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import {
  Chain,
  Choice,
  Condition,
  type IChainable,
  JsonPath,
  type State,
  Wait,
  WaitTime,
} from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import type { Locked } from '../../workflow/state';
import type { WorkName } from '../../workflow/work';
import type { Capabilities, FunctionSpec } from './function-spec';
import { handlerTask } from './handler-task';

/** A CDK chain that knows the state which it needs and the state which it leaves, so that a wrong order does not compile. */
export class Piece<Needs, Leaves = Needs> {
  declare readonly types: (state: Needs) => Leaves;

  constructor(readonly chain: Chain) {}

  /** Undefined stands for a capability that is switched off. */
  next<After = unknown>(piece: Piece<Leaves, After> | undefined): Piece<Needs, Leaves & After> {
    return new Piece(piece ? this.chain.next(piece.chain) : this.chain);
  }
}

type NeedsOf<Step> = Step extends (event: infer Event) => unknown
  ? Event extends { state: infer Needs }
    ? Needs
    : unknown
  : never;
type LeftBy<Step> = Step extends (event: never) => Promise<infer Leaves> ? Leaves : never;

/** The names of a step that polls, of the Choice after it, and of the Wait that leads back to it. */
export interface PollNames {
  title: string;
  done: string;
  wait: string;
}

export class Graph {
  constructor(
    readonly scope: Construct,
    readonly settings: Capabilities,
    readonly functionFor: (spec: FunctionSpec) => IFunction,
  ) {}

  /** What a function is sent for one of its steps. */
  payloadFor({ code, changes }: FunctionSpec, step: string): Record<string, unknown> {
    // Not all of `$$.Execution`, whose copy of the input would count against the limit on a state's size.
    const execution = { Id: JsonPath.executionId, RedriveCount: JsonPath.numberAt('$$.Execution.RedriveCount') };
    return { step, ...(changes && { changesAs: code }), execution, state: JsonPath.entirePayload };
  }

  /** A step that runs once. */
  step<Steps, Name extends keyof Steps & string>(
    spec: FunctionSpec<Steps>,
    name: Name,
    title: string,
  ): Piece<NeedsOf<Steps[Name]>, LeftBy<Steps[Name]>> {
    return new Piece(Chain.start(handlerTask(this.scope, title, this.functionFor(spec), this.payloadFor(spec, name))));
  }

  /** A step that runs again, after a wait, until it reports that it is done. */
  poll<Steps, Name extends keyof Steps & string>(
    spec: FunctionSpec<Steps>,
    name: Name,
    { title, done, wait }: PollNames,
  ): Piece<NeedsOf<Steps[Name]>, LeftBy<Steps[Name]>> {
    const { chain } = this.step(spec, name, title);
    const pause = new Wait(this.scope, wait, { time: WaitTime.secondsPath('$.polling.waitSeconds') });
    const choice = new Choice(this.scope, done).otherwise(pause.next(chain.startState));
    chain.next(choice);
    const whenDone = {
      next: (state: IChainable) => Chain.start(choice.when(Condition.booleanEquals('$.polling.isDone', true), state)),
    };
    return new Piece(Chain.custom(chain.startState, [whenDone], choice));
  }

  /** Polls the step of that name if the plan has that item of work, and otherwise passes it by. */
  work<Steps, Name extends keyof Steps & WorkName>(
    spec: FunctionSpec<Steps>,
    name: Name,
    names: PollNames & { question: string },
  ): Piece<Locked> {
    return this.ifPlanned(names.question, name, new Piece<Locked>(this.poll(spec, name, names).chain));
  }

  ifPlanned(question: string, name: WorkName, piece: Piece<Locked, unknown>): Piece<Locked> {
    return this.onlyIf(question, Condition.isPresent(`$.work.${name}`), piece);
  }

  /** Goes through a piece if the answer is yes, and then on. */
  onlyIf<Needs>(question: string, condition: Condition, { chain }: Piece<Needs, unknown>): Piece<Needs> {
    const past = this.leaveIf(question, condition, new Piece(chain)).chain;
    return new Piece(Chain.custom(past.startState, [...chain.endStates, ...past.endStates], past));
  }

  /** Leaves for a piece if the answer is yes, and otherwise goes on. */
  leaveIf<Needs>(question: string, condition: Condition, { chain }: Piece<Needs, unknown>): Piece<Needs, unknown> {
    const choice = new Choice(this.scope, question).when(condition, chain.startState, { comment: 'yes' });
    return new Piece(Chain.custom(choice, [{ next: (state) => Chain.start(choice.otherwise(state)) }], choice));
  }

  /** A state that is not a step, and leaves the state as it is. */
  state<Needs>(state: State & IChainable): Piece<Needs> {
    return new Piece(Chain.start(state));
  }
}
