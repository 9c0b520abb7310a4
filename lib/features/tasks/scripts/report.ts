// Puts what a script found into words for the cause and the warnings. Names from the database are outside text.
import { RolloutError } from '../../../core/errors';
import { logExcerpt } from '../../../core/log-excerpt';
import { withinBytes } from '../../../core/progress/progress';
import type { Launch, TaskOutcome } from '../../../core/tasks/ledger';
import { scriptFindings } from '../../../core/tasks/script-findings';
import { revisionOf } from '../../../core/tasks/task-spec';
import { pluralize, quoteLines, sanitize, truncate } from '../../../core/text';
import type { ScriptRun } from './runs';

/** The findings travel in the execution's state, and share its room for warnings with everything else. */
const WARNINGS_MAX_BYTES = 3 * 1024;
const CAUSE_MAX_BYTES = 14 * 1024;

export interface ScriptLog {
  /** Undefined if the log could not be read. */
  lines?: readonly string[];
  /** "log group G, stream S" */
  where: string;
}

const asText = (line: string): string => quoteLines(sanitize(line));

/** What a script that passed has to say. */
export function reportOfSuccess(name: string, { lines, where }: ScriptLog): { warnings: string[]; coverage: string[] } {
  if (!lines)
    return { warnings: [`The ${name} passed, but its warnings could not be read from ${where}.`], coverage: [] };
  const { warnings, coverage, omittedCount } = scriptFindings(lines);
  const shown = withinBytes(warnings.map(asText), WARNINGS_MAX_BYTES);
  const more = omittedCount + warnings.length - shown.length;
  return {
    warnings: [...shown, ...(more > 0 ? [`${pluralize(more, 'more warning')} in ${where}.`] : [])],
    coverage: withinBytes(coverage.map(asText), WARNINGS_MAX_BYTES),
  };
}

/** A line that begins with "Blocks" is about the database. Without one, the script may not have reached the server. */
function nextStep({ script, stage }: ScriptRun, problems: readonly string[]): string {
  const again = 'then start the same request again';
  const goWithout = `To go without this script, leave ${script} out of scripts.`;
  if (!problems.some((line) => line.startsWith('Blocks: '))) {
    const reach = `If it could not connect, check the secret, subnets and security groups in the database's entry of databaseAccess, which a trial's securityGroups must let in too.`;
    return `${reach} Remove each cause, ${again}. ${goWithout}`;
  }
  if (stage === 'before-trial')
    return 'No copy was made. Set trial.securityGroups to a group that lets the scripts in and has no outbound rules, or add "copy-runs-jobs" to accept.';
  if (script === 'check-queries') return `Change each statement, or add its id to excusedQueries, ${again}.`;
  return `Remove each cause, ${again}. ${goWithout}`;
}

export function scriptFailed(
  run: ScriptRun,
  { name, fingerprint, taskArn }: Launch,
  { why }: Exclude<TaskOutcome, { is: 'succeeded' }>,
  log: ScriptLog | undefined,
): RolloutError {
  const { problems, warnings, coverage, omittedCount, conclusion } = scriptFindings(log?.lines ?? []);
  const found = [
    ...problems,
    ...coverage.map((text) => `Coverage: ${text}`),
    ...warnings.map((text) => `Warning: ${text}`),
  ].map((line) => `  | ${asText(line)}`);
  const shown = withinBytes(found, CAUSE_MAX_BYTES);
  const more = omittedCount + found.length - shown.length;
  const verdict = problems.length > 0 ? asText(conclusion ?? 'it found what follows') : truncate(why, 3000);
  const lines = [
    `Task ${name} (${revisionOf(fingerprint.taskDefinition)}) failed: ${verdict.replace(/\.?$/, '.')}`,
    ...(problems.length > 0 ? shown : [logExcerpt(log?.lines ?? [])]),
    more > 0 && `The log has ${pluralize(more, 'more finding')}.`,
    nextStep(run, problems),
    taskArn && `Task ARN: ${taskArn}`,
    log && `Its output is in ${log.where}.`,
  ];
  return new RolloutError('TaskFailed', lines.filter(Boolean).join('\n'));
}
