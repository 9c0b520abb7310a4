// Which database takes each production name, and where it comes from.
import { GREEN_NAME } from '../../core/databases/blue-green';
import { type Database, isAutoScaled, lookUp, type Tree } from '../../core/databases/database';
import { originOfWritableGroup, restoredName, writableGroupName } from '../../core/databases/rollback-names';
import type { Snapshot } from '../../core/databases/snapshot';
import { isReplicationEnded } from '../../core/databases/statuses';
import { isBelow, isSameMajor, isSameVersion, usualFamily } from '../../core/databases/versions';
import type { BlueGreenRecord, Journal } from '../../core/journal';
import type { BeforeUpgrade, NameMove, RollbackPlan, VersionSettings } from '../../core/rollback';
import { findSent } from '../../core/sent-changes';
import { HOUR, SECOND } from '../../core/time';
import type { Sides } from './sides';

export type Upgrades = NonNullable<Journal['beforeUpgrade']>;

/** The latest upgrade in place of this very database, unless it came back on the version that it had. */
export function upgradeInPlaceOf(root: Database, upgrades: Upgrades = {}): BeforeUpgrade | undefined {
  const before = upgrades[root.key];
  return before?.resourceId === root.resourceId && isBelow(before.version, root.version) ? before : undefined;
}

/** The switchover that gave this very database its name. */
export function switchoverTo(root: Database, { blueGreen }: Journal): BlueGreenRecord | undefined {
  if (!blueGreen) return undefined;
  const [{ key, blueResourceId, greenResourceId }] = blueGreen.plan.members;
  if (key !== root.key || blueResourceId === root.resourceId) return undefined;
  // An execution that adopted a switchover which had ended never saw green under its first name.
  const isGreen = greenResourceId ? greenResourceId === root.resourceId : blueGreen.verified || blueGreen.wasPartial;
  return isGreen ? blueGreen : undefined;
}

/** The tree's replicas or members, each source before its replicas, and the writer first so that it is made first. */
function belowRoot({ named, databases }: Tree): Database[] {
  const all = new Set([...lookUp(databases, [named.writer]), ...databases.values()]);
  return [...all].filter(
    (database) => database !== named && (!isAutoScaled(database) || database.key === named.writer),
  );
}

const parentOf = ({ partOf, source }: Database): string | undefined => partOf ?? source;

function settingsOf({ parameterGroup, optionGroup, instanceClass }: VersionSettings): VersionSettings {
  return { parameterGroup, optionGroup, instanceClass };
}

/** The backups expire from their far end, so a time that is about to leave them is not relied on. */
const RETENTION_MARGIN_MS = HOUR;

export function isInBackups(root: Database, { at, isTimeRefused }: BeforeUpgrade, now: number): boolean {
  const keptMs = (root.configuration?.backupRetentionDays ?? 1) * 24 * HOUR;
  return root.hasBackups && !isTimeRefused && now - at < keptMs - RETENTION_MARGIN_MS;
}

export const isAuroraMinor = ({ engine, version }: Database, before: BeforeUpgrade): boolean =>
  engine.startsWith('aurora') && isSameMajor(engine, before.version, version);

/** The snapshot that the rollout took, if it can still be restored. */
export function usableSnapshot(before: BeforeUpgrade, snapshots: readonly Snapshot[]): Snapshot | undefined {
  return snapshots.find(
    ({ id, status, version }) =>
      id === before.snapshot && status === 'available' && isSameVersion(version, before.version),
  );
}

