// A task that comes before the upgrade passes, fails at first, or fails until it is repaired.
import { ECS, TASKS, taskDefinition } from '../../support/estates';
import { brokenReplicationStopsEverything, resultsAreTrue, SAFETY, successMeansUpgraded } from '../invariants';
import { randomRollout } from '../random-rollout';

const upgradesFollowThePrecheck = {
  *change({ call, request, activities }) {
    const outcome = activities.findLast(({ name }) => name === 'precheck')?.outcome;
    if (call.input.EngineVersion && outcome !== 'succeeded')
      yield `${call.action} at ${call.at} s came although the last precheck is ${outcome}`;
    if (call.input.taskDefinition?.includes('migrate') && request.targetVersion && !outcome)
      yield `the task after the upgrade ran at ${call.at} s, and the precheck never did`;
  },
};

export function scenario(die) {
  const rollout = randomRollout(die, { isPossible: true });
  const { root, estate, request } = rollout;
  const precheck = { name: 'precheck', taskDefinition: 'precheck:1', when: 'before-upgrade' };
  Object.assign(request, { ecs: ECS, tasks: [precheck, TASKS[1]] });
  estate.taskDefinitions.push(taskDefinition('precheck:1'));
  const seconds = die.pick([5, 40, 90, 400]);
  const [passes, fails] = [{ seconds }, { seconds, exitCodes: { app: 1 } }];
  const runs = die.pick([[passes], [fails, passes], [fails]]);
  estate.simulate.tasks.precheck = runs;
  return {
    ...rollout,
    invariants: [
      ...SAFETY,
      brokenReplicationStopsEverything,
      successMeansUpgraded(root),
      resultsAreTrue,
      upgradesFollowThePrecheck,
    ],
    errors: runs.includes(fails) ? ['TaskFailed'] : [],
    isLasting: runs.at(-1) === fails,
  };
}
