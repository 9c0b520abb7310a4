import { nextOutcome } from '../estate/simulate';
import type { Activity } from '../world';
import { Cluster, type Database, Global, Instance } from './database';
import { type Change, groupsOfReplica, moveGroups } from './group-moves';
import { applyQueued } from './queued';
import type { Rds } from './rds';
import { isTransient } from './setup';
import { snapshotBeforeMajor } from './snapshots';
import { announce, reportRevert } from './upgrade-reports';
import { compareVersions, isAurora } from './versions';

export interface Plan extends Change {
  /** Replicas that RDS upgrades in the same operation. */
  withSource: Instance[];
  /** Replicas that cannot follow, and stop replicating. */
  leftBehind: Database[];
}

const PRECHECK_DELAY_SECONDS = 24;

/** The course of an accepted upgrade, with the replicas that RDS upgrades along with it. */
export function startUpgrade(rds: Rds, database: Database, plan: Plan): void {
  const { world } = rds;
  const { startLagSeconds, upgradeSeconds } = database.behaviour;
  const upgrade = new Upgrade(rds, database, plan);
  const withSource = plan.withSource.filter((replica) => !replica.upgradingTo);
  const upgradeReplicas = replicaUpgrader(rds, database, plan, withSource);
  const work = (then: () => void): void => {
    upgrade.goDown();
    if (upgrade.outcome !== 'hangs') world.after(upgradeSeconds, then);
  };
  const release = (): void => {
    for (const replica of withSource) replica.upgradingTo = undefined;
  };
  const finish = (): void => {
    upgrade.finish();
    if (upgrade.outcome === 'reverts') return;
    // A replica that was in an upgrade of its own has missed this one.
    const missed = plan.withSource.filter((replica) => !withSource.includes(replica));
    for (const replica of [...plan.leftBehind, ...missed]) replica.terminateReplication();
  };

  database.acceptedVersion = plan.to;
  for (const replica of withSource) replica.upgradingTo = plan.to;
  const precheckSeconds = plan.isMajor ? Math.min(PRECHECK_DELAY_SECONDS, startLagSeconds) : startLagSeconds;
  world.after(precheckSeconds, () => announce(world, upgrade.parts, 'precheck'));
  world.after(startLagSeconds, () => {
    database.acceptedVersion = undefined;
    if (upgrade.outcome === 'reverts' && world.follows('failed-precheck-shows-no-status')) {
      upgrade.finish();
      return release();
    }
    upgrade.showUpgrading();
    if (database.engine.startsWith('sqlserver')) return upgradeReplicas(() => work(finish));
    work(() => {
      if (upgrade.outcome === 'reverts') {
        finish();
        release();
      } else if (database.engine === 'postgres') upgradeReplicas(finish);
      else {
        finish();
        upgradeReplicas(() => {});
      }
    });
  });
}

/** Gives a function that upgrades the replicas side by side, and calls back once the last has ended. */
function replicaUpgrader(rds: Rds, source: Database, plan: Plan, replicas: Instance[]): (then: () => void) => void {
  // Worked out now, while the source still has its old groups.
  const changes = replicas.map((replica) => ({
    replica,
    change: { ...plan, groups: source instanceof Instance ? groupsOfReplica(rds, replica, source, plan) : {} },
  }));
  return (then) => {
    let running = 0;
    for (const { replica, change } of changes) {
      replica.upgradingTo = undefined;
      if (!replica.isIdle && !isTransient(replica.status)) {
        replica.terminateReplication();
        continue;
      }
      const upgrade = new Upgrade(rds, replica, change, true);
      upgrade.showUpgrading();
      upgrade.goDown();
      running += 1;
      if (upgrade.outcome === 'hangs') continue;
      rds.world.after(replica.behaviour.upgradeSeconds, () => {
        upgrade.finish();
        running -= 1;
        if (running === 0) then();
      });
    }
    if (running === 0) then();
  };
}

/** The steps of one database's upgrade, with its members. */
class Upgrade {
  readonly parts: Database[];
  readonly outcome: string;
  /** The database whose `simulate` entry decides the outcome: in a global database, any of its clusters can. */
  readonly #decider: Database;
  readonly #activities: Activity[];

