import type { Aws } from '../../aws/clients';
import { describeClassOffers } from '../../aws/rds-classes';
import { type ClassOffer, suggestClass, whyNoOfferSuits } from '../../core/databases/class-offers';
import { type Database, type Databases, labelOf } from '../../core/databases/database';
import type { Finding } from '../../core/errors';
import { upgradedBy } from '../../core/plan/version-step';
import type { PlannedUpgrade } from './draft';

/** Answers questions about instance classes for one tree, and asks RDS each of them once. */
export class ClassOffers {
  readonly #known = new Map<string, ClassOffer[]>();

  constructor(
    private readonly aws: Aws,
    private readonly databases: Databases,
  ) {}

  async of({ region, engine }: Database, version: string, instanceClass?: string): Promise<ClassOffer[]> {
    const key = [region, engine, version, instanceClass].join('/');
    const offers =
      this.#known.get(key) ?? (await describeClassOffers(this.aws, { region, engine, version, instanceClass }));
    this.#known.set(key, offers);
    return offers;
  }

  /** Undefined if the database can have the class on that version. */
  async whyNot(database: Database, version: string, instanceClass: string): Promise<string | undefined> {
    return whyNoOfferSuits(database, this.databases, await this.of(database, version, instanceClass));
  }

  /** A class that it can have on all of these versions. That reads long lists, so only a refusal asks. */
  async suggest(database: Database, versions: readonly string[], like: string): Promise<string | undefined> {
    const offersByVersion: ClassOffer[][] = [];
    for (const version of versions) offersByVersion.push(await this.of(database, version));
    return suggestClass(database, this.databases, offersByVersion, like);
  }
}

/** Refuses an upgrade for each instance whose class a version on its way lacks, and names a class that would do. */
export async function unofferedClassFindings(
  aws: Aws,
  { tree, upgradePath, catalog }: PlannedUpgrade,
  homeRegion: string,
): Promise<Finding[]> {
  const offers = new ClassOffers(aws, tree.databases);
  const findings: Finding[] = [];
  for (const database of tree.databases.values()) {
    const { key, partOf = key, region, engine, instanceClass } = database;
    if (!instanceClass || upgradePath.newClasses?.has(key) || (upgradePath.newClasses?.has(partOf) ?? false)) continue;
    const versions = upgradePath.versionSteps
      .filter(({ operations }) => operations.flatMap(upgradedBy).includes(key))
      .map(({ version }) => version);
    for (const version of versions) {
      if ((await offers.of(database, version, instanceClass)).length > 0) continue;
      const label = labelOf(key, homeRegion);
      const other = catalog.isDeprecated(version)
        ? undefined
        : await offers.suggest(database, [database.version, ...versions], instanceClass);
      const otherwise = catalog.isDeprecated(version)
        ? `RDS marks ${version} as deprecated, so choose another version.`
        : `RDS lists no class for both that version and ${database.version}, so go to an earlier targetVersion first, and set instanceClass there.`;
      findings.push({
        problem: `${label} is a ${instanceClass}, which ${region} does not offer for ${engine} ${version}.`,
        fix: other
          ? `Add "instanceClass": "${other}" to this request, or another class that both versions offer. That needs maintenance switched on in the deployment.`
          : otherwise,
      });
      break;
    }
  }
  return findings;
}
