import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Aws } from '../../aws/clients';
import { describeExecution, findExecution, isRunning, startOrJoin } from '../../aws/executions';
import { discoverTree, findNamed } from '../../aws/rds-tree';
import { Table } from '../../aws/table';
import { executionName } from '../../core/arn';
import type { Database } from '../../core/databases/database';
import { SESSION_PREFIXES } from '../../core/deployment';
import { RolloutError, refusal, unwrapCause } from '../../core/errors';
import { listDatabases } from '../../core/progress/database-rows';
import { resultOf } from '../../core/progress/summary';
import { changesDatabases } from '../../core/request/changes-databases';
import type { RolloutRequest } from '../../core/request/schema';
import type { DatabaseResult, RolloutResult } from '../../core/result';
import { SECOND } from '../../core/time';
import { PLANNERS } from '../../features/planners';
import { subjectInRollback } from '../../workflow/moving-name-facts';
import { type DryRun, dryRun } from '../../workflow/planning/dry-run-facts';
import { firstState, type Requested } from '../../workflow/state';
import { rolloutInProgress } from '../../workflow/steps/lock-step';
import { skipMissing, subjectOf } from '../../workflow/subject-facts';
import type { Deployment } from '../aws/deployment';
import { isDenied } from '../failure';
import type { Context } from './context';
import { planFleetHere } from './plan-fleet';

/** What `plan --json` prints: a dry run's result, and why a real run would be refused, if it would. */
export interface Plan extends Omit<RolloutResult, 'outcome'> {
  outcome: 'planned' | 'skipped' | 'refused';
  /** With its preset filled in. Absent if it is invalid. */
  request?: RolloutRequest;
  error?: string;
  cause?: string;
  notes: string[];
}

const TABLE_READS = ['GetItem', 'BatchGetItem', 'Query', 'DescribeExecution', 'ListExecutions'];

/** Plans with the caller's own rights; failing that, with the deployment's; failing that, without its table. */
export async function makePlan(context: Context, input: unknown): Promise<Plan> {
  const { session, deployment, settings, unchecked } = context;
  let state: Requested | undefined;
  try {
    state = firstState(input, settings, session.home);
    const { request } = state;
    const { progress, findings, wholeTree } = await planHere(state, context);
    const plan: Plan = {
      ...resultOf(progress),
      outcome: progress.outcome === 'skipped' ? 'skipped' : 'planned',
      ...(wholeTree && { databases: wholeTree }),
      request,
      notes: unchecked,
    };
    return findings.length > 0 ? refused(plan, refusal('PreflightFailed', findings)) : unlessLocked(plan);
  } catch (error) {
    const { account, region } = state?.place ?? session.home;
    const blank = { account, region, databases: [], snapshots: [], tasks: [], warnings: [], request: state?.request };
    const plan: Plan = { ...blank, database: state?.request.database, outcome: 'refused', summary: '', notes: [] };
    if (error instanceof RolloutError) return refused(plan, error);
    if (!deployment || !isDenied(error)) throw error;
    return planInWorkflow(deployment, plan, error.action).catch((second: unknown) => {
      if (!isDenied(second)) throw second;
      if (!TABLE_READS.includes(error.action)) throw error;
      const note = `You may not call ${error.action}, so locks and the ledger are not checked, and every task counts as never run.`;
      return makePlan({ ...context, deployment: undefined, unchecked: [note] }, input);
    });
  }
}

function refused(plan: Plan, { name, message }: { name: string; message: string }): Plan {
  return { ...plan, outcome: 'refused', summary: 'A real run would be refused.', error: name, cause: message };
}

/** A dry run succeeds while another rollout holds the lock, where a real run that may not wait is refused. */
function unlessLocked(plan: Plan): Plan {
  const { lockHolder, request } = plan;
  return lockHolder && !request?.lockTimeoutMinutes ? refused(plan, rolloutInProgress(lockHolder, 0)) : plan;
}

async function planHere(
  state: Requested,
  { deployment, session }: Context,
): Promise<DryRun & { wholeTree?: DatabaseResult[] }> {
  const table = deployment && new Table(deployment.tableName);
  if (state.request.rings)
    return planFleetHere({ planners: PLANNERS, state, home: session.home, caller: 'cli', table });
  const aws = new Aws(state.place, `${SESSION_PREFIXES.read}cli`);
  const { database } = state.request;
  const named = database ? await findNamed(aws, database) : undefined;
  const inRollback = table && (await subjectInRollback(table, state, named));
  if (inRollback) return dryRun(PLANNERS, aws, { ...state, subject: inRollback }, table);
  if (database && !named) return { progress: { ...state.progress, ...skipMissing(state) }, findings: [] };
  const discovered = {
    ...state,
    progress: { ...state.progress, database: named?.id },
    subject: await subjectOf(aws, state, named),
  };
  const planned = await dryRun(PLANNERS, aws, discovered, table, deployment?.stateMachineArn);
  return named && !planned.progress.rollback && !changesDatabases(state.request)
    ? { ...planned, wholeTree: await treeToShow(aws, named) }
    : planned;
}

/** A run with nothing to upgrade never looks at the replicas, so trouble in reading them must not refuse its plan. */
async function treeToShow(aws: Aws, named: Database): Promise<DatabaseResult[] | undefined> {
  try {
    return listDatabases((await discoverTree(aws, named, true)).tree, undefined, []);
  } catch (error) {
    if (error instanceof RolloutError || isDenied(error)) return undefined;
    throw error;
  }
}

async function planInWorkflow({ stateMachineArn }: Deployment, blank: Plan, deniedAction: string): Promise<Plan> {
  const { executionArn } = await startOrJoin(stateMachineArn, { ...blank.request, dryRun: true }, randomUUID());
  const notes = [`You may not call ${deniedAction}, so this is from the dry run ${executionName(executionArn)}.`];
  for (let polls = 1; ; polls += 1) {
    await sleep(Math.min(polls / 4, 3) * SECOND);
    // DescribeExecution may not know of a new execution at first.
    const ending = await (polls < 10 ? findExecution(executionArn) : describeExecution(executionArn));
    if (!ending || isRunning(ending)) continue;
    if (ending.output) return unlessLocked({ ...blank, ...(JSON.parse(ending.output) as Plan), notes });
    const message = unwrapCause(ending.cause ?? 'The dry run did not finish.');
    return refused({ ...blank, notes }, { name: ending.error ?? `${ending.status}`, message });
  }
}

/** The request with nothing left open that the plan settled: its preset, its version and its tasks' revisions. */
export function pinnedRequest({ request, targetVersion, tasks }: Plan): RolloutRequest {
  return {
    ...request,
    preset: undefined,
    targetVersion: targetVersion ?? request?.targetVersion,
    tasks: request?.tasks?.map((task) => ({
      ...task,
      taskDefinition: tasks.find(({ name }) => name === task.name)?.taskDefinition ?? task.taskDefinition,
    })),
  };
}
