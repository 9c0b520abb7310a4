import { AwsCallError, orRefusal } from '../../aws/call-error';
import { describeSupportDates } from '../../aws/rds-listing';
import { primaryOf } from '../../core/databases/database';
import { endOfSupportWarnings } from '../../core/databases/support';
import type { Planner } from '../../workflow/planning/draft';

/** Warns in a dry run if the target's own support is nearly over. A role that may not read the dates goes without. */
export const warnOfEndOfSupport: Planner = async ({ upgrade }, { aws, run, now }) => {
  const target = upgrade?.upgradePath.target;
  if (!upgrade || !target || !run.isDry) return {};
  const { engine, region } = primaryOf(upgrade.tree);
  const dates = await orRefusal(describeSupportDates(aws, region, engine));
  return dates instanceof AwsCallError ? {} : { warnings: endOfSupportWarnings(dates, engine, target, now) };
};
