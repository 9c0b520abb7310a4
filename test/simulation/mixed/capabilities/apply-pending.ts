// The request also, or only, reboots for parameters and applies pending maintenance actions.
import { awaitingReboot, pendingActions } from '../../../support/pending';
import { overlap } from '../../invariants';
import { describeCall, isAutoScaled, nameIn } from '../calls';
import { claimedBy, isInTree } from '../requests';
import { someSeconds } from '../rollout';

const CLASSES_BY_SIZE = ['db.t4g.medium', 'db.m6g.large', 'db.m6g.4xlarge'];

const sizeOf = ({ DBInstances }, name) =>
  CLASSES_BY_SIZE.indexOf(DBInstances.find((one) => nameIn(one) === name).DBInstanceClass);
const isApply = ({ action }) => action === 'rds:ApplyPendingMaintenanceAction';

export function add({ kind, request, estate, roots, isMajor, invariants }, die) {
  const { chance, pick } = die;
  // A trial's copy has nothing pending, and a blue/green rollout is refused if anything is due.
  if (!chance(kind === 'trial' || request.strategy ? 0.06 : 0.5)) return;
  request.applyPending = pick([['os'], ['parameters'], ['parameters', 'os', 'hardware']]);
  if (!isMajor && kind !== 'trial' && chance(0.5)) request.targetVersion = undefined;
  estate.simulate.databases['*'].maintenanceSeconds = someSeconds(die);

  const names = estate.DBInstances.map(({ DBInstanceIdentifier }) => DBInstanceIdentifier);
  const listed = Object.fromEntries([
    ...names.map((name) => [name, ['system-update', 'hardware-maintenance', 'db-upgrade'].filter(() => chance(0.5))]),
    ...estate.DBClusters.map(({ DBClusterIdentifier: id }) => [
      `cluster:${id}`,
      ['os-upgrade', 'system-update'].filter(() => chance(0.5)),
    ]),
  ]);
  Object.assign(estate, pendingActions(listed));
  const wantsReboots = request.applyPending.includes('parameters');
  if (wantsReboots) awaitingReboot(estate, ...names.filter(() => chance(0.6)));

  const clusterOf = (name) => estate.DBInstances.find((one) => one.DBInstanceIdentifier === name)?.DBClusterIdentifier;
  const isCovered = (name) => listed[`cluster:${clusterOf(name)}`]?.includes('os-upgrade');
  /** Each as `NAME ACTION`. */
  const due = Object.entries(listed).flatMap(([key, actions]) => {
    const name = key.replace('cluster:', '');
    const os = key === name ? !isCovered(name) && 'system-update' : 'os-upgrade';
    const wanted = request.applyPending.map((word) => ({ os, hardware: 'hardware-maintenance' })[word]);
    return actions.filter((action) => wanted.includes(action)).map((action) => `${name} ${action}`);
  });
  const patchesIn = (activities) => activities.filter((one) => one.kind === 'patch');

  invariants.push({
    *change({ call, estate: now }) {
      const name = nameIn(call.input);
      if (isApply(call) && !due.includes(`${name} ${call.input.ApplyAction}`))
        yield `${describeCall(call)} applied ${call.input.ApplyAction}, which was not due`;
      if (!isApply(call) && call.action !== 'rds:RebootDBInstance') return;
      const members = now.DBClusters.find((one) => one.DBClusterIdentifier === clusterOf(name))?.DBClusterMembers ?? [];
      const isWriter = members.some((member) => member.IsClusterWriter && member.DBInstanceIdentifier === name);
      const canTakeOver = (other) => other !== name && !isAutoScaled(other) && sizeOf(now, other) >= sizeOf(now, name);
      if (isWriter && members.map(nameIn).some(canTakeOver) && (isApply(call) || !isMajor))
        yield `${describeCall(call)} took down a writer that has a reader`;
    },
    *success({ request: sent, result, estate: now, activities, at }) {
      if (!sent.applyPending) return;
      const isClaimed = claimedBy({ request: sent, result });
      const applied = patchesIn(activities).filter(({ outcome }) => outcome === 'succeeded');
      // Under this reading a failed action cannot be applied again.
      const mayBeLost = estate.simulate.aws.includes('failed-action-leaves-list');
      for (const one of due.filter((entry) => isClaimed(entry.split(' ')[0])))
        if (!(mayBeLost ? patchesIn(activities) : applied).some(({ name, detail }) => `${name} ${detail}` === one))
          yield `succeeded at ${at} s without ${one}`;
      for (const { DBInstanceIdentifier: name, DBParameterGroups } of wantsReboots ? now.DBInstances : [])
        if (isClaimed(name) && DBParameterGroups[0].ParameterApplyStatus === 'pending-reboot')
          yield `succeeded at ${at} s with ${name} pending-reboot`;
    },
    *history({ activities }) {
      for (const patch of patchesIn(activities)) {
        const root = roots.find(({ id }) => isInTree(id)(patch.name));
        const isReplica = ({ name }) => root.replicas?.some(({ id }) => id === name);
        for (const other of activities.filter((one) => one !== patch && overlap(one, patch))) {
          const isOfTree = other.kind === 'task' ? kind === 'tree' : isInTree(root.id)(other.name);
          const isAnotherReplica =
            other.kind === 'patch' && other.name !== patch.name && isReplica(patch) && isReplica(other);
          if (isOfTree && !isAnotherReplica)
            yield `the ${other.kind} of ${other.name} overlapped the patch of ${patch.name}`;
        }
      }
    },
  });
}
