import { awaitsReboot } from '../../core/databases/pending-maintenance';
import type { Reason } from '../../workflow/rolling/reason';
import { REBOOT } from '../../workflow/rolling/reboot-step';
import type { MaintenanceTurn } from './order';

/** The reboot that follows an upgrade's parameter groups, but reported with the other maintenance. */
export const REBOOT_FOR_PARAMETERS: Reason<MaintenanceTurn> = {
  kind: REBOOT.kind,
  words: REBOOT.words,
  change: REBOOT.change,
  statusAtWork: REBOOT.statusAtWork,
  isDone: (database, _, databases) =>
    !awaitsReboot(database, databases) && database.groups.parameter?.status !== 'applying',
};
