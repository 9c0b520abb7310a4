/** The network and storage of an instance or cluster. A restore falls back on defaults for whatever it is not told. */
export interface Configuration {
  subnetGroup?: string;
  securityGroups?: string[];
  port?: number;
  isPublic?: boolean;
  networkType?: string;
  isMultiAz?: boolean;
  storageType?: string;
  /** In GiB, as is the ceiling for storage autoscaling. */
  allocatedStorage?: number;
  maxAllocatedStorage?: number;
  iops?: number;
  storageThroughput?: number;
  backupRetentionDays?: number;
  /** Aurora MySQL can rewind the cluster without a restore. */
  hasBacktracking?: boolean;
  capacityReservation?: string;
  hasIamAuthentication?: boolean;
  hasDeletionProtection?: boolean;
  /** RDS keeps the master password in Secrets Manager. */
  hasManagedPassword?: boolean;
  /** The IAM roles that the database itself uses, as for an export to S3. */
  roleArns?: string[];
  monitoringRoleArn?: string;
  logExports?: string[];
  /** The class of a Multi-AZ DB cluster's instances. */
  clusterInstanceClass?: string;
  /** Aurora Serverless v2's range, in capacity units. */
  serverlessCapacity?: { min?: number; max?: number };
}
