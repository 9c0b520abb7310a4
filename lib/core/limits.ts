/** What one rollout may hold. Together these keep an execution inside the limits of Step Functions. */
export const LIMITS = {
  /** Instances and clusters in a replica tree, cluster members included. */
  databases: 100,
  /** Upgrades that a plan may call for: databases times version steps. */
  upgrades: 400,
  tasks: 20,
  alarms: 20,
  rings: 20,
  /** Replica trees in all of a fleet's rings together. */
  fleetTrees: 1000,
  treesAtOnce: 100,
  requestBytes: 48 * 1024,
} as const;
