import { randomUUID } from 'node:crypto';
import { isRecord } from '../../core/digest';
import type { HttpRequest, HttpResponse } from '../model';
import type { Endpoint } from '../model-network';
import type { SimulatedTime } from '../simulated-time';
import { domainOf, ResourceFailure } from './intrinsics';

export type Message = Record<string, unknown>;

export const MAX_MESSAGE_BYTES = 4096;

interface Slot {
  expiresAt: number;
  receive: (body: string) => void;
}

export interface BucketPlace {
  region: string;
  /** Whether a URL names the bucket in its path, and not in its host. */
  isPathStyle: boolean;
}

/** One of the S3 buckets through which CloudFormation takes messages, by presigned URL. */
export class Bucket implements Endpoint {
  readonly #slots = new Map<string, Slot>();
  readonly #hostname: string;
  readonly #folder: string;

  constructor(
    name: string,
    { region, isPathStyle }: BucketPlace,
    private readonly lifeSeconds: number,
    private readonly time: SimulatedTime,
  ) {
    this.#hostname = `${isPathStyle ? '' : `${name}.`}s3.${region}.${domainOf(region)}`;
    this.#folder = isPathStyle ? `/${name}` : '';
  }

  /** How the network finds the bucket. */
  get address(): string {
    return this.#hostname + this.#folder;
  }

  presign(key: string, receive: Slot['receive']): string {
    const date = new Date(this.time.now).toISOString().replace(/[-:]|\.\d+/g, '');
    const path = `${this.#folder}/${encodeURIComponent(key)}?X-Amz-Date=${date}&X-Amz-Expires=${this.lifeSeconds}&X-Amz-Signature=${randomUUID()}`;
    this.#slots.set(path, { expiresAt: this.time.now + this.lifeSeconds * 1000, receive });
    return `https://${this.#hostname}${path}`;
  }

  async handle({ method, path, headers, body }: HttpRequest): Promise<HttpResponse> {
    const sent = new Headers(headers);
    const slot = this.#slots.get(path);
    if (!slot || method !== 'PUT' || sent.get('content-type')) return refusal(403, 'SignatureDoesNotMatch');
    if (this.time.now > slot.expiresAt) return refusal(403, 'AccessDenied');
    if (sent.get('content-length') !== String(Buffer.byteLength(body))) return refusal(400, 'IncompleteBody');
    slot.receive(body);
    return { status: 200, headers: {}, body: '' };
  }
}

function refusal(status: number, code: string): HttpResponse {
  return { status, headers: { 'content-type': 'application/xml' }, body: `<Error><Code>${code}</Code></Error>` };
}

/** Undefined for what CloudFormation could not read. */
export function readMessage(body: string): Message | undefined {
  try {
    const message: unknown = JSON.parse(body);
    return isRecord(message) && Buffer.byteLength(body) <= MAX_MESSAGE_BYTES ? message : undefined;
  } catch {
    return undefined;
  }
}

interface MessageTimeout {
  /** The property that gives the seconds to wait, its value, and the most that it may be. */
  property: string;
  seconds: unknown;
  maxSeconds: number;
  /** The failure when nothing has come by then. */
  timeoutReason: string;
}

/** Waits for a message, for as long as a resource's properties say. */
export function awaitMessage(
  { clock }: SimulatedTime,
  { property, seconds, maxSeconds, timeoutReason }: MessageTimeout,
  listen: (receive: (body: string) => void, fail: (failure: Error) => void) => void,
): Promise<string> {
  if (!Number.isInteger(Number(seconds)) || Number(seconds) < 1 || Number(seconds) > maxSeconds) {
    throw new ResourceFailure(`${property} must be from 1 to ${maxSeconds} seconds.`);
  }
  let expire: (failure: Error) => void;
  const timer = clock.setTimeout(() => expire(new ResourceFailure(timeoutReason)), Number(seconds) * 1000);
  return new Promise<string>((resolve, reject) => {
    expire = reject;
    listen(resolve, reject);
  }).finally(() => clock.clearTimeout(timer));
}
