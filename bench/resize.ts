import { estateOf, type Node, replicasOf } from '../test/support/estates';
import { rehearseOnce } from './workflow';
import { estateFrom } from './workloads';

/** The model's defaults. What is measured is what the workflow makes of them. */
const TIMES = { startLagSeconds: 20, resizeSeconds: 420, failoverSeconds: 30 };
const ONE_RESIZE = TIMES.startLagSeconds + TIMES.resizeSeconds;
const ONE_FAILOVER = 10 + TIMES.failoverSeconds;

/** Each tree with its limit: the calls that must follow one another, with no time between them. */
const TREES: Record<string, [Node, number]> = {
  'PostgreSQL, 1 replica': [{ id: 'app', replicas: replicasOf(1) }, 2 * ONE_RESIZE],
  'PostgreSQL, 5 replicas, 3 at once': [{ id: 'app', replicas: replicasOf(5) }, 3 * ONE_RESIZE],
  'Aurora, 1 reader': [{ id: 'app', engine: 'aurora-postgresql', members: 2 }, 2 * ONE_RESIZE + ONE_FAILOVER],
  'Aurora, 4 readers': [{ id: 'app', engine: 'aurora-mysql', members: 5 }, 5 * ONE_RESIZE + ONE_FAILOVER],
};

export const RESIZE_COLUMNS = [
  'Tree',
  'Simulated minutes',
  'Over the limit',
  'Writes stop',
  'Writes stop, all members at once',
];

export async function* resizeRows(): AsyncGenerator<string[]> {
  for (const [name, [root, limit]] of Object.entries(TREES)) {
    const estate = estateFrom(estateOf(root, { databases: { '*': TIMES } }));
    const { stage, execution } = await rehearseOnce(estate, { database: root.id, instanceClass: 'db.r6g.2xlarge' });
    const seconds = stage.time.secondsAt(execution.stoppedAt ?? 0);
    const activity = stage.model.activity();
    const downFor = (id: string): number =>
      activity
        .filter((one) => one.name === id)
        .reduce((sum, { downAt = 0, end = Number.NaN }) => sum + end - downAt, 0);
    // With every member down at once there is none to fail over to, so writes stop for the writer's own resize.
    const allAtOnce = root.members ? `${downFor(`${root.id}-1`)} s` : '';
    yield [name, (seconds / 60).toFixed(0), `${(seconds / limit).toFixed(3)}x`, `${downFor(root.id)} s`, allAtOnce];
  }
}
