// `npm run bench` prints the tables of docs/benchmark.md.
import '../test/support/offline';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { replicasAtOnce } from '../lib/core/request/defaults';
import { readJsonFile } from '../lib/files/json-file';
import { limit, terraformByTarget } from './calculated';
import { DOWNTIME_COLUMNS, downtimeRows } from './downtime';
import { FLEET_COLUMNS, fleetRows } from './fleet';
import { FLEET_PLAN_COLUMNS, fleetPlanRow } from './fleet-plan';
import type { Outcome } from './outcome';
import { PAUSE_COLUMNS, pauseRows } from './pause';
import { measureCli, measureEstate, planningMegabytes, slowestHandlerLoad } from './processes';
import { RESIZE_COLUMNS, resizeRows } from './resize';
import { runWaiterScript } from './waiter-script';
import { rehearseOnce, runWorkflow } from './workflow';
import { estateFrom, TOPOLOGIES, type Workload, workloadOf } from './workloads';

const SEEDS = Array.from({ length: 10 }, (_, index) => index + 1);

interface Method {
  name: string;
  run: (workload: Workload, seed: number) => Outcome | Promise<Outcome>;
  /** The concurrency of the limit that it is held against. */
  atOnce: (replicaCount: number) => number;
}

const all = (replicaCount: number): number => replicaCount;
const AT_ONCE: Method = { name: 'workflow, `"all"`', run: (workload) => runWorkflow(workload, 'all'), atOnce: all };
const BY_DEFAULT: Method = {
  name: 'workflow, default',
  run: (workload) => runWorkflow(workload, undefined),
  atOnce: (count) => replicasAtOnce({}, count),
};
const METHODS: Method[] = [
  { name: 'the limit, all at once', run: (workload) => limit(workload, Infinity), atOnce: all },
  AT_ONCE,
  BY_DEFAULT,
  { name: 'script on SDK waiters', run: runWaiterScript, atOnce: all },
  { name: 'Terraform `-target` (calculated)', run: terraformByTarget, atOnce: all },
];

type Result = Outcome & { topology: string; method: Method; overLimit: number };

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const printRow = (...cells: string[]): void => console.log(`| ${cells.join(' | ')} |`);

function printHeader(...cells: string[]): void {
  console.log('');
  printRow(...cells);
  printRow(...cells.map(() => '---'));
}

async function compareMethods(): Promise<Result[]> {
  const results: Result[] = [];
  printHeader(
    'Tree',
    'Method',
    'Simulated minutes',
    'Over the limit',
    'At worst',
    'Simulated minutes with no replica',
    'AWS calls',
    'History events',
    'Cents',
  );
  for (const [topology, replicas] of Object.entries(TOPOLOGIES)) {
    for (const method of METHODS) {
      const runs: Result[] = [];
      for (const seed of SEEDS) {
        const workload = workloadOf(replicas, seed);
        const outcome = await method.run(workload, seed);
        runs.push({
          ...outcome,
          topology,
          method,
          overLimit: outcome.seconds / limit(workload, method.atOnce(workload.replicas.length)).seconds,
        });
      }
      const average = (field: keyof Outcome, scale = 1, digits = 0): string =>
        runs[0]?.[field] === undefined ? '' : (mean(runs.map((run) => run[field] ?? 0)) * scale).toFixed(digits);
      const ratios = runs.map(({ overLimit }) => overLimit);
      const [typical, worst] = [mean(ratios), Math.max(...ratios)].map((ratio) => `${ratio.toFixed(3)}x`);
      const times = [average('seconds', 1 / 60), typical ?? '', worst ?? '', average('noReplicaSeconds', 1 / 60)];
      printRow(topology, method.name, ...times, average('calls'), average('historyEvents'), average('dollars', 100, 1));
      results.push(...runs);
    }
  }
  return results;
}

async function compareFleets(sizes: readonly number[]): Promise<void> {
  printHeader(...FLEET_COLUMNS);
  for await (const row of fleetRows(sizes)) printRow(...row);
}

async function compareDowntime(): Promise<void> {
  printHeader(...DOWNTIME_COLUMNS);
  for await (const row of downtimeRows()) printRow(...row);
}

async function compareResizes(): Promise<void> {
  printHeader(...RESIZE_COLUMNS);
  for await (const row of resizeRows()) printRow(...row);
}

async function measurePauses(): Promise<void> {
  printHeader(...PAUSE_COLUMNS);
  for await (const row of pauseRows()) printRow(...row);
}

async function printSingleFigures(results: Result[]): Promise<void> {
  const figure = (name: string, value: number, unit: string, digits: number): void =>
    printRow(name, `${value.toFixed(digits)}${unit}`);
  const ratios = results
    .filter(({ method }) => method === AT_ONCE || method === BY_DEFAULT)
    .map(({ overLimit }) => overLimit);
  const describes = (name: string): number =>
    mean(
      results
        .filter(({ topology, method }) => topology === name && method === AT_ONCE)
        .map(({ rdsDescribes = 0 }) => rdsDescribes),
    );
  const example = await rehearseOnce(
    estateFrom(readJsonFile('examples/demo/estate.json')),
    readJsonFile('examples/demo/request.json'),
  );
  const load = await slowestHandlerLoad();
  const demo = await measureCli('demo');
  const [small, large] = [await measureEstate(100), await measureEstate(1000)];

  printHeader('Figure', 'Measured');
  figure('Simulated time over the limit, on average', mean(ratios), 'x', 3);
  figure('Simulated time over the limit, at worst', Math.max(...ratios), 'x', 3);
  figure(
    'RDS describes with 15 replicas over those with 1, all at once',
    describes('15 replicas') / describes('1 replica'),
    'x',
    2,
  );
  figure("Cost of the README's example", example.dollars * 100, ' cents', 2);
  figure(`Load time of the slowest handler (${load.code})`, load.ms, ' ms', 0);
  figure('Peak memory of the planning handler', await planningMegabytes(), ' MB', 0);
  figure('`rds-rollout --help`', (await measureCli('--help')).ms / 1000, ' s', 2);
  figure('The demo, time', demo.ms / 1000, ' s', 2);
  figure('The demo, peak memory', demo.megabytes, ' MB', 0);
  figure('Rehearsing among 1,000 instances over 100, time', large.ms / small.ms, 'x', 2);
  figure('Rehearsing among 1,000 instances over 100, memory', large.megabytes / small.megabytes, 'x', 2);
}

console.log(
  `Node ${process.version} on ${cpus().length} cores of ${cpus()[0]?.model}; ${SEEDS.length} seeds for each row.`,
);

const TABLES: Record<string, () => Promise<void>> = {
  methods: () => compareMethods().then(printSingleFigures),
  downtime: compareDowntime,
  pause: measurePauses,
  resize: compareResizes,
  fleets: () => compareFleets([10, 100, 1000]),
  'fleet-plan': async () => {
    printHeader(...FLEET_PLAN_COLUMNS);
    printRow(...(await fleetPlanRow(1000)));
  },
};

// `npm run bench -- downtime` prints only the tables named.
async function printTables(names: readonly string[]): Promise<void> {
  const unknown = names.filter((name) => !Object.hasOwn(TABLES, name));
  if (unknown.length > 0) throw new Error(`No table is named ${unknown[0]}. Name ${Object.keys(TABLES).join(', ')}.`);
  for (const [name, print] of Object.entries(TABLES)) if (names.length === 0 || names.includes(name)) await print();
}

void printTables(parseArgs({ allowPositionals: true }).positionals);
