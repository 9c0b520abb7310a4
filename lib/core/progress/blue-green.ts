import type { BlueGreenResult, RolloutResult } from '../result';
import { formatList } from '../text';

export const describeKept = (kept: readonly string[]): string | undefined =>
  kept.length > 0 ? `Kept, and billed until \`rds-rollout cleanup\` deletes them: ${formatList(kept)}.` : undefined;

/** What people must know after a switchover. A line that starts with spaces is a command. */
export function describeSwitchover(blueGreen: BlueGreenResult | undefined): string[] {
  if (blueGreen?.phase !== 'switched') return [];
  const { switchoverSeconds, kept = [], terraform = [], wayBack } = blueGreen;
  const billing = describeKept(kept);
  const indented = (commands: readonly string[]): string[] => commands.map((command) => `    ${command}`);
  return [
    ...(switchoverSeconds === undefined ? [] : [`The switchover took ${switchoverSeconds} s.`]),
    ...(billing ? [billing] : []),
    terraform.length > 0
      ? 'If Terraform manages these instances, its state now follows the old ones. Put the new version and groups in the code, and run:'
      : 'If Terraform manages this cluster, put the new version and groups in the code.',
    ...indented(terraform),
    ...(wayBack ? [`${wayBack.summary} The result has the commands, in blueGreen.wayBack.`] : []),
  ];
}

export function describeDowntime(downtime: RolloutResult['downtime']): string[] {
  return downtime ? [`Down in place: ${downtime.inPlace}`, `Down with blue/green: ${downtime.blueGreen}`] : [];
}
