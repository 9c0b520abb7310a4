// Checks green once more and switches to it, or follows a switchover that was asked for earlier.
import { listDeployments, switchOver } from '../../aws/blue-green';
import { AwsCallError, isBusyRefusal, orRefusal } from '../../aws/call-error';
import { type BlueGreenDeployment, productionKeysOf, statusesIn } from '../../core/databases/blue-green';
import { lookUp } from '../../core/databases/database';
import { RolloutError } from '../../core/errors';
import type { BlueGreenRecord } from '../../core/journal';
import { switchoverTimeoutSeconds } from '../../core/request/defaults';
import { duration, MINUTE } from '../../core/time';
import { reasonToHold } from '../../workflow/guard-step';
import type { Step, Waiting } from '../../workflow/step';
import { done, planAgain, type WorkOutcome } from '../../workflow/work-step';
import { recordFor } from './decisions';
import { followSwitchover, noteSwitching } from './follow-step';
import { obstacleInStatus, obstacleToGreen, twinsOf } from './green';
import type { SwitchoverWork } from './plan';
import { observe, waitForLag, waitOut } from './readiness-facts';

/** RDS has been seen to refuse a green that looked ready a moment before. */
const GOOD_POLLS = 3;
const GOOD_POLL_SECONDS = 10;
const REFUSAL_PATIENCE_MS = 10 * MINUTE;

export async function switchToGreen(work: SwitchoverWork, step: Step): Promise<WorkOutcome<SwitchoverWork>> {
  const { plan } = work;
  const held = await step.journal();
  const [deployment] = await listDeployments(step.aws, step.state.place.region, plan.name);
  const unproved = { work: { plan, goodPolls: 0 } };
  const record = held.current.blueGreen?.plan.name === plan.name ? held.current.blueGreen : { plan };
  const followed = await followSwitchover(step, record, deployment);
  if (followed) return { ...followed, ...unproved };
  if (!deployment || step.isRedriven) return planAgain('Looking at everything again before the switchover.');
  const hold = await reasonToHold(step, 'primary');
  if (hold instanceof Error) throw hold;
  if (hold) return hold;

  const observation = await observe(step.aws, plan, deployment);
  const blue = lookUp(observation.databases, productionKeysOf(plan));
  const obstacle = obstacleToGreen(plan, observation) ?? obstacleInStatus(blue);
  const wait = obstacle ? waitOut(step, obstacle) : await waitForLag(step, plan, observation);
  if (wait) return { ...wait, ...unproved };
  const goodPolls = work.goodPolls + 1;
  if (goodPolls < GOOD_POLLS)
    return {
      summary: 'Checking green again before the switchover.',
      waitSeconds: GOOD_POLL_SECONDS,
      work: { plan, goodPolls },
    };
  return { ...(await send(step, recordFor(record, plan, twinsOf(plan, observation)), deployment)), ...unproved };
}

async function send(step: Step, record: BlueGreenRecord, deployment: BlueGreenDeployment): Promise<Waiting> {
  const held = await step.journal();
  const timeoutSeconds = switchoverTimeoutSeconds(step.state.request);
  const switchover = {
    at: step.now,
    timeoutSeconds,
    hadFailedRows: statusesIn(deployment).includes('SWITCHOVER_FAILED'),
  };
  await held.update({ blueGreen: { ...record, switchover } });
  const reply = await orRefusal(switchOver(step.aws, deployment.id, timeoutSeconds));
  if (!(reply instanceof AwsCallError)) {
    step.record({ hasChanged: true });
    await held.update({ blueGreen: { ...record, switchover: { ...switchover, isAccepted: true } } });
    noteSwitching(step, record.plan, step.now, false);
    return { summary: `Switching over. RDS rolls it back if it takes over ${timeoutSeconds} s.`, waitSeconds: 5 };
  }
  // The SDK's own retry of a call whose reply was lost gets this answer too, so the next poll decides.
  const mayPass = /InvalidBlueGreenDeploymentState/.test(reply.code) || isBusyRefusal(reply);
  const wait =
    mayPass && step.waitUpTo('refused', REFUSAL_PATIENCE_MS, `RDS does not take the switchover now: ${reply.reason}`);
  if (wait) return wait;
  const howLong = mayPass ? ` for ${duration(REFUSAL_PATIENCE_MS)}` : '';
  throw new RolloutError(
    'SwitchoverFailed',
    `RDS refused the switchover${howLong}, so production is still on blue. ${reply.message}`,
  );
}

/** It comes before the plan, which could not make sense of a tree whose names are moving. */
export async function followEarlierSwitchover(_: true, step: Step): Promise<WorkOutcome<true>> {
  const held = await step.journal();
  const record = held.current.blueGreen;
  if (!record) return done('No blue/green deployment is open.');
  const [deployment] = await listDeployments(step.aws, step.state.place.region, record.plan.name);
  const followed = await followSwitchover(step, record, deployment);
  if (followed) return followed;
  if (deployment) return done('No switchover is under way.');
  await held.update({ blueGreen: undefined });
  step.noteUnfinished('blue-green', undefined);
  return done(`The deployment ${record.plan.name} does not exist.`);
}
