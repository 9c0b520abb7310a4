import { DBCluster$, type DBClusterSnapshot, DBInstance$, type DBSnapshot, GlobalCluster$ } from '@aws-sdk/client-rds';
import { arnOf, type Place } from '../arn';
import { AwsError } from '../wire/aws-error';
import { copyOf } from '../wire/shape';
import type { World } from '../world';
import { Deployment } from './blue-green/deployment';
import { Catalog } from './catalog';
import { Collection } from './collection';
import { Cluster, type Database, Global, Instance } from './database';
import { Groups } from './groups';
import { requireIdentifier } from './identifiers';
import { linkEstate } from './setup';
import { SnapshotCollection } from './snapshot-collection';

/** The state of RDS in every account and region. */
export class Rds {
  readonly instances = new Collection<Instance>();
  readonly clusters = new Collection<Cluster>();
  readonly globals = new Collection<Global>();
  readonly snapshots = new SnapshotCollection<DBSnapshot>('snapshot');
  readonly clusterSnapshots = new SnapshotCollection<DBClusterSnapshot>('cluster-snapshot');
  readonly deployments: Deployment[];
  readonly catalog: Catalog;
  readonly parameterGroups: Groups;
  readonly clusterGroups: Groups;
  readonly optionGroups: Groups;

  constructor(
    readonly world: World,
    mentionedVersions: string[],
  ) {
    const { estate } = world;
    for (const data of estate.DBInstances) this.instances.add(new Instance(world, copyOf(DBInstance$, data)));
    for (const data of estate.DBClusters) this.clusters.add(new Cluster(world, copyOf(DBCluster$, data)));
    for (const data of estate.GlobalClusters) this.globals.add(new Global(world, copyOf(GlobalCluster$, data)));
    for (const data of estate.DBSnapshots) {
      const arn = arnOf(data.DBSnapshotArn);
      this.snapshots.add({ ...arn, data: { DBSnapshotIdentifier: arn.name, Status: 'available', ...data } });
    }
    for (const data of estate.DBClusterSnapshots) {
      const arn = arnOf(data.DBClusterSnapshotArn);
      const filled = { DBClusterSnapshotIdentifier: arn.name, Status: 'available', ...data };
      this.clusterSnapshots.add({ ...arn, data: filled });
    }
    this.catalog = new Catalog(world, mentionedVersions);
    this.parameterGroups = new Groups(
      world,
      'pg',
      estate.DBParameterGroups.map((group) => ({
        name: group.DBParameterGroupName ?? '',
        arn: group.DBParameterGroupArn,
        family: group.DBParameterGroupFamily,
        description: group.Description,
        parameters: group.Parameters,
        TagList: group.TagList,
      })),
    );
    this.clusterGroups = new Groups(
      world,
      'cluster-pg',
      estate.DBClusterParameterGroups.map((group) => ({
        name: group.DBClusterParameterGroupName ?? '',
        arn: group.DBClusterParameterGroupArn,
        family: group.DBParameterGroupFamily,
        description: group.Description,
        parameters: group.Parameters,
        TagList: group.TagList,
      })),
    );
    this.optionGroups = new Groups(
      world,
      'og',
      estate.OptionGroupsList.map((group) => ({
        name: group.OptionGroupName ?? '',
        arn: group.OptionGroupArn,
        family: group.EngineName && group.MajorEngineVersion && `${group.EngineName} ${group.MajorEngineVersion}`,
        description: group.OptionGroupDescription,
        options: group.Options,
      })),
    );
    linkEstate(this);
    this.deployments = estate.BlueGreenDeployments.map((data) => new Deployment(this, structuredClone(data)));
  }

  noteFamilyInUse(place: Place, family: string): void {
    for (const groups of [this.parameterGroups, this.clusterGroups]) groups.noteFamilyInUse(place, family);
  }

  instance(id: string | undefined, caller: Place): Instance {
    requireIdentifier('DBInstanceIdentifier', id ?? '');
    return visible(this.instances.get(id ?? '', caller), 'DBInstanceNotFound', `DBInstance ${id} not found.`);
  }

  cluster(id: string | undefined, caller: Place): Cluster {
    requireIdentifier('DBClusterIdentifier', id ?? '');
    return visible(this.clusters.get(id ?? '', caller), 'DBClusterNotFoundFault', `DBCluster ${id} not found.`);
  }

  /** A global cluster is found from any region. */
  global(id: string | undefined, { account }: Place): Global {
    const found = this.globals.get(id ?? '', { account, region: '' });
    const own = found?.account === account ? found : undefined;
    return visible(own, 'GlobalClusterNotFoundFault', `Global cluster '${id}' not found`);
  }
}

function visible<T extends Database>(database: T | undefined, code: string, message: string): T {
  if (!database?.isVisible) throw new AwsError(code, message);
  return database;
}
