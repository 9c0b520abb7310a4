import {
  CfnSecurityGroupIngress,
  Connections,
  type ISecurityGroup,
  type IVpc,
  SecurityGroup,
  type SubnetSelection,
} from 'aws-cdk-lib/aws-ec2';
import { type ICluster, type ITaskDefinition, NetworkMode } from 'aws-cdk-lib/aws-ecs';
import { Construct, type IDependable } from 'constructs';
import type { RolloutRequest } from '../../core/request/schema';
import { type IDatabase, ifKnown } from './targets';

export type LaunchSettings = NonNullable<RolloutRequest['ecs']>;

export interface TaskLaunchProps {
  readonly cluster?: ICluster;
  readonly vpcSubnets?: SubnetSelection;
  readonly securityGroups?: readonly ISecurityGroup[];
  readonly database?: IDatabase;
}

/** Works out where and how a run's tasks are launched, from the cluster and each task definition. */
export class TaskLaunch extends Construct {
  readonly connections: Connections;
  /** What must exist before a task can reach its image and the database. */
  readonly prerequisites: IDependable[] = [this];

  constructor(
    scope: Construct,
    id: string,
    private readonly props: TaskLaunchProps,
  ) {
    super(scope, id);
    this.connections = new Connections({ securityGroups: props.securityGroups && [...props.securityGroups] });
  }

  /** The settings that a task needs besides those that it was given. */
  missingSettings(taskDefinition: string | ITaskDefinition, given: LaunchSettings): LaunchSettings {
    const { cluster, vpcSubnets } = this.props;
    const construct = typeof taskDefinition === 'string' ? undefined : taskDefinition;
    const isEc2 = construct?.isFargateCompatible === false;
    const launchType = isEc2 && !given.launchType && !given.capacityProviderStrategy ? 'EC2' : undefined;
    const networkMode = ifKnown(() => construct?.networkMode) ?? NetworkMode.AWS_VPC;
    if (!cluster || networkMode !== NetworkMode.AWS_VPC) return { launchType };

    const subnets = given.subnets ? undefined : cluster.vpc.selectSubnets(vpcSubnets);
    if (subnets) this.prerequisites.push(subnets.internetConnectivityEstablished);
    const needsAddress = subnets?.hasPublic && !isEc2 && given.launchType !== 'EC2';
    return {
      launchType,
      subnets: subnets?.subnetIds,
      securityGroups: given.securityGroups
        ? undefined
        : this.#securityGroups(cluster).map((one) => one.securityGroupId),
      assignPublicIp: needsAddress && given.assignPublicIp === undefined ? true : undefined,
    };
  }

  #securityGroups({ vpc }: ICluster): ISecurityGroup[] {
    if (this.connections.securityGroups.length > 0) return this.connections.securityGroups;
    const group = groupThatReaches(this, vpc, this.props.database, 'Tasks of an rds-rollout run');
    this.connections.addSecurityGroup(group);
    return [group];
  }
}

/** A new security group that a database lets in. The rules are made in `scope`, which can then be waited for alone. */
export function groupThatReaches(
  scope: Construct,
  vpc: IVpc,
  database: IDatabase | undefined,
  description: string,
): ISecurityGroup {
  const group = new SecurityGroup(scope, 'SecurityGroup', { vpc, description });
  const { securityGroups = [], defaultPort } = database?.connections ?? {};
  for (const [index, { securityGroupId }] of securityGroups.entries()) {
    new CfnSecurityGroupIngress(scope, `ToDatabase${index + 1}`, {
      ...defaultPort?.toRuleJson(),
      groupId: securityGroupId,
      sourceSecurityGroupId: group.securityGroupId,
    });
  }
  return group;
}
