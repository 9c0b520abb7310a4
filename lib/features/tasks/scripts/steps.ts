import { AwsCallError } from '../../../aws/call-error';
import { lastLogLines } from '../../../aws/logs';
import { lastSegment } from '../../../core/arn';
import { keyOf } from '../../../core/databases/database';
import { refOfCopy } from '../../../core/databases/trial-copy';
import type { Step } from '../../../workflow/step';
import { defineWork, done, donePreparing, type WorkOutcome } from '../../../workflow/work-step';
import { continueTask, type Turn } from '../run-task-step';
import { STILL_OWED } from './advice';
import { rdsRootsOf } from './certificates';
import { AFTER_MAJOR } from './decisions';
import { reportOfSuccess, type ScriptLog, scriptFailed } from './report';
import type { ScriptRun, ScriptsWork } from './runs';

/** Takes the scripts as far as they can go now. Undefined once they have all succeeded. */
export async function runScripts(
  work: ScriptsWork,
  step: Step,
  recordsUnder?: Turn['recordsUnder'],
): Promise<WorkOutcome<ScriptsWork> | undefined> {
  const { notBefore, running } = work;
  for (const [index, run] of work.runs.entries()) {
    const { spec, against, onlyReads, hasCertificate } = run;
    const roots = hasCertificate ? undefined : rdsRootsOf(step.state.place.region);
    const wait = await continueTask({
      step,
      spec,
      work: { names: [spec.name], notBefore, against, running, variables: roots ? { CA_CERTIFICATE: roots } : {} },
      onlyReads,
      recordsUnder,
      explainFailure: async (launch, outcome) =>
        scriptFailed(run, launch, outcome, outcome.is === 'not-started' ? undefined : await readLog(step, launch)),
    });
    if (wait) return { ...wait, work: { notBefore, runs: work.runs.slice(index), running: wait.work?.running } };
    await recordSuccess(step, run);
  }
  return undefined;
}

/** A log that is missing or unreadable never changes a script's outcome. */
async function readLog(
  { aws, progress }: Step,
  { name, taskArn }: { name: string; taskArn?: string },
): Promise<ScriptLog | undefined> {
  const [log] = progress.tasks.find((row) => row.name === name)?.logs ?? [];
  if (!log || !taskArn) return undefined;
  const stream = `${log.streamPrefix}/${lastSegment(taskArn)}`;
  const lines = await lastLogLines(aws, log.region, log.group, stream).catch((error: unknown) => {
    if (error instanceof AwsCallError) return undefined;
    throw error;
  });
  return { lines, where: `log group ${log.group}, stream ${stream}` };
}

async function recordSuccess(step: Step, { spec: { name }, script }: ScriptRun): Promise<void> {
  const row = step.progress.tasks.find((task) => task.name === name);
  const log = row && (await readLog(step, row));
  const { warnings = [], coverage = [] } = log ? reportOfSuccess(name, log) : {};
  const settled = AFTER_MAJOR.find((owed) => owed === script);
  step.record({
    tasks: step.progress.tasks.map((task) => (task === row ? { ...task, coverage } : task)),
    advice: step.progress.advice?.filter(({ text }) => !settled || text !== STILL_OWED[settled].text),
  });
  // Under the script's name, so that a repeat of the precheck adds only what is new.
  step.warn(...warnings.map((text) => `From ${script}: ${text}`));
}

const ALL_PASSED = 'Every script has passed.';

export const steps = {
  scriptsBeforeTrial: defineWork(
    'scriptsBeforeTrial',
    async (work, step) => {
      const { place, work: planned } = step.state;
      if (!planned.copy) throw new Error('the scripts before a trial have no copy to precede');
      // A trial never locks production, so these launches are recorded under the name that its copy will have.
      const id = `${place.account}/${keyOf(refOfCopy(planned.copy.spec))}`;
      if (!work.running) await step.table.takeLock(id, step.attempt.execution, undefined, true);
      return (await runScripts(work, step, id)) ?? done(ALL_PASSED);
    },
    { survivesRedrive: true },
  ),
  scriptsBeforeUpgrade: defineWork(
    'scriptsBeforeUpgrade',
    async (work, step) => (await runScripts(work, step)) ?? donePreparing(step, ALL_PASSED),
    { prepares: true },
  ),
  scriptsAfterUpgrade: defineWork(
    'scriptsAfterUpgrade',
    async (work, step) => (await runScripts(work, step)) ?? done(ALL_PASSED),
  ),
  scriptsOnGreen: defineWork(
    'scriptsOnGreen',
    async (work, step) => (await runScripts(work, step)) ?? done(ALL_PASSED),
  ),
  scriptsBeforeSwitchover: defineWork(
    'scriptsBeforeSwitchover',
    async (work, step) => (await runScripts(work, step)) ?? done(ALL_PASSED),
  ),
};
