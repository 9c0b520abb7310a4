import { executionLink, executionName } from './arn';
import { isRecord } from './digest';
import { sectionsAsText } from './document/as-text';
import { unstyled } from './document/lines';
import { approvalView, type Describe, type Ending, endingView, rolloutAt, type View } from './document/view';
import { unwrapCause } from './errors';
import type { Progress } from './progress/progress';
import { describeUnfinished, describeVersions } from './progress/summary';
import { formatList, sanitize, truncate } from './text';
import { duration, SECOND } from './time';

/** A message for people. */
export interface Notice {
  title: string;
  body: string;
  link: string;
}

/** The `detail` of an execution's status event. */
export interface ExecutionEnding extends Ending {
  executionArn: string;
  status: string;
  /** In epoch milliseconds. */
  stopDate?: number | null;
  input?: string | null;
}

function subjectOf(progress: Progress | undefined, input?: string | null): string {
  if (progress)
    return `${progress.database ?? (progress.rings ? 'the fleet' : 'tasks')} (${progress.account}, ${progress.region})`;
  const request: unknown = JSON.parse(input ?? '{}');
  return isRecord(request)
    ? String(request.database ?? request.preset ?? 'an unnamed database')
    : 'an unnamed database';
}

const goalOf = ({ targetVersion, databases: [named] }: Progress): string[] =>
  named && targetVersion ? [`Upgrade: ${named.from} to ${targetVersion}.`] : [];

/** An upgrade or a switchover goes on after an abort, so the version that a database had before it says nothing. */
function lastSeen(progress: Progress): string[] {
  const underWay = progress.databases.filter(({ status }) => status === 'upgrading').map(({ id }) => id);
  const databases = progress.databases.filter(({ status }) => status !== 'upgrading');
  return [
    ...(underWay.length > 0 ? [`Being upgraded, and on either version now: ${formatList(underWay)}.`] : []),
    ...(databases.length > 0 ? [`Last seen: ${truncate(describeVersions({ ...progress, databases }), 1500)}.`] : []),
  ];
}

const bodyOf = (opening: readonly string[], describe: Describe, view: View | undefined): string =>
  [...opening, ...sectionsAsText(view ? describe(view) : []).map(unstyled)].join('\n');

export function approvalNotice(describe: Describe, progress: Progress, executionArn: string): Notice {
  const name = executionName(executionArn);
  const { plan = [], timeoutSeconds = 0 } = progress.pause?.for === 'approval' ? progress.pause : {};
  const question = [
    `Answer within ${duration(timeoutSeconds * SECOND)}, with one of:`,
    `  rds-rollout approve ${name}`,
    `  rds-rollout reject ${name}`,
  ];
  return {
    title: `Approval needed: ${subjectOf(progress)}`,
    body: bodyOf(question, describe, approvalView(progress, plan)),
    link: executionLink(executionArn),
  };
}

/** Undefined for an ending that nobody needs to hear of: a success that changed nothing, or a dry run. */
export function endingNotice(
  describe: Describe,
  ending: ExecutionEnding,
  progress: Progress | undefined,
): Notice | undefined {
  const { executionArn, status, error, cause } = ending;
  // A fleet has told of each ring as it ended.
  if (progress?.isSilent || (status === 'SUCCEEDED' && (!progress?.hasChanged || progress.rings))) return undefined;
  const rollout = rolloutAt(ending, progress);
  const opening = [
    ...(status === 'SUCCEEDED' && rollout ? [rollout.summary] : []),
    ...(progress ? goalOf(progress) : []),
    // The cause of a failure has the versions and the unfinished work as the failing step saw them, which is later.
    ...(progress && status !== 'FAILED' ? lastSeen(progress) : []),
    ...(error || cause ? [[error, cause && unwrapCause(cause)].filter(Boolean).join(': ')] : []),
    ...(status === 'SUCCEEDED' || status === 'FAILED' ? [] : leftByAbort(progress)),
  ];
  const verb = { SUCCEEDED: 'succeeded', FAILED: 'failed', ABORTED: 'aborted' }[status] ?? 'timed out';
  return {
    title: `${progress?.trial ? 'Trial' : 'Rollout'} ${verb}: ${subjectOf(progress, ending.input)}`,
    body: bodyOf(opening, describe, rollout && endingView(rollout, status)),
    link: executionLink(executionArn),
  };
}

function leftByAbort(progress: Progress | undefined): string[] {
  const carriesOn = 'An upgrade or task that had begun carries on unwatched. Start the same request again to finish.';
  return [...(progress?.trial ? [] : [carriesOn]), ...describeUnfinished(progress)];
}

/** Plain text for email, and over HTTPS the custom-notification format of AWS's chat integration. */
export function snsMessageOf({ title, body, link }: Notice): { Subject: string; Message: string } {
  const Subject = truncate(sanitize(title).replace(/[^ -~]/g, '?'), 99);
  // A code block keeps a log line from being read as markup or a mention.
  const quoted = truncate(
    sanitize(body)
      .replaceAll('```', "'''")
      .replace(/<(?=[!@#]|\w+:)/g, '< '),
    6000,
  );
  const content = {
    textType: 'client-markdown',
    // A title may hold what an invalid request gave as its database, and is read as Markdown.
    title: Subject.replace(/[^\w :.,'()/-]|:(?=\/\/)|(?<=www)\./gi, '?'),
    description: `\`\`\`\n${quoted}\n\`\`\`\n${link}`,
  };
  const chat = JSON.stringify({ version: '1.0', source: 'custom', content });
  return {
    Subject,
    Message: JSON.stringify({ default: `${truncate(sanitize(body), 30_000)}\n\n${link}`, https: chat }),
  };
}
