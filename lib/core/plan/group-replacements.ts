// Which groups the majors on an upgrade path replace, and what the request offers in their place.

import type { Catalog } from '../databases/catalog';
import { type Database, type GroupKind, isDefaultGroup } from '../databases/database';
import { originOfWritableGroup } from '../databases/rollback-names';
import { isBelow, isSameMajor, majorOf, usualFamily } from '../databases/versions';
import type { PendingGroupChange } from '../journal';
import type { RolloutRequest } from '../request/schema';
import { type GroupContext, type GroupFacts, type GroupRef, groupKey } from './group-context';
import { upgradedBy } from './version-step';

type GroupMapping = RolloutRequest['parameterGroups'];

/** A group of one database that one or more majors on the upgrade path will replace. */
export interface Replacement {
  database: Database;
  kind: GroupKind;
  from: string;
  fromMajor: string;
  /** Every group that the request, or else an earlier run, might mean in its place. */
  candidates: string[];
  /** The request's mapping, and the names to look up in it. */
  mapping: GroupMapping;
  names: string[];
  isFromEarlierPlan: boolean;
  versions: string[];
}

export function refTo({ database, kind }: Replacement, name: string): GroupRef {
  const type = kind === 'parameter' && database.kind === 'cluster' ? 'cluster parameter' : kind;
  return { type, region: database.region, name };
}

/** A change that an earlier run recorded counts only once its database has left the major that it was on then. */
export function standingChange(
  { pendingGroups }: GroupContext,
  database: Database,
  kind: GroupKind,
): PendingGroupChange | undefined {
  const entry = pendingGroups[database.key];
  const change = entry?.resourceId === database.resourceId ? entry[kind] : undefined;
  return change && !isSameMajor(database.engine, change.fromMajor, database.version) ? change : undefined;
}

/** This includes default groups, which RDS replaces by itself. */
export function* everyReplacement(context: GroupContext): Generator<Replacement> {
  const { tree, upgradePath, request } = context;
  for (const database of tree.databases.values()) {
    const versionSteps = upgradePath.versionSteps.filter((versionStep) =>
      versionStep.operations.some((found) => upgradedBy(found).includes(database.key)),
    );
    const versions = versionSteps
      .map((versionStep) => versionStep.version)
      .filter(
        (version, index) =>
          !isSameMajor(database.engine, version, versionSteps[index - 1]?.version ?? database.version),
      );
    // RDS looks after the option group of a database that it upgrades by itself.
    const hasOwnCall = versionSteps.some((versionStep) =>
      versionStep.operations.some((found) => found.database === database.key),
    );
    for (const kind of ['parameter', 'option'] as const) {
      const current = database.groups[kind]?.name;
      if (!current || versions.length === 0 || (kind === 'option' && !hasOwnCall)) continue;
      const change = standingChange(context, database, kind);
      const from = change?.from ?? current;
      const mapping = kind === 'option' ? request.optionGroups : request.parameterGroups;
      // A rollback's copy of a group is replaced as the group itself would be.
      const origin = originOfWritableGroup(from);
      const names = [from, current, ...(origin?.name ? [origin.name] : [])];
      const mapped = mappedFrom(names, mapping, () => true);
      const defaults =
        origin && !origin.name ? versions.map((to) => `default.${usualFamily(database.engine, to)}`) : [];
      yield {
        database,
        kind,
        from,
        fromMajor: change?.fromMajor ?? majorOf(database.engine, database.version),
        candidates: mapped.length > 0 ? mapped : [...Object.values(change?.byMajor ?? {}), ...defaults],
        mapping,
        names,
        isFromEarlierPlan: mapped.length === 0,
        versions,
      };
    }
  }
}

/** A default group is among them only if the request, an earlier plan or `carryParameters` has another for it. */
export function replacements(context: GroupContext): Replacement[] {
  return [...everyReplacement(context)].filter(({ database, kind, from, candidates }) => {
    const carried = kind === 'parameter' ? Object.values(context.carried?.[database.key] ?? {}) : [];
    return candidates.length > 0 || [from, ...carried].some((name) => !isDefaultGroup(name));
  });
}

/** Follows the mapping through, so that `{a: b, b: c}` serves two majors as `{a: [b, c]}` does. */
function mappedFrom(names: string[], mapping: GroupMapping, mayFollow: (name: string) => boolean): string[] {
  const next = (name: string): string[] =>
    mapping && Object.hasOwn(mapping, name) ? [mapping[name] ?? []].flat() : [];
  const found = new Set(names.flatMap(next));
  for (const name of found) for (const further of mayFollow(name) ? next(name) : []) found.add(further);
  return [...found];
}

interface Choices {
  /** The groups that the request, or else an earlier run, names in place of the database's own. */
  choices: string[];
  factsOn(name: string): GroupFacts | undefined;
  familyAt(version: string): string;
  defaultAt(version: string): string;
  fits(name: string, version: string): boolean;
  namedAt(version: string): string | undefined;
}

export function choicesOf(replacement: Replacement, catalog: Catalog, facts: ReadonlyMap<string, GroupFacts>): Choices {
  const { database, kind, fromMajor, versions } = replacement;
  const factsOn = (name: string): GroupFacts | undefined => facts.get(groupKey(refTo(replacement, name)));
  const familyAt = (version: string): string =>
    kind === 'option'
      ? `${database.engine} ${majorOf(database.engine, version)}`
      : catalog.family(database.region, version);
  const defaultAt = (version: string): string =>
    kind === 'option' ? `default:${familyAt(version).replace(/[ .]/g, '-')}` : `default.${familyAt(version)}`;
  const fits = (name: string, version: string): boolean =>
    name === defaultAt(version) || factsOn(name)?.family === familyAt(version);
  // A group of the old major is another database's, so what it is mapped to is meant for that one.
  const isOfLaterMajor = (name: string): boolean => {
    if (isDefaultGroup(name)) return isBelow(defaultAt(fromMajor), name);
    const family = factsOn(name)?.family;
    return !family || isBelow(familyAt(fromMajor), family);
  };
  const choices = replacement.isFromEarlierPlan
    ? replacement.candidates
    : mappedFrom(replacement.names, replacement.mapping, isOfLaterMajor);
  // Groups that RDS describes without a family are taken in the order given, the last for the last major.
  const unknown = choices.filter((name) => factsOn(name) && !factsOn(name)?.family).slice(-versions.length);
  const namedAt = (version: string): string | undefined =>
    choices.find((name) => fits(name, version)) ?? unknown[versions.indexOf(version)];
  return { choices, factsOn, familyAt, defaultAt, fits, namedAt };
}
