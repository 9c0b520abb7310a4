import { isDenied } from '../failure';

/** For what most rehearsals can do without: a caller who may not read it gets a note, and still gets a file. */
export function unlessDenied<T>(call: Promise<T>, consequence: string, notes: Set<string>): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (!isDenied(error)) throw error;
    notes.add(`You may not call ${error.action}, so ${consequence}.`);
    return undefined;
  });
}
