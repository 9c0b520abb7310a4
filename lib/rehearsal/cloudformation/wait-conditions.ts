import type { Functions } from '../functions';
import type { SimulatedTime } from '../simulated-time';
import { awaitMessage, Bucket, type BucketPlace, readMessage } from './buckets';
import { ResourceFailure } from './intrinsics';
import type { Identity } from './names';
import type { StackResource } from './resources';

interface Handle {
  /** The first that was sent. */
  signal?: string;
  onSignal?: (body: string) => void;
}

const MAX_WAIT_SECONDS = 43_200;
/** Counted from the creation of the handle, so it ends before the longest wait does. */
const HANDLE_LIFE_SECONDS = 43_199;

/** Wait handles, and the conditions that wait for one signal on them. */
export class WaitConditions {
  readonly #signals: Bucket;
  readonly #handles = new Map<string, Handle>();

  constructor(
    place: BucketPlace,
    functions: Functions,
    private readonly time: SimulatedTime,
  ) {
    this.#signals = new Bucket(`cloudformation-waitcondition-${place.region}`, place, HANDLE_LIFE_SECONDS, time);
    functions.hosts.set(this.#signals.address, this.#signals);
  }

  openHandle({ stackId, logicalId }: StackResource): Identity {
    const handle: Handle = {};
    const url = this.#signals.presign(`${stackId}/${logicalId}`, (body) => {
      handle.signal ??= body;
      handle.onSignal?.(body);
    });
    this.#handles.set(url, handle);
    return { ref: url, attribute: () => undefined };
  }

  async wait({ stackId, logicalId, properties }: StackResource): Promise<Identity> {
    const handle = this.#handles.get(String(properties.Handle));
    if (!handle) throw new ResourceFailure('The Handle is not a WaitConditionHandle.');
    const timeoutReason = 'WaitCondition timed out. Received 0 conditions when expecting 1';
    const timeout = { property: 'Timeout', seconds: properties.Timeout, maxSeconds: MAX_WAIT_SECONDS, timeoutReason };
    const body = await awaitMessage(this.time, timeout, (receive) => {
      handle.onSignal = receive;
      if (handle.signal !== undefined) receive(handle.signal);
    });

    const { Status, Reason, UniqueId, Data } = readMessage(body) ?? {};
    const hasFields = [UniqueId, Data, Reason].every((field) => typeof field === 'string');
    if (!hasFields || (Status !== 'SUCCESS' && Status !== 'FAILURE')) {
      throw new ResourceFailure('Unparsable WaitCondition data');
    }
    if (Status === 'FAILURE') {
      throw new ResourceFailure(`WaitCondition received failed message: '${Reason}' for uniqueId: ${UniqueId}`);
    }
    return { ref: `${stackId}/${logicalId}`, attribute: () => JSON.stringify({ [String(UniqueId)]: Data }) };
  }
}
