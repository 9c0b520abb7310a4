// The request also, or only, changes the class of every instance.
import { overlap } from '../../invariants';
import { describeCall, isSwitchover, nameIn, pairsOf } from '../calls';
import { claimedBy } from '../requests';
import { someSeconds } from '../rollout';

const [LARGER, SMALLER] = ['db.m6g.4xlarge', 'db.t4g.medium'];

const instanceIn = ({ DBInstances }, name) => DBInstances.find((one) => one.DBInstanceIdentifier === name);
const writerOf = ({ DBClusters }, name) =>
  DBClusters.find((one) => one.DBClusterIdentifier === name)?.DBClusterMembers.find((one) => one.IsClusterWriter)
    ?.DBInstanceIdentifier;

export function add({ request, estate, isMajor, invariants, changedByHand }, die) {
  const { chance, pick } = die;
  Object.assign(estate.simulate.databases['*'], { resizeSeconds: someSeconds(die), failoverSeconds: 10 });
  if (!chance(0.4)) return;
  const wanted = request.strategy ? LARGER : pick([LARGER, SMALLER]);
  request.instanceClass = wanted;
  if (!isMajor && chance(request.strategy ? 0.25 : 0.6)) request.targetVersion = undefined;
  if (chance(0.2)) estate.simulate.databases['*'].noCapacitySeconds = pick([30, 100]);

  invariants.push({
    *change({ call, estate: now, request: sent }) {
      const { DBClusterIdentifier: cluster, TargetDBInstanceIdentifier: target } = call.input;
      for (const { green } of isSwitchover(call) && sent.instanceClass ? pairsOf(call, now) : [])
        if ((green.DBInstanceClass ?? wanted) !== wanted)
          yield `${describeCall(call)} switched to a ${green.DBInstanceClass}`;
      if (call.action !== 'rds:FailoverDBCluster' || sent.applyPending) return;
      if (instanceIn(now, target)?.DBInstanceClass !== wanted)
        yield `${describeCall(call)} came before ${target} was resized`;
      if (instanceIn(now, writerOf(now, cluster)).DBInstanceClass === wanted)
        yield `${describeCall(call)} moved a writer that had its class`;
    },
    *success({ request: sent, result, estate: now, at }) {
      if (!sent.instanceClass) return;
      const isClaimed = claimedBy({ request: sent, result });
      for (const found of now.DBInstances) {
        const name = nameIn(found);
        // A fleet does not come back to a tree that it has finished.
        if (sent.rings && changedByHand.includes(name)) continue;
        if (isClaimed(name) && found.DBInstanceClass !== wanted)
          yield `succeeded at ${at} s with ${name} a ${found.DBInstanceClass}`;
      }
    },
    *history({ activities }) {
      const failovers = activities.filter((one) => one.kind === 'failover');
      for (const one of failovers)
        if (failovers.some((other) => other !== one && other.name === one.name && overlap(one, other)))
          yield `${one.name} was told twice to fail over at ${one.start} s`;
    },
  });
}
