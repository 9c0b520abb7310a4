// Where the built-in scripts go in a plan.
import { primaryOf, type Tree } from '../../../core/databases/database';
import { hasBegunUpgrading } from '../../../core/progress/database-rows';
import { accepts } from '../../../core/request/defaults';
import type { BuiltInScripts } from '../../../core/tasks/built-in-scripts';
import { hasSucceededIn } from '../../../core/tasks/ledger';
import { HOUR, MINUTE } from '../../../core/time';
import { isOpen } from '../../../core/window';
import { type Draft, greenOf, hasUpgradeLeft, type PlanContext } from '../../../workflow/planning/draft';
import { ROUND, type WorkItem } from '../../../workflow/planning/plan';
import { AFTER_MAJOR, type AfterMajor, entryNamed, isBeforeTrial, lastMajorLeft } from './decisions';
import { RUNS, type RunName, type Server } from './runs';

/** How long a check counts for the switchover. Queries change with a release, and a table can be made at any time. */
const QUERIES_FRESH_MS = 24 * HOUR;
const PRECHECK_FRESH_MS = 15 * MINUTE;

/** With this much of the window left, the next major is expected to start in it. */
const MAJOR_MS = HOUR;

export interface Situation {
  draft: Draft;
  tree: Tree;
  scripts: BuiltInScripts;
  /** The tree's own writer: production, or the copy once a trial has one. */
  server: Server;
  /** What a major that has happened owes, and this rollout is to run. */
  owed: readonly AfterMajor[];
  context: PlanContext;
}

/** An item of the plan, with its runs still by name. */
export interface ScriptsItem extends Pick<WorkItem, 'round' | 'thenPlanAgain' | 'needsNoApproval'> {
  name: `scripts${'BeforeTrial' | 'BeforeUpgrade' | 'AfterUpgrade' | 'OnGreen' | 'BeforeSwitchover'}`;
  runs: RunName[];
  /** Undefined while the server does not exist yet. */
  on: Server | undefined;
}

/** Runs before any pause, and has its findings in the plan that an approver reads. */
const AT_ONCE = { thenPlanAgain: true, needsNoApproval: true } as const;

const ownOf = ({ scripts }: Situation, ...names: RunName[]): RunName[] =>
  names.filter((name) => scripts.own.includes(RUNS[name].script));

const wantsPrecheck = ({ state }: PlanContext): boolean => state.request.scripts?.includes('precheck') ?? true;

/** When this execution last ran a script or a task to success on a database, or on any. */
function passedAt({ context: { ledger, run } }: Situation, name: string, resourceId?: string): number | undefined {
  const entry = entryNamed(ledger, name);
  if (!hasSucceededIn(entry, run.execution)) return undefined;
  return !resourceId || entry.success.fingerprint.resourceId === resourceId ? entry.last.endedAt : undefined;
}

export function scriptItems(situation: Situation): ScriptsItem[] {
  const { draft, context } = situation;
  const items = isBeforeTrial(context.state)
    ? [...beforeTrial(situation), ...afterUpgrade(situation)]
    : [
        ...owedNow(situation),
        ...beforeUpgrade(situation),
        ...(greenOf(draft) ? aroundSwitchover(situation) : afterUpgrade(situation)),
      ];
  return items.filter(({ runs }) => runs.length > 0);
}

/** Both checks read production. A copy has none of its slots, and would run its jobs as soon as it starts. */
function* beforeTrial(situation: Situation): Generator<ScriptsItem> {
  const { draft, server, context } = situation;
  const { request } = context.state;
  if (!hasUpgradeLeft(draft) && !draft.progress.tasks?.some(({ status }) => status === 'waiting')) return;
  const isIsolated = typeof request.trial === 'object' && request.trial.securityGroups !== undefined;
  const checksJobs = wantsPrecheck(context) && !isIsolated && !accepts(request, 'copy-runs-jobs');
  const precheck = lastMajorLeft(draft) ? ownOf(situation, 'built-in precheck') : [];
  yield {
    name: 'scriptsBeforeTrial',
    runs: checksJobs ? ['built-in check for jobs', ...precheck] : precheck,
    on: server,
  };
}

