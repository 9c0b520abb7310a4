import { AwsCallError, isBusyRefusal, orRefusal } from '../../aws/call-error';
import { attachParameterGroup, reboot } from '../../aws/rds-changes';
import { describeDatabases } from '../../aws/rds-databases';
import { lookUp } from '../../core/databases/database';
import { describeFailedGroup, FIX_FOR_FAILED_GROUP, isSettling, needsOperator } from '../../core/databases/statuses';
import { RolloutError } from '../../core/errors';
import { keysWithGroupsDue } from '../../core/journal';
import { keptKeys, withReboot } from '../../core/progress/database-rows';
import { upgradeTimeout } from '../../core/request/defaults';
import { duration, MINUTE } from '../../core/time';
import { reasonToHold } from '../../workflow/guard-step';
import { adopt } from '../../workflow/send-step';
import type { Step, Waiting } from '../../workflow/step';
import { done, type WorkOutcome } from '../../workflow/work-step';
import { disruptionBy, type GroupsWork, groupWork, nextReboots, withGroupsApplied } from './pending-groups';

/** How long a database may still read `pending-reboot` after its reboot before that is left to a person. */
const REBOOT_EFFECT_MS = 10 * MINUTE;
const ADVICE = 'Remove the cause, then start the same request again.';

/** Attaches the groups that RDS dropped, then reboots where a group of this rollout is not yet in force. */
export async function applyGroups(item: GroupsWork, step: Step): Promise<WorkOutcome<GroupsWork>> {
  const { aws, now } = step;
  const held = await step.journal();
  const { pendingGroups, rebootedAt, latestReboots } = held.current;
  const kept = keptKeys(step.progress.databases);
  const due = keysWithGroupsDue(pendingGroups).filter((key) => kept.includes(key));
  if (due.length === 0) return done('No parameter group is waiting to be applied.');
  const databases = await describeDatabases(aws, kept);
  const work = groupWork(pendingGroups, lookUp(databases, due));
  const involved = lookUp(databases, [...new Set([...due, ...work.reboot, ...Object.keys(rebootedAt)])]);

  // The step that sent a reboot may have lost RDS's reply, or its own result.
  const sent = latestReboots?.execution === step.attempt.execution ? latestReboots.keys : [];
  for (const { key, status, partOf } of databases.values()) {
    const isUnderWay = status === 'rebooting' && due.some((dueKey) => dueKey === key || dueKey === partOf);
    const hasEnded = sent.includes(key) && !work.reboot.includes(key);
    if (isUnderWay || hasEnded || (rebootedAt[key] ?? 0) >= step.state.plannedAt) {
      await adopt(step, { kind: 'reboot', target: key });
      step.record({ databases: withReboot(step.progress.databases, key) });
    }
  }

  const stuck = involved.find(needsOperator);
  if (stuck)
    throw new RolloutError(
      'UpgradeFailed',
      `${step.label(stuck.key)} is ${stuck.status} while its parameter group is applied. ${ADVICE}`,
    );
  const busy = involved.filter(isSettling).map(({ key }) => key);
  if (busy.length > 0 || work.isApplying)
    return wait(step, `Waiting for ${step.label(...busy) || 'the groups'} to settle.`);
  // The change stays in the journal, so that a corrected group is still put in force.
  const misconfigured = involved.find(describeFailedGroup);
  if (misconfigured)
    throw new RolloutError(
      'UpgradeFailed',
      `${step.label(misconfigured.key)} has ${describeFailedGroup(misconfigured)}. ${FIX_FOR_FAILED_GROUP}`,
    );
  const rebooted = work.reboot.filter((key) => key in rebootedAt);
  if (rebooted.some((key) => now - (rebootedAt[key] ?? 0) < REBOOT_EFFECT_MS))
    return wait(step, `Rebooting ${step.label(...rebooted)}.`);

  const toReboot = work.reboot.filter((key) => !rebooted.includes(key));
  const disruption = disruptionBy({ ...work, reboot: toReboot }, item);
  if (!disruption) {
    if (rebooted.length > 0)
      step.warn(`${step.label(...rebooted)} still shows pending-reboot after a reboot. Check its parameter group.`);
    await held.update({ pendingGroups: withGroupsApplied(pendingGroups, due, databases), rebootedAt: {} });
    return done('The parameter groups are in force.');
  }
  const hold = await reasonToHold(step, disruption);
  if (hold instanceof Error) throw hold;
  if (hold) return hold;

  if (work.attach.length > 0) {
    for (const { database, group } of work.attach) await change(step, attachParameterGroup(aws, database.key, group));
    return wait(
      step,
      `Attaching the parameter groups of ${step.label(...work.attach.map(({ database }) => database.key))}.`,
    );
  }
  const batch = nextReboots(toReboot, step.progress.databases, databases, item.atOnce);
  await held.update({ latestReboots: { execution: step.attempt.execution, keys: batch } });
  for (const key of batch) {
    if (!(await change(step, reboot(aws, key)))) continue;
    await held.update({ rebootedAt: { ...held.current.rebootedAt, [key]: now } });
    step.record({ databases: withReboot(step.progress.databases, key) });
    step.resetTimer('groups');
  }
  return wait(step, `Rebooting ${step.label(...batch)}.`, work.reboot.length / batch.length);
}

/** False if RDS is busy with that database, in which case the next poll tries again. */
async function change(step: Step, call: Promise<unknown>): Promise<boolean> {
  const reply = await orRefusal(call);
  if (reply instanceof AwsCallError && !isBusyRefusal(reply))
    throw new RolloutError('UpgradeFailed', `${reply.message} ${ADVICE}`);
  await adopt(step, { kind: 'reboot', target: 'groups' });
  return !(reply instanceof AwsCallError);
}

function wait(step: Step, summary: string, laterWaits = 0): Waiting {
  const limitMs = upgradeTimeout(step.state.request);
  const waiting = step.waitUpTo('groups', limitMs, summary, { laterWaits });
  if (waiting) return waiting;
  throw new RolloutError(
    'UpgradeTimedOut',
    `The parameter groups are not in force after ${duration(limitMs)}. ${summary} ${ADVICE}`,
  );
}
