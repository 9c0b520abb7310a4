import { greenKeysOf, openDeploymentsOn } from '../databases/blue-green';
import { labelOf, primaryOf, type Tree } from '../databases/database';
import { isSameMajor } from '../databases/versions';
import type { Finding } from '../errors';
import type { Unverified } from '../journal';
import { accepts } from '../request/defaults';
import type { RolloutRequest } from '../request/schema';
import type { BuiltInScripts } from '../tasks/built-in-scripts';
import { runsScript } from '../tasks/recognize-script';
import { formatList } from '../text';
import { afterwards, beforeStart, type Warning } from '../warnings';
import { CLUSTER_CHECKS } from './aurora-checks';
import { type CheckContext, GENERAL_CHECKS, openDeployments } from './checks';
import { hasMajor, resizesOnGreen, type UpgradePath } from './upgrade-path';

/** Every reason not to take an upgrade path. */
export function findingsOn(context: CheckContext): Finding[] {
  const { tree, upgradePath, request, homeRegion, blueGreenDeployments } = context;
  // RDS lists green among blue's replicas, so the other checks would advise promoting it or accepting its loss.
  const greens = openDeploymentsOn(tree, blueGreenDeployments).flatMap(greenKeysOf);
  if (greens.some((key) => tree.databases.has(key))) return [...openDeployments(context)];
  const losses = accepts(request, 'replica-loss') ? [] : [...upgradePath.leftBehind];
  const isUpgrade = upgradePath.versionSteps.length > 0 || upgradePath.findings.length > 0;
  const checks = [
    ...(isUpgrade || resizesOnGreen(upgradePath) ? GENERAL_CHECKS : []),
    ...(isUpgrade ? CLUSTER_CHECKS : []),
  ];
  return [
    ...upgradePath.findings,
    ...losses.map(([key, why]) => ({
      problem: `${labelOf(key, homeRegion)} cannot follow to ${upgradePath.target} and is lost, because ${why}.`,
      fix: 'Delete or promote it first, or add "replica-loss" to accept and recreate it afterwards.',
    })),
    ...checks.flatMap((check) => [...check(context)]),
  ];
}

export function wantsSnapshot(request: RolloutRequest, tree: Tree, upgradePath: UpgradePath): boolean {
  return (
    upgradePath.versionSteps.length > 0 && (request.snapshot ?? (hasMajor(upgradePath) || !primaryOf(tree).hasBackups))
  );
}

export const describeLeftBehind = (labels: readonly string[]): string =>
  `Left behind, and not replicating afterwards: ${formatList(labels)}. Recreate them.`;

/**
 * What the operator should know about an upgrade that is going ahead.
 *
 * @param firstSeenVersion An execution that adopted an upgrade in flight has none left to plan, but saw the old version.
 * @param unverified One that came after the upgrade had ended knows of it only from the journal.
 */
export function* adviceOn(
  { request, tree, upgradePath, homeRegion }: Pick<CheckContext, 'request' | 'tree' | 'upgradePath' | 'homeRegion'>,
  firstSeenVersion: string | undefined,
  unverified?: Unverified,
  scripts?: BuiltInScripts,
): Generator<Warning> {
  const primary = primaryOf(tree);
  const label = labelOf(tree.named.key, homeRegion);
  yield* upgradePath.warnings;
  const leftBehind = [...upgradePath.leftBehind.keys()].map((key) => labelOf(key, homeRegion));
  // Until the upgrade has been verified, the loss is only expected.
  if (leftBehind.length > 0)
    yield upgradePath.versionSteps.length > 0
      ? beforeStart(describeLeftBehind(leftBehind))
      : describeLeftBehind(leftBehind);
  const isMajor =
    (unverified?.isMajor && unverified.health) ||
    !isSameMajor(primary.engine, firstSeenVersion ?? primary.version, upgradePath.target ?? primary.version);
  if (primary.engine.includes('postgres') && isMajor) yield* afterPostgresMajor(request, scripts);
  if (upgradePath.versionSteps.length === 0) return;
  if (upgradePath.versionSteps.some((versionStep) => versionStep.stopsWrites))
    yield afterwards(`Let writes to ${label} resume only once its replica clusters show no lag.`);
  yield* readsStopping(request, tree, upgradePath, homeRegion);
  if (request.snapshot === false && !primary.hasBackups)
    yield beforeStart(`${label} has no backups and snapshot is false, so there is no way back.`);
  if (primary.engine === 'postgres' && (request.maxReplicaLagSeconds ?? Infinity) < 300) {
    yield beforeStart(
      'Replicas of an idle PostgreSQL source report up to 300 s of lag, which is more than maxReplicaLagSeconds.',
    );
  }
}

/** A PostgreSQL major leaves the statistics and the extensions to the user, unless a script or a task sees to them. */
function* afterPostgresMajor({ tasks = [] }: RolloutRequest, scripts: BuiltInScripts | undefined): Generator<Warning> {
  const isRun = (script: 'analyze' | 'update-extensions'): boolean =>
    Boolean(scripts?.own.includes(script) || scripts?.byTask[script]) || tasks.some((task) => runsScript(task, script));
  if (!isRun('analyze'))
    yield afterwards('Run ANALYZE in every database, since a PostgreSQL major can lose the statistics.');
  if (!isRun('update-extensions'))
    yield afterwards('A PostgreSQL major leaves extensions on their old versions. Update them with ALTER EXTENSION.');
}

/** By default some replicas go on serving. A request can ask for more at once than leaves any. */
function* readsStopping(
  request: RolloutRequest,
  tree: Tree,
  upgradePath: UpgradePath,
  homeRegion: string,
): Generator<Warning> {
  const { replicasAtOnce } = request;
  const together = upgradePath.versionSteps
    .map(({ operations }) => operations.filter(({ role, after }) => role === 'replica' && after.length === 0))
    .find((operations) => operations.length > 0);
  const replicaCount = [...tree.databases.values()].flatMap(({ replicas }) => replicas).length;
  if (!together || !(replicasAtOnce === 'all' || (replicasAtOnce ?? 0) >= Math.max(2, replicaCount))) return;
  const names = formatList(
    together.map(({ database }) => labelOf(database, homeRegion)),
    10,
  );
  yield beforeStart(`replicasAtOnce is ${JSON.stringify(replicasAtOnce)}, so reads stop on ${names} at the same time.`);
}