/** The precheck runs before anyone is asked, and again after each pause, since the schema may have changed. */
function* beforeUpgrade(situation: Situation): Generator<ScriptsItem> {
  const { draft, server, context } = situation;
  const { state, runningTasks, ledger } = context;
  if (!lastMajorLeft(draft) || state.subject.copy || (greenOf(draft)?.stage ?? 'to-create') !== 'to-create') return;
  const hasPassed = passedAt(situation, 'built-in precheck') !== undefined;
  if (hasPassed && state.polling.finishedWork.includes('scriptsBeforeUpgrade')) return;
  // A task that is to be adopted was launched after the precheck had passed.
  const { last } = entryNamed(ledger, 'built-in precheck') ?? {};
  const isLaunchedSince = ({ name, execution }: { name: string; execution: string }): boolean =>
    last?.outcome.is === 'succeeded' && last.launch.execution === execution && !Object.hasOwn(RUNS, name);
  if (runningTasks.some(isLaunchedSince)) return;
  const runs = ownOf(situation, 'built-in precheck');
  yield { name: 'scriptsBeforeUpgrade', runs, on: server, ...(!hasPassed && AT_ONCE) };
}

/** What is owed comes before everything else, unless the next major would lose it again straight away. */
function* owedNow(situation: Situation): Generator<ScriptsItem> {
  const { draft, owed, server, context } = situation;
  const { state, now } = context;
  const { window } = state.pauses;
  const isMajorLeft = lastMajorLeft(draft) !== undefined;
  const goesStraightOn =
    isMajorLeft && hasBegunUpgrading(state.progress.databases) && (!window || isOpen(window, now, MAJOR_MS));
  if (goesStraightOn && !greenOf(draft)) return;
  const runs: RunName[] = owed.map((script) => `built-in ${script}` as const);
  const checksCopy = state.subject.copy && !isMajorLeft && passedAt(situation, 'built-in check-queries') === undefined;
  if (checksCopy) runs.push(...ownOf(situation, 'built-in check-queries'));
  yield { name: 'scriptsAfterUpgrade', round: ROUND.owed, runs, on: server, ...AT_ONCE };
}

function* afterUpgrade(situation: Situation): Generator<ScriptsItem> {
  const { draft, server, context } = situation;
  const major = lastMajorLeft(draft);
  if (!major) return;
  const runs = ownOf(situation, ...AFTER_MAJOR.map((script) => `built-in ${script}` as const));
  if (context.state.subject.copy) runs.push(...ownOf(situation, 'built-in check-queries'));
  const on = isBeforeTrial(context.state) ? undefined : { ...server, engineVersion: major.version };
  yield { name: 'scriptsAfterUpgrade', round: ROUND.first + major.index, runs, on };
}

function* aroundSwitchover(situation: Situation): Generator<ScriptsItem> {
  const { draft, tree, server, context } = situation;
  const { aim, resourceId } = greenOf(draft) ?? {};
  if (!lastMajorLeft(draft) || !primaryOf(tree).engine.includes('postgres')) return;
  const green = aim && { ...server, host: aim.host, resourceId, engineVersion: draft.upgrade?.upgradePath.target };
  const ageOf = (at: number | undefined): number => context.now - (at ?? -Infinity);

  const analyzed = entryNamed(context.ledger, 'built-in analyze')?.success?.fingerprint.resourceId;
  if (!resourceId || analyzed !== resourceId)
    yield { name: 'scriptsOnGreen', runs: ownOf(situation, 'built-in analyze'), on: green, thenPlanAgain: true };

  const checkedAt = resourceId ? passedAt(situation, 'built-in check-queries', resourceId) : undefined;
  if (ageOf(checkedAt) > QUERIES_FRESH_MS) {
    const runs = ownOf(situation, 'built-in check-queries');
    // A repeat waits for the approval and the window, or it would go stale again meanwhile.
    if (checkedAt === undefined) yield { name: 'scriptsBeforeSwitchover', runs, on: green, ...AT_ONCE };
    else yield { name: 'scriptsOnGreen', runs, on: green };
  }

  const precheckedAt = passedAt(situation, 'built-in precheck before switchover');
  if (ageOf(precheckedAt) > PRECHECK_FRESH_MS) {
    // An execution that adopted its green has yet to look inside production, so its approver would see no findings.
    const lookedAt = precheckedAt ?? passedAt(situation, situation.scripts.byTask.precheck ?? 'built-in precheck');
    // A ready-made precheck in the request runs before green is made, so it does not stand in for this one.
    const runs: RunName[] = wantsPrecheck(context) ? ['built-in precheck before switchover'] : [];
    yield { name: 'scriptsBeforeSwitchover', runs, on: green && server, ...(lookedAt === undefined && AT_ONCE) };
  }
  // Green takes no DDL until it is production.
  const runs = ownOf(situation, 'built-in update-extensions');
  yield { name: 'scriptsAfterUpgrade', round: ROUND.first + 1, runs, on: undefined };
}
