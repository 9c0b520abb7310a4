// What `databaseAccess` deploys: one ECS cluster and log group, and for each database a role and its task definitions.
import { CfnMapping, Fn, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { CfnCluster, CfnTaskDefinition } from 'aws-cdk-lib/aws-ecs';
import { CfnRole, type IManagedPolicy, PermissionsBoundary } from 'aws-cdk-lib/aws-iam';
import { LogGroup, type RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import { LAUNCH_VARIABLES, SCRIPT_CONTAINER, SCRIPT_ROLE_PATH, scriptFamily } from '../../core/tasks/built-in-scripts';
import type { SqlDialect } from '../../core/tasks/sql-task-names';
import type { DatabaseAccessProps } from '../database-access';
import { CLIENTS } from '../database-task';
import { type AccessEntry, accessEntries } from './access-entries';
import { acknowledge } from './acknowledge';
import { allScriptsCommand } from './all-sql-scripts';
import { arnIn } from './allow-lists';
import type { ScriptResources } from './function-spec';

/** CloudFormation documents no limit on a mapping's value, so each stays within the one on a parameter's. */
const MAPPING_VALUE_CHARACTERS = 4096;

/** Stands in a task definition for the region's certificates. A launch that left it would verify no server. */
export const NO_CERTIFICATE = 'given at launch';

export interface ScriptTasksProps extends DatabaseAccessProps {
  readonly logRetention: RetentionDays;
  readonly permissionsBoundary?: IManagedPolicy;
  /** A target role launches these tasks, and not the workflow's own function. */
  readonly isForTargetRole?: boolean;
}

/** Undefined if `databaseAccess` is empty, in which case nothing is made. */
export function addScriptTasks(scope: Construct, props: ScriptTasksProps): ScriptResources | undefined {
  if (Object.keys(props.databaseAccess ?? {}).length === 0) return undefined;
  return new ScriptTasks(scope, 'Sql', props).resources;
}

class ScriptTasks extends Construct {
  readonly resources: ScriptResources;
  readonly #cluster = new CfnCluster(this, 'Cluster');
  readonly #logs: LogGroup;
  readonly #commands = new Map<SqlDialect, string>();

  constructor(
    scope: Construct,
    id: string,
    private readonly props: ScriptTasksProps,
  ) {
    super(scope, id);
    if (props.permissionsBoundary) PermissionsBoundary.of(this).apply(props.permissionsBoundary);
    this.#logs = new LogGroup(this, 'Logs', { retention: props.logRetention, removalPolicy: RemovalPolicy.DESTROY });
    const familyArns: string[] = [];
    const roleArns = accessEntries(new Construct(this, 'For'), props.databaseAccess).map((entry) => {
      const roleArn = this.#addRole(entry);
      for (const dialect of entry.dialects) {
        const family = scriptFamily(dialect, entry.identifier);
        this.#addTaskDefinition(entry, dialect, family, roleArn);
        familyArns.push(arnIn(Stack.of(this), 'ecs', `task-definition/${family}`));
      }
      return roleArn;
    });
    this.resources = { clusterArn: this.#cluster.attrArn, logsArn: this.#logStreams, familyArns, roleArns };
    acknowledge(this, {
      'AwsSolutions-ECS2': 'The environment holds names and certificates. The password comes from Secrets Manager.',
      'AwsSolutions-ECS4': 'The cluster runs a few short tasks for each major upgrade, and the workflow watches each.',
      'AwsSolutions-IAM5': 'ECS names each log stream, and a key is used only by Secrets Manager for the one secret.',
    });
  }

  get #logStreams(): string {
    return arnIn(Stack.of(this), 'logs', `log-group:${this.#logs.logGroupName}:log-stream:*`);
  }

  /** Only ECS can assume it, to start the task. The task itself has no role, and so no right in AWS. */
  #addRole({ scope, secretArn }: AccessEntry): string {
    const stack = Stack.of(this);
    const document = (...statements: object[]): object => ({
      Version: '2012-10-17',
      Statement: statements.map((statement) => ({ Effect: 'Allow', ...statement })),
    });
    return new CfnRole(scope, 'Role', {
      description: 'Lets ECS start the built-in scripts of rds-rollout for one database',
      path: SCRIPT_ROLE_PATH,
      assumeRolePolicyDocument: document({
        Action: 'sts:AssumeRole',
        Principal: { Service: 'ecs-tasks.amazonaws.com' },
      }),
      policies: [
        {
          policyName: 'StartTask',
          policyDocument: document(
            { Action: ['logs:CreateLogStream', 'logs:PutLogEvents'], Resource: this.#logStreams },
            { Action: 'secretsmanager:GetSecretValue', Resource: secretArn },
            {
              Action: 'kms:Decrypt',
              Resource: arnIn(stack, 'kms', 'key/*', '*'),
              Condition: {
                StringEquals: { 'kms:EncryptionContext:SecretARN': secretArn },
                StringLike: { 'kms:ViaService': 'secretsmanager.*' },
              },
            },
          ),
        },
      ],
    }).attrArn;
  }

  /** The definition has no host: each launch gives one, which the workflow takes from RDS. */
  #addTaskDefinition(entry: AccessEntry, dialect: SqlDialect, family: string, executionRoleArn: string): void {
    const { image, variables, tls } = CLIENTS[dialect];
    const environment = {
      [tls.variable]: tls.withHostName,
      CA_CERTIFICATE: entry.caCertificate ?? NO_CERTIFICATE,
      [LAUNCH_VARIABLES.cluster]: this.#cluster.ref,
      [LAUNCH_VARIABLES.subnets]: Fn.join(',', entry.subnets as string[]),
      [LAUNCH_VARIABLES.securityGroups]: Fn.join(',', entry.securityGroups as string[]),
      [LAUNCH_VARIABLES.publicIp]: entry.assignPublicIp ? 'ENABLED' : 'DISABLED',
      ...(this.props.isForTargetRole && { [LAUNCH_VARIABLES.targetRole]: 'true' }),
    };
    const container: CfnTaskDefinition.ContainerDefinitionProperty = {
      name: SCRIPT_CONTAINER,
      image,
      essential: true,
      user: dialect,
      entryPoint: ['/bin/sh', '-c'],
      command: [this.#command(dialect)],
      environment: Object.entries(environment).map(([name, value]) => ({ name, value })),
      secrets: [
        { name: variables.password, valueFrom: `${entry.secretArn}:password::` },
        { name: variables.user, valueFrom: `${entry.secretArn}:username::` },
      ],
      logConfiguration: {
        logDriver: 'awslogs',
        options: {
          'awslogs-group': this.#logs.logGroupName,
          'awslogs-region': Stack.of(this).region,
          'awslogs-stream-prefix': entry.identifier,
        },
      },
    };
    new CfnTaskDefinition(entry.scope, dialect, {
      family,
      requiresCompatibilities: ['FARGATE'],
      networkMode: 'awsvpc',
      cpu: '256',
      memory: '512',
      executionRoleArn,
      containerDefinitions: [container],
    });
  }

  /** The scripts stand once in the template, which could otherwise hold those of only a dozen databases. */
  #command(dialect: SqlDialect): string {
    const known = this.#commands.get(dialect);
    if (known) return known;
    const parts = allScriptsCommand(dialect).match(new RegExp(`.{1,${MAPPING_VALUE_CHARACTERS}}`, 'gs')) ?? [];
    const command = Object.fromEntries(parts.map((part, index) => [`part${index}`, part]));
    const mapping = new CfnMapping(this, `${dialect}Scripts`, { mapping: { command }, lazy: false });
    const joined = Object.keys(command).reduce((text, key) => text + mapping.findInMap('command', key), '');
    this.#commands.set(dialect, joined);
    return joined;
  }
}
