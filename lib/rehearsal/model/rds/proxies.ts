import type * as sdk from '@aws-sdk/client-rds';
import { arnOf, isSamePlace, parseArn } from '../arn';
import type { Resources } from '../estate/estate';
import { AwsError } from '../wire/aws-error';
import type { Context, Operation } from '../wire/service';
import type { Database } from './database';
import { page } from './listing';
import type { Rds } from './rds';

type TargetGroup = Resources['TargetGroups'][number];

/** The statuses in which an instance takes no connections. */
const DOWN = ['upgrading', 'rebooting', 'stopped', 'deleting'];

/** A proxy for which the estate lists one of these databases as a target that is not healthy. */
export function proxyThatCannotReach({ world }: Rds, databases: readonly Database[]): string | undefined {
  const isUnreached = ({ TargetGroupArn, Targets = [] }: TargetGroup, database: Database): boolean =>
    isSamePlace(parseArn(TargetGroupArn) ?? database, database) &&
    Targets.some(
      ({ RdsResourceId, TargetHealth }) =>
        RdsResourceId === database.name && ['UNAVAILABLE', 'REGISTERING'].includes(TargetHealth?.State ?? ''),
    );
  return world.estate.TargetGroups.find((group) => databases.some((database) => isUnreached(group, database)))
    ?.DBProxyName;
}

export function proxyOperations(rds: Rds): Record<string, Operation> {
  const { world } = rds;
  const proxiesAt = (caller: Context): sdk.DBProxy[] =>
    world.estate.DBProxies.filter(({ DBProxyArn }) => isSamePlace(arnOf(DBProxyArn), caller));

  function requireProxy(name: string | undefined, caller: Context): sdk.DBProxy {
    const proxy = proxiesAt(caller).find(({ DBProxyName }) => DBProxyName === name);
    if (!proxy) throw new AwsError('DBProxyNotFoundFault', `DBProxy '${name}' not found.`);
    return proxy;
  }

  /** Every proxy has a group named `default`, whether or not the estate lists it. */
  function groupsOf(proxyName: string | undefined, groupName: string | undefined, caller: Context): TargetGroup[] {
    const { DBProxyName } = requireProxy(proxyName, caller);
    const listed = world.estate.TargetGroups.filter(
      (group) => group.DBProxyName === DBProxyName && isSamePlace(parseArn(group.TargetGroupArn) ?? caller, caller),
    );
    const groups = (listed.length > 0 ? listed : [{ DBProxyName }])
      .map((group) => ({ TargetGroupName: 'default', IsDefault: true, ...group }))
      .filter(({ TargetGroupName }) => !groupName || TargetGroupName === groupName);
    if (groups.length === 0)
      throw new AwsError('DBProxyTargetGroupNotFoundFault', `Target group '${groupName}' not found.`);
    return groups;
  }

  /** A target names its database, and green takes blue's name, so the same targets lead to green after a switchover. */
  function withHealth(target: sdk.DBProxyTarget, caller: Context): sdk.DBProxyTarget {
    if (target.Type === 'TRACKED_CLUSTER') return target;
    const status = rds.instances.get(target.RdsResourceId ?? '', caller)?.status;
    const { proxyUnavailableSeconds = 0 } = world.estate.simulate.blueGreen;
    const isRedirecting = world.activities.some(
      ({ kind, name, outcome, end = 0 }) =>
        kind === 'switchover' &&
        outcome === 'succeeded' &&
        [target.RdsResourceId, target.TrackedClusterId].includes(name) &&
        world.elapsedSeconds < end + proxyUnavailableSeconds,
    );
    if (isRedirecting || status === undefined || DOWN.includes(status))
      return { ...target, TargetHealth: { State: 'UNAVAILABLE', Reason: 'CONNECTION_FAILED' } };
    return { TargetHealth: { State: 'AVAILABLE' }, ...target };
  }

  return {
    DescribeDBProxies(input: sdk.DescribeDBProxiesRequest, caller: Context): sdk.DescribeDBProxiesResponse {
      const all = input.DBProxyName ? [requireProxy(input.DBProxyName, caller)] : proxiesAt(caller);
      const { items, Marker } = page(all, input);
      return { DBProxies: items, Marker };
    },

    DescribeDBProxyTargetGroups(
      input: sdk.DescribeDBProxyTargetGroupsRequest,
      caller: Context,
    ): sdk.DescribeDBProxyTargetGroupsResponse {
      const { items, Marker } = page(groupsOf(input.DBProxyName, input.TargetGroupName, caller), input);
      return { TargetGroups: items, Marker };
    },

    DescribeDBProxyTargets(
      input: sdk.DescribeDBProxyTargetsRequest,
      caller: Context,
    ): sdk.DescribeDBProxyTargetsResponse {
      const groups = groupsOf(input.DBProxyName, input.TargetGroupName ?? 'default', caller);
      const targets = groups.flatMap(({ Targets = [] }) => Targets).map((target) => withHealth(target, caller));
      const { items, Marker } = page(targets, input);
      return { Targets: items, Marker };
    },
  };
}
