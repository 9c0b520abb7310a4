import { blueGreenCase } from '../test/support/blue-green';
import { type Node, replicasOf } from '../test/support/estates';
import { rehearseOnce } from './workflow';
import { estateFrom } from './workloads';

/** The model's defaults, which follow published reports. What is measured is what the workflow makes of them. */
const [UPGRADE_SECONDS, CREATE_SECONDS, SWITCHOVER_SECONDS] = [480, 1800, 35];

export const TREES: Record<string, Node> = {
  'PostgreSQL, 2 replicas': { id: 'app', replicas: replicasOf(2) },
  'MySQL, 2 replicas': { id: 'app', engine: 'mysql', replicas: replicasOf(2) },
  'Aurora PostgreSQL, 2 readers': { id: 'app', engine: 'aurora-postgresql', members: 3 },
  'Aurora MySQL, 2 readers': { id: 'app', engine: 'aurora-mysql', members: 3 },
};

export const DOWNTIME_COLUMNS = [
  'Tree',
  'Writes stop, in place',
  'Writes stop, blue/green',
  "Added to RDS's switchover",
  'Minutes in all, in place',
  'Minutes in all, blue/green',
];

/** From the model's record: every upgrade, reboot and switchover of the database that bears the writer's name. */
async function measure(root: Node, strategy: string): Promise<{ stoppedSeconds: number; minutes: number }> {
  const { estate, request } = blueGreenCase(
    root,
    { createSeconds: CREATE_SECONDS, switchovers: [{ seconds: SWITCHOVER_SECONDS }] },
    { databases: { '*': { startLagSeconds: 20, upgradeSeconds: UPGRADE_SECONDS } } },
  );
  const { stage, execution } = await rehearseOnce(estateFrom(estate), { ...request, strategy });
  const stoppedSeconds = stage.model
    .activity()
    .filter(
      ({ kind, name }) =>
        ['upgrade', 'reboot', 'switchover'].includes(kind) && [root.id, `${root.id}-1`].includes(name),
    )
    .reduce((sum, { start, downAt = start, end = Number.NaN }) => sum + end - downAt, 0);
  return { stoppedSeconds, minutes: stage.time.secondsAt(execution.stoppedAt ?? 0) / 60 };
}

/** One row for each tree: a major upgrade by both strategies. */
export async function* downtimeRows(): AsyncGenerator<string[]> {
  for (const [name, root] of Object.entries(TREES)) {
    const [inPlace, blueGreen] = [await measure(root, 'in-place'), await measure(root, 'blue-green')];
    const seconds = [inPlace.stoppedSeconds, blueGreen.stoppedSeconds, blueGreen.stoppedSeconds - SWITCHOVER_SECONDS];
    yield [name, ...seconds.map((value) => `${value} s`), inPlace.minutes.toFixed(0), blueGreen.minutes.toFixed(0)];
  }
}
