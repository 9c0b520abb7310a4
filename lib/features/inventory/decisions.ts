import type { Catalog } from '../../core/databases/catalog';
import { type Database, type Databases, lookUp, withParts } from '../../core/databases/database';
import type { PendingAction } from '../../core/databases/pending-maintenance';
import { replicaTrees } from '../../core/databases/replica-trees';
import { dateOf, daysUntil, type SupportDates, supportOf } from '../../core/databases/support';
import { isSameMajor } from '../../core/databases/versions';
import { newestChoices } from '../../core/plan/version-target';
import { monthlyCostOf, type Prices, priceFactorAt, toCents } from './cost';
import { type PendingFields, pendingFields } from './pending';
import { hasWantedTags, type TagOptions, tagValue } from './tags';

/** What was read of one account. */
export interface AccountFacts {
  account: string;
  databases: Databases;
  /** By region and then by engine. */
  catalogs: ReadonlyMap<string, ReadonlyMap<string, Catalog>>;
  /** By region. */
  supportDates: ReadonlyMap<string, readonly SupportDates[]>;
  /** By region, for those in which they could be read. */
  pendingActions: ReadonlyMap<string, readonly PendingAction[]>;
}

/** A region, or a part of what was asked of it, that could not be read. */
export interface Unreadable {
  /** The account, or the role through which it was tried. */
  account: string;
  region: string;
  reason: string;
}

/** An instance outside a cluster, or a cluster. Null means that it is not known. */
export interface InventoryRow extends PendingFields {
  id: string;
  account: string;
  region: string;
  kind: Database['kind'];
  /** The root of its replica tree, as far as the regions that were read show it. */
  tree: string;
  /** Levels below that root. */
  depth: number;
  engine: string;
  engineVersion: string;
  tags: Record<string, string>;
  /** Its own version, when that is the newest. */
  latestMinor: string | null;
  /** The newest version of a later major that it can reach, in any number of upgrades. */
  latestMajor: string | null;
  support: 'standard' | 'extended' | 'ended' | 'unknown';
  standardSupportEnds: string | null;
  /** Negative once it has ended. */
  daysOfStandardSupport: number | null;
  extendedSupportEnds: string | null;
  isExtendedSupportDisabled: boolean;
  /** At today's rate. For Aurora Serverless v2, at its minimum capacity. */
  extendedSupportMonthlyUsd: number | null;
  extendedSupportMaxMonthlyUsd: number | null;
  /** What it will pay once standard support ends. 0 if that has ended already. */
  laterMonthlyUsd: number | null;
  laterMaxMonthlyUsd: number | null;
}

const COST_FIELDS = [
  'extendedSupportMonthlyUsd',
  'extendedSupportMaxMonthlyUsd',
  'laterMonthlyUsd',
  'laterMaxMonthlyUsd',
] as const;

export type Total = Record<
  (typeof COST_FIELDS)[number] | 'databases' | 'behindOnMinor' | 'pastStandardSupport',
  number
>;

export interface Inventory {
  today: string;
  prices: Prices;
  databases: InventoryRow[];
  total: Total;
  /** With `groupBy`. A null value stands for the databases without that tag. */
  groups?: ({ tag: string; value: string | null } & Total)[];
  unreadable: Unreadable[];
}

type SupportFields = Omit<
  InventoryRow,
  keyof Database | keyof PendingFields | 'account' | 'tree' | 'depth' | 'engineVersion' | `latest${string}`
>;

function supportFields(
  database: Database,
  members: readonly Database[],
  dates: SupportDates | undefined,
  prices: Prices,
  now: number,
): SupportFields {
  const { standardEnds, extended } = dates ?? {};
  const days = standardEnds === undefined ? null : daysUntil(standardEnds, now);
  const isPast = days !== null && days < 0;
  const isExtended = extended !== undefined && now <= extended.ends && !database.isExtendedSupportDisabled;
  const today = monthlyCostOf(database, members, prices, dates ? priceFactorAt(dates, now) : 0);
  const later = monthlyCostOf(database, members, prices, extended && now < extended.starts ? 1 : 0);
  return {
    support: days === null ? 'unknown' : isPast ? (isExtended ? 'extended' : 'ended') : 'standard',
    standardSupportEnds: standardEnds === undefined ? null : dateOf(standardEnds),
    daysOfStandardSupport: days,
    extendedSupportEnds: extended ? dateOf(extended.ends) : null,
    extendedSupportMonthlyUsd: today?.min ?? null,
    extendedSupportMaxMonthlyUsd: today?.max ?? null,
    laterMonthlyUsd: later?.min ?? null,
    laterMaxMonthlyUsd: later?.max ?? null,
  };
}

