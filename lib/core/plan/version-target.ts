import type { Catalog } from '../databases/catalog';
import type { Database } from '../databases/database';
import {
  editionOf,
  hasSameForm,
  isBareMajor,
  isBelow,
  isSameMajor,
  isSameVersion,
  majorOf,
  newestFirst,
} from '../databases/versions';
import type { Finding } from '../errors';
import { formatList } from '../text';

export type Versioned = Pick<Database, 'engine' | 'version' | 'region'>;

const EDITION_NAMES = {
  limitless: 'a Limitless version',
  rds: 'an Extended Support version, which RDS charges for',
  spb: 'a patch bundle',
};

/** Why a version is taken only if the request names it. Undefined for one that may be picked unasked. */
export function whyOnlyByName(catalog: Catalog, database: Versioned, version: string): string | undefined {
  const [own, edition] = [editionOf(database.version), editionOf(version)];
  const lacking = catalog.regionsWithout(version);
  if (lacking.length > 0) return `is not offered in ${formatList(lacking)}`;
  if (catalog.isDeprecated(version)) return 'is deprecated';
  if (edition === own) return undefined;
  if (edition) return `is ${EDITION_NAMES[edition]}`;
  // Not every Oracle major has patch bundles, so only a minor has to stay on them.
  const mustStay = own === 'limitless' || (own === 'spb' && isSameMajor(database.engine, database.version, version));
  return mustStay ? `is not ${EDITION_NAMES[own]}` : undefined;
}

const isLimitless = (version: string): boolean => editionOf(version) === 'limitless';

/** Whether a path can go through a version at all. No database moves to or from Limitless. */
export function canPassThrough(catalog: Catalog, database: Versioned, version: string): boolean {
  return isLimitless(database.version) === isLimitless(version) && catalog.regionsWithout(version).length === 0;
}

/** Every version that a database can reach in any number of upgrades, newest first. */
export function reachableFrom(catalog: Catalog, database: Versioned): string[] {
  const reached = new Set(catalog.targets(database.region, database.version));
  for (const intermediate of reached) {
    if (!canPassThrough(catalog, database, intermediate)) continue;
    for (const target of catalog.targets(database.region, intermediate)) reached.add(target);
  }
  return newestFirst(reached);
}

/** The versions that a database can reach and that may be picked without being named, newest first. */
export function newestChoices(catalog: Catalog, database: Versioned): string[] {
  return reachableFrom(catalog, database).filter((version) => !whyOnlyByName(catalog, database, version));
}

function newestOfMajor(catalog: Catalog, database: Versioned, major: string): string | undefined {
  const choices = newestChoices(catalog, database).filter((version) => isSameMajor(database.engine, version, major));
  const bundle =
    editionOf(database.version) === 'spb' ? choices.find((found) => editionOf(found) === 'spb') : undefined;
  return bundle ?? choices[0];
}

/** Whether a `targetVersion` can mean this version. An open one means different minors as RDS releases them. */
export function mayResolveTo(wanted: string, version: string, { engine, version: current }: Versioned): boolean {
  if (wanted === 'latest-minor') return isSameMajor(engine, version, current);
  if (!isBareMajor(engine, wanted)) return isSameVersion(wanted, version);
  return isSameMajor(engine, wanted, version) && !isSameMajor(engine, wanted, current);
}

export type Resolution = { version: string; warning?: string } | { finding: Finding };

