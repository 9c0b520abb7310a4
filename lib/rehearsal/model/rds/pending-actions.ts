// https://docs.aws.amazon.com/AmazonRDS/latest/UserGuide/USER_UpgradeDBInstance.Maintenance.html
import type * as sdk from '@aws-sdk/client-rds';
import { isSamePlace, parseArn } from '../arn';
import { nextOutcome } from '../estate/simulate';
import { AwsError, invalidCombination, invalidValue } from '../wire/aws-error';
import type { Context, Operation } from '../wire/service';
import { requireIdle } from './checks';
import { Cluster, Instance } from './database';
import { filtered, page } from './listing';
import { restart } from './modify';
import type { Rds } from './rds';
import { isAurora } from './versions';

type Resource = Instance | Cluster;

interface Entry {
  resource: Resource;
  details: sdk.PendingMaintenanceAction;
  stage: 'pending' | 'accepted' | 'applied';
}

const OPT_IN_TYPES = ['immediate', 'next-maintenance', 'undo-opt-in'];
const STATUSES: Record<string, string> = {
  'hardware-maintenance': 'maintenance',
  'server-certificate-rotation': 'rebooting',
  'ca-certificate-rotation': 'modifying',
};
const OS_EVENTS = {
  instance: {
    start: 'Applying off-line patches to DB instance',
    end: 'Finished applying off-line patches to DB instance',
    failure: "Amazon RDS can't perform the OS upgrade",
  },
  cluster: {
    start: 'Database cluster operating system upgrade starting.',
    end: 'Database cluster operating system upgrade completed.',
    failure: 'Aurora was unable to upgrade your DB cluster operating system',
  },
};

/** On an Aurora cluster, `system-update` patches the engine. */
const isOsUpdate = ({ resource, details: { Action } }: Entry): boolean =>
  Action === 'os-upgrade' ||
  (Action === 'system-update' && !(resource instanceof Cluster && isAurora(resource.engine)));