function latestVersions(
  database: Database,
  catalog: Catalog | undefined,
): Pick<InventoryRow, 'latestMinor' | 'latestMajor'> {
  const { engine, region, version } = database;
  if (!catalog?.offer(region, version)) return { latestMinor: null, latestMajor: null };
  const choices = newestChoices(catalog, database);
  return {
    latestMinor: choices.find((choice) => isSameMajor(engine, choice, version)) ?? version,
    latestMajor: choices.find((choice) => !isSameMajor(engine, choice, version)) ?? null,
  };
}

/** The rows of each replica tree, each source before its replicas. */
function treesOf(facts: AccountFacts, prices: Prices, now: number): InventoryRow[][] {
  return replicaTrees(facts.databases).map(({ named, databases }) => {
    const depths = new Map<string | undefined, number>();
    const listed = [...databases.values()].filter(
      ({ kind, partOf }) => kind === 'cluster' || (kind === 'instance' && !partOf),
    );
    return listed.map((database) => {
      const { id, key, region, kind, engine, version, source, parts } = database;
      const depth = depths.size === 0 ? 0 : (depths.get(source) ?? 0) + 1;
      depths.set(key, depth);
      const dates = supportOf(facts.supportDates.get(region) ?? [], engine, version);
      return {
        ...{ id, account: facts.account, region, kind, tree: named.id, depth, engine, engineVersion: version },
        tags: { ...database.tags },
        ...latestVersions(database, facts.catalogs.get(region)?.get(engine)),
        isExtendedSupportDisabled: database.isExtendedSupportDisabled ?? false,
        ...supportFields(database, lookUp(databases, parts), dates, prices, now),
        ...pendingFields(withParts(databases, database), databases, facts.pendingActions.get(region), now),
      };
    });
  });
}

export const isBehindOnMinor = ({ latestMinor, engineVersion }: InventoryRow): boolean =>
  latestMinor !== null && latestMinor !== engineVersion;

const sumOf = (rows: readonly InventoryRow[], field: (typeof COST_FIELDS)[number]): number =>
  toCents(rows.reduce((sum, row) => sum + (row[field] ?? 0), 0));

/** Least standard support left first; then the most costly; then those that lack a minor. */
function byUrgency(a: InventoryRow[], b: InventoryRow[]): number {
  const days = (rows: InventoryRow[]): number =>
    Math.min(...rows.map((row) => row.daysOfStandardSupport ?? Number.MAX_SAFE_INTEGER));
  const cost = (rows: InventoryRow[]): number =>
    sumOf(rows, 'extendedSupportMonthlyUsd') + sumOf(rows, 'laterMonthlyUsd');
  const name = ([root]: InventoryRow[]): string => `${root?.id} ${root?.region} ${root?.account}`;
  return (
    days(a) - days(b) ||
    cost(b) - cost(a) ||
    Number(b.some(isBehindOnMinor)) - Number(a.some(isBehindOnMinor)) ||
    name(a).localeCompare(name(b), 'en')
  );
}

const totalOf = (rows: readonly InventoryRow[]): Total => ({
  databases: rows.length,
  behindOnMinor: rows.filter(isBehindOnMinor).length,
  pastStandardSupport: endingWithin(rows, 0).length,
  ...(Object.fromEntries(COST_FIELDS.map((field) => [field, sumOf(rows, field)])) as Record<
    (typeof COST_FIELDS)[number],
    number
  >),
});

function groupsOf(rows: readonly { row: InventoryRow; root?: InventoryRow }[], tag: string): Inventory['groups'] {
  const values = rows.map(({ row, root }) => tagValue(row, root, tag));
  const inOrder = [...new Set(values)].sort((a, b) => (a === null ? 1 : b === null ? -1 : a.localeCompare(b, 'en')));
  return inOrder.map((value) => ({
    tag,
    value,
    ...totalOf(rows.filter((_, index) => values[index] === value).map(({ row }) => row)),
  }));
}

export function inventoryOf(
  { accounts, unreadable }: { accounts: readonly AccountFacts[]; unreadable: Unreadable[] },
  prices: Prices,
  now: number,
  options: TagOptions = {},
): Inventory {
  const rows = accounts
    .flatMap((facts) => treesOf(facts, prices, now))
    .sort(byUrgency)
    .flatMap((tree) => tree.map((row) => ({ row, root: tree[0] })))
    .filter(({ row, root }) => hasWantedTags(row, root, options));
  const databases = rows.map(({ row }) => row);
  const groups = options.groupBy === undefined ? undefined : groupsOf(rows, options.groupBy);
  return { today: dateOf(now), prices, databases, total: totalOf(databases), groups, unreadable };
}

/** The rows that will be past standard support in that many days. */
export const endingWithin = (rows: readonly InventoryRow[], days: number): InventoryRow[] =>
  rows.filter(({ daysOfStandardSupport: left }) => left !== null && left < days);