/** Turns the request's `targetVersion` into one exact version, as seen from the named database. */
export function resolveTarget(catalog: Catalog, database: Versioned, wanted: string, label: string): Resolution {
  const { engine, version: current, region } = database;
  if (wanted === 'latest-minor') {
    const warning = `RDS lists no ${engine} ${current} in ${region}, so no newer minor could be found for ${label}.`;
    const version = newestOfMajor(catalog, database, current) ?? current;
    return { version, warning: catalog.offer(region, current) ? undefined : warning };
  }
  const isOwnMajor = isSameMajor(engine, wanted, current);
  if (isOwnMajor && (isBareMajor(engine, wanted) || isSameVersion(wanted, current))) return { version: current };
  if (!isBareMajor(engine, wanted) && isLimitless(wanted) !== isLimitless(current)) {
    const problem = `${label} is on ${current} and cannot go to ${wanted}: no database moves to or from Limitless.`;
    const fix = `Set targetVersion to a version ${isLimitless(current) ? 'with' : 'without'} "-limitless".`;
    return { finding: { problem, fix } };
  }

  const reachable = reachableFrom(catalog, database);
  const version = isBareMajor(engine, wanted)
    ? newestOfMajor(catalog, database, wanted)
    : reachable.find((found) => isSameVersion(found, wanted));
  const lacking = version ? catalog.regionsWithout(version) : [];
  if (version && lacking.length === 0) return { version };
  if (!version && isOwnMajor && isPast(catalog, database, wanted)) return alreadyPast(catalog, database, wanted, label);

  const inFull = [current, ...reachable].find((found) => found.endsWith(`.mysql_aurora.${wanted}`));
  if (inFull) {
    const problem = `${wanted} is the short form of an Aurora MySQL version.`;
    return { finding: { problem, fix: `Set targetVersion to "${inFull}".` } };
  }
  if (!isOwnMajor && isBelow(wanted, current) && !current.startsWith(`${wanted}.`)) {
    const problem = `${label} is on ${current}, and ${wanted} is an earlier major. RDS cannot downgrade.`;
    return { finding: { problem, fix: `Set targetVersion to "${majorOf(engine, current)}" or later.` } };
  }
  const isKnown = isBareMajor(engine, wanted) || catalog.offer(region, wanted) || hasSameForm(wanted, current);
  const problem = version
    ? `RDS does not offer ${engine} ${version} in ${formatList(lacking)}, where ${label} has replicas.`
    : `RDS has no upgrade path from ${engine} ${current} to ${wanted} for ${label}${isKnown ? '' : `: ${wanted} is not a version of ${engine}`}.`;
  const choices = newestChoices(catalog, database);
  const fix =
    reachable.length > 0
      ? `Set targetVersion to one that it can reach: ${formatList(choices.length > 0 ? choices : reachable, 60)}.`
      : `RDS lists no version that ${current} can reach in ${region}.`;
  return { finding: { problem, fix: `${fix}${lostZeroHint(catalog, database, wanted)}` } };
}

/**
 * Only a version of the same engine can have been passed: 8.0.39 sorts below every Aurora MySQL 3, and is none.
 * RDS stops listing old versions, so one that is written like the database's own counts too, unless it looks like a slip.
 */
function isPast(catalog: Catalog, database: Versioned, wanted: string): boolean {
  const { version: current, region } = database;
  if (!isBelow(wanted, current)) return false;
  // Where the names give no order, the upgrades that RDS offers do.
  if (isBelow(current, wanted)) return reachableFrom(catalog, { ...database, version: wanted }).includes(current);
  if (catalog.offer(region, wanted)) return true;
  return hasSameForm(wanted, current) && !lostZeroHint(catalog, database, wanted);
}

/** Terraform and YAML read an unquoted 13.10 as 13.1. */
function lostZeroHint(catalog: Catalog, database: Versioned, wanted: string): string {
  return reachableFrom(catalog, database).includes(`${wanted}0`) ? ` If you meant ${wanted}0, put it in quotes.` : '';
}

function alreadyPast(catalog: Catalog, database: Versioned, wanted: string, label: string): Resolution {
  const { version: current, region } = database;
  const version = isBelow(current, wanted) ? current : (catalog.offer(region, wanted)?.version ?? wanted);
  const hint = lostZeroHint(catalog, database, wanted);
  return { version, warning: `${label} is already on ${current}, past ${wanted}, and is left alone.${hint}` };
}

/** A warning if the request left the choice of a minor open, and the newest that can be reached was not taken. */
export function passedOver(catalog: Catalog, database: Versioned, wanted: string, target: string): string | undefined {
  const { engine } = database;
  if (wanted !== 'latest-minor' && !isBareMajor(engine, wanted)) return undefined;
  const [newest] = reachableFrom(catalog, database).filter(
    (version) => isSameMajor(engine, version, target) && isBelow(target, version),
  );
  if (!newest) return undefined;
  const why = whyOnlyByName(catalog, database, newest);
  const fix = catalog.regionsWithout(newest).length > 0 ? '' : ` To take it, set targetVersion to "${newest}".`;
  return `The newer ${engine} ${newest} was passed over${why ? `, because it ${why}` : ''}.${fix}`;
}
