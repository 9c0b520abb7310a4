import type * as sdk from '@aws-sdk/client-rds';
import { invalidValue } from '../wire/aws-error';
import type { Context, Operation } from '../wire/service';
import { requireIdle } from './checks';
import type { Cluster, Instance } from './database';
import { requireIdentifier } from './identifiers';
import { rdsArn } from './lifecycle';
import { filtered, page } from './listing';
import type { Rds } from './rds';
import type { SnapshotCollection, SnapshotData } from './snapshot-collection';
import { checkTags, userTags } from './tags';

/** Adds a manual snapshot of a database as it is now. */
function add<Data extends SnapshotData>(
  { world }: Rds,
  { engine, version, region, account }: Instance | Cluster,
  all: SnapshotCollection<Data>,
  name: string,
  data: Data,
): void {
  Object.assign(data, {
    Engine: engine,
    EngineVersion: version,
    SnapshotType: 'manual',
    SnapshotCreateTime: world.date,
  });
  all.add({ name, region, account, data });
}

function take<Data extends SnapshotData>(
  rds: Rds,
  source: Instance | Cluster,
  all: SnapshotCollection<Data>,
  name: string,
  data: Data,
): Data {
  all.requireFreeName(name, source);
  checkTags(data.TagList);
  // One tag in the call is enough to keep all of the database's own off the snapshot.
  if (!data.TagList?.length && source.data.CopyTagsToSnapshot) data.TagList = userTags(source.data.TagList);
  requireIdle(source);
  all.requireRoom(source);
  add(rds, source, all, name, Object.assign(data, { Status: 'creating', PercentProgress: 0 }));
  const activity = rds.world.begin('snapshot', source, name);
  source.occupy('backing-up', source.behaviour.snapshotSeconds, () => {
    Object.assign(data, { Status: 'available', PercentProgress: 100 });
    rds.world.end(activity, 'succeeded');
  });
  return data;
}

export function snapshotInstance(rds: Rds, instance: Instance, id: string, TagList: sdk.Tag[]): sdk.DBSnapshot {
  const name = id.toLowerCase();
  requireIdentifier('DBSnapshotIdentifier', name, 255);
  if (instance.data.DBClusterIdentifier) {
    throw invalidValue(
      'The specified instance is a member of a cluster and a snapshot cannot be created directly. Please use the CreateDBClusterSnapshot API instead.',
    );
  }
  return take(rds, instance, rds.snapshots, name, {
    DBSnapshotIdentifier: name,
    DBSnapshotArn: rdsArn(rds, instance, 'snapshot', name),
    DBInstanceIdentifier: instance.name,
    DbiResourceId: instance.data.DbiResourceId,
    TagList,
  });
}

function clusterSnapshotIds(rds: Rds, cluster: Cluster, name: string): sdk.DBClusterSnapshot {
  return {
    DBClusterSnapshotIdentifier: name,
    DBClusterSnapshotArn: rdsArn(rds, cluster, 'cluster-snapshot', name),
    DBClusterIdentifier: cluster.name,
    DbClusterResourceId: cluster.data.DbClusterResourceId,
  };
}

export function snapshotCluster(rds: Rds, cluster: Cluster, id: string, TagList: sdk.Tag[]): sdk.DBClusterSnapshot {
  const name = id.toLowerCase();
  requireIdentifier('DBClusterSnapshotIdentifier', name);
  return take(rds, cluster, rds.clusterSnapshots, name, { ...clusterSnapshotIds(rds, cluster, name), TagList });
}

/** Aurora takes a manual snapshot before a major upgrade, which stays until someone deletes it. */
export function snapshotBeforeMajor(rds: Rds, cluster: Cluster, to: string): void {
  const time = rds.world.date.toISOString().slice(0, 16).replace('T', '-');
  const name = `preupgrade-${cluster.name}-${cluster.version}-to-${to}-${time}`
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-');
  if (rds.clusterSnapshots.get(name, cluster)) return;
  add(rds, cluster, rds.clusterSnapshots, name, { ...clusterSnapshotIds(rds, cluster, name), Status: 'available' });
}

