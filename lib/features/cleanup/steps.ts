import { listDeployments } from '../../aws/blue-green';
import { AwsCallError, isBusyRefusal, orRefusal, unless } from '../../aws/call-error';
import type { Aws } from '../../aws/clients';
import { tagResource } from '../../aws/parameter-groups';
import { setDeletionProtection } from '../../aws/rds-changes';
import { describeDatabases } from '../../aws/rds-databases';
import { deleteDatabase, deleteDeployment, deleteSnapshot } from '../../aws/rds-deletes';
import { listSnapshots } from '../../aws/rds-snapshot-listing';
import { createSnapshot } from '../../aws/rds-snapshots';
import { OLD_BLUE_TAG, oldBlueTagValue } from '../../core/databases/blue-green';
import { type Database, keyOf } from '../../core/databases/database';
import { snapshotTags } from '../../core/databases/snapshot-tags';
import { isBusy } from '../../core/databases/statuses';
import { RolloutError } from '../../core/errors';
import type { Deletion } from './deletions';

/** Looks at AWS, and makes the call if it is still needed. True once the deletion has taken full effect. */
export async function advance(aws: Aws, deletion: Deletion): Promise<boolean> {
  if (deletion.action === 'delete-snapshot') {
    await unless(/NotFound/, deleteSnapshot(aws, deletion.snapshot));
    return true;
  }
  if (deletion.action === 'delete-deployment') {
    const isGone = await removeDeployment(aws, deletion.id, deletion.deletesGreen);
    return isGone && (await describeDatabases(aws, deletion.green.map(keyOf))).size === 0;
  }
  const key = keyOf(deletion.database);
  const database = (await describeDatabases(aws, [key])).get(key);
  if (database?.resourceId !== deletion.database.resourceId) return true;
  if (deletion.action === 'take-snapshot') return takeSnapshot(aws, database, deletion.snapshot);
  if (deletion.action === 'mark-old-blue') {
    await tagResource(aws, database.region, database.arn, { [OLD_BLUE_TAG]: oldBlueTagValue(deletion.of, database) });
    return true;
  }
  if (deletion.action === 'remove-protection') {
    if (!database.configuration?.hasDeletionProtection) return true;
    await whenFree(aws, database, () => setDeletionProtection(aws, database, false));
  } else if (database.status !== 'deleting') {
    await whenFree(aws, database, () => deleteDatabase(aws, database, deletion.snapshot));
  }
  return false;
}

/** A refusal is no failure if the database is busy for now, or if the SDK repeated a call that had taken effect. */
async function whenFree(aws: Aws, database: Database, call: () => Promise<unknown>): Promise<void> {
  const reply = await orRefusal(call());
  if (!(reply instanceof AwsCallError) || (isBusyRefusal(reply) && isBusy(database))) return;
  const now = (await describeDatabases(aws, [database.key])).get(database.key);
  if (now && now.status !== 'deleting' && !(isBusyRefusal(reply) && isBusy(now))) throw reply;
}

async function removeDeployment(aws: Aws, id: string, deletesGreen: boolean): Promise<boolean> {
  const { region } = aws.place;
  const statusNow = async (): Promise<string | undefined> =>
    (await listDeployments(aws, region)).find((deployment) => deployment.id === id)?.status;
  const status = await statusNow();
  if (!status || status === 'DELETING') return !status;
  const reply = await orRefusal(deleteDeployment(aws, region, id, deletesGreen));
  if (reply instanceof AwsCallError && ((await statusNow()) ?? 'DELETING') !== 'DELETING') throw reply;
  return false;
}

async function takeSnapshot(aws: Aws, database: Database, name: string): Promise<boolean> {
  const { region, kind, id, key, resourceId, version } = database;
  const status = (await listSnapshots(aws, region, kind, id)).find((snapshot) => snapshot.id === name)?.status;
  if (status === 'failed')
    throw new RolloutError('SnapshotFailed', `Snapshot ${name} failed, so ${id} is not deleted.`);
  const record = { name, database: key, resourceId, target: version, startedAt: Date.now() };
  const { tags } = snapshotTags(database, 'cleanup', version);
  if (!status) await whenFree(aws, database, () => unless(/AlreadyExists/, createSnapshot(aws, record, tags)));
  return status === 'available';
}
