import {
  type BlueGreenDeployment,
  type BlueGreenPlan,
  isMadeByRollout,
  keyOfMember,
  targetVersionOf,
} from '../../core/databases/blue-green';
import { type Database, labelOf, lookUp, refOf, type Tree } from '../../core/databases/database';
import { isBelow, isSameMajor, isSameVersion } from '../../core/databases/versions';
import type { Finding } from '../../core/errors';
import { accepts } from '../../core/request/defaults';
import type { RolloutRequest } from '../../core/request/schema';
import { isAllowed, type Settings } from '../../core/settings';
import { awsCommand } from '../../core/shell';
import { formatList } from '../../core/text';
import { mirroredBy, replicationMethodOf } from './decisions';

const ENGINES = ['postgres', 'mysql', 'mariadb', 'aurora-postgresql', 'aurora-mysql'];
/** The oldest minor of each major from which RDS replicates logically. */
const OLDEST_FOR_LOGICAL = ['11.21', '12.16', '13.12', '14.9', '15.4', '16.1'];
const OLDEST_SUPPORTED: Record<string, string> = { postgres: '11.1', mysql: '5.7', mariadb: '10.2' };
const IN_PLACE = 'Set "strategy": "in-place".';

export const NOT_SWITCHED_ON: Finding = {
  problem: 'strategy is "blue-green", and this deployment does not have blue/green switched on.',
  fix: 'Set blueGreen to true in the deployment (blue_green in Terraform) and deploy, or set "strategy": "in-place".',
};

/** What rules blue/green out for a database, whatever its version and settings. */
export function* unsupportedDatabase({ id, kind, engine, isLimitless }: Database): Generator<Finding> {
  if (kind === 'global' || isLimitless) {
    const what = isLimitless ? 'Aurora Limitless' : 'a global database';
    yield { problem: `${id} is ${what}, which rds-rollout does not upgrade by blue/green.`, fix: IN_PLACE };
  } else if (!ENGINES.includes(engine)) {
    yield { problem: `RDS has no blue/green deployments for ${engine}, the engine of ${id}.`, fix: IN_PLACE };
  } else if (kind === 'cluster' && !engine.startsWith('aurora')) {
    yield { problem: `${id} is a Multi-AZ DB cluster, for which RDS has no blue/green deployments.`, fix: IN_PLACE };
  }
}

/** What RDS would refuse in the shape of a tree, or would leave replicating from old blue. */
export function* topologyFindings({ named, databases }: Tree): Generator<Finding> {
  const label = (key: string): string => labelOf(key, named.region);
  if (named.source) {
    yield {
      problem: `${named.id} is a replica of ${label(named.source)}, and a blue/green deployment starts from the primary.`,
      fix: `Name ${label(named.source)} as the database, or set "strategy": "in-place".`,
    };
  }
  const fix = 'Delete or promote it first and recreate it afterwards, or set "strategy": "in-place".';
  for (const replica of lookUp(databases, named.replicas)) {
    const isRemote = replica.region !== named.region;
    const what = isRemote ? 'a cross-Region replica' : 'a replica that is a cluster, or replicates from one';
    if (isRemote || replica.kind === 'cluster' || named.kind === 'cluster')
      yield { problem: `${label(replica.key)} is ${what}, which a blue/green deployment does not take along.`, fix };
    for (const key of replica.replicas)
      yield { problem: `${label(key)} is a cascading replica, which blue/green deployments do not support.`, fix };
  }
  if (named.kind === 'cluster' && !named.writer)
    yield {
      problem: `The cluster ${named.id} has no writer for green to replicate from.`,
      fix: 'Add an instance to it.',
    };
  if (!named.hasBackups) {
    yield {
      problem: `${named.id} has automated backups off, and RDS needs them to make green.`,
      fix: 'Set its backup retention to a day or more, at a time when it may restart.',
    };
  }
  if (named.configuration?.hasManagedPassword) {
    yield {
      problem: `RDS manages the master password of ${named.id} in Secrets Manager, which blue/green deployments do not support.`,
      fix: 'Set a password of your own until after the switchover, or set "strategy": "in-place".',
    };
  }
}

/** @param path The versions that the upgrade must pass through, ending on the target. None if only classes change. */
export function* versionFindings(tree: Tree, path: readonly string[]): Generator<Finding> {
  const [{ id, engine, version }, ...others] = mirroredBy(tree);
  const target = path.at(-1) ?? version;
  const behind = others.filter((other) => isBelow(other.version, target)).map((other) => other.id);
  if (!isBelow(version, target) && (path.length > 0 || behind.length > 0)) {
    yield {
      problem: `${id} is on ${version} already, and only ${formatList(behind) || 'a replica'} is behind.`,
      fix: 'Set "strategy": "in-place", which upgrades replicas without stopping writes.',
    };
    return;
  }
  if (path.length > 1) {
    yield {
      problem: `RDS has no upgrade from ${version} straight to ${target}, and green can take only one.`,
      fix: `Run one rollout for each step, in this order: targetVersion ${formatList(path.map((step) => `"${step}"`))}.`,
    };
  }
  for (const ahead of others.filter((other) => isBelow(target, other.version))) {
    yield {
      problem: `${ahead.id} is on ${ahead.version}, and its twin in green would be on the older ${target}.`,
      fix: `Set targetVersion to "${ahead.version}" or later.`,
    };
  }
  const floors = engine === 'aurora-postgresql' ? [...OLDEST_FOR_LOGICAL, '17.4'] : OLDEST_FOR_LOGICAL;
  const oldest =
    replicationMethodOf(tree.named, target) === 'logical'
      ? (floors.find((floor) => isSameMajor(engine, floor, version)) ?? floors[0])
      : OLDEST_SUPPORTED[engine];
  if (oldest && isBelow(version, oldest)) {
    yield {
      problem: `${id} is on ${version}, and RDS makes this kind of green only from ${oldest} or later.`,
      fix: `Upgrade it to ${oldest} or later first.`,
    };
  }
}

