import type { Task } from '@aws-sdk/client-ecs';
import type {
  BlueGreenDeployment,
  DBCluster,
  DBClusterSnapshot,
  DBInstance,
  DBSnapshot,
  GlobalCluster,
} from '@aws-sdk/client-rds';
import type { Place } from './arn';
import { cloudWatchService } from './cloudwatch';
import { DynamoDb } from './dynamodb/service';
import { Registry } from './ecs/registry';
import { ecsService } from './ecs/service';
import { Tasks } from './ecs/tasks';
import type { Estate } from './estate/estate';
import { accessDenied, errorFor, Faults } from './faults';
import type { AccessCheck } from './iam/access-check';
import { accessChecks } from './iam/checks';
import { iamService, type PolicyJudge } from './iam/simulation';
import { type Credentials, Identities } from './identities';
import { Logs } from './logs';
import { RateLimits } from './rate-limits';
import { Rds } from './rds/rds';
import { repairDatabases } from './rds/repair';
import { rdsService } from './rds/service';
import { Secrets } from './secrets';
import { type Published, snsService } from './sns';
import { stsService } from './sts';
import { AwsError } from './wire/aws-error';
import { jsonExchange } from './wire/json';
import { queryExchange } from './wire/query';
import type { Context, Exchange, HttpRequest, HttpResponse, Service } from './wire/service';
import { type Activity, asUuid, World } from './world';

export interface ModelOptions {
  /** The simulated clock, in epoch milliseconds. */
  now: () => number;
  /** Versions that requests name, for engines of which the estate lists no versions. */
  mentionedVersions?: string[];
}

export interface Call extends Context {
  /** Simulated seconds since the model was made. */
  at: number;
  action: string;
  input: Record<string, unknown>;
  /** The wire code of the refusal. */
  error?: string;
}

export type Interception = { error: string } | { loseReply: true } | undefined;

type WithIsoTimes<T> = T extends Date ? string : T extends object ? { [K in keyof T]: WithIsoTimes<T[K]> } : T;

export type EstateView = WithIsoTimes<{
  DBInstances: DBInstance[];
  DBClusters: DBCluster[];
  GlobalClusters: GlobalCluster[];
  BlueGreenDeployments: BlueGreenDeployment[];
  DBSnapshots: DBSnapshot[];
  DBClusterSnapshots: DBClusterSnapshot[];
  tasks: Task[];
}>;

const CREDENTIAL_SCOPE = /Credential=([^/]+)\/\d+\/([^/]+)\/([^/]+)\/aws4_request/;

/** AWS as far as a rollout meets it. It sets no timers: each call first brings the state up to `now()`. */
export class AwsModel {
  readonly calls: Call[] = [];
  readonly published: Published[] = [];
  /** Where the model is being lenient, and what in the estate had no effect. */
  readonly notes: string[];
  /** Asked before each call takes effect. `index` is the call's place in `calls`. */
  intercept?: (call: Call, index: number) => Interception;
  /** Stands in for IAM: gives the first of a call's checks that fails. Without it, every call is allowed. */
  authorize?: (call: Call, checks: AccessCheck[]) => Promise<AccessCheck | undefined>;
  /** Answers IAM's policy simulator. Without it, the simulator allows everything. */
  judgePolicies?: PolicyJudge;

  readonly #now: () => number;
  readonly #world: World;
  readonly #identities: Identities;
  readonly #faults: Faults;
  readonly #rateLimits: RateLimits;
  readonly #rds: Rds;
  readonly #tasks: Tasks;
  /** ECS's clusters and task definitions, to which a deployed stack adds its own. */
  readonly ecs: Registry;
  readonly #partitionKeys = new Map<string, string>();
  readonly #dynamoDb = new DynamoDb();
  readonly #services = new Map<string, Service>();