/** Undefined if neither the backups nor a snapshot lead back. */
export function planRestore(
  tree: Tree,
  before: BeforeUpgrade,
  upgrades: Upgrades,
  snapshot: Snapshot | undefined,
  now: number,
): RollbackPlan | undefined {
  const root = tree.named;
  const time = Math.floor(before.at / SECOND) * SECOND;
  // Only the restore of a snapshot can ask Aurora for an earlier minor.
  const usesTime = isInBackups(root, before, now) && !(snapshot && isAuroraMinor(root, before));
  const source = usesTime
    ? ({ is: 'point-in-time', time } as const)
    : snapshot && ({ is: 'snapshot', snapshot: snapshot.id } as const);
  if (!source) return undefined;

  const origin = [root.resourceId, source];
  const settingsFor = (database: Database): VersionSettings => {
    const own = upgrades[database.key];
    const suits = (version: string): boolean => isSameMajor(root.engine, version, before.version);
    if (own?.resourceId === database.resourceId && suits(own.version)) return settingsOf(own);
    return suits(database.version) ? { parameterGroup: database.groups.parameter?.name } : {};
  };
  const moveOf = (database: Database, settings: VersionSettings, parent?: string): NameMove => ({
    key: database.key,
    leaving: database.resourceId,
    make: { ...settings, name: restoredName(database.id, origin), parent },
  });
  return {
    engine: root.engine,
    from: root.version,
    to: before.version,
    source,
    losesWritesSince: usesTime ? time : snapshot?.createdAt,
    moves: [
      moveOf(root, settingsOf(before)),
      ...belowRoot(tree).map((database) => moveOf(database, settingsFor(database), parentOf(database))),
    ],
  };
}

/** @param oldSide What is left of old blue, with its primary or cluster `blue`. */
export function planReturnToBlue(
  tree: Tree,
  { plan, switchover }: BlueGreenRecord,
  blue: Database,
  oldSide: Sides,
  journal: Journal,
): RollbackPlan {
  const root = tree.named;
  const blueGroup = plan.members[0].blueParameterGroup ?? blue.groups.parameter?.name;
  const needsGroup = blue.kind === 'instance';
  const group = blueGroup ?? `default.${usualFamily(blue.engine, blue.version)}`;

  /** A twin that no longer follows old blue would serve stale data under a production name. */
  const followsBlue = (twin: Database | undefined): twin is Database =>
    twin !== undefined && (twin === blue || (!isReplicationEnded(twin) && followsBlue(oldSide.named(parentOf(twin)))));
  const twinOf = (key: string): Database | undefined => {
    const twin = oldSide.withId(plan.members.find((member) => member.key === key)?.blueResourceId);
    return followsBlue(twin) ? twin : undefined;
  };

  const replaced = belowRoot(tree).map((database): NameMove => {
    const { key, id, resourceId: leaving } = database;
    const twin = twinOf(key);
    // After a partial switchover a green replica may still have the name that RDS gave it, which no client uses.
    if (twin || GREEN_NAME.test(id)) return { key, leaving, returning: twin?.resourceId };
    // A new replica begins with its source's group, and must not keep the one that makes old blue writable.
    const parameterGroup =
      plan.members.find((member) => member.key === key)?.blueParameterGroup ??
      (needsGroup ? (originOfWritableGroup(group)?.name ?? group) : undefined);
    const name = restoredName(id, [root.resourceId, blue.resourceId]);
    return { key, leaving, make: { name, parent: parentOf(database), parameterGroup } };
  });
  // These names are free, or never left old blue. One that an unrelated database has taken since is left to it.
  const unreplaced = plan.members.flatMap(({ key }): NameMove[] => {
    const [twin, holder] = [twinOf(key), oldSide.named(key)];
    return twin && !tree.databases.has(key) && (!holder || holder === twin)
      ? [{ key, returning: twin.resourceId }]
      : [];
  });
  return {
    engine: root.engine,
    from: root.version,
    to: blue.version,
    source: {
      is: 'old-blue',
      deployment: plan.name,
      writableGroup: needsGroup ? writableGroupName(group, root.resourceId) : undefined,
    },
    losesWritesSince:
      switchover?.at ?? findSent(journal, { kind: 'switchover', target: plan.name })?.at ?? journal.lastUpgradeEndedAt,
    moves: [{ key: root.key, leaving: root.resourceId, returning: blue.resourceId }, ...replaced, ...unreplaced],
  };
}

/** The plan with the resource ids of the databases that have been made for it so far. */
export function withMadeDatabases(plan: RollbackPlan, sides: Sides): RollbackPlan {
  const filled = (move: NameMove): NameMove => ({ ...move, returning: sides.returningIn(move)?.resourceId });
  const [root, ...others] = plan.moves;
  const whereMade = (move: NameMove): NameMove => (move.make ? filled(move) : move);
  return { ...plan, moves: [whereMade(root), ...others.map(whereMade)] };
}