/** RDS delays the twin of a delayed replica too, and makes no such green on a new major. */
export function* delayedReplicaFindings({ replication, members }: BlueGreenPlan): Generator<Finding> {
  for (const { key, applyDelaySeconds, blueParameterGroup } of replication === 'logical' ? members : []) {
    if (!applyDelaySeconds) continue;
    yield {
      problem: `${refOf(key).id} is a delayed replica, and RDS does not take those to a new major by blue/green.`,
      fix: `Set recovery_min_apply_delay to 0 in ${blueParameterGroup} until after the switchover, or set "strategy": "in-place".`,
    };
  }
}

export function* consentFindings(
  { engine, replication, to }: BlueGreenPlan,
  request: RolloutRequest,
): Generator<Finding> {
  if (replication !== 'logical' || accepts(request, 'logical-replication')) return;
  yield {
    problem:
      'Green would follow blue by logical replication. Until the switchover, production then refuses UPDATE and DELETE on ' +
      `a table that has no primary key or replica identity. The rows of unlogged tables do not reach green. ${whatBreaksGreen(engine)}`,
    fix: `Check the database with \`rds-rollout sql precheck --engine ${engine} --to ${to} --strategy blue-green\`, then add "logical-replication" to accept.`,
  };
}

export const whatBreaksGreen = (engine: string): string =>
  engine === 'postgres'
    ? 'Any DDL, GRANT, REVOKE, ALTER DEFAULT PRIVILEGES or change to a large object on blue breaks green for good.'
    : 'Any DDL, refresh of a materialized view or change to a large object on blue breaks green for good, and GRANT and REVOKE do not reach it.';

/** RDS passes the Enhanced Monitoring role on to green with the caller's rights. */
export function* permissionFindings(
  tree: Tree,
  { passableRoles }: Pick<Settings, 'passableRoles'>,
): Generator<Finding> {
  for (const { id, configuration } of mirroredBy(tree)) {
    const role = configuration?.monitoringRoleArn;
    if (!role || isAllowed(passableRoles, role)) continue;
    yield {
      problem: `${id} uses Enhanced Monitoring, and this deployment may not pass its role on to green.`,
      fix: `Add "${role}" to passableRoles, and deploy.`,
    };
  }
}

/** Why a deployment that has the plan's name cannot be adopted. */
export function* adoptionFindings(plan: BlueGreenPlan, deployment: BlueGreenDeployment): Generator<Finding> {
  const { id, name, status } = deployment;
  // While the version is not known, green is adopted, and its version is checked once RDS has made it.
  const version = targetVersionOf(deployment) ?? plan.to;
  if (status === 'DELETING') {
    yield { problem: `The blue/green deployment ${name} is being deleted.`, fix: 'Try again once it is gone.' };
  } else if (status === 'SWITCHOVER_COMPLETED') {
    const { region } = refOf(plan.members[0].key);
    const command = awsCommand('rds delete-blue-green-deployment', { 'blue-green-deployment-identifier': id, region });
    yield {
      problem: `This database is the old blue of the blue/green deployment ${name}.`,
      fix: `If you have gone back to it, delete the deployment, which deletes no database: ${command}`,
    };
  } else if (!isMadeByRollout(deployment) || keyOfMember(deployment.source) !== plan.members[0].key) {
    yield {
      problem: `A blue/green deployment ${name} exists, which no rollout made for this database.`,
      fix: 'Delete it first.',
    };
  } else if (!isSameVersion(version, plan.to)) {
    yield {
      problem: `The blue/green deployment ${name} has a green for ${version}, and this request is for ${plan.to}.`,
      fix: `Set targetVersion to "${version}" to go on with it. Or delete it with \`rds-rollout cleanup\`.`,
    };
  }
}

/** @param greenVersion Undefined while it is not known, which counts as a major. */
export function replicatesLogically(
  blue: Database,
  deployment: BlueGreenDeployment,
  greenVersion: string | undefined,
): boolean {
  const { tasks, status } = deployment;
  if (!blue.engine.includes('postgres') || status === 'DELETING') return false;
  const mayUpgrade = tasks.length === 0 || tasks.some(({ name }) => name === 'DB_ENGINE_VERSION_UPGRADE');
  const version = targetVersionOf(deployment) ?? (status === 'PROVISIONING' ? undefined : greenVersion);
  return version || !mayUpgrade ? replicationMethodOf(blue, version ?? blue.version) === 'logical' : true;
}

export function logicalReplicationFinding({ name }: BlueGreenDeployment): Finding {
  return {
    problem: `The blue/green deployment ${name} replicates this database logically, and a task that changes its schema or its grants would break green for good.`,
    fix: 'Finish the rollout that switches it over, or delete it (`rds-rollout cleanup` does that for one that a rollout made).',
  };
}
