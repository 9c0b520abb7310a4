import { parseArn } from '../../core/arn';
import type { Place } from '../../core/request/place';
import type { Discovered, Requested } from '../../workflow/state';
import type { Bake } from './records';
import { type Ring, ringsOf } from './rings';

/** What passes between the polls of the ring that is being rolled out. */
export interface Rolling {
  /** A digest of the executions in flight. While it is the same and no window opens, nothing can start. */
  readonly inFlight: string;
  readonly opensAt?: number;
  /** A tree could start but for an alarm, so every poll looks again. */
  readonly isHeld?: boolean;
  /** The ring's own, or fewer while AWS is throttling. */
  readonly atOnce: number;
  readonly typicalMs: number;
  readonly lastStartAt: number;
}

export interface RingState {
  /** By ARN. */
  readonly alarms: readonly string[];
  /** When its last upgrade ended. */
  readonly settledAt: number;
  /** For pacing. See `roundsLeft`. */
  readonly rounds: number;
}

/** The trees themselves are in the table, so the size of this does not depend on how many there are. */
export interface Fleet {
  /** How often the execution had been redriven when the trees were chosen. */
  readonly redrives: number;
  readonly treesKey: string;
  readonly rings: readonly RingState[];
  /** The index of the first ring with work left. Absent when there is none. */
  readonly ring?: number;
  /** This execution has seen the bakes of the rings before this index pass. */
  readonly bakedBefore: number;
  /** Bakes that have just passed. They are recorded together with the next ring's first trees. */
  readonly passedBakes?: Readonly<Record<number, Bake>>;
  readonly rolling?: Rolling;
  /** An alarm has outlasted its timeout. The fleet ends with this cause once its trees have ended. */
  readonly alarmFailure?: string;
}

/** After "Choose trees". */
export interface Chosen extends Discovered {
  readonly fleet: Fleet;
}

/** The deployment's own account and region. */
export function homeOf(executionArn: string): Place {
  const { partition = '', account = '', region = '' } = parseArn(executionArn) ?? {};
  return { partition, account, region };
}

export const ringsIn = ({ request, settings }: Requested, home: Place): Ring[] =>
  ringsOf(request, home, settings.roles);
