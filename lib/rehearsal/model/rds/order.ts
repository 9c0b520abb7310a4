import { isSamePlace } from '../arn';
import { AwsError, invalidCombination, invalidValue } from '../wire/aws-error';
import { checkClass, requireIdle } from './checks';
import { Cluster, type Database, type Global, Instance } from './database';
import type { Rds } from './rds';
import type { Plan } from './upgrade';
import { compareVersions, isAurora } from './versions';

/** Each rule refuses an upgrade that is out of order, or says what becomes of the replicas. */
export type Effects = Pick<Plan, 'withSource' | 'leftBehind'>;

const UPGRADES_ITS_REPLICAS = /^(oracle|sqlserver|db2)-/;

/** Versions of different engines cannot be compared, so an Aurora replica of an instance is never behind. */
function behind(source: Database, replicas: Database[], to: string): Database[] {
  return replicas.filter(({ engine, version }) => engine === source.engine && compareVersions(version, to) < 0);
}

function namesOf(databases: Database[]): string {
  return databases.map(({ name }) => name).join(', ');
}

function replicasFirst(replicas: Database[]): AwsError {
  const message = `One or more of the DB Instance's read replicas need to be upgraded: ${namesOf(replicas)}`;
  return new AwsError('DBUpgradeDependencyFailure', message);
}

function checkAsReplica(replica: Database, to: string, isMajor: boolean): void {
  const { engine, source } = replica;
  if (!source && !replica.sourceId) return;
  if (engine === 'postgres' && isMajor) {
    throw invalidValue('Major Version Upgrade not supported for Postgres Read Replica DB Instances');
  }
  if (UPGRADES_ITS_REPLICAS.test(engine)) {
    throw invalidCombination(`A ${engine} read replica cannot be upgraded by itself. Upgrade its source DB instance.`);
  }
  if (source?.engine === engine && compareVersions(to, source.version) < 0) {
    throw invalidCombination(
      `The engine version of a read replica must be the same as or higher than that of its source, ${source.version}.`,
    );
  }
}

export function orderForInstance(rds: Rds, instance: Instance, to: string, isMajor: boolean): Effects {
  checkAsReplica(instance, to, isMajor);
  const { engine, liveReplicas } = instance;
  const instances = liveReplicas.filter((replica) => replica instanceof Instance);
  let withSource: Instance[] = [];
  let leftBehind: Database[] = isMajor ? liveReplicas.filter((replica) => replica instanceof Cluster) : [];
  if (UPGRADES_ITS_REPLICAS.test(engine)) {
    withSource = instances.filter(({ version }) => version !== to);
    for (const replica of withSource) requireIdle(replica);
  } else if (engine === 'postgres' && isMajor) {
    const cascading = instances.flatMap((replica) => replica.liveReplicas);
    if (cascading.length > 0) {
      throw new AwsError(
        'DBUpgradeDependencyFailure',
        `A major version upgrade is not supported with cascading read replicas: ${namesOf(cascading)}`,
      );
    }
    const reachesAll = rds.world.follows('major-upgrades-remote-replicas');
    withSource = instances.filter((replica) => reachesAll || isSamePlace(replica, instance));
    leftBehind = [...leftBehind, ...instances.filter((replica) => !withSource.includes(replica))];
  } else {
    const blocking = behind(instance, isMajor ? instances : liveReplicas, to);
    if (blocking.length > 0) throw replicasFirst(blocking);
  }
  const lost = behind(
    instance,
    [...leftBehind, ...instance.replicas.filter((replica) => !liveReplicas.includes(replica))],
    to,
  );
  if (lost.length > 0 && rds.world.follows('lost-replica-blocks-upgrade')) throw replicasFirst(lost);
  for (const { data } of withSource) checkClass(rds, engine, to, data.DBInstanceClass);
  return { withSource, leftBehind };
}

