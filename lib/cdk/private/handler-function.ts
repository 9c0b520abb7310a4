import { join } from 'node:path';
import { Aspects, Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { Policy, type PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import {
  Architecture,
  Code,
  FunctionVersionUpgrade,
  Function as LambdaFunction,
  LoggingFormat,
  Runtime,
} from 'aws-cdk-lib/aws-lambda';
import { LogGroup, type RetentionDays } from 'aws-cdk-lib/aws-logs';
import { LAMBDA_RECOGNIZE_VERSION_PROPS } from 'aws-cdk-lib/cx-api';
import { Construct } from 'constructs';
import { packageRoot } from '../../files/package-root';
import { acknowledge } from './acknowledge';
import { byPartition } from './partitions';
import { WHY_WILDCARDS } from './target-permissions';

export interface HandlerFunctionProps {
  /** The file in `lambdas/`, without its ending. */
  readonly code: string;
  readonly logRetention: RetentionDays;
  readonly environment?: Record<string, string>;
}

/** No handler waits for anything but AWS's replies. Planning a tree that spans many regions takes longest. */
export const HANDLER_TIMEOUT = Duration.minutes(4);

/** One prebuilt handler, with a role and a log group of its own. */
export class HandlerFunction extends Construct {
  readonly function: LambdaFunction;
  readonly role: Role;
  #latePolicy?: Policy;

  constructor(scope: Construct, id: string, { code, logRetention, environment }: HandlerFunctionProps) {
    super(scope, id);
    const logGroup = new LogGroup(this, 'Logs', { retention: logRetention, removalPolicy: RemovalPolicy.DESTROY });
    this.role = new Role(this, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
    logGroup.grantWrite(this.role);
    this.function = new LambdaFunction(this, 'Function', {
      description: `rds-rollout: ${code}`,
      runtime: Runtime.NODEJS_24_X,
      architecture: Architecture.ARM_64,
      code: Code.fromAsset(join(packageRoot(), 'dist', 'lambdas', code)),
      // Named for its code, so that a rehearsal can tell from the template which bundle to load.
      handler: `${code}.handler`,
      memorySize: 256,
      timeout: HANDLER_TIMEOUT,
      role: this.role,
      environment,
      logGroup,
      // Lambda refuses the JSON format in GovCloud, and is reported to in China.
      loggingFormat: byPartition(Stack.of(this), {
        aws: LoggingFormat.JSON,
        'aws-cn': LoggingFormat.TEXT,
        'aws-us-gov': LoggingFormat.TEXT,
      }) as LoggingFormat,
      // An execution calls the version that it began with, which must outlive a redeploy.
      // One that a rollback left behind would be in the way of the next attempt to publish it.
      currentVersionOptions: { removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE },
    });
    // The CDK renames a version for reasons that change no function, such as setting the stack's account, and Lambda
    // refuses a second version of an unchanged function. This puts what the name comes from in the description.
    for (const isEnabled of [true, false]) {
      Aspects.of(this).add(new FunctionVersionUpgrade(LAMBDA_RECOGNIZE_VERSION_PROPS, isEnabled));
    }
    acknowledge(this, {
      'AwsSolutions-IAM5': `${WHY_WILDCARDS} Executions are named when they start.`,
      'AwsSolutions-L1':
        'The runtime is pinned to a supported Node.js release, so that it changes only with this package.',
    });
  }

  allow(...statements: PolicyStatement[]): void {
    for (const statement of statements) this.role.addToPrincipalPolicy(statement);
  }

  /** For permissions on a state machine that calls this function. In the function's own policy they would form a cycle. */
  allowOnCaller(...statements: PolicyStatement[]): void {
    this.#latePolicy ??= new Policy(this, 'CallerPolicy', { roles: [this.role] });
    this.#latePolicy.addStatements(...statements);
  }
}
