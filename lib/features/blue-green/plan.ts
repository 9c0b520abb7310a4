// One plan makes green, the next runs the tasks on it, and the one after that switches over.
import type { BlueGreenPlan } from '../../core/databases/blue-green';
import { lookUp, refOf, type Tree } from '../../core/databases/database';
import { isSameMajor } from '../../core/databases/versions';
import type { Journal } from '../../core/journal';
import { switchoverTimeoutSeconds } from '../../core/request/defaults';
import { formatList } from '../../core/text';
import { SECOND } from '../../core/time';
import type { Draft, PlanContext, PlannedUpgrade, Strategy } from '../../workflow/planning/draft';
import { PLANNED_LATER, type PlanItem, ROUND } from '../../workflow/planning/plan';
import type { Subject } from '../../workflow/state';
import { verificationDue } from '../../workflow/verification';
import type { Work } from '../../workflow/work';
import { compareDowntime, switchoverDowntime } from './downtime';
import { type Observation, obstacleToGreen, twinsOf } from './green';
import { isGreenServing } from './switchover';
import { adviceAfterSwitchover } from './warnings';

export interface GreenWork {
  plan: BlueGreenPlan;
  /** The deployment has been seen, so if it goes missing someone has deleted it. */
  exists?: boolean;
}

export interface SwitchoverWork {
  plan: BlueGreenPlan;
  /** The green that the tasks and the approver saw. */
  greenResourceId?: string;
  /** How many polls in a row have found green ready. */
  goodPolls: number;
}

export const versionsOnPath = ({ upgradePath }: PlannedUpgrade): string[] =>
  upgradePath.versionSteps.map(({ version }) => version);

export function findEarlierSwitchover({ blueGreen }: Journal, { named }: Subject): Work {
  const isBlue = blueGreen?.plan.members.some(({ blueResourceId }) => blueResourceId === named?.resourceId);
  return blueGreen && (!blueGreen.verified || isBlue) ? { earlierSwitchover: true } : {};
}

type Green = Extract<Strategy, { name: 'blue-green' }>['green'];

/** The strategy, and what is left of it: green unless it is ready, then the switchover and its verification. */
function draftFrom(
  green: Green,
  plan: BlueGreenPlan,
  { state, journal }: PlanContext,
): Pick<Draft, 'strategy' | 'plan'> {
  const { lastSwitchoverSeconds } = journal;
  const { engine, from, to, replication } = plan;
  const [primary, ...others] = plan.members;
  const carries = others.length > 0 ? others.map(({ key }) => refOf(key).id) : undefined;
  const step = { name: refOf(primary.key).id, from, to, carries };
  const exists = green.stage !== 'to-create';
  const classes = [...new Set(plan.members.flatMap(({ greenClass }) => greenClass ?? []))];
  const resized = classes.length > 0 ? `, and is resized to ${formatList(classes)}` : '';
  const why = `by ${replication} replication${resized}${exists ? `, adopting ${plan.name}` : ''}`;
  const create: PlanItem = {
    name: 'green',
    steps: [{ action: 'create-green', ...step, isMajor: !isSameMajor(engine, from, to), why }],
    work: { plan, ...(exists && { exists }) },
    summary: `The checks passed: a green on ${to} is to be ${exists ? 'adopted' : 'created'}.`,
  };
  const isReady = green.stage === 'ready';
  const switchover: PlanItem = {
    name: 'switchover',
    steps: [
      {
        action: 'switchover',
        ...step,
        downtime: switchoverDowntime(switchoverTimeoutSeconds(state.request), lastSwitchoverSeconds),
      },
    ],
    work: isReady ? { plan, greenResourceId: green.resourceId, goodPolls: 0 } : PLANNED_LATER,
    disrupts: 'primary',
    measuredOutageMs: lastSwitchoverSeconds && lastSwitchoverSeconds * SECOND,
    summary: 'The checks passed, and green is ready.',
  };
  return {
    strategy: { name: 'blue-green', green, outage: 'the switchover', heldByWindow: 'The switchover starts' },
    plan: [...(isReady ? [] : [create]), switchover, { name: 'verify', steps: [], work: PLANNED_LATER }],
  };
}

export function draftCreation(plan: BlueGreenPlan, tree: Tree, context: PlanContext): Partial<Draft> {
  const deleted = {
    problem: `The blue/green deployment ${plan.name} was deleted while this rollout waited.`,
    fix: 'If a new green is wanted, start the request again.',
  };
  return {
    ...draftFrom({ stage: 'to-create' }, plan, context),
    needed: [...tree.databases.values()],
    findings: context.state.progress.blueGreen?.deployment === plan.name ? [deleted] : [],
  };
}

/** Each execution checks green for itself, lag included, before it runs a task there. */
export function draftAdoption(
  plan: BlueGreenPlan,
  tree: Tree,
  observation: Observation,
  context: PlanContext,
): Partial<Draft> {
  const twins = twinsOf(plan, observation);
  const [primary] = twins;
  const resourceId = primary?.green.resourceId;
  if (!primary || context.state.progress.blueGreen?.phase !== 'ready' || obstacleToGreen(plan, observation))
    return draftFrom({ stage: 'to-adopt', resourceId }, plan, context);

  const [host = ''] = primary.green.endpoints;
  // A cluster's endpoints are its writer's, its readers', and then custom ones, which come in no fixed order.
  const endpoints = twins.flatMap(({ member, green }) =>
    lookUp(tree.databases, [member.key]).flatMap((blue) =>
      blue.endpoints.map((endpoint, index) => [endpoint, (index < 2 && green.endpoints[index]) || host]),
    ),
  );
  const aim = { host, endpoints: Object.fromEntries(endpoints) };
  return draftFrom({ stage: 'ready', resourceId, aim }, plan, context);
}

/** Once green has the production names, the tree is verified, whichever strategy the request has. */
export function planVerificationOfSwitchover({ upgrade }: Draft, { state, journal }: PlanContext): Partial<Draft> {
  const { blueGreen, unverified } = journal;
  if (!upgrade || !blueGreen || !isGreenServing(blueGreen, upgrade.tree.databases)) return {};
  const { members, to } = blueGreen.plan;
  const work = verificationDue(journal, upgrade, state.request);
  if (!work || unverified[members[0].key]?.version !== to) return {};
  const summary = `Production is on ${to} since the switchover, and is to be verified.`;
  return {
    plan: [{ name: 'verify', round: ROUND.unfinished, steps: [], work, summary }],
    warnings: [...adviceAfterSwitchover(upgrade.tree)],
  };
}

/** For dry runs, under either strategy. */
export function planDowntime({ upgrade }: Draft, { state, run, journal }: PlanContext): Partial<Draft> {
  if (!upgrade || !run.isDry) return {};
  const downtime = compareDowntime(
    upgrade.tree,
    versionsOnPath(upgrade),
    switchoverTimeoutSeconds(state.request),
    journal.lastSwitchoverSeconds,
  );
  return { progress: { downtime } };
}
