import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { distFile } from '../lib/rehearsal/deployment';
import type { Estate } from '../lib/rehearsal/model';
import { Stage } from '../lib/rehearsal/stage';
import { databases, estateOf, PAIR, REGION, replicasOf, WITH_TASKS } from '../test/support/estates';
import { estateFrom } from './workloads';

export interface Usage {
  ms: number;
  megabytes: number;
}

const RUNS = 5;
const REPORT_USAGE =
  'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';
const CLI = distFile('cli', 'rds-rollout.mjs');

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? 0;

type Run = Usage & { stdout: string; cpuSeconds: number };

async function runNode(args: string[], env: Record<string, string> = {}): Promise<Run> {
  const start = performance.now();
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['--import', REPORT_USAGE, ...args], {
    // Extra certificates slow the start of every Node program, and would be a third of the time of `--help`.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...env },
  });
  const usage = JSON.parse(stderr.trim().split('\n').at(-1) ?? '') as NodeJS.ResourceUsage;
  const cpuSeconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  return { stdout, ms: performance.now() - start, megabytes: usage.maxRSS / 1024, cpuSeconds };
}

async function medianOf(measure: () => Promise<Usage>): Promise<Usage> {
  const runs: Usage[] = [];
  while (runs.length < RUNS) runs.push(await measure());
  return { ms: median(runs.map(({ ms }) => ms)), megabytes: median(runs.map(({ megabytes }) => megabytes)) };
}

export const runCli = (args: string[], env: Record<string, string>): Promise<Run> => runNode([CLI, ...args], env);

export const measureCli = (...args: string[]): Promise<Usage> => medianOf(() => runNode([CLI, ...args]));

/** The time that `require` takes for the slowest bundle, each in a fresh process. */
export async function slowestHandlerLoad(): Promise<{ code: string; ms: number }> {
  const loads: { code: string; ms: number }[] = [];
  const timeLoad = 'const start = performance.now(); require(process.argv[1]); console.log(performance.now() - start)';
  for (const code of readdirSync(distFile('lambdas'))) {
    const load = async (): Promise<Usage> => {
      const run = await runNode(['-e', timeLoad, distFile('lambdas', code, `${code}.js`)]);
      return { ...run, ms: Number(run.stdout) };
    };
    loads.push({ code, ms: (await medianOf(load)).ms });
  }
  return loads.reduce((slowest, load) => (load.ms > slowest.ms ? load : slowest));
}

/** Peak memory of the largest handler while it plans a tree of 15 replicas 20 times, over real HTTP. */
export function planningMegabytes(): Promise<number> {
  const estate = estateFrom(estateOf({ id: 'app', replicas: replicasOf(15) }));
  return dryRunMegabytes(
    estate,
    { database: 'app', targetVersion: '16.15', ...WITH_TASKS },
    { code: 'plan', times: 20 },
  );
}

/** Peak memory of one function while it repeats the last step of a request's dry run. */
export async function dryRunMegabytes(
  estate: Estate,
  request: object,
  { code, times }: { code: string; times: number },
): Promise<number> {
  const stage = await Stage.create(estate);
  let event = '';
  stage.functions.around = (invocation, invoke) => {
    if (invocation.code === code) event = invocation.payload;
    return invoke();
  };
  await stage.finish(stage.start({ ...request, dryRun: true }));
  const served = await stage.serve({ speed: 1 });
  try {
    const TABLE_NAME = stage.deployment.resources('AWS::DynamoDB::Table')[0]?.name ?? '';
    const invoke = `(async () => { for (let i = 0; i < ${times}; i++) await require(process.argv[1]).handler(JSON.parse(process.argv[2])); process.exit(); })()`;
    const args = ['-e', invoke, distFile('lambdas', code, `${code}.js`), event];
    return (await medianOf(() => runNode(args, { TABLE_NAME, AWS_REGION: REGION, AWS_ENDPOINT_URL: served.url })))
      .megabytes;
  } finally {
    await served.close();
  }
}

/** One rehearsal of a primary and its replica, in an estate of `instances` in all. */
export async function measureEstate(instances: number): Promise<Usage> {
  const folder = mkdtempSync(join(tmpdir(), 'bench-'));
  const [estate, request] = [join(folder, 'estate.json'), join(folder, 'request.json')];
  writeFileSync(estate, JSON.stringify(estateOf(PAIR, {}, { ...databases(PAIR, ...replicasOf(instances - 2)) })));
  writeFileSync(request, JSON.stringify({ database: 'app', targetVersion: '16.15', ...WITH_TASKS }));
  try {
    return await measureCli('rehearse', request, '--estate', estate);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
