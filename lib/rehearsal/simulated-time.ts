import { setTimeout as sleep, setImmediate as turn } from 'node:timers/promises';
import { type Clock, createClock } from '@sinonjs/fake-timers';

/** About 25 days. As in Node.js, a timer that is set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A clock that jumps to the next timer, but only while no real work is in flight. */
export class SimulatedTime {
  readonly clock: Clock;
  readonly startedAt: number;
  readonly #held = new Set<Promise<unknown>>();
  #fault?: { error: unknown };

  constructor(startedAt: number) {
    this.clock = createClock(startedAt);
    this.startedAt = startedAt;
  }

  get now(): number {
    return this.clock.now;
  }

  secondsAt(epochMs: number): number {
    return (epochMs - this.startedAt) / 1000;
  }

  /** Keeps the clock still until the work is over. */
  hold<T>(work: Promise<T>): Promise<T> {
    const over: Promise<unknown> = work.catch((error) => this.fail(error)).finally(() => this.#held.delete(over));
    this.#held.add(over);
    return work;
  }

  /** Ends the run with an error that came from the rehearsal's own machinery. */
  fail(error: unknown): void {
    this.#fault ??= { error };
  }

  /** Runs `action` at a number of seconds after the start, or at once if that has passed. */
  at(seconds: number, action: () => void): void {
    this.#after(Math.max(0, this.startedAt + seconds * 1000 - this.now), action);
  }

  #after(delayMs: number, action: () => void): void {
    if (delayMs <= LONGEST_TIMER_MS) this.clock.setTimeout(action, delayMs);
    else this.clock.setTimeout(() => this.#after(delayMs - LONGEST_TIMER_MS, action), LONGEST_TIMER_MS);
  }

  /** Lets everything happen that can without time passing. */
  async settle(): Promise<void> {
    do {
      await Promise.all(this.#held);
      await turn();
    } while (this.#held.size > 0);
    if (this.#fault) throw this.#fault.error;
  }

  async runUntil(isDone: () => boolean): Promise<void> {
    for (await this.settle(); !isDone(); await this.settle()) {
      if (this.clock.countTimers() === 0)
        throw new Error('The rehearsal is waiting for something that will never happen.');
      this.clock.next();
    }
  }

  async runFor(seconds: number): Promise<void> {
    let isOver = false;
    this.#after(seconds * 1000, () => {
      isOver = true;
    });
    await this.runUntil(() => isOver);
  }

  /** Follows the real clock, `speed` times as fast, for clients that live in real time. */
  async runLive(speed: number, signal: AbortSignal): Promise<void> {
    const tickMs = 20;
    while (!signal.aborted) await Promise.all([this.runFor((speed * tickMs) / 1000), sleep(tickMs)]);
  }
}
