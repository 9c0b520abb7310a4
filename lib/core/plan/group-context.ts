import type { DatabaseKey, GroupKind, Tree } from '../databases/database';
import type { PendingGroups } from '../journal';
import type { RolloutRequest } from '../request/schema';
import type { UpgradePath } from './upgrade-path';

export interface GroupRef {
  type: GroupKind | 'cluster parameter';
  region: string;
  name: string;
}

/** What RDS says of a group that exists. */
export interface GroupFacts {
  /** A parameter group's family, or an option group's engine and major, as in `oracle-ee 19`. */
  family?: string;
  permanentOptions?: string[];
  options?: string[];
}

export interface GroupContext {
  tree: Tree;
  upgradePath: UpgradePath;
  request: RolloutRequest;
  pendingGroups: PendingGroups;
  homeRegion: string;
  /** For each database and major, the parameter group to use where the request names none. It need not exist yet. */
  carried?: Record<DatabaseKey, Record<string, string>>;
}

export const groupKey = ({ type, region, name }: GroupRef): string => `${type}/${region}/${name}`;
