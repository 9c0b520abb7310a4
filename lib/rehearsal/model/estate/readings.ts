/**
 * Where AWS's documents allow two readings, the model takes one by default, and the other when `simulate.aws` names it.
 * docs/verification.md has a row for each name.
 */
export const READINGS = [
  'green-reports-no-replication',
  'deployment-lists-no-tags',
  'slot-lag-trails',
  'reason-only-in-events',
  'unused-default-group-is-missing',
  'restore-upgrades-itself',
  'restore-fails-to-upgrade',
  'small-gp3-restore-needs-iops',
  'copy-is-backed-up-after-available',
  'busy-database-cannot-be-deleted',
  'refused-launch-keeps-its-token-free',
  'new-task-is-missing',
  'last-log-pages-are-empty',
  'events-refuse-deployment-id',
  'degraded-only-in-events',
  'logical-green-is-no-replica',
  'prerequisites-fail-late',
  'failed-green-stays-available',
  'rollback-resets-rows',
  'rollback-is-final',
  'switchover-event-names-both-sides',
  'auto-scaling-adds-a-reader',
  'allowed-values-in-words',
  'default-value-counts-as-set',
  'defaults-omit-force-ssl',
  'retired-family-has-no-defaults',
  'cluster-defaults-only-for-aurora',
] as const;

export type Reading = (typeof READINGS)[number];
