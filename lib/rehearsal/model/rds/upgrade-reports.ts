import type { World } from '../world';
import { Cluster, type Database, Global, Instance } from './database';

const INSTANCE_EVENTS = {
  precheck: ['The pre-check started for the DB engine version upgrade.'],
  started: [
    'The pre-check finished for the DB engine version upgrade.',
    'The downtime started for the DB instance.',
    'The engine version upgrade started.',
  ],
  finished: ['The engine version upgrade finished.'],
  majorFinished: ['The engine version upgrade finished.'],
};

const CLUSTER_EVENTS: typeof INSTANCE_EVENTS = {
  precheck: ['The pre-check started for the database cluster engine version upgrade.'],
  started: ['Database cluster engine version upgrade started.'],
  finished: ['Database cluster engine version has been upgraded.'],
  majorFinished: ['Database cluster engine major version has been upgraded.'],
};

const PRECHECK_FAILED = 'The database is in a state that cannot be upgraded: a precheck failed.';

export function announce(world: World, parts: Database[], stage: keyof typeof INSTANCE_EVENTS): void {
  if (world.follows('upgrade-sends-no-events')) return;
  for (const part of parts) {
    if (part instanceof Cluster) for (const message of CLUSTER_EVENTS[stage]) part.emit(message);
    if (part instanceof Instance && !part.cluster) for (const message of INSTANCE_EVENTS[stage]) part.emit(message);
  }
}

/** What a failed upgrade leaves behind: perhaps an event, and after a major a log file on the writer. */
export function reportRevert(world: World, database: Database, isMajor: boolean): void {
  const usual = world.follows('failed-precheck-shows-no-status') ? PRECHECK_FAILED : undefined;
  const { message = usual, upgradeLog } = database.behaviour;
  const reporter = database instanceof Global ? database.primary : database;
  const isNotice = reporter instanceof Instance && message?.includes('cannot be upgraded');
  if (message && !world.follows('upgrade-sends-no-events'))
    reporter?.emit(message, isNotice ? 'notification' : 'maintenance');
  const writer = reporter instanceof Cluster ? (reporter.writer ?? reporter.members[0]) : reporter;
  if (!isMajor || !(writer instanceof Instance)) return;
  const lines = upgradeLog ?? [message ?? 'The upgrade was cancelled because a precheck failed.'];
  writer.logFiles.set(logNameOf(writer.engine, world.now), { writtenAt: world.now, lines });
}

function logNameOf(engine: string, now: number): string {
  if (engine.includes('postgres')) return `error/pg_upgrade_precheck.log.${now}`;
  if (engine === 'aurora-mysql') return 'upgrade-prechecks.log';
  return engine === 'mysql' || engine === 'mariadb' ? 'PrePatchCompatibility.log' : 'upgradeFailure.log';
}
