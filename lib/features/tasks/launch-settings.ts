// What the workflow adds to a task's launch: where the task connects, and what it is told of the rollout.
import { primaryOf } from '../../core/databases/database';
import type { TaskAim } from '../../core/tasks/aim';
import { type Draft, greenOf, type PlanContext } from '../../workflow/planning/draft';
import type { Phase, TasksWork } from './decisions';

/** RDS names green after blue, with this and six letters. Until green exists, the checks use a name of that length. */
const likeGreen = (endpoint: string): string => endpoint.replace('.', '-green-xxxxxx.');

/** Where a phase's tasks connect, if not to production. */
function aimOf(phase: Phase, draft: Draft, { state }: PlanContext): TaskAim | undefined {
  const { tree } = draft;
  if (phase !== 'tasksOnGreen' || !tree) return state.subject.copy;
  const { host = likeGreen(primaryOf(tree).endpoints[0] ?? ''), endpoints } = greenOf(draft)?.aim ?? {};
  // A database of the tree that has no twin in green is production too.
  const own = [...tree.databases.values()].flatMap((database) => database.endpoints);
  const standIns = own.map((endpoint) => [endpoint, endpoints ? host : likeGreen(endpoint)]);
  return { host, endpoints: { ...Object.fromEntries(standIns), ...endpoints } };
}

export function launchSettingsOf(
  phase: Phase,
  draft: Draft,
  context: PlanContext,
): Pick<TasksWork, 'aim' | 'variables'> {
  const aim = aimOf(phase, draft, context);
  const [named] = draft.progress.databases ?? [];
  const variables = named && {
    ROLLOUT_FROM_VERSION: phase === 'tasks' ? named.from : named.to,
    ROLLOUT_TO_VERSION: draft.upgrade?.upgradePath.target ?? named.to,
    ROLLOUT_STRATEGY: context.state.subject.triedStrategy ?? draft.strategy?.name ?? 'in-place',
  };
  return { aim, variables: phase === 'tasks' && !aim ? undefined : variables };
}
