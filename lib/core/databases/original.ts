import type { Configuration } from './configuration';
import { type Database, type DatabaseRef, lookUp, primaryOf, type Tree } from './database';

interface Member {
  id: string;
  instanceClass?: string;
  parameterGroup?: string;
  isPublic?: boolean;
}

/** The database that takes the writes, as it was before an upgrade: what it takes to restore it as it was. */
export interface Original extends DatabaseRef, Member, Configuration {
  engine: string;
  version: string;
  hasBackups: boolean;
  optionGroup?: string;
  /** An Aurora cluster's instances, the writer first. */
  members: Member[];
  /** It has replicas, or is part of a global database. */
  isReplicated: boolean;
}

export const GP3_BASELINE = { iops: 3000, throughput: 125 };

/** The storage to ask for in a restore. RDS reports the speed of a small gp3 volume, and refuses to be told it. */
export function storageToRestore({ storageType: type, iops = 0, storageThroughput: throughput = 0 }: Configuration): {
  type?: string;
  iops?: number;
  throughput?: number;
} {
  if (type?.startsWith('io')) return { type, iops };
  const isTuned = type === 'gp3' && (iops > GP3_BASELINE.iops || throughput > GP3_BASELINE.throughput);
  return isTuned ? { type, iops, throughput } : { type };
}

function memberOf({ id, instanceClass, groups, configuration }: Database): Member {
  return { id, instanceClass, parameterGroup: groups.parameter?.name, isPublic: configuration?.isPublic };
}

export function originalOf(tree: Tree): Original {
  const primary = primaryOf(tree);
  const { region, kind, engine, version, hasBackups, groups, writer, parts } = primary;
  const members = engine.startsWith('aurora') ? lookUp(tree.databases, [...new Set([writer, ...parts])]) : [];
  return {
    ...memberOf(primary),
    ...primary.configuration,
    region,
    kind,
    engine,
    version,
    hasBackups,
    optionGroup: groups.option?.name,
    members: members.map(memberOf),
    isReplicated: primary.replicas.length > 0 || primary.partOf !== undefined,
  };
}
