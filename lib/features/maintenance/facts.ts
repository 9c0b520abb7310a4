import { listDeployments } from '../../aws/blue-green';
import { regionsOf } from '../../core/databases/database';
import { openDeployments } from '../../core/plan/checks';
import { asksForMaintenance } from '../../core/request/changes-databases';
import type { Draft, PlanContext } from '../../workflow/planning/draft';
import { type PlanItem, ROUND } from '../../workflow/planning/plan';
import { fetchEach } from '../../workflow/planning/upgrade-facts';
import { verificationDue } from '../../workflow/verification';
import { findResizes } from './class-facts';
import { findPending } from './pending-facts';
import { type Due, draftMaintenance, type Finder } from './plan';

/** One for each field that asks for maintenance. A database that needs several changes gets them in this order. */
const FINDERS: readonly Finder[] = [findResizes, findPending];

/** Puts what every reason finds into one order, so that they all share one failover. */
export async function planMaintenance(draft: Draft, context: PlanContext): Promise<Partial<Draft>> {
  const { upgrade, deployment } = draft;
  if (!upgrade || !asksForMaintenance(context.state.request)) return {};
  const found: Due[] = [];
  for (const find of FINDERS) found.push(await find({ ...draft, upgrade }, context));
  const changes = found.flatMap((due) => due.changes ?? []);

  // RDS lists green among blue's replicas, and a rollout changes no green but its own.
  const regions = changes.length > 0 ? regionsOf(upgrade.tree.databases.values()) : [];
  const deployments = await fetchEach(regions, String, (region) => listDeployments(context.aws, region));
  const blueGreenDeployments = [...deployments.values()].flat().filter(({ id }) => id !== deployment?.id);
  const planned = draftMaintenance(changes, { ...draft, upgrade }, context);
  const verify =
    draft.plan.some(({ name }) => name === 'verify') || context.state.request.targetVersion
      ? undefined
      : verificationDue(context.journal, upgrade, context.state.request);
  const last: PlanItem[] = verify ? [{ name: 'verify', round: ROUND.last, steps: [], work: verify }] : [];
  return {
    ...planned,
    plan: [...(planned.plan ?? []), ...last],
    findings: [
      ...openDeployments({ tree: upgrade.tree, blueGreenDeployments }),
      ...(planned.findings ?? []),
      ...found.flatMap((due) => due.findings ?? []),
    ],
    warnings: found.flatMap((due) => due.warnings ?? []),
    delays: found.flatMap((due) => due.delays ?? []),
  };
}
