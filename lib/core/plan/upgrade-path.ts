import type { Catalog } from '../databases/catalog';
import { type Database, type DatabaseKey, labelOf, lookUp, primaryOf, type Tree } from '../databases/database';
import { isSameMajor } from '../databases/versions';
import type { Finding } from '../errors';
import { beforeStart, type Warning } from '../warnings';
import { familyOf } from './order-rules';
import { explainNoPath, findPath, type PathPreference } from './version-path';
import { planVersionStep, treeAfter, upgradedBy, type VersionStep } from './version-step';
import { passedOver, resolveTarget } from './version-target';

/** How and when a database gets the class that the request wants. */
export interface ClassChange {
  from: string;
  to: string;
  way: 'own-call' | 'with-upgrade' | 'on-green' | 'refused';
  /** How many version steps of the path come first. */
  stepsBefore: number;
}

/** The way from the versions that a tree has to the one that a request wants. */
export interface UpgradePath {
  /** Absent when the request's `targetVersion` could not be resolved. */
  target?: string;
  versionSteps: VersionStep[];
  /** Replicas that will be, or already are, left behind, each with the reason. */
  leftBehind: Map<DatabaseKey, string>;
  /** The databases that `instanceClass` changes. Their classes have been checked against the whole path. */
  newClasses?: Map<DatabaseKey, ClassChange>;
  findings: Finding[];
  warnings: Warning[];
}

/** Whether green is to take a class, which is reason enough for a switchover. */
export const resizesOnGreen = ({ newClasses }: UpgradePath): boolean =>
  [...(newClasses?.values() ?? [])].some(({ way }) => way === 'on-green');

const PRODUCTS: [RegExp, string][] = [
  [/^docdb/, 'Amazon DocumentDB'],
  [/^neptune/, 'Amazon Neptune'],
  [/^custom-/, 'RDS Custom'],
];

/** What rules a database out before its versions are even looked at. */
export function* unsupported(named: Database, homeRegion: string): Generator<Finding> {
  const label = labelOf(named.key, homeRegion);
  if (!familyOf(named) || named.isServerlessV1) {
    const product = PRODUCTS.find(([pattern]) => pattern.test(named.engine))?.[1];
    const what = named.isServerlessV1 ? 'Aurora Serverless v1' : (product ?? 'of an unknown kind');
    yield {
      problem: `${label} is ${what} (engine ${named.engine}), which rds-rollout does not upgrade.`,
      fix: "Upgrade it with that service's own tools.",
    };
  }
  if (named.kind === 'global' && !named.writer) {
    yield { problem: `The global cluster ${label} has no primary cluster.`, fix: 'Add one, then try again.' };
  }
}

/**
 * @param pinned The exact version that an earlier plan of the same execution chose. It is checked like one that the
 *   request names, since another rollout may have moved the database meanwhile.
 */
export function planUpgradePath(
  tree: Tree,
  catalog: Catalog,
  wanted: string,
  pinned: string | undefined,
  homeRegion: string,
  preference?: PathPreference,
): UpgradePath {
  const upgradePath: UpgradePath = { versionSteps: [], leftBehind: new Map(), findings: [], warnings: [] };
  const primary = primaryOf(tree);
  const label = labelOf(tree.named.key, homeRegion);
  if (familyOf(primary) === 'db2' && /^\d/.test(wanted) && !isSameMajor(primary.engine, primary.version, wanted)) {
    const problem = `${label} is on Db2 ${primary.version}, and RDS offers no Db2 major upgrade in place.`;
    return { ...upgradePath, findings: [{ problem, fix: 'Back it up and restore it into a new instance.' }] };
  }

  const resolution = resolveTarget(catalog, primary, pinned ?? wanted, label);
  if ('finding' in resolution) return { ...upgradePath, findings: [resolution.finding] };
  upgradePath.target = resolution.version;
  const warnings = [resolution.warning, passedOver(catalog, primary, wanted, resolution.version)];
  upgradePath.warnings.push(...warnings.filter((warning) => warning !== undefined));

  // Planning straight to the target shows which databases have to get there at all.
  const direct = planVersionStep(tree, upgradePath.target, homeRegion);
  const behind = lookUp(tree.databases, direct.operations.flatMap(upgradedBy)).filter(
    (database) => database.kind === 'cluster' || (database.kind === 'instance' && !database.partOf),
  );
  const path = findPath(catalog, behind, upgradePath.target, preference);
  if (!path) upgradePath.findings.push(...explainNoPath(catalog, behind, upgradePath.target, homeRegion));

  const deprecated = (path ?? []).filter((version) => catalog.isDeprecated(version));
  upgradePath.warnings.push(
    ...deprecated.map((version) => beforeStart(`RDS marks ${version}, which is on the path, as deprecated.`)),
  );

  let current = tree;
  for (const version of path?.length ? path : [upgradePath.target]) {
    const versionStep = planVersionStep(current, version, homeRegion);
    if (path) upgradePath.findings.push(...unreachable(current, versionStep, catalog, homeRegion));
    upgradePath.findings.push(...versionStep.findings);
    upgradePath.warnings.push(...versionStep.warnings.map(beforeStart));
    for (const { database, why } of versionStep.leftBehind)
      upgradePath.leftBehind.set(database, upgradePath.leftBehind.get(database) ?? why);
    if (versionStep.operations.length > 0) upgradePath.versionSteps.push(versionStep);
    current = treeAfter(current, versionStep);
  }
  return upgradePath;
}

/** The path is chosen without the replicas that a later major leaves behind, yet they must take any minor before it. */
function* unreachable(tree: Tree, versionStep: VersionStep, catalog: Catalog, homeRegion: string): Generator<Finding> {
  const replicas = versionStep.operations.filter(({ role }) => role === 'replica').map(({ database }) => database);
  for (const { key, region, version } of lookUp(tree.databases, replicas)) {
    if (catalog.targets(region, version).includes(versionStep.version)) continue;
    yield {
      problem: `RDS has no upgrade from ${version} to ${versionStep.version} for ${labelOf(key, homeRegion)}.`,
      fix: 'Upgrade or delete that replica first.',
    };
  }
}

/** Every database that the path upgrades, by a call of its own or with its source. */
export function upgradedOn(upgradePath: UpgradePath): Set<DatabaseKey> {
  return new Set(upgradePath.versionSteps.flatMap((versionStep) => versionStep.operations.flatMap(upgradedBy)));
}

export const hasMajor = (upgradePath: UpgradePath): boolean =>
  upgradePath.versionSteps.some((versionStep) => versionStep.operations.some(({ isMajor }) => isMajor));
