import type { Window } from '../../core/window';

declare module '../../core/journal' {
  interface Journal {
    /** Only beside the lock of a fleet. */
    readonly fleet?: FleetJournal;
  }
}

/** What the table holds of one replica tree of a fleet. */
export interface TreeRecord {
  /** The account and key of its root, which also name its own lock. */
  treeId: string;
  /** The index of its ring. */
  ring: number;
  id: string;
  arn: string;
  region: string;
  engine: string;
  from: string;
  to: string;
  window?: Window;
  replicas?: string[];
  /** How long its window must stay open for its writer's outage. */
  outageMs?: number;
  measuredMs?: number;
  /** Its green is to be made ahead of its window, by a rollout that goes no further. */
  needsGreen?: boolean;
  /** When that rollout ran. */
  green?: { startedAt: number; readyAt: number };
  /** A tree whose rollout is running is still `waiting` here, and is in the journal's `inFlight`. */
  status: 'waiting' | 'upgraded' | 'unchanged' | 'failed';
  /** Its last rollout under an earlier execution of the fleet failed. */
  hasFailedBefore?: boolean;
  /** How many of its rollouts ended through no fault of the tree, as by throttling. */
  retries?: number;
  /** The ARN of its last rollout that has ended. */
  execution?: string;
  startedAt?: number;
  /** When its last rollout ended, or else when the fleet first saw it on its version. A bake counts from here. */
  settledAt?: number;
  failure?: string;
  /** An earlier execution of the fleet upgraded it to this version. */
  wasUpgraded?: boolean;
  /** The tree was on this version before the fleet came to it, so its rollout at most resizes, reboots or patches it. */
  hadVersion?: boolean;
  /** What its last rollout warned of, or left behind when it stopped with the fleet. */
  warnings?: string[];
}

/** Whether the fleet took the tree to its version, in this execution or an earlier one. */
export const hasPassedUpgrade = ({ status, hadVersion, wasUpgraded }: TreeRecord): boolean =>
  Boolean(wasUpgraded || (status === 'upgraded' && !hadVersion));

/** A tree's rollout, recorded before it is started. */
export interface Launch {
  treeId: string;
  id: string;
  ring: number;
  to: string;
  execution: string;
  at: number;
  stopsAtGreen?: boolean;
  /** Started by an earlier execution of the fleet, or before a redrive. */
  isAdopted?: boolean;
}

/** What is known of one ring's bake. */
export interface Bake {
  /** Of the last ring: a tree has been started since its bake last passed. */
  isOwed?: boolean;
  /** An alarm has stopped it. */
  isInterrupted?: boolean;
  /** When it began anew after that. */
  restartedAt?: number;
  /** The start and the end of the last bake that passed. */
  passed?: { from: number; until: number };
}

/** What outlives one execution of a fleet. It is written only under the fleet's lock. */
export interface FleetJournal {
  /** Names the table partitions that hold the latest choice of trees. */
  treesKey?: string;
  /** The exact versions that open targets were resolved to, while the fleet is unfinished. */
  resolved?: { at: number; versions: Record<string, string> };
  inFlight: Launch[];
  /** By the ring's index. */
  bakes: Record<number, Bake>;
}

export const emptyFleetJournal = (): FleetJournal => ({ inFlight: [], bakes: {} });
