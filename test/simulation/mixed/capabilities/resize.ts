// The request also, or only, changes the class of every instance.
import { overlap } from '../../invariants';
import { describeCall, isProduction, isSwitchover, nameIn, pairsOf } from '../calls';

const SCALED = 'application-autoscaling-0a1b';
const [LARGER, SMALLER] = ['db.m6g.4xlarge', 'db.t4g.medium'];

const instanceIn = ({ DBInstances }, name) => DBInstances.find((one) => one.DBInstanceIdentifier === name);
const writerOf = ({ DBClusters }, name) =>
  DBClusters.find((one) => one.DBClusterIdentifier === name)?.DBClusterMembers.find((one) => one.IsClusterWriter)
    ?.DBInstanceIdentifier;

/** In the lowest tier, so that nothing but its name speaks against a failover to it. */
function addScaledReader({ DBInstances, DBClusters: [cluster] }) {
  const [first] = DBInstances;
  const DBInstanceArn = first.DBInstanceArn.replace(/[^:]+$/, SCALED);
  DBInstances.push({
    ...structuredClone(first),
    DBInstanceIdentifier: SCALED,
    DBInstanceArn,
    DbiResourceId: 'db-SCALED',
  });
  const entry = { DBInstanceIdentifier: SCALED, IsClusterWriter: false, PromotionTier: 0 };
  cluster.DBClusterMembers.push({ ...cluster.DBClusterMembers[0], ...entry });
}

export function add({ kind, request, estate, roots, isMajor, invariants }, { chance, pick }) {
  Object.assign(estate.simulate.databases['*'], { resizeSeconds: pick([10, 100]), failoverSeconds: 10 });
  if (!chance(0.4)) return;
  const wanted = request.strategy ? LARGER : pick([LARGER, SMALLER]);
  request.instanceClass = wanted;
  if (!isMajor && chance(0.6)) request.targetVersion = undefined;
  if (chance(0.2)) estate.simulate.databases['*'].noCapacitySeconds = 100;
  if (kind === 'tree' && roots[0].members && !request.strategy && !request.applyPending && chance(0.5))
    addScaledReader(estate);

  invariants.push({
    *change({ call, estate: now, request: sent }) {
      const { DBClusterIdentifier: cluster, TargetDBInstanceIdentifier: target } = call.input;
      for (const { green } of isSwitchover(call) && sent.instanceClass ? pairsOf(call, now) : [])
        if ((green.DBInstanceClass ?? wanted) !== wanted)
          yield `${describeCall(call)} switched to a ${green.DBInstanceClass}`;
      if (call.action !== 'rds:FailoverDBCluster') return;
      if (target === undefined || target === SCALED) yield `${describeCall(call)} was aimed at ${target}`;
      if (sent.applyPending) return;
      if (instanceIn(now, target)?.DBInstanceClass !== wanted)
        yield `${describeCall(call)} came before ${target} was resized`;
      if (instanceIn(now, writerOf(now, cluster)).DBInstanceClass === wanted)
        yield `${describeCall(call)} moved a writer that had its class`;
    },
    *success({ request: sent, result, estate: now, at }) {
      if (!sent.instanceClass || !sent.database || sent.trial || sent.stopAtGreen || result.outcome === 'skipped')
        return;
      const root = sent.database.split(':').at(-1);
      for (const found of now.DBInstances) {
        const name = nameIn(found);
        const isAsked = isProduction(name) && (name === root || name.startsWith(`${root}-`));
        if (isAsked && found.DBInstanceClass !== wanted)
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
