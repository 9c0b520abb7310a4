import { AwsCallError, orRefusal } from '../../aws/call-error';
import type { Aws } from '../../aws/clients';
import { describeOffers } from '../../aws/rds-facts';
import { describeSupportDates, listDatabases } from '../../aws/rds-listing';
import { Catalog, type OfferedVersion } from '../../core/databases/catalog';
import { type Database, type DatabaseKey, primaryOf, refOf } from '../../core/databases/database';
import { replicaTrees } from '../../core/databases/replica-trees';
import { endOfSupportWarnings } from '../../core/databases/support';
import type { Finding } from '../../core/errors';
import type { AllowLists, Switches } from '../../core/settings';
import { beforeStart, type Warning } from '../../core/warnings';
import { findAlarms } from './alarm-facts';
import { fleetFindings, fleetWarnings, isBehind } from './checks';
import { chooseTrees, type Listing, type Member, selectedBy } from './choose';
import { unknownInClassMaps, withMaintenanceDue } from './maintenance-facts';
import type { Reach } from './reach-facts';
import type { Ring } from './rings';
import { type CatalogOf, regionsOfMembers, resolveVersions, type Targeted } from './versions';

export interface FleetPlan {
  members: Targeted[];
  versions: Record<string, string>;
  /** The ARNs of each ring's alarms. */
  alarms: string[][];
  findings: Finding[];
  warnings: Warning[];
}

/** Lists the rings' regions, and then those that their trees reach into. The calls grow with pages, not with trees. */
async function listFor(aws: Aws, rings: readonly Ring[]): Promise<Listing> {
  const databases = new Map<DatabaseKey, Database>();
  const regions = new Set<string>();
  let listing: Listing = { trees: [], regions };
  for (let wanted = rings.flatMap((ring) => ring.regions); wanted.length > 0; ) {
    for (const region of new Set(wanted)) {
      for (const database of await listDatabases(aws, region)) databases.set(database.key, database);
      regions.add(region);
    }
    listing = { trees: replicaTrees(databases), regions };
    wanted = rings
      .flatMap((ring) => selectedBy(ring, listing))
      .flatMap((tree) => [...tree.databases.values()].flatMap(({ replicas, parts }) => [...replicas, ...parts]))
      .map((key) => refOf(key).region)
      .filter((region) => !regions.has(region));
  }
  return listing;
}

async function describeCatalogs(reach: Reach, members: readonly Member[]): Promise<CatalogOf> {
  const offers = new Map<string, OfferedVersion[]>();
  for (const member of members) {
    const { engine } = primaryOf(member.tree);
    for (const region of regionsOfMembers([member]).filter((one) => !offers.has(`${engine} ${one}`)))
      offers.set(`${engine} ${region}`, await describeOffers(reach(member.ring), engine, region));
  }
  const catalogs = new Map<string, Catalog>();
  return (engine, regions) => {
    const key = [engine, ...regions.toSorted()].join(' ');
    const catalog =
      catalogs.get(key) ??
      new Catalog(
        engine,
        Object.fromEntries(regions.map((region) => [region, offers.get(`${engine} ${region}`) ?? []])),
      );
    catalogs.set(key, catalog);
    return catalog;
  };
}

/** It is only advice, so a role that may not read the dates goes without. */
async function supportWarnings(reach: Reach, members: readonly Targeted[], now: number): Promise<string[]> {
  const behind = members.filter(isBehind);
  if (!behind[0]) return [];
  const dates = await orRefusal(describeSupportDates(reach(behind[0].ring), primaryOf(behind[0].tree).region));
  if (dates instanceof AwsCallError) return [];
  return [...new Set(behind.flatMap(({ tree, to }) => endOfSupportWarnings(dates, primaryOf(tree).engine, to, now)))];
}

interface ChoiceOptions {
  settings: AllowLists & Switches;
  /** The versions that an unfinished rollout of this fleet settled on. */
  kept: Readonly<Record<string, string>>;
}

/** The trees and their versions, and the reasons to refuse those. */
export async function chooseMembers(
  reach: Reach,
  rings: readonly Ring[],
  { settings, kept }: ChoiceOptions,
): Promise<Omit<FleetPlan, 'alarms'>> {
  const listings = new Map<Aws, Listing>();
  for (const aws of new Set(rings.map(reach))) {
    const own = rings.filter((ring) => reach(ring) === aws);
    listings.set(aws, await listFor(aws, own));
  }
  const chosen = chooseTrees(rings, (ring) => listings.get(reach(ring)) ?? { trees: [], regions: new Set() });
  const resolved = resolveVersions(chosen.members, await describeCatalogs(reach, chosen.members), kept);
  return {
    ...resolved,
    members: await withMaintenanceDue(reach, resolved.members),
    findings: [
      ...chosen.findings,
      ...fleetFindings(rings, chosen.members, resolved.members, settings),
      ...unknownInClassMaps(resolved.members),
      ...resolved.findings,
    ],
    warnings: [...chosen.warnings, ...resolved.warnings],
  };
}

/**
 * Chooses a fleet's trees and versions, and finds every reason to refuse it as a whole. It only reads. The workflow,
 * a dry run and `rds-rollout plan` all come through here.
 */
export async function planFleet(
  reach: Reach,
  rings: readonly Ring[],
  options: ChoiceOptions & { now: number },
): Promise<FleetPlan> {
  const { members, versions, findings, warnings } = await chooseMembers(reach, rings, options);
  const alarms = await findAlarms(reach, rings);
  return {
    members,
    versions,
    alarms: alarms.found,
    findings: [...findings, ...alarms.findings],
    warnings: [
      ...warnings,
      ...alarms.warnings,
      ...fleetWarnings(rings, members),
      ...(await supportWarnings(reach, members, options.now)).map(beforeStart),
    ],
  };
}