  constructor(estate: Estate, { now, mentionedVersions = [] }: ModelOptions) {
    const world = new World(estate, now());
    const secrets = new Secrets(world);
    const logs = new Logs(world);
    this.notes = world.notes;
    this.notes.push(...estate.notes);
    this.#now = now;
    this.#world = world;
    this.#identities = new Identities(world);
    this.#faults = new Faults(estate.simulate.faults);
    this.#rateLimits = new RateLimits(world);
    this.#rds = new Rds(world, mentionedVersions);
    this.ecs = new Registry(world);
    this.#tasks = new Tasks(world, secrets, logs);
    this.register(rdsService(this.#rds));
    this.register(ecsService(world, this.ecs, this.#tasks));
    this.register(cloudWatchService(this.#rds));
    this.register(stsService(world, this.#identities));
    this.register(iamService(world, (...question) => this.judgePolicies?.(...question)));
    this.register(snsService(world, this.published));
    this.register(secrets.service());
    this.register(logs.service());
    this.register(this.#dynamoDb.service());
  }

  /** The live databases and tasks, for a test that puts real servers and containers behind them. */
  get state(): { rds: Rds; tasks: Tasks } {
    return { rds: this.#rds, tasks: this.#tasks };
  }

  register(service: Service): void {
    this.#services.set(service.signingName, service);
  }

  credentialsFor(principal: string, account = this.#world.home.account): Credentials {
    return this.#identities.issue({ principal, account });
  }

  /** Both keys are strings. The table exists only in `place`, which is where the workflow runs unless given. */
  async createTable(
    name: string,
    partitionKey: string,
    sortKey: string,
    place: Place = this.#world.home,
  ): Promise<void> {
    this.#partitionKeys.set(name, partitionKey);
    this.#dynamoDb.createTable(place, name, partitionKey, sortKey);
  }

  /** What IAM is asked for a call, as things stand now. */
  accessChecks(call: Call): AccessCheck[] {
    return accessChecks(call, { rds: this.#rds, ecs: this.ecs, partitionKeys: this.#partitionKeys });
  }

  describeEstate(): EstateView {
    this.#world.advanceTo(this.#now());
    const { instances, clusters, globals, deployments, snapshots, clusterSnapshots } = this.#rds;
    const view = {
      DBInstances: instances.all.map(({ data }) => data),
      DBClusters: clusters.all.map(({ data }) => data),
      GlobalClusters: globals.all.map(({ data }) => data),
      BlueGreenDeployments: deployments.map(({ description }) => description),
      DBSnapshots: snapshots.all.map(({ data }) => data),
      DBClusterSnapshots: clusterSnapshots.all.map(({ data }) => data),
      tasks: this.#tasks.all.map(({ data }) => data),
    };
    return JSON.parse(JSON.stringify(view));
  }

  /** Does what an operator would between two runs: from now on, no upgrade, group, replica or task fails. */
  repair(): void {
    this.#world.advanceTo(this.#now());
    this.#world.estate.simulate.tasks = {};
    this.#world.estate.simulate.scripts = {};
    repairDatabases(this.#rds);
  }

  /** The names of the databases that refuse writes, which no describe shows. */
  readOnlyDatabases(): string[] {
    const { instances, clusters } = this.#rds;
    return [...instances.all, ...clusters.all].filter(({ isReadOnly }) => isReadOnly).map(({ name }) => name);
  }

  activity(): Activity[] {
    this.#world.advanceTo(this.#now());
    return this.#world.activities.map((activity) => ({ ...activity }));
  }

  /** Rejects only when the model itself, or `intercept`, throws. `'dropped'` is a lost reply. */
  async handle(request: HttpRequest): Promise<HttpResponse | 'dropped'> {
    this.#world.advanceTo(this.#now());
    const headers = Object.fromEntries(Object.entries(request.headers).map(([k, v]) => [k.toLowerCase(), v]));
    const [, accessKeyId = '', region = '', signingName = ''] =
      CREDENTIAL_SCOPE.exec(headers.authorization ?? '') ?? [];
    const protocol = headers['x-amz-target'] ? 'json' : 'query';
    const service = this.#services.get(signingName) ?? { signingName, protocol, operations: {} };
    const requestId = asUuid(this.calls.length.toString(16).padStart(32, '0'));
    const decode = service.protocol === 'json' ? jsonExchange : queryExchange;
    const exchange = decode(service, { ...request, headers }, requestId);
    if (!accessKeyId) {
      const message = 'Request is missing Authentication Token';
      return exchange.refuse(new AwsError('MissingAuthenticationToken', message, { status: 403 }));
    }
    const { expiresAt = Number.POSITIVE_INFINITY, ...identity } = this.#identities.holderOf(accessKeyId);
    return this.#answer(service, exchange, { region, ...identity }, this.#world.now >= expiresAt);
  }

  async #answer(
    service: Service,
    exchange: Exchange,
    caller: Context,
    isExpired: boolean,
  ): Promise<HttpResponse | 'dropped'> {
    const action = `${service.iamPrefix ?? service.signingName}:${exchange.operation}`;
    const isJson = service.protocol === 'json';
    const call: Call = { at: this.#world.elapsedSeconds, action, ...caller, input: {} };
    const index = this.calls.push(call) - 1;
    let fault: { error?: string; loseReply?: boolean } | undefined;
    let response: HttpResponse;
    try {
      call.input = exchange.readInput();
      const planned = this.#faults.next(action);
      fault = this.intercept?.(call, index) ?? planned;
      if (fault?.error) throw errorFor(fault.error, action, caller.principal);
      if (!this.#rateLimits.admits(action, caller))
        throw errorFor(isJson ? 'ThrottlingException' : 'Throttling', action, caller.principal);
      if (isExpired) throw errorFor(isJson ? 'ExpiredTokenException' : 'ExpiredToken', action, caller.principal);
      const operation = Object.hasOwn(service.operations, exchange.operation) && service.operations[exchange.operation];
      if (!operation) {
        throw new AwsError(
          isJson ? 'UnknownOperationException' : 'InvalidAction',
          `The model of AWS has no ${action}.`,
        );
      }
      const denied = this.authorize && (await this.authorize(call, this.accessChecks(call)));
      if (denied) throw accessDenied(isJson ? 'AccessDeniedException' : 'AccessDenied', caller.principal, denied);
      const output = operation(call.input as never, caller);
      // An output may be live state, so it is written out before any other call can move the clock.
      response = exchange.reply(typeof (output as Promise<unknown>)?.then === 'function' ? await output : output);
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      call.error = error.code;
      response = exchange.refuse(error);
    }
    return fault?.loseReply ? 'dropped' : response;
  }
}
