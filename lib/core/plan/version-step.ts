import {
  type Database,
  type DatabaseKey,
  labelOf,
  lookUp,
  primaryOf,
  refOf,
  type Tree,
  withParts,
} from '../databases/database';
import { isReplicationEnded } from '../databases/statuses';
import { isBelow, isSameMajor, isSameVersion } from '../databases/versions';
import type { Finding } from '../errors';
import { formatList } from '../text';
import { familyOf, type Order, type OrderRule, ruleFor } from './order-rules';

/** The groups that go in the same call as a major. */
export interface SentGroups {
  parameter?: string;
  memberParameter?: string;
  option?: string;
}

/** One modify call, and everything that RDS upgrades because of it. */
export interface Operation {
  database: DatabaseKey;
  /** Where the call goes. A global cluster has no region of its own. */
  region: string;
  role: 'replica' | 'primary';
  isMajor: boolean;
  /** Operations that must be done first. */
  after: DatabaseKey[];
  /** Cluster members and replicas that RDS upgrades by itself. */
  alsoChanges: DatabaseKey[];
  groups?: SentGroups;
  /** A new class that goes in the same call, and so in the same outage. */
  instanceClass?: string;
}

/** One whole upgrade of the tree, to one version. */
export interface VersionStep {
  version: string;
  /** Each replica before its source. */
  operations: Operation[];
  leftBehind: { database: DatabaseKey; why: string }[];
  stopsWrites: boolean;
  findings: Finding[];
  warnings: string[];
}

/** Works out the calls that take a tree to `version`, by the order rules. */
export function planVersionStep(tree: Tree, version: string, homeRegion: string): VersionStep {
  return new VersionStepPlanner(tree, version, homeRegion).plan();
}

/** The tree as it will be once the version step is done. */
export function treeAfter(tree: Tree, versionStep: VersionStep): Tree {
  const raised = new Set(versionStep.operations.flatMap(upgradedBy));
  const databases = new Map(tree.databases);
  for (const database of lookUp(databases, [...raised]))
    databases.set(database.key, { ...database, version: versionStep.version });
  return { ...tree, databases, named: databases.get(tree.named.key) ?? tree.named };
}

export const upgradedBy = (operation: Operation): DatabaseKey[] => [operation.database, ...operation.alsoChanges];

class VersionStepPlanner {
  readonly #tree: Tree;
  readonly #versionStep: VersionStep;
  readonly #homeRegion: string;

  constructor(tree: Tree, version: string, homeRegion: string) {
    this.#tree = tree;
    this.#homeRegion = homeRegion;
    this.#versionStep = { version, operations: [], leftBehind: [], stopsWrites: false, findings: [], warnings: [] };
  }

  plan(): VersionStep {
    const primary = primaryOf(this.#tree);
    if (this.#isBehind(primary)) this.#checkOwnSource(primary);
    if (this.#needsGlobalCall(primary)) this.#planGlobalCall(primary);
    else this.#planOwnCall(primary);
    return this.#versionStep;
  }

  #isBehind(database: Database): boolean {
    return isBelow(database.version, this.#versionStep.version);
  }

  #isMajor(database: Database): boolean {
    return this.#isBehind(database) && !isSameMajor(database.engine, database.version, this.#versionStep.version);
  }

  #label(database: Database): string {
    return labelOf(database.key, this.#homeRegion);
  }

  #behindIn(database: Database): DatabaseKey[] {
    return withParts(this.#tree.databases, database)
      .filter((part) => this.#isBehind(part))
      .map((part) => part.key);
  }

  /** A minor can also go cluster by cluster, which is how one that was left halfway is finished. */
  #needsGlobalCall(primary: Database): boolean {
    const { named, databases } = this.#tree;
    if (named.kind !== 'global' || !this.#isBehind(primary)) return false;
    const areOnOneVersion = lookUp(databases, named.parts).every((part) =>
      isSameVersion(part.version, primary.version),
    );
    return this.#isMajor(primary) || (areOnOneVersion && ruleFor(primary, primary).minor === 'global');
  }

  #planGlobalCall(primary: Database): void {
    const { named, databases } = this.#tree;
    for (const cluster of lookUp(databases, named.parts)) {
      for (const outsider of lookUp(databases, cluster.replicas).filter((replica) => replica.partOf !== named.key)) {
        this.#refuse(cluster, outsider, 'AWS does not document what a global upgrade does to a replica outside it');
      }
    }
    this.#versionStep.operations.push({
      database: named.key,
      region: primary.region,
      role: 'primary',
      isMajor: this.#isMajor(primary),
      after: [],
      alsoChanges: lookUp(databases, named.parts).flatMap((cluster) => this.#behindIn(cluster)),
    });
  }

  /** Plans a database and everything below it. Returns the operations that its source must wait for. */
  #planOwnCall(database: Database): DatabaseKey[] {
    const alsoChanges = this.#behindIn(database).filter((key) => key !== database.key);
    const after = this.#planReplicas(database, alsoChanges);
    if (!this.#isBehind(database)) return after;
    const role = database.key === primaryOf(this.#tree).key ? 'primary' : 'replica';
    const { key, region } = database;
    this.#versionStep.operations.push({
      database: key,
      region,
      role,
      isMajor: this.#isMajor(database),
      after,
      alsoChanges,
    });
    return [key];
  }

