import { GREEN_NAME, OLD_BLUE_NAME } from '../../core/databases/blue-green';
import { type Database, primaryOf, refOf, type Tree } from '../../core/databases/database';
import { MAX_IDENTIFIER_LENGTH } from '../../core/databases/identifier';
import { ABANDONED_TAG, isAbandoned, isRestored, productionNameIn } from '../../core/databases/rollback-names';
import { isTrialCopy } from '../../core/databases/trial-copy';
import type { Finding } from '../../core/errors';
import { LIMITS } from '../../core/limits';
import { familyOf } from '../../core/plan/order-rules';
import { hasTags, isAllowed } from '../../core/settings';
import { formatList } from '../../core/text';
import type { Ring } from './rings';

/** A replica tree, and the ring that it is in. */
export interface Member {
  treeId: string;
  ring: Ring;
  tree: Tree;
}

/** A global database is judged together with its primary cluster, which is where its tags usually are. */
function rootsOf(tree: Tree): Database[] {
  return [...new Set([tree.named, primaryOf(tree)])];
}

function matches({ tags, patterns }: Pick<Ring, 'tags' | 'patterns'>, databases: readonly Database[]): boolean {
  if (!tags) return databases.some(({ arn }) => isAllowed(patterns, arn.toLowerCase()));
  return hasTags(Object.assign({}, ...databases.map((database) => database.tags).reverse()), tags);
}

/** A replica's source may be in a region that no ring lists. Such a replica is no root, whatever the listing shows. */
function isRoot(tree: Tree, listedRegions: ReadonlySet<string>): boolean {
  const { source, partOf } = tree.named;
  return !partOf && (!source || listedRegions.has(refOf(source).region));
}

function isLeftOut({ exclude, engines }: Ring, tree: Tree): boolean {
  const isExcluded = exclude !== undefined && exclude.length > 0 && matches({ patterns: exclude }, rootsOf(tree));
  return isExcluded || (engines !== undefined && !engines.includes(primaryOf(tree).engine));
}

/** A misspelt entry would let the ring take a tree that it was to leave alone, or miss a whole engine. */
function* unmatchedEntries(ring: Ring, listing: Listing): Generator<Finding | string> {
  const trees = selectedBy({ ...ring, exclude: undefined, engines: undefined }, listing);
  const databases = trees.flatMap((tree) => [...tree.databases.values()]);
  for (const pattern of ring.exclude ?? []) {
    const isMatch = (candidates: readonly Database[]): boolean => matches({ patterns: [pattern] }, candidates);
    if (trees.some((tree) => isMatch(rootsOf(tree)))) continue;
    const holder = selectedBy(ring, listing).find((tree) => isMatch([...tree.databases.values()]));
    if (holder)
      yield {
        problem: `Ring ${ring.name} excludes ${pattern}, which is part of the tree of ${holder.named.id} and would be changed with it.`,
        fix: `Exclude ${holder.named.id}, or remove that entry.`,
      };
    else yield `Ring ${ring.name} excludes ${pattern}, which matches none of its roots.`;
  }
  const present = new Set(databases.map(({ engine }) => engine));
  const absent = ring.engines?.filter((engine) => !present.has(engine)) ?? [];
  if (absent.length > 0 && present.size > 0)
    yield `Ring ${ring.name} has no tree with the engine ${formatList(absent)}. Its engines are ${formatList([...present])}.`;
}

export interface Listing {
  trees: readonly Tree[];
  regions: ReadonlySet<string>;
}

/** The trees that a ring's tags or patterns select, before any is passed over. */
export function selectedBy(ring: Ring, { trees, regions }: Listing): Tree[] {
  return trees.filter(
    (tree) =>
      ring.regions.includes(primaryOf(tree).region) &&
      isRoot(tree, regions) &&
      !isTrialCopy(tree.named) &&
      matches(ring, rootsOf(tree)) &&
      !isLeftOut(ring, tree),
  );
}

function whyPassedOver(ring: Ring, tree: Tree): string | undefined {
  const primary = primaryOf(tree);
  if (!familyOf(primary)) return `the engine ${primary.engine} is not supported`;
  const { id } = tree.named;
  if (ring.patterns?.includes(id)) return undefined;
  if (isAbandoned(tree.named) || isRestored(tree.named)) return 'a rollback left such databases, which serve nobody';
  if (GREEN_NAME.test(id)) return 'a blue/green deployment gives its green databases such names';
  return OLD_BLUE_NAME.test(id) ? 'a blue/green switchover leaves the old databases under such names' : undefined;
}

/** A rollback tags what it abandons at its very end. Until then a listing may lack production, which must not pass unnoticed. */
function* unfinishedRollbacks(selected: readonly Tree[], { trees }: Listing): Generator<Finding> {
  for (const { named } of selected.filter((tree) => isAbandoned(tree.named) && !tree.named.tags[ABANDONED_TAG])) {
    const name = productionNameIn(named.id);
    const isCutShort = named.id.length >= MAX_IDENTIFIER_LENGTH - 1;
    if (trees.some(({ named: { id } }) => (isCutShort ? id.startsWith(name) : id === name))) continue;
    yield {
      problem: `No database has the name ${name}, because its rollback has not finished.`,
      fix: `If none is running, finish it with "rds-rollout rollback ${name}".`,
    };
  }
}

