import type { Describe } from '../../core/document/view';
import type { Planner } from '../planning/draft';
import { askForApproval, recordDecision } from './approval-step';
import { discover } from './discover-step';
import { finish } from './finish-step';
import { type EarlierWorkFinder, lockStep, releaseLocks } from './lock-step';
import { planAndCheck, planOnly } from './plan-step';
import { readRequest } from './read-request-step';
import { verify } from './verify-step';
import { watchFleet } from './watch-fleet-step';

const STEPS = { readRequest, discover, releaseLocks, recordDecision, watchFleet, verify, finish };

export type SharedSteps = typeof STEPS & {
  askForApproval: ReturnType<typeof askForApproval>;
  takeLock: ReturnType<typeof lockStep>;
  plan: ReturnType<typeof planAndCheck>;
  planOnly: ReturnType<typeof planOnly>;
};

/** The steps of every rollout. None of them changes a database or launches a task. */
export function sharedSteps(
  planners: readonly Planner[],
  earlierWork: readonly EarlierWorkFinder[],
  describe: Describe,
): SharedSteps {
  return {
    ...STEPS,
    askForApproval: askForApproval(describe),
    takeLock: lockStep(earlierWork),
    plan: planAndCheck(planners),
    planOnly: planOnly(planners),
  };
}