  #planReplicas(source: Database, alsoChanges: DatabaseKey[]): DatabaseKey[] {
    return lookUp(this.#tree.databases, source.replicas).flatMap((replica) => {
      // Another engine has versions of its own, so it matters only while its source moves.
      if (replica.engine !== source.engine && !this.#isBehind(source)) return [];
      const rule = ruleFor(source, replica);
      const order = this.#orderOf(source, replica, rule);
      if (order === 'first') {
        this.#noteHazards(source, replica, rule);
        return this.#planOwnCall(replica);
      }
      if (order === 'with-source') {
        alsoChanges.push(...this.#behindIn(replica));
        return this.#planReplicas(replica, alsoChanges);
      }
      const outOfStep = isReplicationEnded(replica)
        ? 'its replication is terminated'
        : 'it is out of step with its source';
      const why = (this.#isBehind(source) ? rule.why : undefined) ?? `${outOfStep}, and RDS does not upgrade it alone`;
      // RDS refuses a minor while a replica is behind, so leaving that replica behind would not help.
      const blocksSource = this.#isBehind(source) && !this.#isMajor(source);
      if (order === 'left-behind' && !blocksSource) this.#leaveBehind(replica, why);
      else this.#refuse(source, replica, why);
      return [];
    });
  }

  #orderOf(source: Database, replica: Database, rule: OrderRule): Order {
    const isMajor = this.#isMajor(source) || this.#isMajor(replica);
    const order = isMajor ? rule.major : rule.minor;
    const isSourceMoving = this.#isBehind(source);
    // Neither of the two is upgraded, but the replica's own replicas may be.
    if (!isSourceMoving && !this.#isBehind(replica)) return 'first';
    if (order === 'global') return isMajor ? 'refused' : 'first';
    if (order !== 'with-source') return order;
    // SQL Server's replicas go first, so they have arrived already if their source's upgrade failed.
    const hasArrived = familyOf(source) === 'sqlserver' && !this.#isBehind(replica);
    const isOutOfStep = !isSourceMoving || !(hasArrived || isSameMajor(source.engine, source.version, replica.version));
    return isOutOfStep || (isMajor && isReplicationEnded(replica)) ? 'left-behind' : 'with-source';
  }

  #noteHazards(source: Database, replica: Database, rule: OrderRule): void {
    if (rule.majorStopsWrites && this.#isMajor(source)) this.#versionStep.stopsWrites = true;
    if (rule.minorWarning && this.#isBehind(source)) this.#versionStep.warnings.push(rule.minorWarning);
    if (this.#isBehind(replica)) this.#checkNotBelowSource(source, replica);
  }

  #checkNotBelowSource(source: Database, replica: Database): void {
    if (source.engine !== replica.engine || !isBelow(this.#versionStep.version, source.version)) return;
    this.#versionStep.findings.push({
      problem: `RDS will not take ${this.#label(replica)} to ${this.#versionStep.version}, below its source's ${source.version}.`,
      fix: `Set targetVersion to "${source.version}" or later.`,
    });
  }

  /** The named database may itself be a replica, whose source is never touched. */
  #checkOwnSource(named: Database): void {
    if (!named.source) return;
    const { source } = this.#tree;
    if (source) this.#checkNotBelowSource(source, named);
    const rule = ruleFor(source ?? { ...refOf(named.source), engine: named.engine }, named);
    const isMajor = this.#isMajor(named);
    if (isMajor ? rule.major === 'first' : rule.minor === 'first' || rule.takesMinorAlone) return;
    const sourceLabel = labelOf(named.source, this.#homeRegion);
    this.#versionStep.findings.push({
      problem: `${this.#label(named)} is a replica of ${sourceLabel}, and cannot take a ${isMajor ? 'major' : 'minor'} upgrade by itself.`,
      fix: `Name ${sourceLabel} as the database, or promote the replica first.`,
    });
  }

  #leaveBehind(replica: Database, why: string): void {
    for (const { key } of withParts(this.#tree.databases, replica))
      this.#versionStep.leftBehind.push({ database: key, why });
    for (const below of lookUp(this.#tree.databases, replica.replicas)) {
      const rule = ruleFor(replica, below);
      if (rule.major === 'refused') this.#refuse(replica, below, rule.why ?? why);
      else this.#leaveBehind(below, `its source ${this.#label(replica)} is lost`);
    }
  }

  #refuse(source: Database, replica: Database, why: string): void {
    const below = lookUp(this.#tree.databases, replica.replicas).map((database) => this.#label(database));
    this.#versionStep.findings.push({
      problem: `${this.#label(source)} cannot go to ${this.#versionStep.version} while ${this.#label(replica)} replicates from it, because ${why}.`,
      fix: `Delete or promote ${formatList([this.#label(replica), ...below])} first, and recreate it afterwards.`,
    });
  }
}
