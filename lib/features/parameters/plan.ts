import { groupKey } from '../../core/plan/group-context';
import type { PlanStep } from '../../core/result';
import { afterwards, beforeStart } from '../../core/warnings';
import type { Draft, PlanContext } from '../../workflow/planning/draft';
import { countSettings } from './describe';

export interface ParameterGroupsWork {
  /** The keys of those groups in the progress that are not complete yet. */
  keys: string[];
  /** When the last of the complete ones may be used. */
  usableAt: number;
}

const HAND_OVER = [
  beforeStart(
    'Terraform and CloudFormation will not know the carried parameter groups. "rds-rollout plan --format terraform" prints them.',
  ),
  afterwards(
    'Add the carried parameter groups to Terraform or CloudFormation, which would attach the old ones again. "rds-rollout report EXECUTION" has them as Terraform.',
  ),
];

/** The groups of every major are made before the first upgrade, so that a value which RDS refuses stops nothing halfway. */
export function planParameterGroups({ carried }: Draft, { state }: PlanContext): Partial<Draft> {
  if (!carried?.groups.length) return {};
  const steps = carried.groups
    .filter((group) => carried.unready.includes(groupKey(group)))
    .map(
      (group): PlanStep => ({
        action: 'create-group',
        name: group.region === state.place.region ? group.name : `${group.name} (${group.region})`,
        from: group.from,
        why: countSettings(group),
      }),
    );
  const work = { keys: [...carried.unready], usableAt: 0 };
  return {
    plan: steps.length > 0 ? [{ name: 'parameterGroups', steps, work }] : [],
    warnings: HAND_OVER,
  };
}
