// The deployment has databaseAccess, and any built-in script may fail until it is repaired.
import { variablesOf, withAccess } from '../../../support/database-access';
import {
  addressOf,
  databasesIn,
  describeCall,
  isCopy,
  isGreen,
  isSwitchover,
  isUpgrade,
  nameIn,
  pairsOf,
} from '../calls';
import { someSeconds } from '../rollout';

const hostOf = (launch) => variablesOf(launch).PGHOST ?? variablesOf(launch).MYSQL_HOST;

/** The scripts that have passed on a host. */
const passedOn = ({ tasks }, host) =>
  tasks
    .filter((task) => hostOf(task) === host && task.containers[0].exitCode === 0)
    .map((task) => variablesOf(task).ROLLOUT_SCRIPT);

const passwordStaysHome = {
  *change({ call, request }) {
    const { ROLLOUT_SCRIPT: script } = call.action === 'ecs:RunTask' ? variablesOf(call.input) : {};
    if (!script) return;
    const root = /rds-rollout-sql-\w+-([\w-]+):/.exec(call.input.taskDefinition)[1];
    const host = hostOf(call.input);
    if (!new RegExp(`^(${root}(-green-\\w+)?|rds-rollout-trial-${root}-\\w+)\\.`).test(host))
      yield `${script} for ${root} was aimed at ${host} at ${call.at} s`;
    if (request.trial && script !== 'precheck' && !isCopy(host)) yield `a trial ran ${script} on ${host}`;
    if (script === 'check-queries' && !isCopy(host) && !isGreen(host)) yield `check-queries was aimed at ${host}`;
  },
};

const checksComeFirst = ({ roots, engine }) => ({
  *change({ call, request, estate }) {
    if (request.rollBack) return;
    const root = databasesIn(estate).find((found) => nameIn(found) === nameIn(call.input));
    const isOfRoot = isUpgrade(call) && roots.some(({ id }) => id === nameIn(call.input));
    if (isOfRoot && !passedOn(estate, addressOf(root)).includes('precheck'))
      yield `${describeCall(call)} came without a precheck that passed`;
    if (!isSwitchover(call) || !engine.includes('postgres')) return;
    const passed = pairsOf(call, estate).flatMap(({ green }) => passedOn(estate, addressOf(green)));
    for (const script of ['analyze', 'check-queries'].filter((name) => !passed.includes(name)))
      yield `${describeCall(call)} switched to a green on which ${script} has not passed`;
  },
});

const statisticsAreGathered = {
  *success({ request, result, estate, at }) {
    if (!request.targetVersion || request.rings || request.trial || request.strategy || result.outcome === 'skipped')
      return;
    if (!estate.tasks.some((task) => passedOn(estate, hostOf(task)).includes('analyze')))
      yield `succeeded at ${at} s with no statistics`;
  },
};

export function add(rollout, die) {
  const { chance } = die;
  if (!chance(0.3)) return;
  const { estate, roots, engine, isMajor } = rollout;
  // One template serves every seed.
  Object.assign(rollout, withAccess('app', 'dev-a', 'dev-b', 'prod-a', 'prod-b'));
  estate.simulate.scripts = Object.fromEntries(
    ['precheck', 'analyze', 'check-queries'].map((name) => [
      name,
      [{ seconds: someSeconds(die), exitCode: chance(0.1) ? 1 : 0 }],
    ]),
  );
  if (Object.values(estate.simulate.scripts).some(([{ exitCode }]) => exitCode)) rollout.errors.push('TaskFailed');
  rollout.invariants.push(passwordStaysHome);
  if (isMajor) rollout.invariants.push(checksComeFirst({ roots, engine }));
  if (isMajor && engine.includes('postgres')) rollout.invariants.push(statisticsAreGathered);
}
