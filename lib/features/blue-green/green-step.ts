// Makes green, or adopts it, and finishes what the create call could not do.
import { createDeployment, listDeployments } from '../../aws/blue-green';
import { attachParameterGroup, reboot, sendUpgrade } from '../../aws/rds-changes';
import { resize } from '../../aws/rds-classes';
import { describeEvents } from '../../aws/rds-events';
import { executionName } from '../../core/arn';
import { type BlueGreenPlan, DEPLOYMENT_TAGS, isSwitchedOver } from '../../core/databases/blue-green';
import { refOf } from '../../core/databases/database';
import { NO_CAPACITY, NO_CAPACITY_EVENT } from '../../core/databases/instance-class';
import { NOT_FOUND_MS } from '../../core/databases/statuses';
import { asTagValue } from '../../core/databases/tags';
import { isSameAttempt } from '../../core/journal';
import { findSent, withEnded } from '../../core/sent-changes';
import { iso } from '../../core/time';
import { RETRY } from '../../workflow/rolling/status-judge-step';
import { send } from '../../workflow/send-step';
import type { Step, Waiting } from '../../workflow/step';
import { GRACE_MS } from '../../workflow/verification';
import { planAgain, type WorkOutcome } from '../../workflow/work-step';
import { createSettings, groupsToName, recordFor } from './decisions';
import {
  changesToGreen,
  type GreenChange,
  obstacleInDeployment,
  obstacleInStatus,
  obstacleToGreen,
  twinsOf,
} from './green';
import type { GreenWork } from './plan';
import { greenFailure, observe, REPAIR_OR_DELETE, reasonsInEvents, waitOut, waitUntilReady } from './readiness-facts';
import { greenStays, resultInPhase } from './result';

const KINDS = {
  upgrade: 'upgrade-green',
  'attach-group': 'attach-group-green',
  resize: 'resize-green',
  reboot: 'reboot-green',
} as const;

/** The kinds of change to green that stay open in the journal until green is ready, or gone. */
export const CHANGES_TO_GREEN = Object.values(KINDS);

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
  await held.update({ blueGreen: record, ...(!obstacle && { sent: withEnded(held.current, CHANGES_TO_GREEN) }) });
  if (isSwitchedOver(deployment) || deployment.status === 'SWITCHOVER_IN_PROGRESS')
    return planAgain('Someone else is switching the deployment over.');
  const unmade = obstacleInDeployment(plan, observation) ?? obstacleInStatus(twins.map(({ green }) => green));
  const changes = unmade ? [] : changesToGreen(plan, twins);
  const behind = plan.upgradesAfterCreate ? undefined : changes.find(({ action }) => action === 'upgrade')?.green;
  if (behind && step.waited('version') >= GRACE_MS) {
    const reasons = await reasonsInEvents(step.aws, deployment);
    throw greenFailure(`${behind.id} is on ${behind.version}, and not on ${plan.to}`, ...reasons, REPAIR_OR_DELETE);
  }
  let busy: Waiting | undefined;
  for (const change of behind ? [] : changes) busy = (await changeGreen(step, plan, change)) ?? busy;
  if (busy) return { ...busy, work: { plan, exists: true } };

  const wait = await waitUntilReady(step, plan, observation, obstacle);
  if (wait) return { ...wait, work: { plan, exists: true } };
  step.record({ blueGreen: { readyAt: iso(step.now), ...resultInPhase(plan, 'ready', step.progress.blueGreen) } });
  const green = twins[0]?.green;
  return planAgain(`Green is ready: ${green?.id} (${green?.resourceId}) is on ${plan.to}, and has caught up.`);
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
  const busy = await send(step, {
    kind: 'create-green',
    target: name,
    describe: 'make green',
    records: { blueGreen: { plan }, sent: withEnded((await step.journal()).current, CHANGES_TO_GREEN) },
    call: (aws) => createDeployment(aws, { name, sourceArn, tags, ...createSettings(plan) }),
    alreadyTakenCodes: /AlreadyExists/,
    busyCodes: NO_CAPACITY,
    failsWith: ({ code }) => (/AccessDenied/.test(code) ? 'AwsCallRefused' : 'BlueGreenFailed'),
  });
  if (busy) return busy;
  noteGreen(step, plan);
  return waitOut(step, { reason: `RDS is making the deployment ${name}` }, true);
}

function waitForDeleted(step: Step, { name }: BlueGreenPlan): Waiting {
  const wait = step.waitUpTo('deleted', NOT_FOUND_MS, `The deployment ${name} is not found for now.`);
  if (wait) return wait;
  step.noteUnfinished('blue-green', undefined);
  throw greenFailure(`someone has deleted the deployment ${name}`);
}

/**
 * Sends a change unless it is under way. A change that RDS took and did not carry out fails this attempt, and the next
 * tries again. Only a resize that found no capacity is repeated at once, since green serves nobody yet.
 */
async function changeGreen(step: Step, plan: BlueGreenPlan, change: GreenChange): Promise<Waiting | undefined> {
  const { action, green, member } = change;
  const id = { kind: KINDS[action], target: green.resourceId };
  const describe = `${action === 'attach-group' ? 'attach a parameter group to' : action} ${green.id}`;
  const found = findSent((await step.journal()).current, id);
  const sent = found?.isOpen ? found : undefined;
  if (action === 'upgrade' && green.pendingVersion && sent) return undefined;
  if (sent?.isAccepted) {
    const waitedMs = step.now - sent.at;
    if (waitedMs < (action === 'resize' ? RETRY.everyMs : GRACE_MS)) return undefined;
    const said = (await describeEvents(step.aws, [green.key], sent.at)).slice(-3).map(({ message }) => message);
    const hadNoCapacity = action === 'resize' && said.some((message) => NO_CAPACITY_EVENT.test(message));
    if (!hadNoCapacity && waitedMs < GRACE_MS) return undefined;
    const mayRetry = hadNoCapacity && step.waited(`capacity ${green.resourceId}`) < RETRY.forMs;
    if (!mayRetry && isSameAttempt(sent, step.attempt))
      throw greenFailure(`RDS took the call to ${describe}, and did not carry it out`, ...said);
  }

  const { key: database, region } = green;
  const groups = member.greenGroups;
  return send(step, {
    ...id,
    describe,
    isFollowed: true,
    busyCodes: NO_CAPACITY,
    call: (aws) => {
      if (action === 'reboot') return reboot(aws, database);
      if (action === 'resize' && member.greenClass) return resize(aws, database, member.greenClass);
      if (action === 'upgrade')
        return sendUpgrade(aws, { database, region, isMajor: true, groups: groupsToName(change) }, plan.to);
      if (groups.parameter === undefined) throw new Error(`the plan has no parameter group for ${green.id}`);
      return attachParameterGroup(aws, database, groups.parameter);
    },
    failsWith: 'BlueGreenFailed',
    advice: () => `Production is still on blue. ${REPAIR_OR_DELETE}`,
  });
}
