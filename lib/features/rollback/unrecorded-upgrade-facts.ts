import { findExecution } from '../../aws/executions';
import { listSnapshots } from '../../aws/rds-snapshot-listing';
import { readTimings } from '../../aws/timings';
import { executionArnOf } from '../../core/arn';
import type { Tree } from '../../core/databases/database';
import { EXECUTION_TAG } from '../../core/databases/tags';
import type { Finding } from '../../core/errors';
import type { RolloutResult } from '../../core/result';
import type { PlanContext } from '../../workflow/planning/draft';
import type { Upgrades } from './decisions';
import { isTimingOf, upgradesInResult, upgradesInTiming } from './unrecorded-upgrade';

const SNAPSHOTS_TRIED = 3;

/** The timing and the snapshots name the execution, whose result Step Functions keeps for 90 days. */
export async function findUnrecordedUpgrade(
  tree: Tree,
  { aws, state, history }: PlanContext,
): Promise<{ upgrades?: Upgrades; finding?: Finding }> {
  const root = tree.named;
  if (!history || !state.settings.rollbacks || root.kind === 'global') return {};
  const timings = await readTimings(history.table, state.place.account, root.key);
  const timing = timings.find((found) => isTimingOf(root, found));
  const snapshots = (await listSnapshots(aws, root.region, root.kind, root.id))
    .filter(({ tags }) => EXECUTION_TAG in tags)
    .sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0))
    .slice(0, SNAPSHOTS_TRIED);
  const names = [timing?.execution, ...snapshots.map(({ tags }) => tags[EXECUTION_TAG])];
  for (const name of new Set(names.filter((found) => found !== undefined))) {
    const output = (await findExecution(executionArnOf(history.stateMachineArn, name)))?.output;
    const upgrades = output ? upgradesInResult(tree, JSON.parse(output) as RolloutResult) : undefined;
    if (upgrades) return { upgrades };
  }
  if (!timing) return {};
  const upgrades = upgradesInTiming(root, timing);
  const finding = {
    problem: `${timing.execution} upgraded ${root.id} from ${timing.from}, and nothing tells any longer which groups it had then.`,
    fix: `Restore it yourself, with groups that suit ${timing.from}.`,
  };
  return upgrades ? { upgrades } : { finding };
}
