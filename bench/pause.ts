import { blueGreenCase } from '../test/support/blue-green';
import { AROUND_OUTAGE, withOutageTasks } from '../test/support/outage';
import { TREES } from './downtime';
import { rehearseOnce } from './workflow';
import { estateFrom } from './workloads';

export const PAUSE_COLUMNS = ['Strategy', "From the task's end to the call", "From the writer's return to the launch"];

/** Lengths of the task, the upgrade and the switchover that end at different points between two polls. */
const TIMINGS = [
  [31, 121, 21],
  [303, 1803, 38],
] as const;

/** The longest gaps on both sides of the outage, from the model's record, over every tree and timing. */
export async function* pauseRows(): AsyncGenerator<string[]> {
  for (const strategy of ['in-place', 'blue-green']) {
    const [before, after]: [number[], number[]] = [[], []];
    for (const root of Object.values(TREES)) {
      for (const [taskSeconds, upgradeSeconds, switchoverSeconds] of TIMINGS) {
        const { estate, request } = blueGreenCase(
          root,
          { createSeconds: 60, switchovers: [{ seconds: switchoverSeconds }] },
          { databases: { '*': { upgradeSeconds } }, tasks: { pause: [{ seconds: taskSeconds }] } },
        );
        const input = { ...request, ...AROUND_OUTAGE, strategy };
        const { stage } = await rehearseOnce(estateFrom(withOutageTasks(estate)), input);
        const activities = stage.model.activity();
        const outages = activities.filter(
          ({ kind, name }) =>
            ['upgrade', 'reboot', 'switchover'].includes(kind) && [root.id, `${root.id}-1`].includes(name),
        );
        for (const { kind, name, start, end = Number.NaN } of activities) {
          if (kind === 'task' && name === 'pause') {
            const next = activities.find((other) => other.kind !== 'task' && other.start >= end);
            before.push((next?.start ?? Number.NaN) - end);
          }
          if (kind === 'task' && name === 'resume')
            after.push(
              start - Math.max(...outages.flatMap((outage) => (outage.start < start ? (outage.end ?? []) : []))),
            );
        }
      }
    }
    yield [strategy, ...[before, after].map((gaps) => `${Math.max(...gaps).toFixed(0)} s`)];
  }
}
