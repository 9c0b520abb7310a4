import type { Finding } from '../errors';
import { formatList } from '../text';
import type { RolloutRequest } from './schema';

type GroupFields = Pick<RolloutRequest, 'parameterGroups' | 'optionGroups' | 'carryParameters'>;

function* withoutUpgrade(subject: string, given: GroupFields): Generator<Finding> {
  const fields = [
    ...(['parameterGroups', 'optionGroups'] as const).filter((field) => Object.keys(given[field] ?? {}).length > 0),
    ...(given.carryParameters ? ['carryParameters'] : []),
  ];
  if (fields.length === 0) return;
  yield {
    problem: `${subject} has ${formatList(fields)} and no targetVersion, but groups change only in a major upgrade.`,
    fix: 'Add targetVersion. To attach a group without an upgrade, modify the database yourself.',
  };
}

/** Group mappings that no upgrade would use. A request with tasks may keep them, since it serves every deploy. */
export function* groupConflicts(request: RolloutRequest): Generator<Finding> {
  const { database, targetVersion, rings = [], tasks = [] } = request;
  if (targetVersion || tasks.length > 0) return;
  if ((database || rings.length > 0) && !rings.some((ring) => ring.targetVersion))
    yield* withoutUpgrade('The request', request);
  for (const [index, ring] of rings.entries())
    if (!ring.targetVersion) yield* withoutUpgrade(`rings[${index}] (${ring.name})`, ring);
}
