import { listSnapshots } from '../../aws/rds-snapshot-listing';
import { discoverTree } from '../../aws/rds-tree';
import { primaryOf, type Tree } from '../../core/databases/database';
import { emptyJournal } from '../../core/journal';
import { changesDatabases } from '../../core/request/changes-databases';
import type { RolloutRequest } from '../../core/request/schema';
import { textOf, type Warning } from '../../core/warnings';
import { addToDraft, type Draft, draftPlan, type PlanContext, type Planner } from '../../workflow/planning/draft';
import { rediscover } from '../../workflow/subject-facts';
import { aimAt, copySpec, endpointsOf, inRealRun, latestSnapshot, requestOnCopy } from './decisions';
import { checkJobs } from './jobs-facts';
import { draftTrial } from './plan';

/** Until a trial has its copy, the planners look at production, and their plan is turned into the trial's. */
export function allowingTrials(planners: readonly Planner[]): Planner {
  return async (_, context) => {
    const { request, subject, progress } = context.state;
    if (request.trial && !subject.copy) return planTrial(planners, context);
    const draft = await draftPlan(planners, context);
    const isSaid = (warning: Warning): boolean =>
      inRealRun(warning).some((said) => progress.warnings.includes(textOf(said)));
    return { ...draft, warnings: draft.warnings.filter((warning) => !isSaid(warning)) };
  };
}

/** Whatever would refuse the real run refuses the trial too, before anything is restored. */
async function planTrial(planners: readonly Planner[], context: PlanContext): Promise<Partial<Draft>> {
  const { aws, state, run } = context;
  const tree = await wholeTree(context);
  if (!tree) throw new Error('a trial has no database');
  const source = primaryOf(tree);
  const snapshots = source.hasBackups ? [] : await listSnapshots(aws, source.region, source.kind, source.id);
  const spec = copySpec(tree, state.request, run.isDry ? 'dry-run' : run.execution, latestSnapshot(source, snapshots));
  const productionEndpoints = endpointsOf(tree);

  // The tasks are checked as they will be on the copy, whose endpoint is not known yet. It has no journal or ledger.
  const copy = aimAt(source.endpoints[0]?.replace(/^[^.]*/, spec.id) ?? spec.id, productionEndpoints);
  const subject = { ...state.subject, copy, triedStrategy: state.request.strategy };
  const planFor = (request: RolloutRequest): Promise<Draft> =>
    draftPlan(planners, {
      ...context,
      state: { ...state, request, subject },
      journal: emptyJournal(),
      ledger: new Map(),
      runningTasks: [],
    });
  const inPlace = await planFor(requestOnCopy(state.request));
  // The copy is upgraded in place, but what blue/green needs of production is checked too.
  const { findings } = state.request.strategy === 'blue-green' ? await planFor(state.request) : { findings: [] };
  const trial = draftTrial(addToDraft(inPlace, { findings }), tree, { spec, productionEndpoints }, state);
  const jobs = trial.plan ? await checkJobs(spec, inPlace, context) : [];
  return { ...trial, findings: [...(trial.findings ?? []), ...jobs] };
}

/** With its replicas even where nothing is upgraded, since a task may be given their endpoints. */
async function wholeTree({ aws, state }: PlanContext): Promise<Tree | undefined> {
  const tree = (await rediscover(aws, state))?.tree;
  return tree && !changesDatabases(state.request) ? (await discoverTree(aws, tree.named, true)).tree : tree;
}
