// A trial on a copy, whose migration may fail until it is repaired.
import {
  AURORA,
  AURORA_MAJOR,
  callsOnProduction,
  INSTANCE,
  MAJOR,
  MIGRATE,
  MULTI_AZ,
  trialEstate,
} from '../../features/trial/estates';
import { callsAreValid } from '../invariants';

const isCopy = (name) => name.startsWith('rds-rollout-trial-');

const onlyTheCopyIsTouched = {
  *history({ stage }) {
    for (const action of callsOnProduction(stage)) yield `${action} was sent to production`;
  },
};

const passingMeansTried = {
  *success({ request, result, activities, at }) {
    if (!request.trial || result.outcome !== 'trial') return;
    const upgrade = activities.find(({ kind, name }) => kind === 'upgrade' && name === result.trial.copy);
    const task = activities.find(
      ({ kind, start, outcome }) => kind === 'task' && outcome === 'succeeded' && start >= upgrade?.end,
    );
    if (!task) yield `the trial passed at ${at} s, without an upgrade of its copy and a migration after that`;
  },
};

export function scenario({ chance, between, pick }) {
  const root = pick([INSTANCE, INSTANCE, AURORA, MULTI_AZ]);
  const fails = chance(0.4);
  const estate = trialEstate(root, {
    databases: { '*': { restoreSeconds: pick([10, 100]), upgradeSeconds: between(1, 60) } },
    tasks: { migrate: [{ seconds: between(1, 40), ...(fails && { exitCodes: { app: 1 } }) }] },
  });
  const request = { ...(root === AURORA ? AURORA_MAJOR : MAJOR), ...MIGRATE };
  const leftBehind = [];
  return {
    estate,
    request,
    invariants: [callsAreValid, onlyTheCopyIsTouched, passingMeansTried, { history: () => leftBehind }],
    // A redrive may find its copy deleted, or being deleted.
    errors: ['DatabaseNotFound', 'RestoreFailed', 'UpgradeFailed', ...(fails ? ['TaskFailed'] : [])],
    isLasting: fails,
    async repair(stage) {
      await stage.time.runUntil(() => stage.engine.isIdle);
      const { DBInstances, DBClusters } = stage.model.describeEstate();
      const names = [...DBInstances, ...DBClusters].map(
        (found) => found.DBInstanceIdentifier ?? found.DBClusterIdentifier,
      );
      // A copy whose own deletion was aborted is left to the alarm.
      const aborted = [...stage.engine.executions.values()].filter(({ status }) => status === 'ABORTED');
      const isExcused = (name) =>
        aborted.some((execution) => isCopy(execution.name) && name.startsWith(execution.name.replace(/-\d+$/, '')));
      leftBehind.push(
        ...names.filter((name) => isCopy(name) && !isExcused(name)).map((name) => `the copy ${name} was left behind`),
      );
      stage.model.repair();
    },
  };
}
