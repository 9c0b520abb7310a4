import type { ISecurityGroup, IVpc, SubnetSelection } from 'aws-cdk-lib/aws-ec2';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { IDatabase } from './private/targets';

/** How the built-in scripts reach one database, which must be in the stack's account and region. */
export interface DatabaseAccess {
  /** The complete ARN of the secret whose JSON has the master user's `username` and `password`. */
  readonly secretArn: string;
  /** They must reach the database, Secrets Manager, CloudWatch Logs and Amazon ECR Public. */
  readonly subnets: readonly string[];
  /** The database must let these in. */
  readonly securityGroups: readonly string[];
  /**
   * For public subnets, from which a task reaches nothing without an address.
   * @default false
   */
  readonly assignPublicIp?: boolean;
  /**
   * PEM text of the certificate authorities with which the server is verified.
   * @default RDS's for the region
   */
  readonly caCertificate?: string;
}

/** A database of this app, with whatever does not follow from it, as for one that is imported. */
export interface DatabaseConstructAccess extends Pick<DatabaseAccess, 'caCertificate'> {
  readonly database: IDatabase;
  /** @default the database's own */
  readonly secret?: ISecret;
  /** @default the database's own */
  readonly vpc?: IVpc;
  /** @default the VPC's private subnets with a way out, or else its public ones */
  readonly vpcSubnets?: SubnetSelection;
  /** @default a new group, which the database's groups are made to let in */
  readonly securityGroups?: readonly ISecurityGroup[];
}

export interface DatabaseAccessProps {
  /**
   * The databases inside which a major runs its precheck, `ANALYZE` and check of queries, as the master user. Give the
   * root of each replica tree: as a construct, or by its identifier in a map.
   * @default none
   */
  readonly databaseAccess?: readonly (IDatabase | DatabaseConstructAccess)[] | Readonly<Record<string, DatabaseAccess>>;
}
