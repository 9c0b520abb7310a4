import { AwsCallError, orRefusal } from '../../aws/call-error';
import { createParameterGroup, setParameters, tagGroup } from '../../aws/parameter-groups';
import type { CarriedGroup } from '../../core/databases/parameters';
import { RolloutError } from '../../core/errors';
import { groupKey } from '../../core/plan/group-context';
import { formatList, pluralize } from '../../core/text';
import { duration, iso, MINUTE, SECOND } from '../../core/time';
import type { Step } from '../../workflow/step';
import { defineWork, donePreparing, type WorkOutcome } from '../../workflow/work-step';
import { batchesOf } from './batches';
import { describeStates } from './existing-facts';
import { COMPLETED_AT_TAG, descriptionOf, type GroupState, SETTLE_MS, tagsOf } from './own-groups';
import type { ParameterGroupsWork } from './plan';

/** RDS shows a change within seconds. One that is missing after this long is not going to appear. */
const SHOW_UP_MS = 10 * MINUTE;
/** A lost reply, or another rollout that needs the same group, causes these. The next poll sees what is there. */
const HARMLESS_REFUSAL = /AlreadyExists|InvalidDBParameterGroupState|NotFound/;

/** Each poll takes every group one stage further: created, filled, then seen to be right and tagged as complete. */
async function createGroups(work: ParameterGroupsWork, step: Step): Promise<WorkOutcome<ParameterGroupsWork>> {
  await step.journal();
  const stop = await step.stopRequest();
  if (stop) throw stop;
  const groups = (step.progress.parameterGroups ?? []).filter((group) => work.keys.includes(groupKey(group)));
  const unfinished: [CarriedGroup, GroupState][] = [];
  let { usableAt } = work;
  for (const [group, state] of await describeStates(step.aws, groups)) {
    const completedAt = await advance(step, group, state);
    if (completedAt === undefined) unfinished.push([group, state]);
    // A tag can be edited, so a time in the future counts as now.
    else usableAt = Math.max(usableAt, Math.min(completedAt, step.now) + SETTLE_MS);
  }

  const left = { keys: unfinished.map(([group]) => groupKey(group)), usableAt };
  if (unfinished.length > 0) {
    const wait = step.waitUpTo('groups', SHOW_UP_MS, `Making ${pluralize(unfinished.length, 'parameter group')}.`);
    if (wait) return { ...wait, work: left };
    const lacks = unfinished.map(([{ name }, state]) =>
      state.is === 'unfinished' ? `${formatList(state.missing, 5)} in ${name}` : name,
    );
    throw failed(
      `After ${duration(SHOW_UP_MS)}, RDS does not show ${formatList(lacks, 5)} as it was sent.`,
      'Make the group yourself, and map it in parameterGroups.',
    );
  }
  if (step.now >= usableAt) return donePreparing(step, 'The parameter groups are ready.');
  const summary = 'The parameter groups are made. Waiting the five minutes that AWS asks for before their first use.';
  return { summary, waitSeconds: Math.ceil((usableAt - step.now) / SECOND), work: left };
}

/** When the group was completed, or undefined if it is not yet. */
async function advance(step: Step, group: CarriedGroup, state: GroupState): Promise<number | undefined> {
  const { aws, now } = step;
  if (state.is === 'complete') return state.completedAt;
  if (state.is === 'unusable') throw failed(state.finding.problem, state.finding.fix);
  if (state.is === 'absent') {
    await change(step, group, createParameterGroup(aws, group, descriptionOf(group), tagsOf(group)));
    return undefined;
  }
  for (const batch of batchesOf(group, state.missing)) await change(step, group, setParameters(aws, group, batch));
  if (state.missing.length > 0) return undefined;
  return (await change(step, group, tagGroup(aws, group.region, state.arn, { [COMPLETED_AT_TAG]: iso(now) })))
    ? now
    : undefined;
}

/** False if RDS refused the call for a reason that passes. */
async function change(step: Step, { name, from }: CarriedGroup, call: Promise<void>): Promise<boolean> {
  const reply = await orRefusal(call);
  if (!(reply instanceof AwsCallError)) {
    step.record({ hasChanged: true });
    return true;
  }
  if (HARMLESS_REFUSAL.test(reply.code)) return false;
  const fixes: [RegExp, string][] = [
    [/Quota/, 'Delete groups that no database uses, or raise the quota.'],
    [/AccessDenied/, 'Deploy the role that it names with carryParameters set to true.'],
    [
      /InvalidParameter/,
      `Change or reset that setting in ${from}, or make the group yourself and map it in parameterGroups.`,
    ],
  ];
  throw failed(
    `The parameter group ${name} could not be made. ${reply.message}`,
    fixes.find(([code]) => code.test(reply.code))?.[1] ?? 'Remove the cause.',
  );
}

function failed(problem: string, fix: string): RolloutError {
  return new RolloutError(
    'ParameterGroupFailed',
    `${problem} The upgrade that needs it was not started. ${fix} Then start the request again.`,
  );
}

export const steps = { parameterGroups: defineWork('parameterGroups', createGroups, { prepares: true }) };
