import type { Database } from '../../core/databases/database';
import { isSameMajor } from '../../core/databases/versions';
import type { DatabaseResult } from '../../core/result';
import { duration, SECOND } from '../../core/time';
import type { Estimate, Timing } from '../../core/timing';

/** What a plan would do to the database that takes the writes. */
export interface PlannedChange {
  primary: Pick<Database, 'id' | 'kind' | 'engine' | 'version'>;
  /** The versions that it passes through, ending on the target. */
  path: readonly string[];
}

/** Undefined unless this execution saw the whole upgrade, since an adopted one may have ended long before it looked. */
export function timingOf(
  row: DatabaseResult | undefined,
  engine: string,
  source: Pick<Timing, 'of' | 'execution'>,
): Timing | undefined {
  if (row?.status !== 'upgraded' || !row.startedAt || !row.finishedAt || row.isAdopted) return undefined;
  const { from, to, startedAt, finishedAt: at } = row;
  const seconds = Math.round((Date.parse(at) - Date.parse(startedAt)) / SECOND);
  return { ...source, at, from, to, isMajor: !isSameMajor(engine, from, to), seconds };
}

/** A minor's time says little about a major's, and the reverse, so only one of the same kind is the basis. */
export function estimateOf({ primary, path }: PlannedChange, timings: readonly Timing[]): Estimate {
  const to = path.at(-1) ?? primary.version;
  const isMajor = !isSameMajor(primary.engine, primary.version, to);
  const latestFirst = timings.toSorted((a, b) => b.at.localeCompare(a.at));
  const timing = latestFirst.find((found) => found.isMajor === isMajor);
  if (!timing) return typicalEstimate({ primary, path }, isMajor, latestFirst[0]);

  const isSamePath = timing.from === primary.version && timing.to === to;
  const sentences = [
    `In place, ${primary.id} is down for up to about ${duration(timing.seconds * SECOND)}, which is how long ${describe(timing)} took.`,
    'That is rough: it is the time from the call until RDS was done, and the database serves for some of it.',
    timing.of === 'trial' ? 'A copy has no load and no replicas, and its storage starts cold.' : '',
    isSamePath ? 'The data may have grown since.' : 'The versions differ, and the data may have grown since.',
  ];
  return { basis: timing.of, timing, text: sentences.filter(Boolean).join(' ') };
}

const describe = ({ of, at, from, to }: Timing): string => `the ${of} of ${at.slice(0, 10)} (${from} to ${to})`;

function typicalEstimate({ primary, path }: PlannedChange, isMajor: boolean, other: Timing | undefined): Estimate {
  const kind = isMajor ? 'major' : 'minor';
  const isMultiAzCluster = primary.kind === 'cluster' && !primary.engine.startsWith('aurora');
  const minorRange = isMultiAzCluster ? 'under a minute' : '5 to 15 minutes';
  const range = isMajor ? '10 to 45 minutes, and hours at worst' : minorRange;
  const sentences = [
    `In place, a ${kind} upgrade typically takes a database down for ${range}.`,
    path.length > 1 ? `This plan has ${path.length} upgrades in a row.` : '',
    `That is a typical range, since no ${kind} upgrade of ${primary.id} has been timed; a trial would time it.`,
    other ? `For comparison, ${describe(other)} took ${duration(other.seconds * SECOND)}.` : '',
  ];
  return { basis: 'typical', text: sentences.filter(Boolean).join(' ') };
}
