// Which instance classes a database can have, by what DescribeOrderableDBInstanceOptions lists.
import { formatList } from '../text';
import type { Database, Databases } from './database';
import { directionOf, isAtLeastClass, SERVERLESS_CLASS } from './instance-class';

/** One entry of the list. RDS repeats a class for each type of storage. A field that is absent rules nothing out. */
export interface ClassOffer {
  instanceClass: string;
  zones?: string[];
  storageType?: string;
  allowsMultiAz?: boolean;
  allowsCluster?: boolean;
  allowsGlobal?: boolean;
}

/** The class of an instance, or of a Multi-AZ DB cluster's instances. */
export const classOf = (database: Database): string | undefined =>
  database.instanceClass ?? database.configuration?.clusterInstanceClass;

/**
 * Undefined if one of the offers suits the database. Otherwise it completes "RDS does not offer CLASS for VERSION",
 * and is empty if there is no offer at all.
 */
export function whyNoOfferSuits(
  database: Database,
  databases: Databases,
  offers: readonly ClassOffer[],
): string | undefined {
  const { kind, zones = [], configuration = {}, partOf = '' } = database;
  const { storageType, isMultiAz } = configuration;
  const cluster = databases.get(partOf);
  const conditions: [string, (offer: ClassOffer) => boolean][] = [
    ['', () => true],
    [` with ${storageType} storage`, (offer) => !storageType || (offer.storageType ?? storageType) === storageType],
    [
      ' with Multi-AZ',
      (offer) => kind !== 'instance' || cluster !== undefined || !isMultiAz || offer.allowsMultiAz !== false,
    ],
    [' in a Multi-AZ DB cluster', (offer) => kind !== 'cluster' || offer.allowsCluster !== false],
    [' in a global database', (offer) => !cluster?.partOf || offer.allowsGlobal !== false],
    [` in ${formatList(zones)}`, (offer) => !offer.zones?.length || zones.every((zone) => offer.zones?.includes(zone))],
  ];
  let left = offers;
  for (const [words, isMet] of conditions) {
    left = left.filter(isMet);
    if (left.length === 0) return words;
  }
  return undefined;
}

/**
 * The smallest class that suits the database on each of some versions, and is no step down from `like`. Failing that,
 * the largest that suits it.
 *
 * @param offersByVersion Every offer for each of those versions.
 */
export function suggestClass(
  database: Database,
  databases: Databases,
  offersByVersion: readonly (readonly ClassOffer[])[],
  like: string,
): string | undefined {
  const suits = (name: string): boolean =>
    offersByVersion.every((offers) => {
      const own = offers.filter(({ instanceClass }) => instanceClass === name);
      return whyNoOfferSuits(database, databases, own) === undefined;
    });
  const bySize = (a: string, b: string): number =>
    ({ up: -1, down: 1, level: 0 })[directionOf(a, b) ?? 'level'] || a.localeCompare(b);
  const suitable = [...new Set(offersByVersion[0]?.map(({ instanceClass }) => instanceClass))]
    .filter((name) => name !== SERVERLESS_CLASS && suits(name))
    .sort();
  const sized = suitable.filter((name) => directionOf(like, name) !== undefined).sort(bySize);
  return sized.find((name) => isAtLeastClass(name, like)) ?? sized.at(-1) ?? suitable[0];
}
