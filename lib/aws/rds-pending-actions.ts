import {
  ApplyPendingMaintenanceActionCommand,
  paginateDescribePendingMaintenanceActions,
  RDSClient,
  type ResourcePendingMaintenanceActions,
} from '@aws-sdk/client-rds';
import { type Database, keyOfName } from '../core/databases/database';
import type { PendingAction } from '../core/databases/pending-maintenance';
import { quoteLines } from '../core/text';
import { AwsCallError, orRefusal } from './call-error';
import { type Aws, allItems, groupBy } from './clients';

/** As RDS lists them: for one ARN, or for the whole region. */
export function listPendingActions(
  aws: Aws,
  region: string,
  arn?: string,
): Promise<ResourcePendingMaintenanceActions[]> {
  const client = aws.client(RDSClient, region);
  const pages = paginateDescribePendingMaintenanceActions({ client }, { ResourceIdentifier: arn });
  return allItems(pages, (page) => page.PendingMaintenanceActions);
}

export function pendingActionsOf(listed: ResourcePendingMaintenanceActions): PendingAction[] {
  const { ResourceIdentifier = '', PendingMaintenanceActionDetails = [] } = listed;
  return PendingMaintenanceActionDetails.map((details) => ({
    database: keyOfName(ResourceIdentifier, '', 'instance'),
    action: quoteLines(details.Action ?? 'unknown'),
    description: details.Description && quoteLines(details.Description),
    optIn: details.OptInStatus,
    autoAppliedAfter: details.AutoAppliedAfterDate?.getTime(),
    forcedAt: details.ForcedApplyDate?.getTime(),
  }));
}

/** One call for each region. Asking by a cluster's ARN would leave out the actions of its members. */
export async function pendingActionListings(
  aws: Aws,
  databases: Iterable<Database>,
): Promise<ResourcePendingMaintenanceActions[]> {
  const regional = [...databases].filter(({ kind }) => kind !== 'global');
  const listed = await Promise.all(
    groupBy(regional, ({ region }) => region).map(([{ region, arn }, ...others]) =>
      // A fleet's plan shares one listing of the region among its trees.
      listPendingActions(aws, region, others.length === 0 && !aws.listed ? arn : undefined),
    ),
  );
  const keys = new Set(regional.map(({ key }) => key));
  return listed.flat().filter(({ ResourceIdentifier = '' }) => keys.has(keyOfName(ResourceIdentifier, '', 'instance')));
}

export const describePendingActions = async (aws: Aws, databases: Iterable<Database>): Promise<PendingAction[]> =>
  (await pendingActionListings(aws, databases)).flatMap(pendingActionsOf);

/** An action that is no longer pending has been applied since the plan, which is what the call is for. */
export async function applyPendingAction(aws: Aws, { region, arn }: Database, action: string): Promise<void> {
  const input = { ResourceIdentifier: arn, ApplyAction: action, OptInType: 'immediate' };
  const reply = await orRefusal(aws.client(RDSClient, region).send(new ApplyPendingMaintenanceActionCommand(input)));
  if (reply instanceof AwsCallError && !/There is no pending/i.test(reply.reason)) throw reply;
}
