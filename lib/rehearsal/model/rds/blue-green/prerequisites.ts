import { isSamePlace } from '../../arn';
import { AwsError, invalidCombination } from '../../wire/aws-error';
import { checkClass, checkNamedGroups, checkPath, requireIdle } from '../checks';
import { Cluster, type Database, Instance, type NamedGroups } from '../database';
import { isCustom } from '../groups';
import type { Rds } from '../rds';
import { compareVersions, isAurora, majorOf } from '../versions';
import { type Member, usesLogicalReplication } from './deployment';

const ENGINES = ['postgres', 'mysql', 'mariadb', 'aurora-postgresql', 'aurora-mysql'];
const OLDEST_FOR_LOGICAL = ['11.21', '12.16', '13.12', '14.9', '15.4', '16.1'];

/** The source, and everything that RDS mirrors with it. */
export function mirrored(source: Member): Member[] {
  return [source, ...(source instanceof Cluster ? source.members : source.liveReplicas.filter(isInstance))];
}

const isInstance = (database: unknown): database is Instance => database instanceof Instance;

/** Refuses what RDS refuses in the create call. `lateFailure` is a reason for which the creation fails afterwards. */
export function checkPrerequisites(
  rds: Rds,
  source: Member,
  to: string,
  groups: NamedGroups,
  targetClass?: string,
): { isMajor: boolean; lateFailure?: string } {
  const isMajor = to !== source.version && checkPath(rds, source, to, true);
  const unsupported = whyUnsupported(source);
  const unmet =
    unsupported ??
    whyNoReplication(rds, source, to) ??
    whyOtherCase(rds, source, isMajor, groups) ??
    whyDelayed(rds, source, isMajor);
  const reason = rds.world.follows('prerequisites-fail-late') ? unsupported : unmet;
  if (reason) {
    const code = source instanceof Cluster ? 'SourceClusterNotSupportedFault' : 'SourceDatabaseNotSupportedFault';
    throw new AwsError(code, `Blue/Green Deployments ${reason}.`);
  }
  if (source instanceof Instance && groups.clusterParameters)
    throw invalidCombination('TargetDBClusterParameterGroupName is valid only for a DB cluster.');
  if (source instanceof Cluster && targetClass)
    throw invalidCombination('TargetDBInstanceClass is valid only for a DB instance.');
  checkNamedGroups(rds, source, to, groups);
  for (const member of mirrored(source)) {
    requireIdle(member);
    if (!isInstance(member)) continue;
    checkClass(rds, member.engine, to, (member === source && targetClass) || member.data.DBInstanceClass);
    if (isMajor && member.engine === 'mysql' && isCustom(member.optionGroup))
      throw invalidCombination(
        'RDS Blue/Green Deployments only support default option groups for major version upgrades.',
      );
  }
  return { isMajor, lateFailure: unmet && `Blue/Green Deployments ${unmet}` };
}

function whyUnsupported(source: Member): string | undefined {
  const { engine, data, liveReplicas } = source;
  if (!ENGINES.includes(engine)) return `don't support the engine ${engine}`;
  if (source instanceof Cluster) {
    if (!isAurora(engine)) return "don't support Multi-AZ DB clusters";
    if (source.data.EngineMode === 'serverless') return "don't support Aurora Serverless v1";
    if (source.global) return 'of global databases are not in the model of AWS';
    if (!source.writer) return 'require a writer instance';
  } else if (source.cluster) return 'take the DB cluster as their source, and not a member of it';
  if (source.sourceId) return "don't support a source that is a read replica";
  if (data.MasterUserSecret) return "don't support master user passwords that are managed in AWS Secrets Manager";
  if (data.BackupRetentionPeriod === 0) return 'require automated backups on the source';
  if (liveReplicas.some((replica) => !isSamePlace(replica, source))) return "don't support cross-Region read replicas";
  const isCascading = liveReplicas.some((replica) => replica.liveReplicas.length > 0);
  return isCascading ? "don't support cascading read replicas" : undefined;
}

function whyNoReplication(rds: Rds, source: Member, to: string): string | undefined {
  const { engine, version } = source;
  const isLogical = usesLogicalReplication(source, to);
  if (!isLogical && engine !== 'aurora-mysql') return undefined;
  const value = (name: string): string | undefined => parameterOf(rds, source, groupOf(source), name);
  if (isLogical) {
    const floors = isAurora(engine) ? [...OLDEST_FOR_LOGICAL, '17.4'] : OLDEST_FOR_LOGICAL;
    const floor = floors.find((oldest) => majorOf(engine, oldest) === majorOf(engine, version)) ?? '11.21';
    if (compareVersions(version, floor) < 0) return `don't support logical replication from ${engine} ${version}`;
    if (!/^(1|on|true)$/.test(value('rds.logical_replication') ?? ''))
      return 'require rds.logical_replication to be on';
    if (isAurora(engine) && (value('synchronous_commit') ?? 'on') !== 'on')
      return 'require synchronous_commit to be on';
  } else if ((value('binlog_format') ?? 'off') === 'off') return 'require a DB cluster with binlog_format on';
  const status =
    source instanceof Cluster
      ? source.writer?.membership?.DBClusterParameterGroupStatus
      : source.data.DBParameterGroups?.[0]?.ParameterApplyStatus;
  return (status ?? 'in-sync') === 'in-sync' ? undefined : 'require the writer to be in sync with its parameter group';
}

/** On a major with no group named, green gets the default one. */
function whyOtherCase(rds: Rds, source: Member, isMajor: boolean, groups: NamedGroups): string | undefined {
  if (!source.engine.includes('mysql')) return undefined;
  const named = source instanceof Cluster ? groups.clusterParameters : groups.parameters;
  const [blue, green] = [groupOf(source), named ?? (isMajor ? undefined : groupOf(source))].map(
    (group) => parameterOf(rds, source, group, 'lower_case_table_names') ?? '0',
  );
  return blue === green ? undefined : 'require the same lower_case_table_names in both environments';
}

function whyDelayed(rds: Rds, source: Member, isMajor: boolean): string | undefined {
  const isDelayed = isMajor && source.liveReplicas.some((replica) => applyDelaySeconds(rds, replica) > 0);
  return isDelayed ? "don't support a major version upgrade with a delayed read replica" : undefined;
}

/** How long a PostgreSQL replica holds each change back. The parameter is in milliseconds. */
export function applyDelaySeconds(rds: Rds, replica: Database): number {
  if (!isInstance(replica) || replica.engine !== 'postgres') return 0;
  return Number(parameterOf(rds, replica, replica.parameterGroup, 'recovery_min_apply_delay') ?? 0) / 1000;
}

const groupOf = (source: Member): string | undefined =>
  source instanceof Cluster ? source.data.DBClusterParameterGroup : source.parameterGroup;

function parameterOf(rds: Rds, source: Member, group: string | undefined, name: string): string | undefined {
  if (!isCustom(group)) return undefined;
  const { parameters } = (source instanceof Cluster ? rds.clusterGroups : rds.parameterGroups).require(source, group);
  return parameters?.find(({ ParameterName }) => ParameterName === name)?.ParameterValue?.toLowerCase();
}
