import { setTimeout as sleep } from 'node:timers/promises';
import { AwsCallError } from '../../aws/call-error';
import { SECOND } from '../../core/time';
import { dryRunFleet } from '../../features/fleet/choice-facts';
import { type CheckContext, checkSomeTrees, treesToCheck } from '../../features/fleet/tree-check-facts';
import { NO_CHECKS, type TreeChecks } from '../../features/fleet/tree-checks';
import type { DryRun } from '../../workflow/planning/dry-run-facts';
import { LiveArea } from '../output/live-area';

const BAR_WIDTH = 24;
const LONGEST_PAUSE_SECONDS = 64;

function describeChecked(checked: number, total: number, isThrottled: boolean): string {
  const bar = '█'.repeat(Math.round((BAR_WIDTH * checked) / total)).padEnd(BAR_WIDTH, '░');
  return `Checking trees ${bar} ${checked} of ${total}${isThrottled ? ', more slowly since AWS is throttling' : ''}`;
}

/** The SDK's own retries are over within seconds. These go on for about two minutes. */
async function outlastingThrottling<Result>(read: () => Promise<Result>): Promise<Result> {
  for (let waitSeconds = 1; ; waitSeconds *= 2) {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof AwsCallError && error.isThrottled) || waitSeconds > LONGEST_PAUSE_SECONDS) throw error;
      await sleep(waitSeconds * SECOND);
    }
  }
}

/** Checks every tree, with a progress bar if standard error is a terminal, and then plans the fleet. */
export async function planFleetHere(context: CheckContext): Promise<DryRun> {
  const trees = await outlastingThrottling(() => treesToCheck(context));
  const area = new LiveArea(process.stderr);
  const show = ({ checked, setbacks }: TreeChecks): void =>
    area.update([], [describeChecked(checked, trees.length, setbacks > 0)]);
  let checks = NO_CHECKS;
  try {
    for (let isDone = trees.length === 0; !isDone; ) {
      show(checks);
      const round = await checkSomeTrees(trees, checks, context, show);
      checks = round.checks;
      isDone = round.waitSeconds === undefined;
      show(checks);
      await sleep((round.waitSeconds ?? 0) * SECOND);
    }
  } finally {
    area.update([], []);
  }
  return outlastingThrottling(() => dryRunFleet({ ...context, checks, now: Date.now() }));
}
