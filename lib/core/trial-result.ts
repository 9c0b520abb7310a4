/** What a trial adds to a result. The result's `databases` and `tasks` are about the copy. */
export interface TrialResult {
  /** The copy's identifier. */
  copy: string;
  /** The version of the database that was copied, which a trial never changes. */
  sourceVersion: string;
  /** The version on which RDS brought the copy up, if that is not `sourceVersion`. */
  restoredVersion?: string;
  /** Such as "the latest restorable time of app". */
  restoredFrom: string;
  restoreSeconds?: number;
  endpoint?: string;
  /** For how long after the trial's end the copy stays. */
  keepHours: number;
  /** One for each version on the path, timed from the call until RDS was seen to be done. */
  upgrades: { from: string; to: string; seconds: number }[];
}
