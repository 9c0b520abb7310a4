import type * as sdk from '@aws-sdk/client-rds';
import { isSamePlace, parseArn } from '../../arn';
import { blueGreenOf } from '../../estate/simulate';
import { AwsError, invalidValue } from '../../wire/aws-error';
import type { Context, Operation } from '../../wire/service';
import { resolveVersion } from '../checks';
import { Cluster } from '../database';
import { requireDeletable, startDeleting } from '../delete';
import { localName, requireIdentifier } from '../identifiers';
import { promote } from '../lifecycle';
import { filtered, page } from '../listing';
import type { Rds } from '../rds';
import { checkTags } from '../tags';
import { Deployment, type Member } from './deployment';
import { checkPrerequisites, mirrored } from './prerequisites';
import { provision, tasksOf } from './provision';
import { checkSwitchable, stateFault, switchOver } from './switchover';

const DELETING_SECONDS = 30;

export function blueGreenOperations(rds: Rds): Record<string, Operation> {
  const { world, deployments } = rds;
  let switchovers = 0;
  const at = (caller: Context): Deployment[] => deployments.filter((deployment) => isSamePlace(deployment, caller));

  function find(id: string | undefined, caller: Context): Deployment {
    const found = at(caller).find(({ data }) => data.BlueGreenDeploymentIdentifier === id);
    if (!found) throw new AwsError('BlueGreenDeploymentNotFoundFault', `BlueGreenDeployment ${id} not found.`);
    return found;
  }

  function sourceOf(arn: string, caller: Context): Member {
    const type = parseArn(arn)?.type;
    if (type === 'db') return rds.instance(localName(arn, type, caller), caller);
    if (type === 'cluster') return rds.cluster(localName(arn, type, caller), caller);
    throw invalidValue(`The model of AWS takes the ARN of a DB instance or a DB cluster as Source, and not ${arn}.`);
  }

  return {
    CreateBlueGreenDeployment(
      input: sdk.CreateBlueGreenDeploymentRequest,
      caller: Context,
    ): sdk.CreateBlueGreenDeploymentResponse {
      const { BlueGreenDeploymentName: name = '', TargetEngineVersion: wanted } = input;
      requireIdentifier('BlueGreenDeploymentName', name, 60);
      checkTags(input.Tags);
      if (at(caller).some(({ data }) => data.BlueGreenDeploymentName?.toLowerCase() === name.toLowerCase()))
        throw new AwsError('BlueGreenDeploymentAlreadyExistsFault', `A blue/green deployment ${name} already exists.`);
      const source = sourceOf(input.Source ?? '', caller);
      const to = wanted ? resolveVersion(rds, source, wanted) : source.version;
      const groups = {
        parameters: input.TargetDBParameterGroupName?.toLowerCase(),
        clusterParameters: input.TargetDBClusterParameterGroupName?.toLowerCase(),
      };
      const { isMajor, lateFailure } = checkPrerequisites(rds, source, to, groups, input.TargetDBInstanceClass);
      const deployment = new Deployment(rds, {
        BlueGreenDeploymentIdentifier: `bgd-${world.nextId().slice(0, 16)}`,
        BlueGreenDeploymentName: name,
        Source: source.arn,
        SwitchoverDetails: mirrored(source).map(({ arn }) => ({ SourceMember: arn })),
        Tasks: tasksOf(source, to !== source.version),
        Status: 'PROVISIONING',
        CreateTime: world.date,
        TagList: input.Tags ?? [],
      });
      deployment.targetClass = input.TargetDBInstanceClass;
      deployments.push(deployment);
      provision(rds, deployment, source, { to, isMajor, groups }, lateFailure);
      return { BlueGreenDeployment: deployment.description };
    },

    DescribeBlueGreenDeployments(
      input: sdk.DescribeBlueGreenDeploymentsRequest,
      caller: Context,
    ): sdk.DescribeBlueGreenDeploymentsResponse {
      const id = input.BlueGreenDeploymentIdentifier;
      const candidates = (id ? [find(id, caller)] : at(caller)).map(({ description }) => description);
      const matches = filtered(candidates, input.Filters, {
        'blue-green-deployment-identifier': (found) => [found.BlueGreenDeploymentIdentifier],
        'blue-green-deployment-name': (found) => [found.BlueGreenDeploymentName],
        source: ({ Source }) => [Source],
        target: ({ Target }) => [Target],
      });
      const { items, Marker } = page(matches, input);
      const tags = world.follows('deployment-lists-no-tags') && { TagList: [] };
      return { BlueGreenDeployments: items.map((item) => ({ ...item, ...tags })), Marker };
    },

    SwitchoverBlueGreenDeployment(
      { BlueGreenDeploymentIdentifier: id, SwitchoverTimeout = 300 }: sdk.SwitchoverBlueGreenDeploymentRequest,
      caller: Context,
    ): sdk.SwitchoverBlueGreenDeploymentResponse {
      if (SwitchoverTimeout < 30 || SwitchoverTimeout > 3600)
        throw invalidValue('SwitchoverTimeout must be between 30 and 3600 seconds.');
      const deployment = find(id, caller);
      checkSwitchable(rds, deployment);
      const { switchovers: scripts = [] } = blueGreenOf(world.estate.simulate);
      const script = scripts[Math.min(switchovers++, scripts.length - 1)];
      switchOver(rds, deployment, { seconds: 35, ...script }, SwitchoverTimeout);
      return { BlueGreenDeployment: deployment.description };
    },

    DeleteBlueGreenDeployment(
      { BlueGreenDeploymentIdentifier: id, DeleteTarget }: sdk.DeleteBlueGreenDeploymentRequest,
      caller: Context,
    ): sdk.DeleteBlueGreenDeploymentResponse {
      const deployment = find(id, caller);
      const { data, green, greens } = deployment;
      if (data.Status === 'DELETING' || data.Status === 'SWITCHOVER_IN_PROGRESS')
        throw stateFault(`The blue/green deployment is ${data.Status}, and cannot be deleted.`);
      if (DeleteTarget && data.Status === 'SWITCHOVER_COMPLETED')
        throw stateFault('DeleteTarget cannot be specified once the switchover has completed.');
      const toDelete = DeleteTarget ? greens.filter(({ status }) => status !== 'deleting') : [];
      for (const member of toDelete) requireDeletable(member);
      for (const member of toDelete) if (member.status !== 'deleting') startDeleting(rds, member);
      if (!DeleteTarget && green?.engine.includes('postgres')) promote(green);
      Object.assign(data, { Status: 'DELETING', DeleteTime: world.date });
      const seconds = Math.max(DELETING_SECONDS, ...toDelete.map(({ behaviour }) => behaviour.deleteSeconds));
      world.after(seconds, () => {
        deployments.splice(deployments.indexOf(deployment), 1);
        if (deployment.blue instanceof Cluster) deployment.blue.isReadOnly = false;
      });
      return { BlueGreenDeployment: deployment.description };
    },
  };
}
