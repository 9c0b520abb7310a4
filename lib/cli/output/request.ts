import { maskArguments, maskCredentials } from '../../core/credentials';
import { isRecord } from '../../core/digest';

/** A request as it may be shown. Its tasks' variables, and the passwords in their commands, have no place in a ticket or a CI log. */
export function withoutCredentials(request: unknown): unknown {
  return JSON.parse(JSON.stringify(request), (key, value: unknown) => {
    if (key === 'environment' && isRecord(value))
      return Object.fromEntries(Object.keys(value).map((name) => [name, '(not shown)']));
    if (key === 'command' && Array.isArray(value)) return maskArguments(value.map(String));
    return typeof value === 'string' ? maskCredentials(value) : value;
  });
}

export const requestLines = (request: unknown): string[] =>
  JSON.stringify(withoutCredentials(request), null, 2).split('\n');
