import { randomUUID } from 'node:crypto';
import { isRecord } from '../../core/digest';
import type { Functions } from '../functions';
import type { SimulatedTime } from '../simulated-time';
import { awaitMessage, Bucket, type BucketPlace, MAX_MESSAGE_BYTES, readMessage } from './buckets';
import { ResourceFailure } from './intrinsics';
import type { Identity } from './names';
import type { StackResource } from './resources';

const MAX_SERVICE_TIMEOUT_SECONDS = 3600;
/** Lambda runs an asynchronous invocation again after these pauses, if it fails. */
const INVOKE_RETRY_SECONDS = [60, 120];

/** Every number and boolean becomes a string on its way to a custom resource. */
const asStrings = (_key: string, value: unknown): unknown =>
  typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;

/** Sends custom resources their events, and reads their responses. */
export class CustomResources {
  readonly #responses: Bucket;

  constructor(
    place: BucketPlace,
    private readonly functions: Functions,
    private readonly time: SimulatedTime,
  ) {
    const name = `cloudformation-custom-resource-response-${place.region.replaceAll('-', '')}`;
    this.#responses = new Bucket(name, place, 7200, time);
    functions.hosts.set(this.#responses.address, this.#responses);
  }

  async send(
    RequestType: 'Create' | 'Update' | 'Delete',
    resource: StackResource,
    OldResourceProperties?: Record<string, unknown>,
  ): Promise<Identity> {
    const { stackId: StackId, logicalId: LogicalResourceId, properties, physicalId } = resource;
    const { ServiceToken, ServiceTimeout = MAX_SERVICE_TIMEOUT_SECONDS } = properties;
    if (String(ServiceToken).split(':')[3] !== StackId.split(':')[3]) {
      throw new ResourceFailure('The service token must be in the same region as the stack.');
    }
    const ids = { StackId, LogicalResourceId, RequestId: randomUUID() };
    const timeout = {
      property: 'ServiceTimeout',
      seconds: ServiceTimeout,
      maxSeconds: MAX_SERVICE_TIMEOUT_SECONDS,
      timeoutReason: 'CloudFormation did not receive a response from your Custom Resource.',
    };
    const body = await awaitMessage(this.time, timeout, (receive, fail) => {
      const ResponseURL = this.#responses.presign(`${StackId}|${LogicalResourceId}|${ids.RequestId}`, receive);
      const described = { ResourceType: resource.type, ResourceProperties: properties, PhysicalResourceId: physicalId };
      const event = { RequestType, ServiceToken, ResponseURL, ...ids, ...described, OldResourceProperties };
      void this.#invoke(String(ServiceToken), JSON.stringify(event, asStrings), INVOKE_RETRY_SECONDS, fail);
    });

    if (Buffer.byteLength(body) > MAX_MESSAGE_BYTES) throw new ResourceFailure('Response object is too long.');
    const response = readMessage(body) ?? {};
    const { Status, Reason, PhysicalResourceId, Data } = response;
    if (Object.entries(ids).some(([key, id]) => response[key] !== id)) throw new ResourceFailure('Invalid response.');
    // A new id on an update would replace the resource, which the stand-in does not do.
    if (
      typeof PhysicalResourceId !== 'string' ||
      !PhysicalResourceId ||
      (physicalId ?? PhysicalResourceId) !== PhysicalResourceId
    ) {
      throw new ResourceFailure('Invalid PhysicalResourceId');
    }
    resource.physicalId = PhysicalResourceId;
    if (Status !== 'SUCCESS') {
      throw new ResourceFailure(
        `Received response status [${Status}] from custom resource. Message returned: ${Reason}`,
      );
    }
    const attribute = (name: string): unknown => {
      if (isRecord(Data) && name in Data) return Data[name];
      throw new ResourceFailure(`Vendor response doesn't contain ${name} attribute`);
    };
    return { ref: PhysicalResourceId, attribute };
  }

  async #invoke(arn: string, event: string, pauses: number[], fail: (failure: Error) => void): Promise<void> {
    const result = await this.functions.invoke(arn, event);
    if (!('error' in result)) return;
    const [pause, ...later] = pauses;
    if (result.error === 'Lambda.ResourceNotFoundException') fail(new ResourceFailure(result.cause));
    else if (pause) this.time.clock.setTimeout(() => void this.#invoke(arn, event, later, fail), pause * 1000);
  }
}