function emptyRing(ring: Ring, { trees }: Listing): Finding {
  const roots = trees.filter((tree) => ring.regions.includes(primaryOf(tree).region)).flatMap(rootsOf);
  const seen = Object.keys(ring.tags ?? {}).map((key) => {
    const values = [...new Set(roots.flatMap(({ tags }) => (Object.hasOwn(tags, key) ? `"${tags[key]}"` : [])))];
    return values.length > 0
      ? ` The tag ${key} has the values ${formatList(values, 10)}.`
      : ` None has the tag ${key}.`;
  });
  const wanted = ring.tags ? `the tags ${JSON.stringify(ring.tags)}` : `a name like ${ring.patterns?.join(' or ')}`;
  if (ring.engines) seen.push(` It takes only ${formatList(ring.engines)}.`);
  if (ring.exclude?.length) seen.push(` It excludes ${formatList(ring.exclude)}.`);
  return {
    problem:
      `Ring ${ring.name} is empty: no supported database with ${wanted} is the root of a replica tree in ` +
      `${formatList(ring.regions)} of account ${ring.place.account}.${seen.join('')}`,
    fix: 'Correct the ring, or remove it.',
  };
}

/** What a ring seems to ask for and does not get. */
function* nearMisses(ring: Ring, listing: Listing, inSomeRing: ReadonlySet<string>): Generator<string> {
  const strays = listing.trees
    .filter((tree) => !inSomeRing.has(tree.named.arn) && !isLeftOut(ring, tree))
    .flatMap((tree) => [...tree.databases.values()].filter(({ source, partOf }) => source || partOf))
    .filter((database) => ring.regions.includes(database.region) && matches(ring, [database]));
  if (strays.length > 0)
    yield `Ring ${ring.name} goes by the root of each tree, so it leaves out these replicas and cluster members, whose root is in no ring: ${formatList(strays.map(({ id }) => id))}.`;
  const roots = selectedBy({ ...ring, exclude: undefined, engines: undefined }, listing).flatMap(rootsOf);
  const unused = ring.patterns?.filter((pattern) => !matches({ patterns: [pattern] }, roots)) ?? [];
  if (unused.length > 0 && roots.length > 0)
    yield `In ring ${ring.name}, no root of a replica tree matches ${formatList(unused)}.`;
}

/** Sorts the trees into rings, in the order of their names. */
export function chooseTrees(
  rings: readonly Ring[],
  listingOf: (ring: Ring) => Listing,
): { members: Member[]; findings: Finding[]; warnings: string[] } {
  const members = new Map<string, Member>();
  const findings: Finding[] = [];
  const warnings: string[] = [];
  for (const ring of rings) {
    const selected = selectedBy(ring, listingOf(ring)).sort((a, b) => a.named.id.localeCompare(b.named.id, 'en'));
    const reasons = selected.map((tree) => whyPassedOver(ring, tree));
    for (const reason of new Set(reasons.filter(Boolean))) {
      const names = selected.filter((_, index) => reasons[index] === reason).map(({ named }) => named.id);
      warnings.push(`Ring ${ring.name} passes over ${formatList(names)}, because ${reason}.`);
    }
    for (const entry of ring.exclude || ring.engines ? unmatchedEntries(ring, listingOf(ring)) : []) {
      if (typeof entry === 'string') warnings.push(entry);
      else findings.push(entry);
    }
    const kept = selected.filter((_, index) => !reasons[index]);
    findings.push(...unfinishedRollbacks(selected, listingOf(ring)));
    if (kept.length === 0) findings.push(emptyRing(ring, listingOf(ring)));
    for (const tree of kept) {
      const treeId = `${ring.place.account}/${tree.named.key}`;
      const earlier = members.get(treeId)?.ring.name;
      const problem = `${tree.named.id} is in two rings, ${earlier} and ${ring.name}.`;
      if (earlier) findings.push({ problem, fix: 'Narrow one of them, as with exclude.' });
      else members.set(treeId, { treeId, ring, tree });
    }
  }
  const inSomeRing = new Set(rings.flatMap((ring) => selectedBy(ring, listingOf(ring))).map(({ named }) => named.arn));
  warnings.push(...rings.flatMap((ring) => [...nearMisses(ring, listingOf(ring), inSomeRing)]));
  if (members.size > LIMITS.fleetTrees) {
    findings.push({
      problem: `The rings hold ${members.size} replica trees, and the limit is ${LIMITS.fleetTrees}.`,
      fix: 'Split them over several requests, for example by engine or by account.',
    });
  }
  return { members: [...members.values()], findings, warnings };
}
