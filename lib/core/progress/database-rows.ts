import { type Database, type DatabaseKey, type Databases, keyOf, lookUp, type Tree } from '../databases/database';
import { isBelow } from '../databases/versions';
import { type UpgradePath, upgradedOn } from '../plan/upgrade-path';
import type { DatabaseResult } from '../result';
import { iso } from '../time';

type Rows = readonly DatabaseResult[];

/** One row for each database, in the order of a drawn tree, keeping what `known` says of its past. */
export function listDatabases(tree: Tree, upgradePath: UpgradePath | undefined, known: Rows): DatabaseResult[] {
  const past = new Map(known.map((row) => [keyOf(row), row]));
  const planned = upgradePath ? upgradedOn(upgradePath) : new Set();
  const rows = new Map<DatabaseKey, DatabaseResult>();
  const visit = ({ key, id, region, kind, version, parts, writer, replicas }: Database, depth: number): void => {
    if (rows.has(key)) return;
    const { from = version, startedAt, finishedAt, isAdopted, wasRebooted } = past.get(key) ?? {};
    const settled = startedAt && isBelow(from, version) ? 'upgraded' : 'unchanged';
    const status = upgradePath?.leftBehind.has(key) ? 'given-up' : planned.has(key) ? 'waiting' : settled;
    rows.set(key, {
      id,
      region,
      kind,
      depth,
      status,
      from,
      to: version,
      startedAt,
      finishedAt,
      isAdopted,
      wasRebooted,
    });
    for (const below of lookUp(tree.databases, [writer, ...parts, ...replicas])) visit(below, depth + 1);
  };
  visit(tree.named, 0);
  return withVersions([...rows.values()], tree.databases);
}

export function withVersions(rows: Rows, databases: Databases): DatabaseResult[] {
  const hasUpgraded = rows.some(({ startedAt }) => startedAt);
  return rows.map((row) => {
    const to = databases.get(keyOf(row))?.version ?? row.to;
    // A global cluster follows its clusters without a call of its own.
    const hasFollowed = hasUpgraded && row.kind === 'global' && row.status === 'unchanged' && isBelow(row.from, to);
    return { ...row, to, status: hasFollowed ? 'upgraded' : row.status };
  });
}

/** A database that came back on its first version has taken writes since, so its way back begins at the new attempt. */
const isTriedAgain = ({ status, from, to }: DatabaseResult): boolean => status !== 'upgrading' && from === to;

/** @param isAdopted An earlier execution sent the call. */
export function withUpgradeStarted(
  rows: Rows,
  keys: readonly DatabaseKey[],
  at: number,
  isAdopted = false,
): DatabaseResult[] {
  return rows.map((row) =>
    keys.includes(keyOf(row))
      ? {
          ...row,
          status: 'upgrading',
          startedAt: isTriedAgain(row) ? iso(at) : (row.startedAt ?? iso(at)),
          finishedAt: undefined,
          isAdopted: isAdopted ? (row.isAdopted ?? (row.startedAt ? undefined : true)) : undefined,
        }
      : row,
  );
}

/** An upgrade that this execution never saw under way is not recorded as its own. */
export function withUpgradeEnded(
  rows: Rows,
  keys: readonly DatabaseKey[],
  status: 'upgraded' | 'failed',
  at: number,
): DatabaseResult[] {
  return rows.map((row) =>
    keys.includes(keyOf(row)) && row.status === 'upgrading' ? { ...row, status, finishedAt: iso(at) } : row,
  );
}

/** Where AWS does not say what becomes of a replica, the plan gives it up. RDS may upgrade it with its source after all. */
export function withReplicasThatFollowed(rows: Rows, databases: Databases, version: string): DatabaseResult[] {
  return rows.map((row) => {
    const replica = row.status === 'given-up' ? databases.get(keyOf(row)) : undefined;
    if (replica?.replication?.status !== 'replicating' || !isBelow(row.from, version)) return row;
    const hasFollowed = replica.status === 'upgrading' || !isBelow(replica.version, version);
    const { startedAt, finishedAt, isAdopted } = rows.find((other) => keyOf(other) === replica.source) ?? {};
    return hasFollowed && startedAt ? { ...row, status: 'upgraded', startedAt, finishedAt, isAdopted } : row;
  });
}

/** A reboot that follows an upgrade of this execution is part of that upgrade, and is not recorded. */
export const withReboot = (rows: Rows, key: DatabaseKey): DatabaseResult[] =>
  rows.map((row) => (keyOf(row) === key && !row.startedAt ? { ...row, wasRebooted: true } : row));

/** The databases that a rollout answers for: all but those that it leaves behind. */
export const keptKeys = (rows: Rows): DatabaseKey[] => rows.filter(({ status }) => status !== 'given-up').map(keyOf);

export const hasBegunUpgrading = (rows: Rows): boolean => rows.some(({ startedAt }) => startedAt);

/** Databases that reached a later version since the execution first saw them, by someone else's doing. */
export const upgradedByOthers = (rows: Rows): DatabaseResult[] =>
  rows.filter(({ startedAt, status, from, to }) => !startedAt && status !== 'upgraded' && isBelow(from, to));
