import { RDSClient } from '@aws-sdk/client-rds';
import type { Estate } from '../lib/rehearsal/model';
import { seededRandom } from '../lib/rehearsal/seeded-random';
import { type Node, REGION } from '../test/support/estates';
import { fleetEstate, ringViolations, tagged } from '../test/support/fleets';
import { schedule } from './calculated';
import { dryRunMegabytes } from './processes';
import { onSimulatedClock, upgradeWithWaiter } from './waiter-script';
import { rehearseOnce } from './workflow';
import { estateFrom } from './workloads';

const TARGET = '16.15';
const REGIONS = [REGION, 'eu-west-1'];
const BAKE_MINUTES = 30;
const START_LAG_SECONDS = 20;
const [SHORTEST_SECONDS, LONGEST_SECONDS] = [6 * 60, 20 * 60];
/** Each ring's share of the trees. */
const SHARES = { dev: 0.1, staging: 0.2, prod: 0.7 };

/** How many trees at once, by the size of the fleet. */
const FLEET_SIZES: Record<number, number> = { 10: 5, 100: 10, 1000: 25 };

interface Fleet {
  rings: { name: string; roots: Node[] }[];
  atOnce: number;
  /** From the call to the end, by database. */
  seconds: Record<string, number>;
  estate: Estate;
}

interface FleetOutcome {
  seconds: number;
  calls: number;
  /** Of the fleet's own execution. */
  ownCalls?: number;
  historyEvents?: number;
  stateBytes?: number;
  dollars?: number;
  megabytes?: number;
}

const inOrder = (root: Node): Node[] => [...(root.replicas ?? []), root];

/** Three rings over two regions. Every fifth tree has a replica, and an upgrade takes 6 to 20 minutes. */
export function fleetOf(trees: number): Fleet {
  const random = seededRandom(trees);
  const rings = Object.entries(SHARES).map(([name, share]) => ({
    name,
    roots: Array.from({ length: Math.round(trees * share) }, (_, index) => {
      const id = `${name}-${String(index).padStart(3, '0')}`;
      return tagged(id, { region: REGIONS[index % 2], replicas: index % 5 === 4 ? [{ id: `${id}-read` }] : [] });
    }),
  }));
  const roots = rings.flatMap((ring) => ring.roots);
  const drawn = roots
    .flatMap(inOrder)
    .map(({ id }) => [id, Math.round(SHORTEST_SECONDS + (LONGEST_SECONDS - SHORTEST_SECONDS) * random())] as const);
  const timings = drawn.map(([id, seconds]) => [
    id,
    { startLagSeconds: START_LAG_SECONDS, upgradeSeconds: seconds - START_LAG_SECONDS },
  ]);
  const estate = estateFrom(fleetEstate(roots, { databases: Object.fromEntries(timings) }));
  return { rings, atOnce: FLEET_SIZES[trees] ?? 5, seconds: Object.fromEntries(drawn), estate };
}

/** RDS's own work and the bakes, if each tree starts in turn the moment that a place is free. */
function leastSeconds({ rings, atOnce, seconds }: Fleet): number {
  const ringSeconds = rings.map(({ roots }) => {
    const took = new Map(
      roots.map((root) => [root.id, inOrder(root).reduce((sum, { id }) => sum + (seconds[id] ?? 0), 0)]),
    );
    const secondsOf = (id: string): number => took.get(id) ?? 0;
    const starts = schedule(
      roots.map(({ id }) => ({ id })),
      atOnce,
      secondsOf,
    );
    return Math.max(...[...starts].map(([id, start]) => start + secondsOf(id)));
  });
  return ringSeconds.reduce((sum, one) => sum + one) + (rings.length - 1) * BAKE_MINUTES * 60;
}

export function ringsOf({ rings, atOnce }: Fleet): { name: string; bakeMinutes?: number }[] {
  const gates = { bakeMinutes: BAKE_MINUTES, alarms: ['errors'] };
  return rings.map(({ name }) => ({
    name,
    tags: { env: name },
    regions: REGIONS,
    atOnce,
    ...(name !== 'prod' && gates),
  }));
}

async function runFleetWorkflow(fleet: Fleet): Promise<FleetOutcome> {
  const { estate, seconds } = fleet;
  const request = { targetVersion: 'latest-minor', rings: ringsOf(fleet) };
  const { stage, execution, dollars } = await rehearseOnce(estate, request);
  const activity = stage.model.activity();
  const [violation] = ringViolations(activity, request.rings);
  if (violation || activity.length !== Object.keys(seconds).length)
    throw new Error(violation ?? 'Not every database was upgraded.');
  return {
    seconds: stage.time.secondsAt(execution.stoppedAt ?? 0),
    calls: stage.model.calls.length,
    ownCalls: stage.model.calls.filter(({ principal }) => principal.includes('Fleet')).length,
    historyEvents: execution.history.length,
    stateBytes: execution.largestDataBytes,
    dollars,
    megabytes: await dryRunMegabytes(estate, request, { code: 'fleet', times: 3 }),
  };
}

/** What a careful person writes: the same rings, places and bakes, on the SDK's waiters. It reads no alarm. */
async function runFleetScript({ rings, atOnce, estate }: Fleet): Promise<FleetOutcome> {
  const { model, seconds } = await onSimulatedClock(estate, 1, async (config) => {
    const clients = new Map(REGIONS.map((region) => [region, new RDSClient({ ...config, region })]));
    for (const [index, { roots }] of rings.entries()) {
      if (index > 0) await new Promise((resume) => setTimeout(resume, BAKE_MINUTES * 60_000));
      const queue = roots.values();
      const work = async (): Promise<void> => {
        for (const root of queue) {
          const rds = clients.get(root.region ?? REGION) as RDSClient;
          for (const { id } of inOrder(root)) await upgradeWithWaiter(rds, id, TARGET);
        }
      };
      await Promise.all(Array.from({ length: atOnce }, work));
    }
  });
  return { seconds, calls: model.calls.length };
}

export const FLEET_COLUMNS = [
  'Trees',
  'At once',
  'Method',
  'Simulated minutes',
  'Over the least',
  'AWS calls for each tree',
  "Of those, the fleet's own",
  'Cents for each tree',
  "The fleet's history events",
  'Its largest state or result, kB',
  'Peak memory, MB',
];

export async function* fleetRows(sizes: readonly number[]): AsyncGenerator<string[]> {
  const methods = { workflow: runFleetWorkflow, 'script on SDK waiters': runFleetScript };
  for (const trees of sizes) {
    const fleet = fleetOf(trees);
    const shown = (value: number | undefined, divisor = 1, digits = 0): string =>
      value === undefined ? '' : (value / divisor).toFixed(digits);
    for (const [name, run] of Object.entries(methods)) {
      const { seconds, calls, ownCalls, dollars, historyEvents, stateBytes, megabytes } = await run(fleet);
      yield [
        ...[`${trees}`, `${fleet.atOnce}`, name, shown(seconds, 60), `${shown(seconds, leastSeconds(fleet), 3)}x`],
        ...[shown(calls, trees), shown(ownCalls, trees), shown(dollars, trees / 100, 2)],
        ...[shown(historyEvents), shown(stateBytes, 1000), shown(megabytes)],
      ];
    }
  }
}