function checkMembers(rds: Rds, cluster: Cluster, to: string): void {
  const { DBClusterMembers = [], EngineMode, ClusterScalabilityType } = cluster.data;
  const needsInstances = EngineMode !== 'serverless' && ClusterScalabilityType !== 'limitless';
  const isReplica = cluster.isSecondary || cluster.sourceId !== undefined;
  if (needsInstances && !DBClusterMembers.some((member) => member.IsClusterWriter || isReplica)) {
    throw new AwsError(
      'InvalidDBClusterStateFault',
      'Cannot modify engine version without a primary instance in DB cluster',
    );
  }
  for (const member of cluster.members) {
    requireIdle(member);
    if (member.data.PendingModifiedValues?.DBInstanceClass) {
      throw invalidCombination(
        `Cannot modify engine version because there is a pending orderable config change for DB instance: ${member.name}`,
      );
    }
    checkClass(rds, cluster.engine, to, member.data.DBInstanceClass);
  }
}

export function orderForCluster(rds: Rds, cluster: Cluster, to: string, isMajor: boolean): Effects {
  const { engine, global, liveReplicas } = cluster;
  if (isMajor && (global || cluster.data.GlobalClusterIdentifier)) {
    throw invalidCombination(
      'A major version upgrade of a global database member must be made with ModifyGlobalCluster.',
    );
  }
  if (isMajor && cluster.data.ClusterScalabilityType === 'limitless') {
    throw invalidCombination('A major version upgrade is not supported for Aurora Limitless Database.');
  }
  checkAsReplica(cluster, to, isMajor);
  const followsInstance = cluster.source instanceof Instance || cluster.sourceId?.includes(':db:');
  if (isMajor && engine === 'aurora-mysql' && followsInstance) {
    throw invalidCombination(
      'An in-place major version upgrade is not supported for a binary log replica of a DB instance.',
    );
  }
  const hasSecondaries = global?.primary === cluster && global.clusters.length > 1;
  if (hasSecondaries && engine === 'aurora-mysql' && rds.world.follows('global-minor-needs-detaching'))
    throw invalidCombination(`Remove the secondary DB clusters from ${global.name} before upgrading it to ${to}.`);
  checkMembers(rds, cluster, to);
  if (isMajor && !isAurora(engine)) return { withSource: [], leftBehind: liveReplicas };
  const blocking = behind(cluster, liveReplicas, to);
  if (blocking.length === 0) return { withSource: [], leftBehind: [] };
  if (global) {
    throw invalidValue(
      `Cannot upgrade DB cluster ${cluster.name}. Please upgrade global replicas first before upgrading the primary member.`,
    );
  }
  throw invalidCombination(
    isAurora(engine)
      ? `Unable to upgrade DB cluster ${cluster.name} because the associated Aurora cross-Region replica ${namesOf(blocking)} isn't patched yet. Upgrade the Aurora cross-Region replica and try again.`
      : `One or more of the DB cluster's read replicas need to be upgraded: ${namesOf(blocking)}`,
  );
}

export function orderForGlobal(rds: Rds, global: Global, to: string, isMajor: boolean): Effects {
  if (!isMajor && global.engine !== 'aurora-postgresql') {
    throw invalidValue(
      "Amazon RDS can't perform minor version upgrades through ModifyGlobalCluster for this database engine.",
    );
  }
  for (const cluster of global.clusters) {
    requireIdle(cluster);
    if (compareVersions(cluster.version, to) > 0) {
      throw invalidCombination(`Cannot upgrade ${cluster.engine} from ${cluster.version} to ${to}`);
    }
    checkMembers(rds, cluster, to);
    if (isMajor) checkGlobalParameters(rds, cluster);
  }
  return { withSource: [], leftBehind: [] };
}

function checkGlobalParameters(rds: Rds, cluster: Cluster): void {
  const name = cluster.data.DBClusterParameterGroup;
  const { parameters = [] } = name ? rds.clusterGroups.require(cluster, name) : {};
  const blocker = parameters.find(
    ({ ParameterName, ParameterValue }) =>
      (ParameterName === 'rds.global_db_rpo' && ParameterValue && ParameterValue !== '-1') ||
      (ParameterName === 'lower_case_table_names' && ParameterValue && ParameterValue !== '0'),
  );
  if (blocker) {
    throw invalidCombination(
      `A major version upgrade of a global database is not supported while ${blocker.ParameterName} is set in ${name}.`,
    );
  }
}
