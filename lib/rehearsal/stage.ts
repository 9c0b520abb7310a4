import { STACK_OUTPUTS } from '../core/deployment';
import { Resources } from './cloudformation/resources';
import { type CloudFormationContext, cloudFormationService } from './cloudformation/service';
import type { Definition } from './cloudformation/template';
import { registerEcs } from './deployed-ecs';
import { builtTemplate, Deployment, distFile, type Template } from './deployment';
import { Functions } from './functions';
import { AwsModel, type Estate, homeOf, serve } from './model';
import { deploymentOf, Iam, type Permissions } from './permissions/iam';
import { SimulatedTime } from './simulated-time';
import { deliverStatusEvents } from './status-events';
import { Engine } from './step-functions/engine';
import type { Execution } from './step-functions/execution';
import { stepFunctionsService } from './step-functions/service';

/** For an account in which the workflow is still to be deployed, through CloudFormation. */
export const NO_WORKFLOW: Template = { Resources: {} };

export interface StageOptions extends Pick<CloudFormationContext, 'readTemplateUrl'> {
  /** The folder of the build whose template and handlers run. @default this package's own */
  dist?: string;
  /** @default the one that the build synthesized */
  template?: Template;
  /** @default RdsRollout */
  stackName?: string;
  /** Where the template is deployed. @default beside the estate's first database */
  home?: Estate['home'];
  /** Holds each role to its policies. @default every call is allowed */
  permissions?: Permissions;
  /** Shown with the model's own. */
  notes?: string[];
  /** Versions that requests will name, for an estate that lists none. */
  mentionedVersions?: string[];
}

export interface Served {
  url: string;
  close(): Promise<void>;
}

/** The workflow deployed into a model of an estate, in simulated time. */
export class Stage {
  readonly time: SimulatedTime;
  readonly model: AwsModel;
  deployment: Deployment;
  readonly functions: Functions;
  readonly engine: Engine;
  readonly stackResources: Resources;
  readonly #readPolicies: () => Iam;
  #iam?: Iam;
  readonly #tables = new Set<string>();
  /** The stack that holds the workflow, if a client deployed it. */
  #workflowStackId?: string;

  private constructor(given: Estate, options: StageOptions) {
    const { dist = distFile(), template = builtTemplate(dist) } = options;
    const { stackName, home, permissions, notes = [], mentionedVersions } = options;
    const estate = { ...given, home, notes: [...given.notes, ...notes] };
    this.time = new SimulatedTime(estate.simulate.now ? new Date(estate.simulate.now).getTime() : Date.now());
    const now = (): number => this.time.now;
    this.model = new AwsModel(estate, { now, mentionedVersions });
    this.deployment = new Deployment(template, homeOf(estate));
    const targets = (permissions?.targetRoles ?? []).map((stack) => deploymentOf(stack, this.deployment.home));
    for (const deployed of [this.deployment, ...targets]) registerEcs(deployed, this.model);
    this.functions = new Functions(this.deployment, this.model, this.time, dist);
    this.#readPolicies = (): Iam => new Iam(this.deployment, permissions ?? {}, this.model.notes);
    const iam = (): Iam => (this.#iam ??= this.#readPolicies());
    const firstDenied: Iam['firstDenied'] = (call, checks) => iam().firstDenied(call, checks);
    if (permissions)
      this.model.judgePolicies = (...question): ReturnType<Iam['judgePolicies']> => iam().judgePolicies(...question);
    this.model.authorize = permissions && firstDenied;
    this.engine = new Engine(this.deployment, this.functions, this.time, permissions && { firstDenied });
    this.stackResources = new Resources(
      this.deployment.home,
      this.functions,
      this.time,
      estate.simulate.aws.includes('presigned-urls-name-bucket-in-path'),
    );
    this.model.register(stepFunctionsService(this.engine, now, estate.simulate.aws));
    this.model.register(
      cloudFormationService({
        home: this.deployment.home,
        time: this.time,
        resources: this.stackResources,
        readTemplateUrl: options.readTemplateUrl,
        stackName,
        existing: template === NO_WORKFLOW ? undefined : this.deployment,
        onDefinition: (stackId, definition) => this.#deploy(stackId, definition),
      }),
    );
    deliverStatusEvents(() => this.deployment, this.engine, this.functions);
  }

  static async create(estate: Estate, options: StageOptions = {}): Promise<Stage> {
    const stage = new Stage(estate, options);
    await stage.#createTables();
    return stage;
  }

  get stateMachineArn(): string {
    return this.deployment.outputs[STACK_OUTPUTS.stateMachineArn] ?? '';
  }

  start(request: unknown): Execution {
    return this.engine.start(this.stateMachineArn, JSON.stringify(request));
  }

  /** Lets time pass until the execution has ended. */
  async finish(execution: Execution): Promise<Execution> {
    await this.time.runUntil(() => execution.status !== 'RUNNING');
    return execution;
  }

  /** Serves the model on a loopback port for outside clients, with time running `speed` times as fast as theirs. */
  async serve({ port = 0, speed }: { port?: number; speed: number }): Promise<Served> {
    const server = await serve({ handle: (request) => this.time.hold(this.model.handle(request)) }, port);
    const stop = new AbortController();
    const running = this.time.runLive(speed, stop.signal);
    return {
      url: server.url,
      async close(): Promise<void> {
        stop.abort();
        await Promise.all([running, server.close()]);
      },
    };
  }

  /** Puts a stack's workflow to work, or takes it away. Its functions run the built bundles, whatever their Code. */
  #deploy(stackId: string, definition: Definition | undefined): void {
    const { template = NO_WORKFLOW, parameters } = definition ?? {};
    if (stackId !== this.#workflowStackId && !template.Outputs?.[STACK_OUTPUTS.stateMachineArn]) return;
    this.#workflowStackId = stackId;
    this.deployment = new Deployment(template, this.deployment.home, parameters);
    this.#iam = undefined;
    registerEcs(this.deployment, this.model);
    this.functions.deploy(this.deployment);
    this.engine.deploy(this.deployment);
    void this.time.hold(this.#createTables());
  }

  async #createTables(): Promise<void> {
    const tables = this.deployment.resources<{ KeySchema: { AttributeName: string }[] }>('AWS::DynamoDB::Table');
    for (const { name, properties } of tables.filter((table) => !this.#tables.has(table.name))) {
      const [partitionKey = '', sortKey = ''] = properties.KeySchema.map(({ AttributeName }) => AttributeName);
      this.#tables.add(name);
      await this.model.createTable(name, partitionKey, sortKey);
    }
  }
}
