import { reboot } from '../../aws/rds-changes';
import { withReboot } from '../../core/progress/database-rows';
import type { Reason } from './reason';
import type { Turn } from './roll';

/** Reboots what reads `pending-reboot`, for its own parameter group or for its cluster's. */
export const REBOOT: Reason<Turn> = {
  kind: 'reboot',
  words: { noun: 'reboot', doing: 'Rebooting', done: 'rebooted' },
  isDone: ({ key, groups, partOf }, _, databases) =>
    groups.parameter?.status !== 'pending-reboot' &&
    !(partOf && databases.get(partOf)?.partsPendingReboot?.includes(key)),
  change: ({ database }) => ({ call: (aws) => reboot(aws, database) }),
  statusAtWork: 'rebooting',
  begin(step, { database }) {
    step.record({ databases: withReboot(step.progress.databases, database) });
    return undefined;
  },
};
