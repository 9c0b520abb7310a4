// SQL that runs whenever a connection opens. RDS takes any text for it, and a statement that fails ends the connection.
import type { Parameters } from '../../core/databases/parameters';
import type { DatabaseProxy } from '../../core/databases/proxy';
import type { Finding } from '../../core/errors';
import type { GroupMove } from '../../core/plan/group-moves';
import { formatList } from '../../core/text';
import { dialectOf, removedNamesIn } from './removed-variables';
import { successorOf } from './renames';

/** The parameters that hold such SQL, and what happens when it fails. */
const STARTUP_PARAMETERS: Readonly<Record<string, string>> = {
  init_connect: 'The server would drop every connection of an ordinary user',
  init_slave: 'Replication would stop',
  init_replica: 'Replication would stop',
};

export const hasStartupParameters = (family: string): boolean => /mysql|mariadb/.test(family);

function adviceOn(names: readonly string[]): string {
  const renames = names.flatMap((name) => {
    const successor = successorOf(name);
    return successor ? `${name} is now ${successor.name}` : [];
  });
  return renames.length > 0 ? ` (${formatList(renames)})` : '';
}

/** @param group Where the user can correct the SQL, as in "parameter group app-57 in eu-west-1". */
export function startupParameterFindings(group: string, parameters: Parameters, family: string): Finding[] {
  return Object.entries(STARTUP_PARAMETERS).flatMap(([parameter, effect]) => {
    const names = removedNamesIn(parameters.get(parameter)?.value ?? '', family);
    if (names.length === 0) return [];
    return {
      problem: `The ${group} has ${formatList(names)} in ${parameter}, which ${family} no longer knows. ${effect}.`,
      fix: `Correct ${parameter} there${adviceOn(names)}, or map another group in parameterGroups.`,
    };
  });
}

/** RDS Proxy has an initialization query only for these engines. */
export const mayHaveInitQuery = ({ current }: GroupMove): boolean => dialectOf(current.family) !== undefined;

/** A proxy keeps its query through the upgrade, so the query must suit the major on which its targets end. */
export function initQueryFindings(proxies: readonly DatabaseProxy[], moves: readonly GroupMove[]): Finding[] {
  return proxies.flatMap(({ name, region, initQueries, targets }) => {
    const move = moves.find(({ database }) => targets.some((target) => target.database === database));
    const family = move?.steps.at(-1)?.family;
    const names = family ? removedNamesIn(initQueries.join('\n;'), family) : [];
    if (names.length === 0) return [];
    return {
      problem: `The proxy ${name} in ${region} has ${formatList(names)} in its initialization query, which ${family} no longer knows. The proxy could open no connection after the upgrade.`,
      fix: `Change the query in the proxy's target group to one that both versions take${adviceOn(names)}.`,
    };
  });
}
