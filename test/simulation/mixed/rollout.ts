// The databases and the plain request that the capabilities of a mixed seed build on.
import { blueGreenCase } from '../../support/blue-green';
import { LADDERS, replicasOf } from '../../support/estates';
import { callsAreValid, isOlder, SAFETY } from '../invariants';
import { databasesIn, describeCall, isProduction, nameIn } from './calls';
import { claimedBy } from './requests';

const NETWORK = { VpcSecurityGroups: [{ VpcSecurityGroupId: 'sg-0d1e', Status: 'active' }] };

/** How long a piece of work takes. Each five seconds cost a poll, so only some outlast the storm's gap of a minute. */
export const someSeconds = ({ chance, between }) => (chance(0.2) ? between(20, 80) : between(1, 15));

function drawTree({ chance, between }, id, engine) {
  const fields = { ...NETWORK, DeletionProtection: chance(0.2), TagList: [{ Key: 'env', Value: id.split('-')[0] }] };
  if (engine.startsWith('aurora')) return { id, engine, fields, members: between(1, 2) };
  const replicas = replicasOf(between(0, id === 'app' ? 2 : 1)).map((replica) => ({ id: `${id}-${replica.id}` }));
  return { id, engine, fields, replicas };
}

const successMeansUpgraded = ({ version }) => ({
  *success({ request, result, estate, at }) {
    if (!request.targetVersion) return;
    const isClaimed = claimedBy({ request, result });
    for (const found of databasesIn(estate)) {
      const name = nameIn(found);
      if (isClaimed(name) && isOlder(found.EngineVersion, version))
        yield `succeeded at ${at} s with ${name} on ${found.EngineVersion}`;
    }
  },
});

const trialsLeaveProductionAlone = {
  *change({ call, request }) {
    const name = call.input.TargetDBInstanceIdentifier ?? nameIn(call.input);
    if (request.trial && name && isProduction(name) && !call.action.includes('Snapshot'))
      yield `a trial sent ${describeCall(call)}`;
  },
};

/** `kind` is `tree`, `trial` or `fleet`. A fleet's roots begin with the names of their rings. */
export function drawRollout(die) {
  const { chance, between, pick } = die;
  const kind = pick(['tree', 'tree', 'tree', 'trial', 'fleet', 'fleet']);
  const engine = pick(['postgres', 'postgres', 'mysql', 'aurora-postgresql', 'aurora-mysql']);
  const ids = kind === 'fleet' ? ['dev-a', 'prod-a', ...(chance(0.4) ? [pick(['dev-b', 'prod-b'])] : [])] : ['app'];
  const roots = ids.map((id) => drawTree(die, id, engine));
  const timings = {
    upgradeSeconds: someSeconds(die),
    restoreSeconds: someSeconds(die),
    deleteSeconds: 10,
    renameSeconds: 10,
  };
  const blueGreen = {
    createSeconds: someSeconds(die),
    switchovers: [{ seconds: someSeconds(die) }],
    losesDeletionProtection: chance(0.5),
  };
  const cases = roots.map((root) => blueGreenCase(root, blueGreen, { databases: { '*': timings } }));
  const [{ estate, request }] = cases;
  for (const key of ['DBInstances', 'DBClusters']) estate[key] = cases.flatMap((one) => one.estate[key]);

  const isMajor = chance(0.5);
  const version = LADDERS[engine][isMajor ? 2 : 1];
  Object.assign(request, {
    targetVersion: version,
    strategy: pick(['blue-green', undefined]),
    snapshot: pick([undefined, false, false, true]),
    // A fleet keeps its lock while it waits for a window, and another would poll for all of its timeout.
    lockTimeoutMinutes: pick([undefined, kind === 'fleet' ? 2 : 30]),
    optionGroups: undefined,
    ...(!isMajor && { allowMajor: undefined, parameterGroups: undefined }),
    ...(kind === 'trial' && { trial: true }),
    ...(kind === 'fleet' && {
      database: undefined,
      rings: ['dev', 'prod'].map((name) => ({ name, tags: { env: name }, atOnce: between(1, 2) })),
    }),
  });
  const rollout = { kind, engine, isMajor, version, roots, estate, request, untoldFailures: 0 };
  return Object.assign(rollout, {
    // A trial restores its copy before it can lock it.
    invariants: [
      ...(kind === 'trial' ? [callsAreValid, trialsLeaveProductionAlone] : SAFETY),
      successMeansUpgraded(rollout),
    ],
    // A redriven trial may find its copy deleted, and a fleet's tree may be aborted.
    errors: {
      tree: [],
      trial: ['DatabaseNotFound', 'RestoreFailed', 'UpgradeFailed'],
      fleet: ['RingFailed', 'RolloutStopped'],
    }[kind],
    rivals: [],
    changedByHand: [],
    openings: [],
    pauses: [],
    repairs: [],
    closings: [],
  });
}
