import { formatList } from '../text';
import type { RolloutRequest } from './schema';

type Changes = Pick<RolloutRequest, 'targetVersion' | 'instanceClass' | 'applyPending'>;

/** The fields by which a request asks to resize, reboot or patch. An empty map or list asks for nothing. */
export const maintenanceFieldsOf = (request: Changes): string[] =>
  (['instanceClass', 'applyPending'] as const).filter((field) => Object.keys(request[field] ?? {}).length > 0);

export const asksForMaintenance = (request: Changes): boolean => maintenanceFieldsOf(request).length > 0;

const PENDING_WORDS = {
  parameters: 'reboot for pending parameters',
  os: 'update the operating system',
  hardware: 'apply hardware maintenance',
  certificate: 'rotate the server certificate',
};

/** Such as "update the operating system and resize to db.m6g.large". Undefined if the request asks for none. */
export function describeMaintenanceIn({ instanceClass = {}, applyPending = [] }: Changes): string | undefined {
  const resizes =
    typeof instanceClass === 'string'
      ? [`resize to ${instanceClass}`]
      : Object.entries(instanceClass).map(([id, to]) => `resize ${id} to ${to}`);
  return formatList([...applyPending.map((word) => PENDING_WORDS[word]), ...resizes], 10) || undefined;
}

/**
 * Whether a request asks for a change to the databases themselves, where others only run tasks. Such a request looks at
 * the whole replica tree, and answers for what earlier rollouts left unfinished there.
 */
export function changesDatabases(request: Changes): boolean {
  return request.targetVersion !== undefined || asksForMaintenance(request);
}
