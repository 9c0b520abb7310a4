import type { DatabaseRef } from './database';
import type { Original } from './original';
import type { Tags } from './tags';

/** IAM lets the workflow delete only a database whose name begins with this, and that has `TRIAL_TAG`. */
export const TRIAL_COPY_PREFIX = 'rds-rollout-trial-';

/** Its value is the name of the database that was copied. */
export const TRIAL_TAG = 'rds-rollout:trial-of';

/** Aurora takes a manual snapshot before a major upgrade, and names it with this and the cluster's name. */
export const PRE_UPGRADE_PREFIX = 'preupgrade-';

/** Aurora leaves a manual snapshot whose name begins with this when it cannot upgrade a cluster that it is restoring. */
export const FAILED_RESTORE_PREFIX = 'rds-final';

export const isTrialCopy = ({ id, tags }: { id: string; tags: Tags }): boolean =>
  id.startsWith(TRIAL_COPY_PREFIX) && TRIAL_TAG in tags;

/** Whether a lock, a ledger or a table item is named after a copy, and so is of no use for long. */
export const isOfTrialCopy = (id: string): boolean => id.includes(`/${TRIAL_COPY_PREFIX}`);

/** All that it takes to make a trial's copy. */
export interface CopySpec {
  id: string;
  /** The settings that the copy gets, which are its source's but for what the request replaces. */
  original: Original;
  /** Absent: the latest point in time, or for Aurora a clone. */
  snapshot?: { id: string; createdAt?: number };
  tags: Tags;
}

export const refOfCopy = ({ id, original: { region, kind } }: CopySpec): DatabaseRef => ({ region, kind, id });

/** The one instance that an Aurora clone is given. */
export const writerOfCopy = ({ id }: CopySpec): string => `${id}-1`;
