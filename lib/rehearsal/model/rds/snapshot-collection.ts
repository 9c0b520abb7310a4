import type { DBClusterSnapshot, DBSnapshot } from '@aws-sdk/client-rds';
import type { Place } from '../arn';
import { AwsError } from '../wire/aws-error';
import { Collection } from './collection';
import { localName } from './identifiers';

export type SnapshotData = DBSnapshot | DBClusterSnapshot;

interface Snapshot<Data> extends Place {
  name: string;
  data: Data;
}

const MAX_MANUAL_SNAPSHOTS = 100;

const ERROR_CODES = {
  snapshot: { missing: 'DBSnapshotNotFound', exists: 'DBSnapshotAlreadyExists', state: 'InvalidDBSnapshotState' },
  'cluster-snapshot': {
    missing: 'DBClusterSnapshotNotFoundFault',
    exists: 'DBClusterSnapshotAlreadyExistsFault',
    state: 'InvalidDBClusterSnapshotStateFault',
  },
};

/** The snapshots of instances, or those of clusters. RDS has the same rules for both, under different error codes. */
export class SnapshotCollection<Data extends SnapshotData> extends Collection<Snapshot<Data>> {
  constructor(private readonly type: keyof typeof ERROR_CODES) {
    super();
  }

  /** The one that is named, or else all of the caller's. */
  describe(id: string | undefined, caller: Place, isShown: (data: Data) => boolean): Data[] {
    const shown = (id ? [this.require(id, caller)] : this.at(caller)).map(({ data }) => data).filter(isShown);
    if (id && shown.length === 0) throw this.#notFound(id);
    return shown;
  }

  require(id: string, caller: Place): Snapshot<Data> {
    const snapshot = this.get(localName(id, this.type, caller), caller);
    if (snapshot) return snapshot;
    throw this.#notFound(id);
  }

  #notFound(id: string): AwsError {
    return this.#error('missing', `${this.type === 'snapshot' ? 'DBSnapshot' : 'DBClusterSnapshot'} ${id} not found.`);
  }

  requireAvailable(id: string, caller: Place): Data {
    const { name, data } = this.require(id, caller);
    if (data.Status !== 'available') throw this.#error('state', `Snapshot ${name} is not in available state.`);
    return data;
  }

  requireFreeName(name: string, place: Place): void {
    if (!this.get(name, place)) return;
    throw this.#error(
      'exists',
      `Cannot create the snapshot because a snapshot with the identifier ${name} already exists.`,
    );
  }

  requireRoom(place: Place): void {
    if (this.at(place).filter(({ data }) => data.SnapshotType === 'manual').length < MAX_MANUAL_SNAPSHOTS) return;
    throw new AwsError('SnapshotQuotaExceeded', `Cannot create more than ${MAX_MANUAL_SNAPSHOTS} manual snapshots`);
  }

  delete(id: string, caller: Place): Data {
    const snapshot = this.require(id, caller);
    const { Status, SnapshotType } = snapshot.data;
    if (SnapshotType === 'automated') throw this.#error('state', 'Only manual snapshots may be deleted.');
    if (Status !== 'available' && Status !== 'failed')
      throw this.#error(
        'state',
        `Cannot delete the snapshot because it is not in available or failed state: ${Status}.`,
      );
    this.remove(snapshot);
    return snapshot.data;
  }

  #error(kind: 'missing' | 'exists' | 'state', message: string): AwsError {
    return new AwsError(ERROR_CODES[this.type][kind], message);
  }
}