export function pendingActionOperations(rds: Rds): Record<string, Operation> {
  const { world } = rds;
  const resources = (): Resource[] => [...rds.instances.all, ...rds.clusters.all];
  const resourceAt = (arn = ''): Resource | undefined =>
    resources().find((resource) => resource.arn.toLowerCase() === arn.toLowerCase());
  const entries = new Set<Entry>();
  for (const { ResourceIdentifier, PendingMaintenanceActionDetails = [] } of world.estate.PendingMaintenanceActions) {
    const resource = resourceAt(ResourceIdentifier);
    if (!resource) world.note(`${ResourceIdentifier} has pending maintenance actions, but is not in the estate.`);
    for (const details of PendingMaintenanceActionDetails)
      if (resource) entries.add({ resource, details: { ...details }, stage: 'pending' });
  }

  const entriesOf = (resource: Resource): Entry[] => [...entries].filter((entry) => entry.resource === resource);
  const listing = (resource: Resource): sdk.ResourcePendingMaintenanceActions => ({
    ResourceIdentifier: resource.arn,
    PendingMaintenanceActionDetails: entriesOf(resource).map(({ details }) => details),
  });

  function requireResource(arn: string | undefined, caller: Context): Resource {
    if (!parseArn(arn)) throw invalidValue(`The resource identifier ${arn} is not a valid ARN.`);
    const resource = resourceAt(arn);
    if (!resource || !isSamePlace(resource, caller))
      throw new AwsError('ResourceNotFoundFault', `The resource ${arn} was not found.`);
    return resource;
  }

  function start(entry: Entry): void {
    const { resource, details } = entry;
    const { Action: action = '' } = details;
    const { startLagSeconds, maintenanceSeconds, message = 'There is not enough capacity.' } = resource.behaviour;
    const outcome = nextOutcome(resource.behaviour);
    const events = OS_EVENTS[resource instanceof Cluster ? 'cluster' : 'instance'];
    const covered = isOsUpdate(entry)
      ? [...entries].filter((other) => resource.parts.includes(other.resource) && isOsUpdate(other))
      : [entry];
    const unlist = (): void => {
      for (const one of covered) entries.delete(one);
    };
    const tell = (text: string): void => {
      if (isOsUpdate(entry) && !world.follows('maintenance-sends-no-events')) resource.emit(text);
    };
    const show = (status: string): void => {
      if (!world.follows('maintenance-shows-no-status')) for (const part of resource.parts) part.setStatus(status);
    };
    const activity = world.begin('patch', resource, action);
    entry.stage = 'accepted';
    if (world.follows('action-leaves-list-when-accepted')) unlist();

    const fail = (): void => {
      show('available');
      resource.emit(`${isOsUpdate(entry) ? events.failure : 'Unable to perform the maintenance'}. ${message}`);
      entry.stage = 'pending';
      if (!world.follows('failed-action-stays-opted-in')) details.OptInStatus = details.CurrentApplyDate = undefined;
      for (const one of covered) entries.add(one);
      if (world.follows('failed-action-leaves-list')) unlist();
      world.end(activity, 'failed');
    };
    const succeed = (): void => {
      show('available');
      for (const part of resource.parts)
        if (part instanceof Instance && !world.follows('patch-leaves-pending-reboot')) restart(rds, part);
      if (resource instanceof Cluster && world.follows('os-upgrade-fails-over')) moveWriter(resource);
      if (outcome === 'breaks-replication' && resource.source) resource.terminateReplication();
      tell(events.end);
      for (const one of covered) one.stage = 'applied';
      world.after(world.follows('applied-action-stays-listed-longer') ? 300 : 60, unlist);
      world.end(activity, 'succeeded');
    };
    world.after(startLagSeconds, () => {
      activity.downAt = world.elapsedSeconds;
      show(STATUSES[action] ?? 'upgrading');
      tell(events.start);
      if (outcome !== 'hangs') world.after(maintenanceSeconds, outcome === 'reverts' ? fail : succeed);
    });
  }

  return {
    DescribePendingMaintenanceActions(
      input: sdk.DescribePendingMaintenanceActionsMessage,
      caller: Context,
    ): sdk.PendingMaintenanceActionsMessage {
      const asked = input.ResourceIdentifier
        ? [requireResource(input.ResourceIdentifier, caller)]
        : resources().filter((resource) => isSamePlace(resource, caller));
      const matching = filtered(asked, input.Filters, {
        'db-instance-id': (resource) => (resource instanceof Instance ? [resource.name, resource.arn] : []),
        'db-cluster-id': (resource) => (resource instanceof Cluster ? [resource.name, resource.arn] : []),
      });
      const waiting = new Set([...entries].map(({ resource }) => resource));
      const { items, Marker } = page(
        matching.filter((resource) => waiting.has(resource)),
        input,
      );
      return { PendingMaintenanceActions: items.map(listing), Marker };
    },

    ApplyPendingMaintenanceAction(
      { ResourceIdentifier, ApplyAction, OptInType = '' }: sdk.ApplyPendingMaintenanceActionMessage,
      caller: Context,
    ): sdk.ApplyPendingMaintenanceActionResult {
      if (!OPT_IN_TYPES.includes(OptInType)) throw invalidValue(`Invalid opt-in type: ${OptInType}`);
      const resource = requireResource(ResourceIdentifier, caller);
      const entry = entriesOf(resource).find(({ details }) => details.Action === ApplyAction);
      if (!entry || entry.stage === 'applied')
        throw invalidCombination(`There is no pending ${ApplyAction} action for ${resource.arn}`);
      for (const part of resource.parts) requireIdle(part);
      if (entry.stage === 'pending') {
        entry.details.OptInStatus = OptInType === 'undo-opt-in' ? undefined : OptInType;
        entry.details.CurrentApplyDate = OptInType === 'immediate' ? world.date : entry.details.CurrentApplyDate;
        if (OptInType === 'immediate') start(entry);
      } else if (OptInType !== 'immediate' || world.follows('repeated-opt-in-is-refused')) {
        throw invalidCombination(`The ${ApplyAction} action for ${resource.arn} is already being applied.`);
      }
      return { ResourcePendingMaintenanceActions: listing(resource) };
    },
  };
}

function moveWriter({ members, writer }: Cluster): void {
  const next = members.find((member) => member !== writer);
  for (const member of next ? members : []) if (member.membership) member.membership.IsClusterWriter = member === next;
}
