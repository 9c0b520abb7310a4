import { attachParameterGroup } from '../../aws/rds-changes';
import { describeDatabases } from '../../aws/rds-databases';
import { lookUp } from '../../core/databases/database';
import { describeFailedGroup, FIX_FOR_FAILED_GROUP, isSettling, needsOperator } from '../../core/databases/statuses';
import { RolloutError } from '../../core/errors';
import { keysWithGroupsDue } from '../../core/journal';
import { keptKeys, withReboot } from '../../core/progress/database-rows';
import { upgradeTimeout } from '../../core/request/defaults';
import { openChanges, withEnded } from '../../core/sent-changes';
import { duration } from '../../core/time';
import { reasonToHold } from '../../workflow/guard-step';
import { REBOOT } from '../../workflow/rolling/reboot-step';
import { roll } from '../../workflow/rolling/roll-step';
import { adopt, send } from '../../workflow/send-step';
import type { Step, Waiting } from '../../workflow/step';
import { GRACE_MS } from '../../workflow/verification';
import { done, type WorkOutcome } from '../../workflow/work-step';
import { disruptionBy, type GroupsWork, groupWork, rebootsFor, withGroupsApplied } from './pending-groups';

const ADVICE = 'Remove the cause, then start the same request again.';

/** A database that still reads `pending-reboot` after its reboot fails the step once the other reboots are done. */
const REBOOT_FOR_GROUPS = { ...REBOOT, isCheckedAfterwards: true };

/** Attaches the groups that RDS dropped, then reboots where a group of this rollout is not yet in force. */
export async function applyGroups(item: GroupsWork, step: Step): Promise<WorkOutcome<GroupsWork>> {
  const { reboots, ...rest } = item;
  const rebooting = reboots && (await roll(REBOOT_FOR_GROUPS, reboots, step));
  if (rebooting) return { ...rebooting, work: { ...rest, reboots: rebooting.work } };
  if (reboots) step.resetTimer('groups');
  return { work: rest, ...(await applyWhatIsLeft(rest, step)) };
}

async function applyWhatIsLeft(item: GroupsWork, step: Step): Promise<WorkOutcome<GroupsWork>> {
  const { aws, now } = step;
  const held = await step.journal();
  const { pendingGroups } = held.current;
  const sent = openChanges(held.current, 'reboot');
  const accepted = sent.filter(({ isAccepted }) => isAccepted);
  const kept = keptKeys(step.progress.databases);
  const due = keysWithGroupsDue(pendingGroups).filter((key) => kept.includes(key));
  if (due.length === 0) return done('No parameter group is waiting to be applied.');
  const databases = await describeDatabases(aws, kept);
  const work = groupWork(pendingGroups, lookUp(databases, due));
  const involved = lookUp(databases, [...new Set([...due, ...work.reboot, ...accepted.map(({ target }) => target)])]);

  // The step that sent a reboot may have lost RDS's reply, or its own result.
  const own = sent.filter(({ execution }) => execution === step.attempt.execution);
  for (const { key, status, partOf } of databases.values()) {
    const isUnderWay = status === 'rebooting' && due.some((dueKey) => dueKey === key || dueKey === partOf);
    const wasRebooted = own.some(
      ({ target, isAccepted }) => target === key && (isAccepted || !work.reboot.includes(key)),
    );
    if (isUnderWay || wasRebooted) {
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
  const withoutEffect = accepted.filter(({ target }) => work.reboot.includes(target));
  const rebooted = withoutEffect.map(({ target }) => target);
  if (withoutEffect.some(({ at }) => now - at < GRACE_MS)) return wait(step, `Rebooting ${step.label(...rebooted)}.`);

  const toReboot = work.reboot.filter((key) => !rebooted.includes(key));
  const disruption = disruptionBy({ ...work, reboot: toReboot }, item);
  if (!disruption) {
    const ended = { sent: withEnded(held.current, ['reboot']) };
    if (rebooted.length > 0) {
      // The group stays due, so the next rollout reboots once more.
      await held.update(ended);
      throw new RolloutError(
        'UpgradeFailed',
        `${step.label(...rebooted)} still shows pending-reboot after a reboot, so its parameter group is not in force. ` +
          'Check whether the group was changed meanwhile, then start the same request again, which reboots once more.',
      );
    }
    await held.update({ ...ended, pendingGroups: withGroupsApplied(pendingGroups, due, databases) });
    return done('The parameter groups are in force.');
  }
  const hold = await reasonToHold(step, disruption);
  if (hold instanceof Error) throw hold;
  if (hold) return hold;

  if (work.attach.length === 0)
    return applyGroups({ ...item, reboots: rebootsFor(toReboot, step.progress.databases, databases, item) }, step);
  for (const { database, group } of work.attach) {
    const notSent = await send(step, {
      kind: 'attach-group',
      target: database.key,
      describe: `attach the parameter group ${group} to ${step.label(database.key)}`,
      disrupts: disruption,
      call: (to) => attachParameterGroup(to, database.key, group),
      isBusyExplained: database.status !== 'available',
      failsWith: 'UpgradeFailed',
    });
    if (notSent) return notSent;
  }
  const names = step.label(...work.attach.map(({ database }) => database.key));
  return wait(step, `Attaching the parameter groups of ${names}.`);
}

function wait(step: Step, summary: string): Waiting {
  const limitMs = upgradeTimeout(step.state.request);
  const waiting = step.waitUpTo('groups', limitMs, summary);
  if (waiting) return waiting;
  throw new RolloutError(
    'UpgradeTimedOut',
    `The parameter groups are not in force after ${duration(limitMs)}. ${summary} ${ADVICE}`,
  );
}