const SHOWS_LATE_MS = 30_000;

export function snapshotOperations(rds: Rds): Record<string, Operation> {
  function shown<Data extends SnapshotData>(
    all: SnapshotCollection<Data>,
    id: string | undefined,
    caller: Context,
  ): Data[] {
    const isHidden = ({ Status, SnapshotCreateTime }: Data): boolean =>
      Status === 'creating' && rds.world.now - Number(SnapshotCreateTime) < SHOWS_LATE_MS;
    return all.describe(id, caller, (data) => !(rds.world.follows('new-snapshot-shows-late') && isHidden(data)));
  }

  return {
    CreateDBSnapshot(input: sdk.CreateDBSnapshotMessage, caller: Context): sdk.CreateDBSnapshotResult {
      const { DBInstanceIdentifier, DBSnapshotIdentifier = '', Tags = [] } = input;
      return {
        DBSnapshot: snapshotInstance(rds, rds.instance(DBInstanceIdentifier, caller), DBSnapshotIdentifier, Tags),
      };
    },

    CreateDBClusterSnapshot(
      input: sdk.CreateDBClusterSnapshotMessage,
      caller: Context,
    ): sdk.CreateDBClusterSnapshotResult {
      const { DBClusterIdentifier, DBClusterSnapshotIdentifier = '', Tags = [] } = input;
      const cluster = rds.cluster(DBClusterIdentifier, caller);
      return { DBClusterSnapshot: snapshotCluster(rds, cluster, DBClusterSnapshotIdentifier, Tags) };
    },

    DescribeDBSnapshots(input: sdk.DescribeDBSnapshotsMessage, caller: Context): sdk.DBSnapshotMessage {
      const candidates = shown(rds.snapshots, input.DBSnapshotIdentifier, caller)
        .filter((data) => fits(data.DBInstanceIdentifier, input.DBInstanceIdentifier))
        .filter((data) => fits(data.DbiResourceId, input.DbiResourceId) && fits(data.SnapshotType, input.SnapshotType));
      const matches = filtered(candidates, input.Filters, {
        'db-instance-id': ({ DBInstanceIdentifier: id = '' }) => [id, rdsArn(rds, caller, 'db', id)],
        'db-snapshot-id': (data) => [data.DBSnapshotIdentifier],
        'dbi-resource-id': (data) => [data.DbiResourceId],
        'snapshot-type': (data) => [data.SnapshotType],
        engine: (data) => [data.Engine],
      });
      const { items, Marker } = page(matches, input);
      return { DBSnapshots: items, Marker };
    },

    DescribeDBClusterSnapshots(
      input: sdk.DescribeDBClusterSnapshotsMessage,
      caller: Context,
    ): sdk.DBClusterSnapshotMessage {
      const candidates = shown(rds.clusterSnapshots, input.DBClusterSnapshotIdentifier, caller)
        .filter((data) => fits(data.DBClusterIdentifier, input.DBClusterIdentifier))
        .filter((data) => fits(data.DbClusterResourceId, input.DbClusterResourceId))
        .filter((data) => fits(data.SnapshotType, input.SnapshotType));
      const matches = filtered(candidates, input.Filters, {
        'db-cluster-id': ({ DBClusterIdentifier: id = '' }) => [id, rdsArn(rds, caller, 'cluster', id)],
        'db-cluster-snapshot-id': (data) => [data.DBClusterSnapshotIdentifier],
        'snapshot-type': (data) => [data.SnapshotType],
        engine: (data) => [data.Engine],
      });
      const { items, Marker } = page(matches, input);
      return { DBClusterSnapshots: items, Marker };
    },
  };
}

function fits(value: string | undefined, wanted: string | undefined): boolean {
  return !wanted || value?.toLowerCase() === wanted.toLowerCase();
}
