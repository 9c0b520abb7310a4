import type { RolloutRequest } from './schema';

/**
 * Whether a request asks for a change to the databases themselves, where others only run tasks. Such a request looks at
 * the whole replica tree, and answers for what earlier rollouts left unfinished there.
 */
export function changesDatabases({ targetVersion }: Pick<RolloutRequest, 'targetVersion'>): boolean {
  return targetVersion !== undefined;
}
