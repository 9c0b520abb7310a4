import type { BlueGreenDeploymentTask } from '@aws-sdk/client-rds';
import { blueGreenOf } from '../../estate/simulate';
import { asUuid, digest } from '../../world';
import { Cluster, Instance } from '../database';
import { type Change, moveGroups } from '../group-moves';
import { addCluster, addInstance, describeReplication, openEndpoint, promote, remove } from '../lifecycle';
import type { Rds } from '../rds';
import { userTags } from '../tags';
import { type Deployment, type Member, usesLogicalReplication } from './deployment';

/** Green shows in the deployment after this share of `createSeconds`. */
const COPY_SHARE = 0.1;
const UPGRADE_SHARE = 0.6;
const SCALED_OUT_SECONDS = 900;

export function tasksOf(source: Member, isUpgrade: boolean): BlueGreenDeploymentTask[] {
  const last =
    source instanceof Cluster
      ? ['CREATE_DB_INSTANCES_FOR_CLUSTER']
      : ['CONFIGURE_BACKUPS', 'CREATING_TOPOLOGY_OF_SOURCE'];
  const names = ['CREATING_READ_REPLICA_OF_SOURCE', ...(isUpgrade ? ['DB_ENGINE_VERSION_UPGRADE'] : []), ...last];
  return names.map((Name) => ({ Name, Status: 'PENDING' }));
}

/**
 * The course of an accepted create.
 *
 * @param lateFailure A prerequisite that is not met, and that the call did not check.
 */
export function provision(
  rds: Rds,
  deployment: Deployment,
  source: Member,
  change: Change,
  lateFailure?: string,
): void {
  const { world } = rds;
  const { createSeconds, outcome, message } = blueGreenOf(world.estate.simulate);
  const activity = world.begin('create-green', source, `${source.version} -> ${change.to}`);
  const [copy = {}, next = {}] = deployment.data.Tasks ?? [];
  const after = (share: number, run: () => void): void =>
    world.after(createSeconds * share, () => deployment.data.Status === 'PROVISIONING' && run());

  after(COPY_SHARE, () => {
    copy.Status = 'IN_PROGRESS';
    for (const row of deployment.rows) row.green = row.blue && copyOf(rds, row.blue, deployment.green);
    if (deployment.green && usesLogicalReplication(source, change.to) && world.follows('logical-green-is-no-replica'))
      promote(deployment.green);
    deployment.setRows('PROVISIONING');
  });
  after(UPGRADE_SHARE, () => {
    copy.Status = 'COMPLETED';
    next.Status = 'IN_PROGRESS';
    for (const green of deployment.greens) green.setStatus(change.to === source.version ? 'modifying' : 'upgrading');
  });
  after(1, () => {
    for (const green of deployment.greens) green.setStatus('available');
    const fails = outcome === 'provisioning-fails' || lateFailure !== undefined;
    if (!fails) becomeAvailable(rds, deployment, change);
    else if (!lateFailure && change.to !== source.version && world.follows('failed-green-stays-available')) {
      becomeAvailable(rds, deployment, { to: source.version, isMajor: false, groups: {} });
      deployment.green?.emit(
        `Database instance is in a state that cannot be upgraded: ${message ?? 'no reason given'}.`,
        'failure',
      );
    } else {
      next.Status = 'FAILED';
      failCreation(rds, deployment, lateFailure ?? message);
    }
    world.end(activity, fails ? 'failed' : 'succeeded');
  });
}

function failCreation({ world }: Rds, deployment: Deployment, reason: string | undefined): void {
  const isInEvent = reason && world.follows('reason-only-in-events');
  Object.assign(deployment.data, { Status: 'INVALID_CONFIGURATION', StatusDetails: isInEvent ? undefined : reason });
  deployment.emit(`Creation of blue/green deployment failed${isInEvent ? ` because ${reason}` : ''}.`);
}

