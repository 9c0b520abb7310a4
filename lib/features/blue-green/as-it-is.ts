// A failed step leaves no progress, and a switchover goes on after an abort. So for a rollout that did not see its
// switchover through, the versions and the way back come from what RDS shows now.
import { type BlueGreenDeployment, keyOfMember, OLD_BLUE_NAME, statusesIn } from '../../core/databases/blue-green';
import { type DatabaseKey, type Databases, keyOf, refOf } from '../../core/databases/database';
import { isBelow } from '../../core/databases/versions';
import type { DatabaseResult } from '../../core/result';
import { formatList } from '../../core/text';
import { type WayBack, withoutSteps } from '../../core/way-back';
import { type MovedName, renameBack, wayBackToBlue } from './way-back';

/** A production name, and the databases of its row in the deployment under the names that they have now. */
interface Pair {
  name: DatabaseKey;
  blue: DatabaseKey;
  green?: DatabaseKey;
}

function pairsIn({ rows }: BlueGreenDeployment, production: readonly DatabaseKey[]): Pair[] {
  return production.flatMap((name) => {
    const pairs = rows.map((row) => ({ name, blue: keyOfMember(row.blue), green: keyOfMember(row.green) }));
    const pair =
      pairs.find(({ blue, green }) => blue === name || green === name) ??
      pairs.find(({ blue }) => blue?.replace(OLD_BLUE_NAME, '') === name);
    return pair?.blue ? { ...pair, blue: pair.blue } : [];
  });
}

export const isSwitching = (deployment: BlueGreenDeployment | undefined): boolean =>
  deployment !== undefined && statusesIn(deployment).includes('SWITCHOVER_IN_PROGRESS');

/** Whether blue has lost the name of the primary or cluster. A higher version is no proof, since blue can be upgraded. */
export const hasBlueMoved = (deployment: BlueGreenDeployment | undefined, name: DatabaseKey): boolean =>
  deployment !== undefined && !isSwitching(deployment) && pairsIn(deployment, [name]).some(({ blue }) => blue !== name);

/** The rows with the version that each production name has now. */
export function rowsAsTheyAre(rows: readonly DatabaseResult[], databases: Databases): DatabaseResult[] {
  return rows.map((row) => {
    const to = databases.get(keyOf(row))?.version ?? row.to;
    return { ...row, to, status: isBelow(row.from, to) ? 'upgraded' : row.status };
  });
}

/**
 * @param rows The production names, the primary or cluster first.
 * @param databases Whatever has those names, and blue under whatever names it has.
 */
export function wayBackAsItIs(
  rows: readonly [DatabaseResult, ...DatabaseResult[]],
  deployment: BlueGreenDeployment | undefined,
  databases: Databases,
): WayBack {
  const [named] = rows;
  if (isSwitching(deployment))
    return withoutSteps('RDS is switching over now. Make this report again when it has ended, for the way back.');
  const pairs = deployment ? pairsIn(deployment, rows.map(keyOf)) : [];
  const primary = pairs.find(({ name }) => name === keyOf(named));
  const blue = primary && databases.get(primary.blue);
  const serving = databases.get(keyOf(named));
  const movedOf = ({ name, blue: old }: Pair): MovedName => ({
    ...refOf(name),
    old: refOf(old).id,
    isFree: !databases.has(name),
  });
  const others = pairs.filter((pair) => pair !== primary && databases.has(pair.blue));
  const moved = others.filter(({ name, blue: old }) => name !== old).map(movedOf);

  if (deployment && blue && primary.blue !== primary.name) {
    return wayBackToBlue({
      deploymentId: deployment.id,
      engine: blue.engine,
      from: blue.version,
      parameterGroup: blue.groups.parameter?.name,
      primary: movedOf(primary),
      others: moved,
      stayed: others.filter(({ name, blue: old }) => name === old).map(({ name }) => refOf(name).id),
    });
  }
  if (!serving || isBelow(named.from, serving.version)) {
    if (serving && primary?.blue === keyOf(named))
      return withoutSteps(
        `${named.id} was upgraded to ${serving.version} in place, and not by this rollout. The way back is to restore it from its own backups.`,
      );
    const now = serving ? `${named.id} is on ${serving.version} now` : `No database has the name ${named.id} now`;
    return withoutSteps(
      `${now}, and no blue/green deployment lists old blue. If a switchover left ${named.id}-oldN, the way back is to give that its name again. ` +
        `Do not restore from the backups of green, which has only the new version. Only if ${named.id} was upgraded in place do its own backups lead back.`,
    );
  }
  const unmoved = `${named.id} is on ${serving.version} now, and needs no way back.`;
  if (moved.length === 0) return withoutSteps(unmoved);
  const summary = `${unmoved} But blue has lost the names ${formatList(moved.map(({ id }) => id))}.`;
  return { summary, steps: renameBack(moved, 'instances'), cautions: [] };
}
