import type { DatabaseRef } from './databases/database';
import { withSuffix } from './databases/identifier';
import { awsCommand } from './shell';

export interface WayBackStep {
  text: string;
  /** For a POSIX shell. */
  commands: string[];
}

/** How to undo an upgrade by hand. It has no steps where there is no way. */
export interface WayBack {
  summary: string;
  steps: WayBackStep[];
  cautions: string[];
  /** What to do in place of the first step, if that fails. */
  alternative?: WayBackStep;
}

/** Said of old blue in a caution, which does not hold once `reversibleHours` has linked it. */
export const RECEIVED_NOTHING = 'has received nothing since the switchover';

export const withoutSteps = (summary: string): WayBack => ({ summary, steps: [], cautions: [] });

/** RDS may not find a new name at first, which would end a bare wait at once. */
export function waitUntilAvailable({ kind, id, region }: DatabaseRef): string {
  const wait = awsCommand(`rds wait db-${kind}-available`, { [`db-${kind}-identifier`]: id, region });
  return `until ${wait}; do sleep 10; done`;
}

/** The two renames that put `replacement` in the place of the database that has the name now. */
export function swapNames({ kind, id, region }: DatabaseRef, replacement: string): [WayBackStep, WayBackStep] {
  const aside = withSuffix(id, 'upgraded');
  const rename = (from: string, to: string): string =>
    awsCommand(`rds modify-db-${kind}`, {
      [`db-${kind}-identifier`]: from,
      [`new-db-${kind}-identifier`]: to,
      'apply-immediately': true,
      region,
    });
  return [
    {
      text: `Stop the writers, then move ${id} aside. Its endpoint stops answering at once.`,
      commands: [rename(id, aside), waitUntilAvailable({ kind, id: aside, region })],
    },
    {
      text: `Give ${replacement} the name. The endpoint returns in about 10 minutes.`,
      commands: [rename(replacement, id), waitUntilAvailable({ kind, id, region })],
    },
  ];
}
