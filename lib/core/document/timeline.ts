import { duration, SECOND } from '../time';
import type { Bar } from './document';
import { columns } from './lines';

const WIDTH = 40;

export function drawTimeline(bars: readonly Bar[], totalSeconds: number): string[] {
  const column = (seconds: number): number =>
    Math.round((Math.min(seconds, totalSeconds) / (totalSeconds || 1)) * WIDTH);
  return columns(
    bars.map(({ name, start, end, detail }) => {
      const from = Math.max(0, Math.min(column(start), WIDTH - 1));
      const bar = `${'·'.repeat(from)}${'█'.repeat(Math.max(1, column(end) - from))}`.padEnd(WIDTH, '·');
      return [name, bar, duration((end - start) * SECOND), detail];
    }),
  );
}
