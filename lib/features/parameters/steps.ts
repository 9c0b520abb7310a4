import { createParameterGroup, setParameters, tagResource } from '../../aws/parameter-groups';
import type { CarriedGroup } from '../../core/databases/parameters';
import { RolloutError } from '../../core/errors';
import { groupKey } from '../../core/plan/group-context';
import { formatList, pluralize } from '../../core/text';
import { duration, iso, MINUTE, SECOND } from '../../core/time';
import type { Change } from '../../workflow/change';
import { send } from '../../workflow/send-step';
import type { Step, Waiting } from '../../workflow/step';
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
  let busy: Waiting | undefined;
  for (const [group, state] of await describeStates(step.aws, groups)) {
    if (state.is === 'unusable') throw failed(state.finding.problem, state.finding.fix);
    const change = state.is === 'complete' ? undefined : nextChange(group, state, step.now);
    const wait = change && (await send(step, change));
    busy ??= wait;
    const isTagged = change?.kind === 'tag-group' && !wait;
    const completedAt = state.is === 'complete' ? state.completedAt : isTagged ? step.now : undefined;
    if (completedAt === undefined) unfinished.push([group, state]);
    // A tag can be edited, so a time in the future counts as now.
    else usableAt = Math.max(usableAt, Math.min(completedAt, step.now) + SETTLE_MS);
  }

  const left = { keys: unfinished.map(([group]) => groupKey(group)), usableAt };
  if (busy) {
    step.resetTimer('groups');
    return { ...busy, work: left };
  }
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

/** The call that takes a group one stage further. */
function nextChange(
  group: CarriedGroup,
  state: Extract<GroupState, { is: 'absent' | 'unfinished' }>,
  now: number,
): Omit<Change, 'disrupts'> {
  const shared = {
    target: groupKey(group),
    describe: `make the parameter group ${group.name}`,
    busyCodes: HARMLESS_REFUSAL,
    failsWith: 'ParameterGroupFailed',
    advice: ({ code }: { code: string }) => adviceWith(fixFor(code, group)),
  } as const;
  if (state.is === 'absent')
    return {
      ...shared,
      kind: 'create-group',
      call: (aws) => createParameterGroup(aws, group, descriptionOf(group), tagsOf(group)),
    };
  if (state.missing.length > 0)
    return {
      ...shared,
      kind: 'fill-group',
      call: async (aws) => {
        for (const batch of batchesOf(group, state.missing)) await setParameters(aws, group, batch);
      },
    };
  return {
    ...shared,
    kind: 'tag-group',
    call: (aws) => tagResource(aws, group.region, state.arn, { [COMPLETED_AT_TAG]: iso(now) }),
  };
}

function fixFor(code: string, { from }: CarriedGroup): string {
  if (/Quota/.test(code)) return 'Delete groups that no database uses, or raise the quota.';
  if (/AccessDenied/.test(code)) return 'Deploy the role that it names with carryParameters set to true.';
  return /InvalidParameter/.test(code)
    ? `Change or reset that setting in ${from}, or make the group yourself and map it in parameterGroups.`
    : 'Remove the cause.';
}

const adviceWith = (fix: string): string =>
  `The upgrade that needs it was not started. ${fix} Then start the request again.`;

const failed = (problem: string, fix: string): RolloutError =>
  new RolloutError('ParameterGroupFailed', `${problem} ${adviceWith(fix)}`);

export const steps = { parameterGroups: defineWork('parameterGroups', createGroups, { prepares: true }) };
