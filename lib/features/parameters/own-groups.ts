import { type CarriedGroup, type Parameters, userSettings } from '../../core/databases/parameters';
import { digest } from '../../core/digest';
import type { Finding } from '../../core/errors';
import { formatList } from '../../core/text';
import { MINUTE } from '../../core/time';

/** IAM confines the workflow's changes to groups with this prefix and the tag below. */
export const GROUP_PREFIX = 'rds-rollout-';
export const CARRIED_FROM_TAG = 'rds-rollout:carried-from';
/** Set once every setting was seen in the group. From then on a database may use it, so it is never changed again. */
export const COMPLETED_AT_TAG = 'rds-rollout:completed-at';

const DIGEST_LENGTH = 8;
const MAX_ORIGIN_LENGTH = 180;
const OWN_NAME = new RegExp(
  `^${GROUP_PREFIX}(.+)(?:-aurora-|(?<!-aurora)-)(?:postgres|mysql|mariadb|oracle|sqlserver|db2)[a-z0-9-]*-([0-9a-f]{${DIGEST_LENGTH}})$`,
);

/** The user's own group that a carried one came from, over however many majors. */
const originOf = (name: string): string => OWN_NAME.exec(name)?.[1] ?? name;

export const hasOwnName = (name: string): boolean => OWN_NAME.test(name);

/** RDS may or may not list a value that equals the default, so those are left out. */
function digestOf(settings: Readonly<Record<string, string>>, defaults: Parameters): string {
  const differing = Object.entries(settings).filter(([name, value]) => value !== (defaults.get(name)?.value ?? ''));
  return digest(Object.fromEntries(differing), DIGEST_LENGTH);
}

/** The name ends in a digest of the settings: the same ones find the same group, and others get a new one. */
export function nameFor(from: string, family: string, settings: Record<string, string>, defaults: Parameters): string {
  const origin = originOf(from).slice(0, MAX_ORIGIN_LENGTH);
  return `${GROUP_PREFIX}${origin}-${family}-${digestOf(settings, defaults)}`.replace(/[^a-z0-9]+/g, '-');
}

/** Whether a group with one of our names still has the settings that it is named for. */
export function matchesName(name: string, parameters: Parameters, defaults: Parameters): boolean {
  return OWN_NAME.exec(name)?.[2] === digestOf(userSettings(parameters), defaults);
}

export const descriptionOf = ({ name, family }: CarriedGroup): string =>
  `The settings of ${originOf(name)}, carried to ${family} by rds-rollout`;

export const tagsOf = ({ name }: CarriedGroup): Record<string, string> => ({ [CARRIED_FROM_TAG]: originOf(name) });

export function changedGroupFinding(
  { type, name, region, from }: Pick<CarriedGroup, 'type' | 'name' | 'region' | 'from'>,
  what: string,
): Finding {
  return {
    problem: `The ${type} group ${name} in ${region} ${what}.`,
    fix: `To use it as it is, add "parameterGroups": {"${from}": "${name}"}. Otherwise put its settings back, or delete it.`,
  };
}

/** What RDS has under a carried group's name. */
export interface ExistingGroup {
  arn: string;
  family?: string;
  tags: Readonly<Record<string, string>>;
  parameters: Parameters;
}

export type GroupState =
  | { is: 'absent' }
  | { is: 'unfinished'; arn: string; missing: string[] }
  | { is: 'complete'; completedAt: number }
  | { is: 'unusable'; finding: Finding };

/** Judges by value, and not by who RDS says set it. */
export function stateOf(group: CarriedGroup, existing: ExistingGroup | undefined): GroupState {
  if (!existing) return { is: 'absent' };
  const { arn, family, tags, parameters } = existing;
  const unusable = (what: string): GroupState => ({ is: 'unusable', finding: changedGroupFinding(group, what) });
  if (!(CARRIED_FROM_TAG in tags) || family !== group.family)
    return unusable(`exists, and nothing shows that rds-rollout made it (it needs the tag ${CARRIED_FROM_TAG})`);

  const missing = Object.keys(group.settings).filter(
    (name) => (parameters.get(name)?.value ?? '') !== group.settings[name],
  );
  const foreign = Object.entries(userSettings(parameters))
    .filter(([name, value]) => group.settings[name] !== value)
    .map(([name]) => name);
  const completedAt = Date.parse(tags[COMPLETED_AT_TAG] ?? '');
  const isComplete = !Number.isNaN(completedAt);
  const changed = [...new Set([...foreign, ...(isComplete ? missing : [])])];
  if (changed.length > 0) return unusable(`was changed after rds-rollout made it, in ${formatList(changed)}`);
  return isComplete ? { is: 'complete', completedAt } : { is: 'unfinished', arn, missing };
}

/** AWS asks for this long between changing a group and using it. */
export const SETTLE_MS = 5 * MINUTE;

export const isSettled = (state: GroupState, now: number): boolean =>
  state.is === 'complete' && now >= state.completedAt + SETTLE_MS;
