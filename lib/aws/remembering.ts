import type { Databases } from '../core/databases/database';
import type { Place } from '../core/request/place';
import { Aws, type ClientClass } from './clients';

/** Enough for what a fleet's trees share. What only one tree asks for soon drops out. */
const ANSWERS_KEPT = 200;

interface Sender {
  send(command: { input: object }, ...options: unknown[]): Promise<unknown>;
}

/**
 * Makes each read once, however many replica trees ask for the same versions, classes or groups. It is only for a
 * plan, which changes nothing, and is to be dropped within minutes.
 */
export class RememberingAws extends Aws {
  override readonly listed: Databases;
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(place: Place, sessionName: string, listed: Databases) {
    super(place, sessionName);
    this.listed = listed;
  }

  override client<C>(Class: ClientClass<C>, region: string = this.place.region): C {
    const client = super.client(Class, region) as Sender;
    const send: Sender['send'] = (command, ...options) => {
      const key = JSON.stringify([region, command.constructor.name, command.input]);
      const answer = this.#answers.get(key) ?? client.send(command, ...options);
      this.#answers.delete(key);
      this.#answers.set(key, answer);
      const [oldest = ''] = this.#answers.keys();
      if (this.#answers.size > ANSWERS_KEPT) this.#answers.delete(oldest);
      return answer;
    };
    // The SDK's paginators take only an instance of their own client.
    return Object.assign(Object.create(client), { send }) as C;
  }
}
