import { createHash } from 'node:crypto';
import { type Estate, type Home, homeOf } from './estate/estate';
import type { Reading } from './estate/readings';

/** Something that really happened, in simulated seconds. `end` and `outcome` are absent while it goes on. */
export interface Activity {
  kind:
    | 'upgrade'
    | 'snapshot'
    | 'reboot'
    | 'resize'
    | 'failover'
    | 'patch'
    | 'rebuild'
    | 'restore'
    | 'delete'
    | 'create-green'
    | 'switchover'
    | 'task';
  name: string;
  region: string;
  start: number;
  /** When the database stopped serving. It serves again at `end`. */
  downAt?: number;
  end?: number;
  detail: string;
  outcome?: string;
}

/** What all services share: the estate, simulated time, and the record of what happened. */
export class World {
  readonly home: Home;
  readonly notes: string[] = [];
  readonly activities: Activity[] = [];
  /** Epoch milliseconds. While a scheduled change runs, this is the time that it was due. */
  now: number;
  /** Latest first, so that the next one is popped. */
  readonly #agenda: { due: number; run: () => void }[] = [];
  #serial = 0;

  constructor(
    readonly estate: Estate,
    readonly startedAt: number,
  ) {
    this.home = homeOf(estate);
    this.now = startedAt;
  }

  get elapsedSeconds(): number {
    return (this.now - this.startedAt) / 1000;
  }

  get date(): Date {
    return new Date(this.now);
  }

  /** When the next scheduled change is due, in epoch milliseconds. */
  get nextChangeAt(): number | undefined {
    return this.#agenda.at(-1)?.due;
  }

  /** Whether the estate asks for this other reading of what AWS leaves open. */
  follows(reading: Reading): boolean {
    return this.estate.simulate.aws.includes(reading);
  }

  /** Changes that are due at the same time run in the order in which they were scheduled. */
  after(seconds: number, run: () => void): void {
    const due = this.now + Math.round(seconds * 1000);
    this.#agenda.splice(this.#agenda.findLastIndex((entry) => entry.due > due) + 1, 0, { due, run });
  }

  advanceTo(time: number): void {
    for (let next = this.#agenda.at(-1); next && next.due <= time; next = this.#agenda.at(-1)) {
      this.#agenda.pop();
      this.now = next.due;
      next.run();
    }
    this.now = Math.max(this.now, time);
  }

  begin(kind: Activity['kind'], { name, region }: { name: string; region: string }, detail: string): Activity {
    const activity = { kind, name, region, start: this.elapsedSeconds, detail };
    this.activities.push(activity);
    return activity;
  }

  end(activity: Activity, outcome: string): void {
    activity.end = this.elapsedSeconds;
    activity.outcome = outcome;
  }

  note(sentence: string): void {
    if (!this.notes.includes(sentence)) this.notes.push(sentence);
  }

  /** 32 hexadecimal digits that look random and are the same in every rehearsal. */
  nextId(): string {
    return digest(String(this.#serial++));
  }
}

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

export function asUuid(hex: string): string {
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}
