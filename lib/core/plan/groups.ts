import type { Catalog } from '../databases/catalog';
import { isDefaultGroup, labelOf } from '../databases/database';
import { isSameMajor, majorOf } from '../databases/versions';
import type { Finding } from '../errors';
import type { PendingGroupChange, PendingGroups } from '../journal';
import { accepts } from '../request/defaults';
import { formatList } from '../text';
import { type GroupContext, type GroupFacts, type GroupRef, groupKey } from './group-context';
import { choicesOf, type Replacement, refTo, replacements, standingChange } from './group-replacements';

/** The groups that `planGroups` needs facts on. */
export function groupsToDescribe(context: GroupContext): GroupRef[] {
  const refs = replacements(context).flatMap((replacement) => {
    const current = replacement.kind === 'option' ? [replacement.database.groups.option?.name ?? replacement.from] : [];
    return [...current, ...replacement.candidates]
      .filter((name) => !isDefaultGroup(name))
      .map((name) => refTo(replacement, name));
  });
  return [...new Map(refs.map((ref) => [groupKey(ref), ref])).values()];
}

export interface GroupPlan {
  pendingGroups: PendingGroups;
  findings: Finding[];
  warnings: string[];
}

/** Picks each database's groups for every major on the upgrade path. */
export function planGroups(context: GroupContext, catalog: Catalog, facts: ReadonlyMap<string, GroupFacts>): GroupPlan {
  const plan: GroupPlan = { pendingGroups: structuredClone(context.pendingGroups), findings: [], warnings: [] };
  // What an earlier request planned and never began is dropped.
  for (const database of context.tree.databases.values()) {
    const [parameter, option] = (['parameter', 'option'] as const).map((kind) =>
      standingChange(context, database, kind),
    );
    if (parameter || option) plan.pendingGroups[database.key] = { resourceId: database.resourceId, parameter, option };
    else delete plan.pendingGroups[database.key];
  }
  for (const replacement of replacements(context)) {
    const { database, kind, from, fromMajor } = replacement;
    const standing = standingChange(context, database, kind);
    const byMajor = { ...standing?.byMajor, ...choose(replacement, context, catalog, facts, plan) };
    const change: PendingGroupChange = { from, fromMajor, byMajor, due: standing?.due };
    plan.pendingGroups[database.key] = {
      ...plan.pendingGroups[database.key],
      resourceId: database.resourceId,
      [kind]: change,
    };
  }
  return plan;
}

function choose(
  replacement: Replacement,
  { request, homeRegion, carried }: GroupContext,
  catalog: Catalog,
  facts: ReadonlyMap<string, GroupFacts>,
  { findings, warnings }: GroupPlan,
): Record<string, string> {
  const { database, kind, from, fromMajor, versions } = replacement;
  const label = labelOf(database.key, homeRegion);
  const what = `${refTo(replacement, from).type} group`;
  const { choices, factsOn, familyAt, defaultAt, fits, namedAt } = choicesOf(replacement, catalog, facts);
  const carriedByMajor = kind === 'parameter' ? carried?.[database.key] : undefined;

  const missing = choices.filter((name) => !isDefaultGroup(name) && !factsOn(name));
  for (const name of missing) {
    findings.push({
      problem: `The ${what} ${name}, meant for ${label}, does not exist in ${database.region}.`,
      fix: `Create it there, or correct ${kind}Groups.`,
    });
  }
  // A rollout that is resumed may have used up its groups on the majors that are behind it.
  const newMajors = isSameMajor(database.engine, fromMajor, database.version)
    ? versions
    : [database.version, ...versions];
  const isMisfit = choices.length > 0 && !choices.some((name) => newMajors.some((at) => fits(name, at)));
  const oneForEach = versions.map(
    (version) => namedAt(version) ?? `NEW-${familyAt(version).replace(/\W/g, '-')}-GROUP`,
  );
  const example = JSON.stringify(versions.length > 1 ? oneForEach : 'NEW-GROUP').replaceAll(',', ', ');

  const byMajor: Record<string, string> = {};
  for (const version of versions) {
    // A mapping that fits no major is a mistake, which carryParameters must not hide.
    const chosen =
      namedAt(version) ??
      (isMisfit && !replacement.isFromEarlierPlan ? undefined : carriedByMajor?.[majorOf(database.engine, version)]);
    byMajor[majorOf(database.engine, version)] = chosen ?? defaultAt(version);
    if (missing.length > 0) continue;
    if (!chosen && (isMisfit || !(accepts(request, 'default-parameters') || isDefaultGroup(from)))) {
      const offered = choices.map((name) => `${name} is for ${factsOn(name)?.family ?? 'another'}`);
      findings.push({
        problem: `${label} uses the ${what} ${from}, and has no replacement for ${familyAt(version)}${offered.length > 0 ? ` (${formatList(offered)})` : ''}.`,
        fix: `Create one and ${versions.length > 1 ? 'list a group for each major' : 'map it'}, as in "${kind}Groups": {"${from}": ${example}}${isMisfit ? '' : `, ${kind === 'parameter' ? 'set carryParameters to true, ' : ''}or add "default-parameters" to accept`}.`,
      });
    } else if (!chosen && !isDefaultGroup(from)) {
      warnings.push(`On ${version}, ${label} no longer has the settings of the ${what} ${from}.`);
    }
    const kept = chosen ? (factsOn(chosen)?.options ?? []) : [];
    const dropped = factsOn(database.groups[kind]?.name ?? from)?.permanentOptions?.filter(
      (option) => !kept.includes(option),
    );
    if (dropped?.length) {
      findings.push({
        problem: `${label} has the permanent option ${formatList(dropped)}, which RDS cannot remove.`,
        fix: `Map ${from} in optionGroups to a group for ${familyAt(version)} that has it too.`,
      });
    }
  }
  return byMajor;
}
