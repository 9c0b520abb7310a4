import { Token, Tokenization } from 'aws-cdk-lib';
import { ContainerImage, FargateTaskDefinition, LogDrivers, Secret } from 'aws-cdk-lib/aws-ecs';
import { type ILogGroup, LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import { Construct } from 'constructs';
import { CLIENT_VARIABLES } from '../core/tasks/built-in-scripts';
import { acknowledge } from './private/acknowledge';
import { trustedCertificates } from './private/trusted-certificates';

/** The images are Amazon's mirrors of the official ones, which are not under Docker Hub's limit on anonymous pulls. */
export const CLIENTS = {
  postgres: {
    image: 'public.ecr.aws/docker/library/postgres:18-alpine',
    port: 5432,
    variables: CLIENT_VARIABLES.postgres,
    tls: { variable: 'PGSSLMODE', withHostName: 'verify-full', withoutHostName: 'verify-ca' },
  },
  mysql: {
    image: 'public.ecr.aws/docker/library/mysql:8.4',
    port: 3306,
    variables: CLIENT_VARIABLES.mysql,
    tls: { variable: 'MYSQL_SSL_MODE', withHostName: 'VERIFY_IDENTITY', withoutHostName: 'VERIFY_CA' },
  },
};
const MAX_NAME_BYTES = 63;

export interface DatabaseTaskProps {
  /** Host name of the primary, or of the cluster's writer endpoint. */
  readonly host: string;
  /** @default - 5432 for PostgreSQL, and 3306 for MySQL */
  readonly port?: number;
  /** The secret whose JSON holds the master user's password. Import it by its complete ARN. */
  readonly masterSecret: ISecret;
  /** @default 'password' */
  readonly passwordKey?: string;
  /** @default - read from the key `username` of the secret */
  readonly masterUsername?: string;
  /**
   * PEM text of the certificate authorities with which the server is verified before the password is sent.
   * @default - RDS's for the region, and those of RDS Proxy
   * @see https://docs.aws.amazon.com/AmazonRDS/latest/UserGuide/UsingWithRDS.SSL.html
   */
  readonly caCertificate?: string;
  /**
   * Whether the server's certificate must name `host`. Set it to false for a private DNS name. Any server with a
   * certificate from RDS in the region, or from `caCertificate`, is then trusted.
   * @default true
   */
  readonly verifyHostName?: boolean;
  /**
   * Only its client is used, so its version need not match the server's.
   * @default - the official image postgres:18-alpine or mysql:8.4, from Amazon ECR Public
   */
  readonly image?: ContainerImage;
  /** @default - a name that CDK generates */
  readonly family?: string;
  /** @default - a new log group that keeps events for a month */
  readonly logGroup?: ILogGroup;
}

/** What sets one ready-made task apart from the others. */
export interface DatabaseTaskContainer {
  readonly name: string;
  readonly client: 'postgres' | 'mysql';
  readonly script: string;
  readonly environment: Record<string, string>;
  /** A task definition holds 64 KiB, which the certificates share with the script. */
  readonly maxCertificateKiB: number;
  /** What is wrong with the props that only this task has. */
  readonly problems: readonly string[];
}

/** A Fargate task that runs a script with the database's own client, as the master user. */
export abstract class DatabaseTask extends Construct {
  readonly taskDefinition: FargateTaskDefinition;
  readonly logGroup: ILogGroup;
  /** The variable that holds the host name, for `hostVariable` in a request. */
  readonly hostVariable: string;

  protected constructor(scope: Construct, id: string, props: DatabaseTaskProps, container: DatabaseTaskContainer) {
    super(scope, id);
    const problems = [...container.problems, ...problemsWith(props, container.maxCertificateKiB)];
    if (problems.length > 0) throw new Error(`${this.node.path}: ${problems.join(' ')}`);

    const { masterSecret, masterUsername, verifyHostName = true } = props;
    const { image, port, variables, tls } = CLIENTS[container.client];
    this.hostVariable = variables.host;
    this.logGroup = props.logGroup ?? new LogGroup(this, 'Logs', { retention: RetentionDays.ONE_MONTH });
    this.taskDefinition = new FargateTaskDefinition(this, 'Task', { family: props.family });
    this.taskDefinition.addContainer(container.name, {
      image: props.image ?? ContainerImage.fromRegistry(image),
      user: container.client,
      // ECS runs a command with no shell, and after the image's entry point, which here would be the server's.
      entryPoint: ['/bin/sh', '-c'],
      command: [container.script],
      // Even a new order would make a new revision, and so run the task again.
      environment: {
        [variables.host]: props.host,
        [variables.port]: Tokenization.stringifyNumber(props.port ?? port),
        ...container.environment,
        ...(masterUsername && { [variables.user]: masterUsername }),
        [tls.variable]: verifyHostName ? tls.withHostName : tls.withoutHostName,
        CA_CERTIFICATE: props.caCertificate ?? trustedCertificates(this, props.host, verifyHostName),
      },
      secrets: {
        [variables.password]: Secret.fromSecretsManager(masterSecret, props.passwordKey ?? 'password'),
        ...(!masterUsername && { [variables.user]: Secret.fromSecretsManager(masterSecret, 'username') }),
      },
      logging: LogDrivers.awsLogs({ logGroup: this.logGroup, streamPrefix: container.name }),
    });
    acknowledge(this.taskDefinition, {
      'AwsSolutions-ECS2': 'The environment holds names and SQL. The password comes from Secrets Manager.',
    });
  }
}

/** The problem with a prop, if any. A value that only a deployment resolves is passed over. */
export function checkProp<Props, Key extends keyof Props & string>(
  props: Props,
  key: Key,
  isValid: (value: NonNullable<Props[Key]>) => boolean,
  rule: string,
): string[] {
  const value = props[key];
  if (value == null || Token.isUnresolved(value) || isValid(value)) return [];
  return [`${key} ${rule}, but is ${JSON.stringify(value).slice(0, 100)}.`];
}

export function checkRequired<Props>(props: Props, ...keys: (keyof Props & string)[]): string[] {
  return keys.filter((key) => props[key] == null).map((key) => `${key} is required.`);
}

export function checkNames<Key extends string>(props: { [Name in Key]?: string }, ...keys: Key[]): string[] {
  const fits = (name: string): boolean => name !== '' && Buffer.byteLength(name) <= MAX_NAME_BYTES;
  return keys.flatMap((key) => checkProp(props, key, fits, `must be 1 to ${MAX_NAME_BYTES} bytes long`));
}

function problemsWith(props: DatabaseTaskProps, maxCertificateKiB: number): string[] {
  return [
    ...checkRequired(props, 'host', 'masterSecret'),
    ...checkNames(props, 'masterUsername'),
    ...checkProp(props, 'host', (host) => /^[\w.-]+$/.test(host), 'must be a host name with no port'),
    ...checkProp(
      props,
      'port',
      (port) => Number.isInteger(port) && port >= 1 && port <= 65_535,
      'must be from 1 to 65535',
    ),
    ...checkProp(props, 'passwordKey', (key) => /^[^:]+$/.test(key), 'cannot be empty or hold a colon'),
    ...checkProp(
      props,
      'caCertificate',
      (pem) => pem.includes('-----BEGIN CERTIFICATE-----') && pem.length <= maxCertificateKiB * 1024,
      `must be the PEM text of one region's bundle, at most ${maxCertificateKiB} KiB`,
    ),
  ];
}
