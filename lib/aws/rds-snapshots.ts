import {
  CreateDBClusterSnapshotCommand,
  CreateDBSnapshotCommand,
  DescribeDBClusterSnapshotsCommand,
  DescribeDBSnapshotsCommand,
  RDSClient,
} from '@aws-sdk/client-rds';
import { refOf } from '../core/databases/database';
import type { Tags } from '../core/databases/tags';
import type { SnapshotRecord } from '../core/journal';
import { unless } from './call-error';
import type { Aws } from './clients';
import { toTagList } from './tags';

export function createSnapshot(aws: Aws, { database, name }: SnapshotRecord, tags: Tags): Promise<unknown> {
  const { region, kind, id } = refOf(database);
  const rds = aws.client(RDSClient, region);
  const Tags = toTagList(tags);
  return kind === 'cluster'
    ? rds.send(new CreateDBClusterSnapshotCommand({ DBClusterIdentifier: id, DBClusterSnapshotIdentifier: name, Tags }))
    : rds.send(new CreateDBSnapshotCommand({ DBInstanceIdentifier: id, DBSnapshotIdentifier: name, Tags }));
}

/** Undefined if the snapshot does not exist. */
export async function snapshotStatus(
  aws: Aws,
  { database, name }: Pick<SnapshotRecord, 'database' | 'name'>,
): Promise<string | undefined> {
  const { region, kind } = refOf(database);
  const rds = aws.client(RDSClient, region);
  if (kind === 'cluster') {
    const page = await unless(
      /NotFound/,
      rds.send(new DescribeDBClusterSnapshotsCommand({ DBClusterSnapshotIdentifier: name })),
    );
    return page?.DBClusterSnapshots?.[0]?.Status;
  }
  const page = await unless(/NotFound/, rds.send(new DescribeDBSnapshotsCommand({ DBSnapshotIdentifier: name })));
  return page?.DBSnapshots?.[0]?.Status;
}
