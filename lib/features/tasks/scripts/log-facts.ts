// Reads what a script found from its log, also for a script that ended while no execution was watching.
import { AwsCallError } from '../../../aws/call-error';
import type { Aws } from '../../../aws/clients';
import { lastLogLines } from '../../../aws/logs';
import { lastSegment } from '../../../core/arn';
import { primaryOf } from '../../../core/databases/database';
import { isSameMajor } from '../../../core/databases/versions';
import type { TaskResult } from '../../../core/result';
import type { Draft, PlanContext } from '../../../workflow/planning/draft';
import { entryNamed, recordDue } from './decisions';
import { reportOfSuccess, type ScriptLog } from './report';

type Launched = Pick<TaskResult, 'name' | 'script' | 'taskArn' | 'logs'>;

/** A log that is missing or unreadable never changes a script's outcome. */
export async function readLog(aws: Aws, { logs = [], taskArn }: Partial<Launched>): Promise<ScriptLog | undefined> {
  const [log] = logs;
  if (!log || !taskArn) return undefined;
  const stream = `${log.streamPrefix}/${lastSegment(taskArn)}`;
  const lines = await lastLogLines(aws, log.region, log.group, stream).catch((error: unknown) => {
    if (error instanceof AwsCallError) return undefined;
    throw error;
  });
  return { lines, where: `log group ${log.group}, stream ${stream}` };
}

/** The warnings go under the script's name and not the launch's, so that a repeat of the precheck adds only what is new. */
export async function readFindings(aws: Aws, launched: Launched): Promise<{ warnings: string[]; coverage: string[] }> {
  const log = await readLog(aws, launched);
  const { warnings = [], coverage = [] } = log ? reportOfSuccess(launched.name, log) : {};
  return { warnings: warnings.map((text) => `From ${launched.script}: ${text}`), coverage };
}

/** The step that sees a script succeed strikes it from the journal, so one that is still listed has told nobody. */
function unwatchedAfterMajor({ tree, scripts }: Draft, context: PlanContext): Launched[] {
  const { log } = scripts?.access ?? {};
  if (!tree || !log) return [];
  const { engine, version, region } = primaryOf(tree);
  return (recordDue(tree, context)?.scripts ?? []).flatMap((script) => {
    const { launch, outcome } = entryNamed(context.ledger, `built-in ${script}`)?.last ?? {};
    if (!launch || outcome?.is !== 'succeeded' || launch.execution === context.run.execution) return [];
    const { resourceId, engineVersion = '0' } = launch.fingerprint;
    if (resourceId !== tree.named.resourceId || !isSameMajor(engine, engineVersion, version)) return [];
    return { name: launch.name, script, taskArn: launch.taskArn, logs: [{ region, ...log }] };
  });
}

export async function reportUnwatchedScripts(draft: Draft, context: PlanContext): Promise<Partial<Draft>> {
  const { aws } = context;
  const warnings: string[] = [];
  for (const launched of unwatchedAfterMajor(draft, context))
    warnings.push(...(await readFindings(aws, launched)).warnings);
  const tasks: TaskResult[] = [];
  for (const row of draft.progress.tasks ?? []) {
    // A row gets its coverage, if only an empty one, when its log is read. One without ended before a redrive.
    const found = row.script && row.status === 'succeeded' && !row.coverage ? await readFindings(aws, row) : undefined;
    warnings.push(...(found?.warnings ?? []));
    tasks.push(found ? { ...row, coverage: found.coverage } : row);
  }
  return { warnings, ...(tasks.length > 0 && { progress: { tasks } }) };
}
