// Which of a fleet's trees have something to resize, reboot or patch. Each tree's own plan works out the calls.
import { groupBy } from '../../aws/clients';
import { describePendingActions } from '../../aws/rds-pending-actions';
import type { Tree } from '../../core/databases/database';
import type { Finding } from '../../core/errors';
import type { RolloutRequest } from '../../core/request/schema';
import { namedInClassMap } from '../../core/request/wanted-class';
import { formatList } from '../../core/text';
import { hasMaintenanceDue } from '../maintenance-due';
import type { Reach } from './reach-facts';
import type { Targeted } from './versions';

const idsIn = ({ databases }: Tree): string[] => [...databases.values()].map(({ id }) => id);

/** A tree's request, without the entries of a map of classes that are for other trees. */
export function withOwnClasses(request: RolloutRequest, tree: Tree): RolloutRequest {
  if (typeof request.instanceClass !== 'object') return request;
  const own = Object.entries(request.instanceClass).filter(([id]) => idsIn(tree).includes(id));
  return { ...request, instanceClass: Object.fromEntries(own) };
}

/** Pending actions are listed once for each ring and region. */
export async function withMaintenanceDue(reach: Reach, members: readonly Targeted[]): Promise<Targeted[]> {
  const due = new Set<Targeted>();
  for (const ofRing of groupBy(members, ({ ring }) => ring.name)) {
    const [{ ring }] = ofRing;
    const { applyPending: wanted = [] } = ring.upgrade;
    const all = ofRing.flatMap(({ tree }) => [...tree.databases.values()]);
    const actions = wanted.some((word) => word !== 'parameters') ? await describePendingActions(reach(ring), all) : [];
    for (const member of ofRing) if (hasMaintenanceDue(member.tree, ring.upgrade, actions)) due.add(member);
  }
  return members.map((member) => (due.has(member) ? { ...member, needsMaintenance: true } : member));
}

/** A misspelt identifier in a map of classes would otherwise leave its instance as it is, unnoticed. */
export function* unknownInClassMaps(members: readonly Targeted[]): Generator<Finding> {
  const ids = new Set(members.flatMap(({ tree }) => idsIn(tree)));
  const named = new Set(
    [...new Set(members.map(({ ring }) => ring))].flatMap(({ upgrade }) => namedInClassMap(upgrade)),
  );
  const unknown = [...named].filter((id) => !ids.has(id));
  if (unknown.length > 0)
    yield {
      problem: `instanceClass names ${formatList(unknown)}, which no ring holds.`,
      fix: 'Correct or remove each.',
    };
}
