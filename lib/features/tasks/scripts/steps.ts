import { keyOf } from '../../../core/databases/database';
import { refOfCopy } from '../../../core/databases/trial-copy';
import type { TaskResult } from '../../../core/result';
import type { Step, Waiting } from '../../../workflow/step';
import { defineWork, done, donePreparing } from '../../../workflow/work-step';
import { continueTask, type Turn } from '../run-task-step';
import { STILL_OWED } from './advice';
import { rdsRootsOf } from './certificates';
import { AFTER_MAJOR } from './decisions';
import { readFindings, readLog } from './log-facts';
import { scriptFailed } from './report';
import type { ScriptRun, ScriptsWork } from './runs';

/** Takes the scripts as far as they can go now. Undefined once they have all succeeded. */
export async function runScripts(
  work: ScriptsWork,
  step: Step,
  recordsUnder?: Turn['recordsUnder'],
): Promise<(Waiting & { work: ScriptsWork }) | undefined> {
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
      explainFailure: async (launch, outcome) => {
        const launched = { ...rowNamed(step, spec.name), taskArn: launch.taskArn };
        const log = outcome.is === 'not-started' ? undefined : await readLog(step.aws, launched);
        return scriptFailed(run, launch, outcome, log);
      },
    });
    if (wait) return { ...wait, work: { notBefore, runs: work.runs.slice(index), running: wait.work?.running } };
    await recordSuccess(step, run);
  }
  return undefined;
}

const rowNamed = ({ progress }: Step, name: string): TaskResult | undefined =>
  progress.tasks.find((row) => row.name === name);

async function recordSuccess(step: Step, { spec: { name }, script }: ScriptRun): Promise<void> {
  const row = rowNamed(step, name);
  const { warnings = [], coverage = [] } = row ? await readFindings(step.aws, row) : {};
  const settled = AFTER_MAJOR.find((owed) => owed === script);
  step.record({
    tasks: step.progress.tasks.map((task) => (task === row ? { ...task, coverage } : task)),
    advice: step.progress.advice?.filter(({ text }) => !settled || text !== STILL_OWED[settled].text),
  });
  step.warn(...warnings);
}

/** Strikes scripts that have succeeded from what the journal says a major owes. */
async function settle(step: Step, runs: readonly ScriptRun[]): Promise<void> {
  if (runs.length === 0) return;
  const held = await step.journal();
  const { owedScripts } = held.current;
  if (!owedScripts) return;
  const scripts = owedScripts.scripts.filter((owed) => !runs.some(({ script }) => script === owed));
  await held.update({ owedScripts: scripts.length > 0 ? { ...owedScripts, scripts } : undefined });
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
  scriptsAfterUpgrade: defineWork('scriptsAfterUpgrade', async (work, step) => {
    const wait = await runScripts(work, step);
    await settle(step, work.runs.slice(0, work.runs.length - (wait?.work.runs.length ?? 0)));
    return wait ?? done(ALL_PASSED);
  }),
  scriptsOnGreen: defineWork(
    'scriptsOnGreen',
    async (work, step) => (await runScripts(work, step)) ?? done(ALL_PASSED),
  ),
  scriptsBeforeSwitchover: defineWork(
    'scriptsBeforeSwitchover',
    async (work, step) => (await runScripts(work, step)) ?? done(ALL_PASSED),
  ),
};
