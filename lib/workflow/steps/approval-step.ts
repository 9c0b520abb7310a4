import { writeApprovalToken } from '../../aws/signals';
import { publish } from '../../aws/topic';
import type { Describe } from '../../core/document/view';
import { RolloutError } from '../../core/errors';
import { approvalNotice } from '../../core/notices';
import { quoteLines, sanitize, truncate } from '../../core/text';
import { duration, iso, SECOND } from '../../core/time';
import { defineLastStep, defineStep } from '../handler';
import type { Requested } from '../state';
import type { Step, StepEvent } from '../step';

/** Its state waits for `rds-rollout approve` or `reject` to answer the token. */
export function askForApproval(describe: Describe): (event: StepEvent<Requested>) => Promise<void> {
  return defineLastStep(
    async ({ table, attempt, progress }: Step<Requested>, event: StepEvent & { token?: string }) => {
      if (!event.token) throw new Error('the approval has no task token');
      await writeApprovalToken(table, attempt.execution, event.token);
      await publish(approvalNotice(describe, progress, attempt.execution));
    },
  );
}

export const recordDecision = defineStep<Requested, object>(async (step) => {
  const { pause } = step.progress;
  const { answer, timeoutSeconds = 0 } = pause?.for === 'approval' ? pause : {};
  step.record({ pause: undefined });
  // Only an approval outlives a redrive. After a refusal or silence, the question is asked again.
  if (step.isRedriven && answer?.approved !== true) return { summary: 'Asking for approval again.', adds: {} };
  if (answer?.Error === 'States.Timeout') {
    throw new RolloutError(
      'ApprovalTimedOut',
      `Nobody answered within ${duration(timeoutSeconds * SECOND)}. Start the request again, or redrive it, to ask again.`,
    );
  }

  // The answer is whatever its sender typed, so only a literal `true` approves.
  const said = (text: unknown): string | undefined =>
    typeof text === 'string' && text ? truncate(sanitize(text), 500) : undefined;
  const by = said(answer?.by) ?? 'someone who gave no name';
  const comment = said(answer?.comment);
  if (answer?.approved !== true)
    throw new RolloutError('ApprovalRejected', quoteLines(`Rejected by ${by}${comment ? `: ${comment}` : '.'}`));
  step.record({ approval: { by, at: iso(step.now), comment } });
  return { summary: `Approved by ${by}.`, adds: {} };
});