/** Attached roles, backtracking and a capacity reservation are not copied. `parent` is green's primary or cluster, and is absent while that is being made. */
function copyOf(rds: Rds, blue: Member, parent: Member | undefined): Member {
  const serial = rds.world.activities.filter(({ kind }) => kind === 'create-green').length;
  const name = `${blue.name.slice(0, 50).replace(/-$/, '')}-green-${digest(`${blue.arn} ${serial}`).slice(0, 6)}`;
  const identity = { name, place: blue, behaviour: blue.behaviour };
  const fresh = { TagList: userTags(blue.data.TagList), AssociatedRoles: [], PendingModifiedValues: {} };
  const green =
    blue instanceof Cluster
      ? addCluster(rds, identity, { ...blue.data, ...fresh, CustomEndpoints: undefined, BacktrackWindow: undefined })
      : addInstance(rds, identity, {
          ...blue.data,
          ...fresh,
          DBClusterIdentifier: blue.cluster && parent?.name,
          DBCapacityReservationIdentifier: undefined,
        });
  green.setStatus('creating');
  if (green instanceof Instance && blue instanceof Instance && green.membership) {
    green.membership.IsClusterWriter = blue.membership?.IsClusterWriter;
    return green;
  }
  green.source = parent ?? blue;
  green.source.replicas.push(green);
  describeReplication(green);
  describeReplication(green.source);
  return green;
}

function becomeAvailable(rds: Rds, deployment: Deployment, change: Change): void {
  const { world } = rds;
  const { outcome, greenBusySeconds, lagForSeconds } = blueGreenOf(world.estate.simulate);
  deployment.isDegraded = outcome === 'replication-degraded';
  for (const { blue, green } of deployment.rows) {
    if (!green) continue;
    moveGroups(rds, green, change, false);
    green.data.EngineVersion = change.to;
    reportReplication(rds, green, deployment.isDegraded && green === deployment.green);
    if (!(green instanceof Instance && blue instanceof Instance)) continue;
    openEndpoint(rds, green, blue.data.Endpoint?.Port);
    if (deployment.targetClass && (green === deployment.green || world.follows('green-class-covers-replicas')))
      green.data.DBInstanceClass = deployment.targetClass;
    if (greenBusySeconds > 0) green.occupy('storage-optimization', greenBusySeconds, () => {});
  }
  for (const task of deployment.data.Tasks ?? []) task.Status = 'COMPLETED';
  deployment.replication = { from: world.now, behindUntil: world.now + lagForSeconds * 1000 };
  deployment.data.Status = 'AVAILABLE';
  deployment.setRows('AVAILABLE');
  deployment.emit('Blue/green deployment tasks completed.');
  if (deployment.blue instanceof Cluster && world.follows('auto-scaling-adds-a-reader')) scaleOut(rds, deployment.blue);
}

function reportReplication({ world }: Rds, green: Member, isDegraded: boolean): void {
  const { message } = blueGreenOf(world.estate.simulate);
  const StatusType = 'read replication';
  green.data.StatusInfos = undefined;
  if (isDegraded && world.follows('degraded-only-in-events'))
    green.emit(`Your green databases now have a status of REPLICATION_DEGRADED. ${message ?? ''}`.trim(), 'failure');
  else if (isDegraded)
    green.data.StatusInfos = [{ StatusType, Normal: false, Status: 'replication degraded', Message: message }];
  else if (green.source && !world.follows('green-reports-no-replication'))
    green.data.StatusInfos = [{ StatusType, Normal: true, Status: 'replicating' }];
}

/** Auto scaling gives blue one more reader for a while. The reader gets no twin, and no row in the deployment. */
function scaleOut(rds: Rds, blue: Cluster): void {
  const name = `application-autoscaling-${asUuid(rds.world.nextId())}`;
  const reader = addInstance(rds, { name, place: blue, behaviour: blue.behaviour }, { ...blue.writer?.data });
  openEndpoint(rds, reader, blue.data.Port);
  rds.world.after(SCALED_OUT_SECONDS, () => remove(rds, reader));
}
