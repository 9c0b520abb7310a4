import { executionName } from './arn';
import { RolloutError } from './errors';

const OPENING = 'Its fleet has ended:';

/** How a tree's rollout ends when its fleet has. `how` follows the name of the fleet's execution. */
export function stoppedWithFleet(fleetExecution: string, how: string): RolloutError {
  return new RolloutError(
    'RolloutStopped',
    `${OPENING} ${executionName(fleetExecution)} ${how}. This tree sends no further upgrade or switchover. ` +
      "Start the fleet's request again to finish.",
  );
}

/** Whether a rollout ended only because its fleet had, which says nothing against the tree. */
export function wasStoppedWithFleet({ error, cause }: { error?: string; cause?: string }): boolean {
  return error === 'RolloutStopped' && cause?.startsWith(OPENING) === true;
}
