import { GREEN_NAME } from '../../core/databases/blue-green';
import { type Database, lookUp, primaryOf } from '../../core/databases/database';
import { isBelow, isSameMajor } from '../../core/databases/versions';
import type { Finding } from '../../core/errors';
import { type AllowLists, isDatabaseAllowed, type Switches } from '../../core/settings';
import { formatList } from '../../core/text';
import { beforeStart, type Warning } from '../../core/warnings';
import type { Member } from './choose';
import type { Ring } from './rings';
import type { Targeted } from './versions';

const namesOf = (members: readonly Member[]): string => formatList(members.map(({ tree }) => tree.named.id));

const databasesOf = ({ tree }: Member): Database[] => [...tree.databases.values()];

/** A global cluster's own version can lag behind its clusters'. */
const needsUpgrade = (member: Targeted): boolean =>
  member.ring.upgrade.targetVersion !== undefined &&
  databasesOf(member).some(({ kind, version }) => kind !== 'global' && isBelow(version, member.to));

export const isBehind = (member: Targeted): boolean => member.needsMaintenance === true || needsUpgrade(member);

function isMajor({ tree, to }: Targeted): boolean {
  const { engine, version } = primaryOf(tree);
  return !isSameMajor(engine, version, to);
}

/** Reasons to refuse the whole fleet. Each tree's own plan makes the rest of the checks. */
export function* fleetFindings(
  rings: readonly Ring[],
  members: readonly Member[],
  targeted: readonly Targeted[],
  settings: AllowLists & Switches,
): Generator<Finding> {
  for (const ring of rings) {
    const outside = members
      .filter((member) => member.ring === ring)
      .flatMap(databasesOf)
      // RDS lists green as a replica of blue, and nobody can know its name beforehand.
      .filter((database) => !isDatabaseAllowed(settings, database) && !GREEN_NAME.test(database.id));
    if (outside.length > 0) {
      const names = outside.map(({ id }) => id);
      yield {
        problem: `Ring ${ring.name} holds databases that this deployment may not change: ${formatList(names, 50)}.`,
        fix: 'Add each to databases and deploy, or give each the tags in databaseTags. Replicas and members count too.',
      };
    }
    const majors = targeted.filter((member) => member.ring === ring && isMajor(member));
    const needs = {
      blueGreen: ring.upgrade.strategy === 'blue-green',
      carryParameters: ring.upgrade.carryParameters && majors.length > 0,
    };
    for (const name of ['blueGreen', 'carryParameters'] as const) {
      if (needs[name] && !settings[name])
        yield {
          problem: `Ring ${ring.name} needs ${name}, which this deployment has not switched on.`,
          fix: `Set "${name}": true in its config, and deploy.`,
        };
    }
    if (majors.length > 0 && !ring.upgrade.allowMajor) {
      yield {
        problem: `In ring ${ring.name}, ${ring.upgrade.targetVersion} is a major upgrade for ${namesOf(majors)}.`,
        fix: 'Set "allowMajor": true to consent to it.',
      };
    }
  }
}

/** Aurora applies an automatic minor only if the cluster and every member allow it. */
function takesAutomaticMinors({ tree }: Member): boolean {
  const primary = primaryOf(tree);
  if (primary.kind === 'instance') return primary.hasAutomaticMinors === true;
  const members = lookUp(tree.databases, primary.parts);
  return primary.hasAutomaticMinors !== false && members.length > 0 && members.every((one) => one.hasAutomaticMinors);
}

/** What holds for a ring as a whole. */
function* leftToTrees({ name, upgrade }: Ring, behind: readonly Targeted[]): Generator<Warning> {
  const majors = behind.filter(isMajor);
  if (majors.length > 0) yield beforeStart(`Ring ${name} is a major upgrade for ${namesOf(majors)}.`);
  if (upgrade.strategy === 'blue-green' && behind.length > 0)
    yield `Ring ${name} uses blue/green, so the old databases of ${namesOf(behind)} are kept and billed until \`rds-rollout cleanup\` deletes them. The fleet's report has each tree's way back, and a tree's own result has any commands that Terraform's state needs.`;
}

export function* fleetWarnings(rings: readonly Ring[], members: readonly Targeted[]): Generator<Warning> {
  const versionOf = ({ tree, to }: Targeted): string => `${primaryOf(tree).engine} ${to}`;
  const tried = new Set<string>();
  for (const ring of rings) {
    const own = members.filter((member) => member.ring === ring);
    const behind = own.filter(isBehind);
    const later = ring.index > 0 ? behind.filter(needsUpgrade) : [];
    for (const version of new Set(later.map(versionOf))) {
      if (tried.has(version)) continue;
      const first = later.filter((member) => versionOf(member) === version);
      yield `No ring before ${ring.name} runs ${version}, so ${namesOf(first)} takes it untried.`;
    }
    const automatic = later.filter(takesAutomaticMinors);
    if (automatic.length > 0)
      yield beforeStart(
        `Automatic minor upgrades are on for ${namesOf(automatic)}, so RDS may upgrade them ahead of ring ${ring.name}.`,
      );
    yield* leftToTrees(ring, behind);
    for (const member of own) tried.add(versionOf(member));
  }
  const last = rings.at(-1);
  if (last && last.bakeMs > 0 && last.alarms.length === 0)
    yield beforeStart(`The last ring, ${last.name}, has bakeMinutes and no alarms, so its bake only waits.`);
}
