import { Lazy, RemovalPolicy, Stack } from 'aws-cdk-lib';
import type { Metric, MetricOptions } from 'aws-cdk-lib/aws-cloudwatch';
import { AttributeType, BillingMode, Table } from 'aws-cdk-lib/aws-dynamodb';
import {
  type Grant,
  type IGrantable,
  type IManagedPolicy,
  PermissionsBoundary,
  PolicyStatement,
} from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { Schedule } from 'aws-cdk-lib/aws-scheduler';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { DefinitionBody, StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { SCANNED_ATTRIBUTES, STACK_OUTPUTS } from '../core/deployment';
import type { RolloutRequest } from '../core/request/schema';
import { type AssumableRole, type Settings, type Switches, switchesIn } from '../core/settings';
import { allowCheckingOnFleets } from '../features/fleet/permissions';
import { allowTellingOfOutages } from '../features/outage/permissions';
import { TerraformGate } from '../features/terraform/graph';
import { TrialDeletion } from '../features/trial/deletion-construct';
import type { DatabaseAccessProps } from './database-access';
import { acknowledge } from './private/acknowledge';
import { checkRoles } from './private/assumable-roles';
import type { FunctionSpec } from './private/function-spec';
import { grantAll } from './private/grant';
import { Graph } from './private/graph';
import { Monitoring } from './private/monitoring';
import { addOutput } from './private/outputs';
import { PLAN, simulateOwnPolicies } from './private/plan-permissions';
import { addScriptTasks } from './private/script-tasks';
import { consoleUrlOf, executionsOf } from './private/state-machine-names';
import { checkPresets, checkStoredRequest, jsonWithTokens } from './private/stored-requests';
import { tableStatements } from './private/table-permissions';
import { type RolloutTargets, Targets } from './private/targets';
import { addWorkflowFunctions } from './private/workflow-functions';
import { drawWorkflow } from './private/workflow-graph';
import { type RolloutScheduleProps, Schedules } from './schedules';

export interface RdsRolloutProps extends RolloutTargets, Switches, DatabaseAccessProps {
  /**
   * Stored requests, by name, so that an input can be as short as `{"preset": "prod"}`. They may hold tokens.
   * @default none
   */
  readonly presets?: Readonly<Record<string, RolloutRequest>>;
  /**
   * Roles that a request may name in `roleArn`, such as an `RdsRolloutTargetRole` in another account.
   * @default none
   */
  readonly roles?: readonly AssumableRole[];
  /**
   * Whether to deploy the gate, through which the Terraform module and `RdsRolloutRun` start a rollout and wait for it.
   * @default true
   */
  readonly terraformGate?: boolean;
  /**
   * Where notifications and alarms go. Import an encrypted one with its `keyArn`, so that the functions may use the key.
   * @default a new topic
   */
  readonly topic?: ITopic;
  /**
   * Where your team reads this package's runbook. Each alarm links to its entry there.
   * @default 'docs/runbook.md', its path in the package
   */
  readonly runbookUrl?: string;
  /** @default three months, as long as Step Functions keeps an execution's history */
  readonly logRetention?: RetentionDays;
  /**
   * Applied to every role that the construct makes.
   * @default none
   */
  readonly permissionsBoundary?: IManagedPolicy;
}

/**
 * One workflow that upgrades RDS replicas, then their primary, then runs ECS tasks.
 * It can change only what its allow-lists name, and they are empty by default.
 *
 * @example
 * new RdsRollout(stack, 'Rollout', { databases: ['dev', 'dev-replica'] });
 */
export class RdsRollout extends Construct {
  readonly stateMachine: StateMachine;
  /** Holds the locks and the ledger of tasks. It is retained when the stack is deleted. */
  readonly table: Table;
  readonly topic: ITopic;
  /** The state machine's page in the AWS console. */
  readonly consoleUrl: string;

  /** @internal */
  readonly _presets: NonNullable<RdsRolloutProps['presets']>;

  readonly #hasFleets: boolean;
  readonly #monitoring: Monitoring;
  readonly #targets: Targets;
  readonly #terraformGate?: TerraformGate;
  #schedules?: Schedules;

  constructor(scope: Construct, id: string, props: RdsRolloutProps = {}) {
    super(scope, id);
    const { presets = {}, roles = [], logRetention = RetentionDays.THREE_MONTHS } = props;
    this.#targets = new Targets(this, props);
    checkPresets(presets);
    checkRoles(roles);
    if (props.permissionsBoundary) PermissionsBoundary.of(this).apply(props.permissionsBoundary);
    this._presets = presets;
    this.#hasFleets = props.fleets ?? false;

    this.table = new Table(this, 'Table', {
      partitionKey: { name: 'pk', type: AttributeType.STRING },
      sortKey: { name: 'sk', type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      timeToLiveAttribute: 'expiresAt',
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });
    this.#monitoring = new Monitoring(this, 'Monitoring', {
      topic: props.topic,
      runbookUrl: props.runbookUrl ?? 'docs/runbook.md',
      logRetention,
    });
    this.topic = this.#monitoring.topic;

    const switches = switchesIn(props);
    const scripts = addScriptTasks(this, { databaseAccess: props.databaseAccess, logRetention });
    const capabilities = { ...switches, scripts: scripts !== undefined || roles.length > 0 };
    const settings = Lazy.uncachedString({
      produce: () => {
        const { taskLogGroups, ...allowLists } = this.#targets.lists;
        const known: Settings = {
          ...allowLists,
          ...switches,
          roles,
          showTaskLogs: taskLogGroups.length > 0,
          hasDatabaseAccess: scripts !== undefined,
          hasBoundary: props.permissionsBoundary !== undefined,
        };
        return jsonWithTokens(Stack.of(this), { ...known, presets });
      },
    });
    const handlers = addWorkflowFunctions(this, {
      switches: capabilities,
      scripts,
      roles,
      targets: this.#targets,
      table: this.table,
      logRetention,
    });
    const versionOf = (spec: FunctionSpec): IFunction => {
      const handler = handlers.get(spec);
      if (!handler) throw new Error(`The graph uses the function ${spec.code}, which is not among those switched on.`);
      return handler.function.currentVersion;
    };
    const graph = new Graph(new Construct(this, 'States'), capabilities, versionOf);
    const start = drawWorkflow(graph, settings);
    this.stateMachine = new StateMachine(this, 'StateMachine', {
      comment: 'Upgrades RDS replicas, then their primary, then runs ECS tasks.',
      definitionBody: DefinitionBody.fromChainable(start),
    });

    // An execution that began before a redeploy goes on calling the versions of that time.
    const everyVersion = [...handlers.values()].map((handler) => `${handler.function.functionArn}:*`);
    this.stateMachine.addToRolePolicy(
      new PolicyStatement({ actions: ['lambda:InvokeFunction'], resources: everyVersion }),
    );
    acknowledge(this.stateMachine, {
      'AwsSolutions-IAM5':
        'A running execution must be able to call the versions of its own functions that it began with.',
      'AwsSolutions-SF1': 'A Standard workflow keeps its whole history for 90 days, and each step writes its own log.',
      'AwsSolutions-SF2':
        'An execution is hours of polling, one step at a time. Its history shows all that a trace would.',
    });
    for (const [spec, handler] of handlers) spec.configure?.(handler, this);
    allowTellingOfOutages(handlers, this.topic);
    if (switches.fleets) allowCheckingOnFleets(handlers, this.stateMachine);
    const planning = handlers.get(PLAN);
    if (props.permissionsBoundary) planning?.allow(simulateOwnPolicies(planning.role));
    if (switches.trials) new TrialDeletion(this, 'TrialDeletion', { handlers, monitoring: this.#monitoring });
    this.#monitoring.watch(this.stateMachine, props);
    this.consoleUrl = consoleUrlOf(this.stateMachine);
    addOutput(this, STACK_OUTPUTS.stateMachineArn, this.stateMachine.stateMachineArn);
    addOutput(this, STACK_OUTPUTS.tableName, this.table.tableName);
    addOutput(this, STACK_OUTPUTS.topicArn, this.topic.topicArn);
    addOutput(this, STACK_OUTPUTS.consoleUrl, this.consoleUrl);
    if (props.terraformGate === false) return;
    this.#terraformGate = new TerraformGate(this, 'Terraform', { workflow: this.stateMachine, logRetention });
    addOutput(this, STACK_OUTPUTS.serviceToken, this.serviceToken);
  }

  /** The Terraform module's `service_token`. */
  get serviceToken(): string {
    return this.#gate.serviceToken;
  }

  get #gate(): TerraformGate {
    if (this.#terraformGate) return this.#terraformGate;
    throw new Error(
      `${this.node.path} has terraformGate: false, but the Terraform module and RdsRolloutRun need the gate. Remove that setting.`,
    );
  }

  /** Starts a request on a recurring EventBridge Scheduler schedule. Deploying one never starts it. */
  addSchedule(id: string, props: RolloutScheduleProps): Schedule {
    this.#schedules ??= new Schedules(this, 'Schedules', this.#monitoring);
    return this.#schedules.add(id, props, this.stateMachine, this._presets);
  }

  /** Lets someone use the CLI's `start`, `watch`, `status` and `stop`. */
  grantOperate(grantee: IGrantable): Grant {
    const { stateMachine, table } = this;
    const statements = [
      new PolicyStatement({ actions: ['cloudformation:DescribeStacks'], resources: [Stack.of(this).stackId] }),
      new PolicyStatement({
        actions: ['states:StartExecution', 'states:ListExecutions', 'states:DescribeStateMachine'],
        resources: [stateMachine.stateMachineArn],
      }),
      new PolicyStatement({
        actions: [
          'states:DescribeExecution',
          'states:GetExecutionHistory',
          'states:StopExecution',
          'states:RedriveExecution',
        ],
        resources: [executionsOf(stateMachine)],
      }),
      new PolicyStatement({
        actions: ['dynamodb:Scan'],
        resources: [table.tableArn],
        conditions: {
          'ForAllValues:StringEquals': { 'dynamodb:Attributes': SCANNED_ATTRIBUTES },
          StringEquals: { 'dynamodb:Select': 'SPECIFIC_ATTRIBUTES' },
        },
      }),
      ...tableStatements(table.tableArn, { GetItem: ['tree', 'stop'], Query: ['ledger', 'timing'], PutItem: ['stop'] }),
      ...tableStatements(table.tableArn, this.#hasFleets ? { BatchGetItem: ['tree'], Query: ['fleet'] } : {}),
    ];
    return grantAll(grantee, statements);
  }

  /** Lets someone who can operate also use `approve` and `reject`. */
  grantApprove(grantee: IGrantable): Grant {
    // IAM has no resource type for this action: the task token says which execution is answered.
    const answer = new PolicyStatement({ actions: ['states:SendTaskSuccess'], resources: ['*'] });
    return grantAll(grantee, [answer, ...tableStatements(this.table.tableArn, { GetItem: ['approval'] })]);
  }

  /** Lets the role of a Terraform AWS provider use the module, and so start any request. */
  grantTerraform(grantee: IGrantable): Grant {
    return this.#gate.grantApply(grantee);
  }

  /** The number of executions that started, dry runs included. */
  metricStarted(options?: MetricOptions): Metric {
    return this.stateMachine.metricStarted(options);
  }

  /** The number of executions that succeeded, whether or not they had anything to do. */
  metricSucceeded(options?: MetricOptions): Metric {
    return this.stateMachine.metricSucceeded(options);
  }

  /** The number of executions that failed or were refused. */
  metricFailed(options?: MetricOptions): Metric {
    return this.stateMachine.metricFailed(options);
  }

  /** The number of executions that were aborted. */
  metricAborted(options?: MetricOptions): Metric {
    return this.stateMachine.metricAborted(options);
  }

  /** How long executions took, in milliseconds, waiting included. */
  metricTime(options?: MetricOptions): Metric {
    return this.stateMachine.metricTime(options);
  }

  /**
   * Checks the request of an `RdsRolloutRun`, and allows what it touches.
   * @internal
   */
  _addRun(run: Construct, request: object, targets: RolloutTargets): void {
    checkStoredRequest(run.node.path, request, this._presets);
    this.#targets.add(targets, run);
  }
}
