import type { Planner } from '../workflow/planning/draft';
import { checkReadiness } from '../workflow/planning/readiness';
import { checkUpgrade, findTree, findUpgradePath } from '../workflow/planning/upgrade-facts';
import { checkEarlierSwitchover, checkTasksUnderLogicalReplication } from './blue-green/earlier-deployment-facts';
import { findGreen, planGreen } from './blue-green/facts';
import { planDowntime, planSwitchover } from './blue-green/plan';
import { planEstimate } from './estimate/plan';
import { planInPlace } from './in-place/plan';
import { warnOfEndOfSupport } from './inventory/support-facts';
import { findParameterGroups } from './parameters/facts';
import { planParameterGroups } from './parameters/plan';
import { planSnapshot, recordOriginal } from './snapshot/plan';
import { planTasks } from './tasks/facts';
import { allowingTrials } from './trial/facts';

/** Each sees what those before it have added to the draft. */
const IN_ORDER: readonly Planner[] = [
  findTree,
  findGreen,
  findUpgradePath,
  findParameterGroups,
  checkUpgrade,
  planInPlace,
  planGreen,
  planParameterGroups,
  planSnapshot,
  recordOriginal,
  planEstimate,
  planTasks,
  planSwitchover,
  checkEarlierSwitchover,
  checkTasksUnderLogicalReplication,
  planDowntime,
  warnOfEndOfSupport,
  checkReadiness,
];

export const PLANNERS: readonly Planner[] = [allowingTrials(IN_ORDER)];
