// What `rds-rollout plan` costs the CLI itself for a fleet. The model answers from another process, over real HTTP.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Stage } from '../lib/rehearsal/stage';
import { REGION } from '../test/support/estates';
import { fleetOf, ringsOf } from './fleet';
import { runCli } from './processes';

export const FLEET_PLAN_COLUMNS = ['Trees', 'CPU seconds of the CLI', 'Peak memory, MB', 'RDS calls', 'All AWS calls'];

export async function fleetPlanRow(trees: number): Promise<string[]> {
  const fleet = fleetOf(trees);
  const stage = await Stage.create(fleet.estate);
  const served = await stage.serve({ speed: 1 });
  const folder = mkdtempSync(join(tmpdir(), 'bench-'));
  try {
    const file = join(folder, 'fleet.json');
    writeFileSync(file, JSON.stringify({ targetVersion: 'latest-minor', rings: ringsOf(fleet) }));
    const { stdout, cpuSeconds, megabytes } = await runCli(['plan', file, '--json'], {
      AWS_REGION: REGION,
      AWS_ENDPOINT_URL: served.url,
    });
    if (stdout.split('"downtime"').length - 1 !== trees) throw new Error('Not every tree was planned.');
    const { calls } = stage.model;
    const ofRds = calls.filter(({ action }) => action.startsWith('rds:'));
    return [`${trees}`, cpuSeconds.toFixed(1), megabytes.toFixed(0), `${ofRds.length}`, `${calls.length}`];
  } finally {
    rmSync(folder, { recursive: true });
    await served.close();
  }
}
