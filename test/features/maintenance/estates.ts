export const BIG = 'db.m6g.2xlarge';
export const SMALL = 'db.t4g.medium';
export const AURORA = { id: 'app', engine: 'aurora-postgresql', members: 3 };
export const QUICK = { databases: { '*': { resizeSeconds: 15 } } };

/** The classes that each version of PostgreSQL offers. */
export const offering = (classes) => ({
  OrderableDBInstanceOptions: Object.entries(classes).flatMap(([EngineVersion, names]) =>
    names.map((DBInstanceClass) => ({ Engine: 'postgres', EngineVersion, DBInstanceClass })),
  ),
});

export const classesIn = ({ model }) =>
  Object.fromEntries(model.describeEstate().DBInstances.map((one) => [one.DBInstanceIdentifier, one.DBInstanceClass]));

/** Each resize, upgrade and failover that RDS took, in order. */
export const resizes = ({ model }) =>
  model.calls.flatMap(({ action, input, error }) => {
    const name = input.DBInstanceIdentifier ?? input.DBClusterIdentifier;
    const isResize = input.DBInstanceClass ?? input.DBClusterInstanceClass;
    if (error || !/^rds:(Modify|Failover)/.test(action)) return [];
    if (action === 'rds:FailoverDBCluster') return `failover ${input.TargetDBInstanceIdentifier}`;
    if (input.EngineVersion) return `${name}@${input.EngineVersion}${isResize ? ' resized' : ''}`;
    return isResize ? `resize ${name}` : [];
  });
