import type { ResourcePendingMaintenanceActions } from '@aws-sdk/client-rds';
import type { Aws } from '../../aws/clients';
import { pendingActionListings } from '../../aws/rds-pending-actions';
import type { Database } from '../../core/databases/database';
import { unlessDenied } from './denied';
import { type Fields, pick } from './pick';

const PENDING: Fields<ResourcePendingMaintenanceActions> = {
  ResourceIdentifier: true,
  PendingMaintenanceActionDetails: {
    Action: true,
    Description: true,
    OptInStatus: true,
    AutoAppliedAfterDate: true,
    ForcedApplyDate: true,
    CurrentApplyDate: true,
  },
};

export async function capturePendingActions(
  aws: Aws,
  databases: readonly Database[],
): Promise<{ estate: object; notes: string[] }> {
  const notes = new Set<string>();
  const found = await unlessDenied(pendingActionListings(aws, databases), 'the file has no pending maintenance', notes);
  return { estate: { PendingMaintenanceActions: pick(found ?? [], PENDING) }, notes: [...notes] };
}
