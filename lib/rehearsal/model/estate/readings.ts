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
] as const;

export type Reading = (typeof READINGS)[number];
