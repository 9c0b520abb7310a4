import { ECS, estateOf, groups, REGION, taskDefinition } from '../../support/estates';

export const hostOf = (name, prefix = '') => `${name}.${prefix}c1a2b3c4d5e6.${REGION}.rds.amazonaws.com`;

const NETWORK = {
  VpcSecurityGroups: [{ VpcSecurityGroupId: 'sg-0d1e', Status: 'active' }],
  TagList: [{ Key: 'env', Value: 'prod' }],
};
const instanceFields = (id) => ({
  ...NETWORK,
  Endpoint: { Address: hostOf(id), Port: 6432 },
  DBSubnetGroup: { DBSubnetGroupName: 'private' },
  PubliclyAccessible: true,
  DeletionProtection: true,
});
const clusterFields = {
  ...NETWORK,
  Endpoint: hostOf('app', 'cluster-'),
  DBSubnetGroup: 'private',
  DeletionProtection: true,
};

export const INSTANCE = {
  id: 'app',
  group: 'app-16',
  fields: instanceFields('app'),
  replicas: [{ id: 'read', group: 'app-16', fields: instanceFields('read') }],
};
export const AURORA = { id: 'app', engine: 'aurora-postgresql', members: 2, fields: clusterFields };
export const MULTI_AZ = {
  id: 'app',
  members: 3,
  fields: { ...clusterFields, DBClusterInstanceClass: 'db.m6gd.large' },
};

export const MAJOR = {
  database: 'app',
  targetVersion: '17.11',
  allowMajor: true,
  parameterGroups: { 'app-16': 'app-17' },
  trial: true,
};
export const AURORA_MAJOR = { database: 'app', targetVersion: '16.4', allowMajor: true, trial: true };
export const MIGRATE = { ecs: ECS, tasks: [{ name: 'migrate', taskDefinition: 'migrate:1', hostVariable: 'HOST' }] };

/** An estate whose migration is given the endpoints of the tree, and where everything is quick. */
export function trialEstate(root, { databases = {}, ...simulate } = {}, extra = {}) {
  const host = root.fields.Endpoint.Address ?? root.fields.Endpoint;
  const environment = [
    { name: 'HOST', value: host },
    { name: 'REPORTS', value: `postgres://${root.replicas?.[0].fields?.Endpoint?.Address ?? host}/reports` },
  ];
  const timings = { ...databases, '*': { restoreSeconds: 10, deleteSeconds: 5, ...databases['*'] } };
  const taskDefinitions = [taskDefinition('bootstrap:1'), taskDefinition('migrate:1', {}, { environment })];
  return estateOf(
    root,
    { ...simulate, databases: timings },
    { taskDefinitions, ...groups({ 'app-17': 'postgres17' }), ...extra },
  );
}

export const untilIdle = (stage) => stage.time.runUntil(() => stage.engine.isIdle);

/** Everything in RDS, to compare before and after. */
export function rdsIn(stage) {
  const { tasks, ...rds } = stage.model.describeEstate();
  return rds;
}

/** Calls that changed, locked or launched a task against anything but a copy. */
export function callsOnProduction(stage) {
  const isCopy = (name) => /(^|[/-])rds-rollout-trial-/.test(name);
  return stage.model.calls
    .filter(({ action, input }) => {
      if (action === 'ecs:RunTask')
        return !isCopy(input.overrides.containerOverrides[0].environment.find(({ name }) => name === 'HOST').value);
      if (/^dynamodb:(Put|Update)Item/.test(action)) {
        const key = (input.Key ?? input.Item).pk.S;
        return /^(tree|ledger)#/.test(key) && !isCopy(key);
      }
      if (!/^rds:(?!Describe|Download|List)/.test(action)) return false;
      const { TargetDBInstanceIdentifier, DBInstanceIdentifier, DBClusterIdentifier, DBClusterSnapshotIdentifier } =
        input;
      return !isCopy(
        TargetDBInstanceIdentifier ?? DBInstanceIdentifier ?? DBClusterIdentifier ?? DBClusterSnapshotIdentifier,
      );
    })
    .map(({ action }) => action);
}
