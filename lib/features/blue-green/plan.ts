// One plan makes green, the next runs the tasks on it, and the one after that switches over.
import type { BlueGreenPlan } from '../../core/databases/blue-green';
import { lookUp, refOf, type Tree } from '../../core/databases/database';
import { isSameMajor } from '../../core/databases/versions';
import { switchoverTimeoutSeconds } from '../../core/request/defaults';
import type { RolloutRequest } from '../../core/request/schema';
import type { PlanStep } from '../../core/result';
import type { Draft, PlanContext, PlannedUpgrade } from '../../workflow/planning/draft';
import type { Discovered } from '../../workflow/state';
import { compareDowntime, switchoverDowntime } from './downtime';
import { type Observation, obstacleToGreen, twinsOf } from './green';

export interface GreenWork {
  plan: BlueGreenPlan;
  /** The deployment has been seen, so if it goes missing someone has deleted it. */
  exists?: boolean;
}

export interface SwitchoverWork {
  plan: BlueGreenPlan;
  /** How many polls in a row have found green ready. */
  goodPolls: number;
}

declare module '../../workflow/state' {
  interface Work {
    readonly green?: GreenWork;
    readonly switchover?: SwitchoverWork;
  }
}

declare module '../../workflow/planning/draft' {
  interface Draft {
    /** Set once green is ready, so that the switchover may follow its tasks. */
    readonly readyGreen?: BlueGreenPlan;
  }
}

export const versionsOnPath = ({ upgradePath }: PlannedUpgrade): string[] =>
  upgradePath.versionSteps.map(({ version }) => version);

function stepsOf(plan: BlueGreenPlan, request: RolloutRequest, isMade: boolean): Draft['steps'] {
  const { engine, from, to, replication } = plan;
  const [name = '', ...others] = plan.members.map(({ key }) => refOf(key).id);
  const carries = others.length > 0 ? others : undefined;
  const why = `by ${replication} replication${isMade ? `, adopting ${plan.name}` : ''}`;
  const create: PlanStep = {
    action: 'create-green',
    name,
    from,
    to,
    isMajor: !isSameMajor(engine, from, to),
    carries,
    why,
  };
  const downtime = switchoverDowntime(switchoverTimeoutSeconds(request));
  return { upgrade: [create], switchover: [{ action: 'switchover', name, from, to, carries, downtime }] };
}

export function draftCreation(plan: BlueGreenPlan, tree: Tree, { request, progress }: Discovered): Partial<Draft> {
  const deleted = {
    problem: `The blue/green deployment ${plan.name} was deleted while this rollout waited.`,
    fix: 'If a new green is wanted, start the request again.',
  };
  return {
    startsUpgrade: true,
    switchover: {},
    needed: [...tree.databases.values()],
    steps: stepsOf(plan, request, false),
    work: { green: { plan }, anotherPlan: true },
    findings: progress.blueGreen?.deployment === plan.name ? [deleted] : [],
  };
}

/** Each execution checks green for itself, lag included, before it runs a task there. */
export function draftAdoption(
  plan: BlueGreenPlan,
  tree: Tree,
  observation: Observation,
  { request, progress }: Discovered,
): Partial<Draft> {
  const steps = stepsOf(plan, request, true);
  const twins = twinsOf(plan, observation);
  const [primary] = twins;
  const resourceId = primary?.green.resourceId;
  if (!primary || progress.blueGreen?.phase !== 'ready' || obstacleToGreen(plan, observation))
    return { steps, switchover: { resourceId }, work: { green: { plan, exists: true }, anotherPlan: true } };

  const [host = ''] = primary.green.endpoints;
  // A cluster's endpoints are its writer's, its readers', and then custom ones, which come in no fixed order.
  const endpoints = twins.flatMap(({ member, green }) =>
    lookUp(tree.databases, [member.key]).flatMap((blue) =>
      blue.endpoints.map((endpoint, index) => [endpoint, (index < 2 && green.endpoints[index]) || host]),
    ),
  );
  return {
    steps: { switchover: steps.switchover },
    readyGreen: plan,
    switchover: { resourceId, green: { host, endpoints: Object.fromEntries(endpoints) } },
    work: { anotherPlan: true },
  };
}

/** It comes after the tasks' planner: the window and the approval are asked for only once green has passed its tasks. */
export function planSwitchover({ readyGreen: plan, work }: Draft): Partial<Draft> {
  return plan && !work.tasksOnGreen ? { disruption: 'primary', work: { switchover: { plan, goodPolls: 0 } } } : {};
}

/** For dry runs, under either strategy. */
export function planDowntime({ upgrade }: Draft, { state, execution }: PlanContext): Partial<Draft> {
  if (!upgrade || execution !== '') return {};
  const downtime = compareDowntime(upgrade.tree, versionsOnPath(upgrade), switchoverTimeoutSeconds(state.request));
  return { progress: { downtime } };
}
