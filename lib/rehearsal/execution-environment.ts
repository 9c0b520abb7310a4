import { createClock } from '@sinonjs/fake-timers';
import { type Endpoint, ModelNetwork } from './model-network';
import { loadBundle } from './sandbox';
import type { SimulatedTime } from './simulated-time';

/** The rehearsal that a function is running in. */
export interface Host {
  time: SimulatedTime;
  endpoint: Endpoint;
  log(message: unknown): void;
}

type Handler = (event: unknown) => Promise<unknown>;

/** Each SDK client has a budget of 500, of which a retry takes up to this much. A call that succeeds gives 1 back. */
const RETRY_COST = 10;
/** With no more than this spent, one rehearsal's retries do not change the course of the next. */
const MAX_SPENT = 50;

/** By bundle and environment variables. */
const loaded = new Map<string, ExecutionEnvironment[]>();

/**
 * A loaded handler that is kept warm, as Lambda keeps one, and serves one rehearsal at a time.
 * Handing it from one rehearsal to the next spares loading the SDK and compiling it again, which is most of the work.
 */
export class ExecutionEnvironment {
  readonly #handler: Handler;
  readonly #network: ModelNetwork;
  #host: Host;
  #invocations = 0;
  /** What is missing from the retry budgets, by the service's host name. */
  readonly #spent = new Map<string | undefined, number>();

  static for(host: Host, bundle: string, env: Record<string, string | undefined>): ExecutionEnvironment {
    const key = JSON.stringify([bundle, env]);
    const kept = loaded.get(key) ?? [];
    const found =
      kept.find((environment) => environment.#host === host) ??
      kept.find((environment) => environment.#isIdle && Math.max(...environment.#spent.values()) <= MAX_SPENT) ??
      new ExecutionEnvironment(host, bundle, env);
    found.#host = host;
    loaded.set(key, [found, ...kept.filter((environment) => environment !== found && !environment.#isIdle)]);
    return found;
  }

  private constructor(host: Host, bundle: string, env: Record<string, string | undefined>) {
    this.#host = host;
    const endpoint: Endpoint = {
      handle: async (request) => {
        const response = await this.#host.endpoint.handle(request);
        const isRetry = !/^attempt=1;/.test(request.headers?.['amz-sdk-request'] ?? 'attempt=1;');
        const hasSucceeded = typeof response === 'object' && response.status === 200;
        const cost = hasSucceeded ? -1 : isRetry ? RETRY_COST : 0;
        this.#spent.set(request.hostname, Math.max(0, (this.#spent.get(request.hostname) ?? 0) + cost));
        return response;
      },
    };
    this.#network = new ModelNetwork(endpoint, (error) => this.#host.time.fail(error));
    const { http, setTimeout, clearTimeout } = this.#network;
    const clock = Object.defineProperty(createClock(), 'now', { get: () => this.#host.time.now });
    const ownProcess = Object.create(process, { env: { value: { ...env } } });
    const log = (message: unknown): void => this.#host.log(message);
    const console = { debug: log, info: log, log, warn: log, error: log };
    this.#handler = loadBundle<{ handler: Handler }>(bundle, {
      globals: { process: ownProcess, console, Date: clock.Date, setTimeout, clearTimeout },
      modules: { http, https: http, process: ownProcess },
    }).handler;
  }

  get #isIdle(): boolean {
    return this.#invocations === 0 && this.#network.isIdle;
  }

  async invoke(event: unknown): Promise<unknown> {
    this.#invocations += 1;
    try {
      return await this.#handler(event);
    } finally {
      this.#invocations -= 1;
    }
  }
}
