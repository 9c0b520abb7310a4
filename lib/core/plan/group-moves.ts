import type { Catalog } from '../databases/catalog';
import type { DatabaseKey } from '../databases/database';
import type { ParameterGroupType } from '../databases/parameters';
import { majorOf } from '../databases/versions';
import type { GroupContext, GroupFacts } from './group-context';
import { choicesOf, everyReplacement, standingChange } from './group-replacements';

/** The parameter group that a database is on, and each major that will take it off that group. */
export interface GroupMove {
  database: DatabaseKey;
  type: ParameterGroupType;
  region: string;
  current: { name: string; family: string };
  /** `named` is the group that the request, or else an earlier plan, has for that major. */
  steps: { major: string; family: string; named?: string; isFromEarlierPlan: boolean }[];
}

export function parameterGroupMoves(
  context: GroupContext,
  catalog: Catalog,
  facts: ReadonlyMap<string, GroupFacts>,
): GroupMove[] {
  const parameterGroups = [...everyReplacement(context)].filter(({ kind }) => kind === 'parameter');
  return parameterGroups.map((replacement) => {
    const { database, versions, from, isFromEarlierPlan } = replacement;
    const { key, region, engine } = database;
    const { familyAt, namedAt } = choicesOf(replacement, catalog, facts);
    // After a major, RDS may have put the database on another group than the one that it is meant to have.
    const intended = standingChange(context, database, 'parameter')?.byMajor[majorOf(engine, database.version)];
    return {
      database: key,
      type: database.kind === 'cluster' ? 'cluster parameter' : 'parameter',
      region,
      current: { name: intended ?? database.groups.parameter?.name ?? from, family: familyAt(database.version) },
      steps: versions.map((version) => ({
        major: majorOf(engine, version),
        family: familyAt(version),
        named: namedAt(version),
        isFromEarlierPlan,
      })),
    };
  });
}
