import type { RolloutRequest } from './schema';

type Changes = Pick<RolloutRequest, 'targetVersion' | 'instanceClass' | 'applyPending'>;

/** The fields by which a request asks to resize, reboot or patch. An empty map or list asks for nothing. */
export const maintenanceFieldsOf = (request: Changes): string[] =>
  (['instanceClass', 'applyPending'] as const).filter((field) => Object.keys(request[field] ?? {}).length > 0);

export const asksForMaintenance = (request: Changes): boolean => maintenanceFieldsOf(request).length > 0;

/**
 * Whether a request asks for a change to the databases themselves, where others only run tasks. Such a request looks at
 * the whole replica tree, and answers for what earlier rollouts left unfinished there.
 */
export function changesDatabases(request: Changes): boolean {
  return request.targetVersion !== undefined || asksForMaintenance(request);
}