  constructor(
    private readonly rds: Rds,
    private readonly database: Database,
    private readonly change: Change,
    private readonly isWithSource = false,
  ) {
    const { to } = change;
    this.parts = database.parts.filter((part) => compareVersions(part.version, to) !== 0 || part === database);
    const wholes = this.parts.filter((part) => part === database || part instanceof Cluster);
    const endings = wholes.map((whole) => ({ whole, outcome: nextOutcome(whole.behaviour) }));
    const failing = endings.find(({ outcome }) => outcome !== 'succeeds');
    this.#decider = failing?.whole ?? database;
    this.outcome = failing?.outcome ?? 'succeeds';
    this.#activities = wholes
      .filter((whole) => !(whole instanceof Global))
      .map((whole) => rds.world.begin('upgrade', whole, `${whole.version} -> ${to}`));
    for (const part of this.parts) part.upgradingTo = to;
    for (const whole of wholes) whole.setPendingVersion(database.behaviour.showsPending ? to : undefined);
  }

  showUpgrading(): void {
    for (const part of this.parts) part.setStatus('upgrading');
    if (!this.isWithSource) applyQueued(this.database);
  }

  goDown(): void {
    const { world } = this.rds;
    for (const cluster of this.parts.filter((part) => part instanceof Cluster)) {
      if (this.change.isMajor && isAurora(cluster.engine) && cluster.status !== 'deleting')
        snapshotBeforeMajor(this.rds, cluster, this.change.to);
    }
    for (const part of this.parts) part.outages.push({ from: world.now });
    for (const activity of this.#activities) activity.downAt = world.elapsedSeconds;
    announce(world, this.parts, 'started');
  }

  finish(): void {
    const { database, change, outcome, isWithSource } = this;
    const { world } = this.rds;
    const staysPending = outcome === 'reverts' && !isWithSource && world.follows('failed-upgrade-stays-pending');
    for (const part of this.parts) {
      part.setStatus('available');
      if (!staysPending) part.setPendingVersion(undefined);
      part.upgradingTo = undefined;
      const outage = part.outages.at(-1);
      if (outage) outage.to ??= world.now;
    }
    const isLeftBehind = outcome === 'reverts' || (isWithSource && outcome === 'breaks-replication');
    if (!isLeftBehind) this.#moveToNewVersion();
    if (outcome === 'reverts') reportRevert(world, this.#decider, change.isMajor);
    if (outcome === 'breaks-replication') this.#breakReplication();
    // Physical replication cannot span majors.
    else if (isLeftBehind && isWithSource && database.engine === 'postgres') database.terminateReplication();
    const said = { reverts: 'reverted', 'breaks-replication': 'broke-replication' }[outcome] ?? 'succeeded';
    for (const activity of this.#activities) world.end(activity, said);
  }

  #moveToNewVersion(): void {
    const { database, change } = this;
    const rebootsItself = this.isWithSource || database.engine.startsWith('sqlserver');
    for (const part of this.parts) {
      moveGroups(this.rds, part, change, database.behaviour.groupEndsPendingReboot && !rebootsItself);
      part.data.EngineVersion = change.to;
      const { statusAfterUpgrade, busySeconds } = part.behaviour;
      if (statusAfterUpgrade) part.occupy(statusAfterUpgrade, busySeconds, () => {});
    }
    announce(this.rds.world, this.parts, change.isMajor ? 'majorFinished' : 'finished');
    if (!(database instanceof Cluster)) return;
    if (database.global?.primary === database) database.global.data.EngineVersion = change.to;
    if (!isAurora(database.engine) && !change.isMajor) moveWriter(database);
  }

  /** A database with no source of its own breaks the replication of its replicas. */
  #breakReplication(): void {
    const decider = this.#decider instanceof Global ? this.#decider.primary : this.#decider;
    if (!decider) return;
    if (decider.behaviour.message) decider.emit(decider.behaviour.message, 'read replica');
    for (const replica of decider.source || decider.sourceId ? [decider] : decider.liveReplicas) {
      replica.terminateReplication();
    }
  }
}

/** A Multi-AZ cluster's minor upgrade fails over to a reader. */
function moveWriter({ data: { DBClusterMembers = [] } }: Cluster): void {
  const reader = DBClusterMembers.find((member) => !member.IsClusterWriter);
  if (reader) for (const member of DBClusterMembers) member.IsClusterWriter = member === reader;
}
