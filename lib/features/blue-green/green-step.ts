// Makes green, or adopts it, and finishes what the create call could not do.
import { createDeployment, listDeployments } from '../../aws/blue-green';
import { AwsCallError, isBusyRefusal, orRefusal } from '../../aws/call-error';
import { attachParameterGroup, reboot, sendUpgrade } from '../../aws/rds-changes';
import { describeEvents } from '../../aws/rds-events';
import { executionName } from '../../core/arn';
import { type BlueGreenPlan, DEPLOYMENT_TAGS, isSwitchedOver } from '../../core/databases/blue-green';
import { refOf } from '../../core/databases/database';
import { NOT_FOUND_MS } from '../../core/databases/statuses';
import { asTagValue } from '../../core/databases/tags';
import { RolloutError } from '../../core/errors';
import { isSameAttempt } from '../../core/journal';
import { iso } from '../../core/time';
import type { Step, Waiting } from '../../workflow/step';
import { GRACE_MS } from '../../workflow/verification';
import { planAgain, type WorkOutcome } from '../../workflow/work-step';
import { createSettings, recordFor } from './decisions';
import {
  changesToGreen,
  type GreenChange,
  obstacleInDeployment,
  obstacleInStatus,
  obstacleToGreen,
  twinsOf,
} from './green';
import type { GreenWork } from './plan';
import { greenFailure, observe, REPAIR_OR_DELETE, waitForLag, waitOut } from './readiness-facts';
import { greenStays, resultInPhase } from './result';

export async function makeGreen(work: GreenWork, step: Step): Promise<WorkOutcome<GreenWork>> {
  const { plan } = work;
  const [deployment] = await listDeployments(step.aws, step.state.place.region, plan.name);
  if (deployment) noteGreen(step, plan);
  // Nothing that is in flight on green needs watching.
  const stop = await step.stopRequest();
  if (stop) throw stop;
  if (!deployment) return work.exists ? waitForDeleted(step, plan) : create(step, plan);

  const observation = await observe(step.aws, plan, deployment);
  const twins = twinsOf(plan, observation);
  const obstacle = obstacleToGreen(plan, observation);
  const held = await step.journal();
  const record = recordFor(held.current.blueGreen, plan, twins);
  await held.update({ blueGreen: obstacle ? record : { ...record, greenChanges: undefined } });
  if (isSwitchedOver(deployment) || deployment.status === 'SWITCHOVER_IN_PROGRESS')
    return planAgain('Someone else is switching the deployment over.');
  const unmade = obstacleInDeployment(plan, observation) ?? obstacleInStatus(twins.map(({ green }) => green));
  const changes = unmade ? [] : changesToGreen(plan, twins);
  for (const change of changes) await send(step, plan, change);

  const wait = obstacle
    ? waitOut(step, obstacle, deployment.status === 'PROVISIONING')
    : await waitForLag(step, plan, observation);
  if (wait) return { ...wait, work: { plan, exists: true } };
  step.record({ blueGreen: { readyAt: iso(step.now), ...resultInPhase(plan, 'ready', step.progress.blueGreen) } });
  return planAgain(`Green is ready: ${twins[0]?.green.id} is on ${plan.to}, and has caught up.`);
}

function noteGreen(step: Step, plan: BlueGreenPlan): void {
  step.record({ blueGreen: { startedAt: iso(step.now), ...resultInPhase(plan, 'creating', step.progress.blueGreen) } });
  step.noteUnfinished('blue-green', greenStays(plan));
}

/** RDS refuses a second deployment of the same name, so a call that is repeated makes no second green. */
async function create(step: Step, plan: BlueGreenPlan): Promise<Waiting> {
  const { name, sourceArn, to } = plan;
  const tags = {
    [DEPLOYMENT_TAGS.execution]: asTagValue(executionName(step.attempt.execution)),
    [DEPLOYMENT_TAGS.database]: refOf(plan.members[0].key).id,
    [DEPLOYMENT_TAGS.targetVersion]: to,
  };
  await (await step.journal()).update({ blueGreen: { plan } });
  const reply = await orRefusal(createDeployment(step.aws, { name, sourceArn, tags, ...createSettings(plan) }));
  if (reply instanceof AwsCallError && !/AlreadyExists/.test(reply.code)) {
    if (isBusyRefusal(reply)) return waitOut(step, { reason: 'RDS says that blue is busy' });
    if (/AccessDenied/.test(reply.code)) throw reply;
    throw new RolloutError(
      'BlueGreenFailed',
      `RDS refused to make green. ${reply.message} Remove the cause, then start the same request again.`,
    );
  }
  step.record({ hasChanged: true });
  noteGreen(step, plan);
  return waitOut(step, { reason: `RDS is making the deployment ${name}` }, true);
}

function waitForDeleted(step: Step, { name }: BlueGreenPlan): Waiting {
  const wait = step.waitUpTo('deleted', NOT_FOUND_MS, `The deployment ${name} is not found for now.`);
  if (wait) return wait;
  step.noteUnfinished('blue-green', undefined);
  throw greenFailure(`someone has deleted the deployment ${name}`);
}

/** Sends a change unless it is under way. One that RDS took and did not carry out fails this attempt; the next tries again. */
async function send(step: Step, plan: BlueGreenPlan, change: GreenChange): Promise<void> {
  const { action, green } = change;
  if (action === 'upgrade' && !plan.upgradesAfterCreate) {
    if (step.waited('version') < GRACE_MS) return;
    throw greenFailure(`${green.id} is on ${green.version}, and not on ${plan.to}`, REPAIR_OR_DELETE);
  }
  const held = await step.journal();
  const record = held.current.blueGreen ?? { plan };
  const id = `${action} ${green.resourceId}`;
  const sent = record.greenChanges?.[id];
  if (action === 'upgrade' && green.pendingVersion && sent) return;
  if (sent?.isAccepted && step.now - sent.at < GRACE_MS) return;
  if (sent?.isAccepted && isSameAttempt(sent, step.attempt)) {
    const said = (await describeEvents(step.aws, [green.key], sent.at)).slice(-3).map(({ message }) => message);
    const what = action === 'attach-group' ? 'attach a parameter group to' : action;
    throw greenFailure(`RDS took the call to ${what} ${green.id}, and did not carry it out`, ...said);
  }

  const note = (isAccepted: boolean): Promise<void> =>
    held.update({
      blueGreen: {
        ...record,
        greenChanges: { ...record.greenChanges, [id]: { ...step.attempt, at: step.now, isAccepted } },
      },
    });
  await note(false);
  const reply = await orRefusal(call(step, plan, change));
  if (reply instanceof AwsCallError) {
    if (isBusyRefusal(reply)) return;
    throw greenFailure(reply.message);
  }
  step.record({ hasChanged: true });
  await note(true);
}

function call({ aws }: Step, { to }: BlueGreenPlan, { action, green, member }: GreenChange): Promise<unknown> {
  const { key: database, region } = green;
  if (action === 'reboot') return reboot(aws, database);
  if (action === 'attach-group') return attachParameterGroup(aws, database, member.greenGroups.parameter ?? '');
  return sendUpgrade(
    aws,
    { database, region, role: 'replica', isMajor: true, after: [], carries: [], groups: member.greenGroups },
    to,
  );
}
