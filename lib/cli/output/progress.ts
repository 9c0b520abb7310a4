import type { Progress } from '../../core/progress/progress';
import type { BlueGreenResult, DatabaseResult, TaskResult } from '../../core/result';
import { revisionOf } from '../../core/tasks/task-spec';
import { duration } from '../../core/time';
import type { HistoryEntry } from '../aws/history';
import { describeRings } from './rings';
import { columns, type Line, type Style, styled } from './terminal';
import { drawTree } from './tree';

type Row = DatabaseResult | TaskResult;

const TITLE_WIDTH = 'Run tasks before upgrade'.length;

const STYLES: Partial<Record<Row['status'], Style>> = {
  upgrading: 'cyan',
  running: 'cyan',
  upgraded: 'green',
  succeeded: 'green',
  failed: 'red',
  'given-up': 'yellow',
  unchanged: 'dim',
  skipped: 'dim',
};

const PHASES: Record<BlueGreenResult['phase'], string> = {
  creating: 'green is being made',
  ready: 'green is ready',
  switching: 'switching over',
  switched: 'switched over',
};

/** With no time for something that began before the part of the history that was read. */
export function describeEntry(
  { at, step, summary }: Omit<HistoryEntry, 'at'> & { at?: number },
  startedAt: number,
): string {
  const time = at === undefined ? 'earlier' : duration(Math.max(0, at - startedAt));
  return `  ${time.padStart(7)}  ${step.padEnd(TITLE_WIDTH)}  ${summary}`;
}

/** The versions that a database goes between, or the one that it stays on. */
export function versionsOf({ status, from, to }: DatabaseResult, target: string | undefined): string {
  const goal = ['waiting', 'upgrading', 'failed'].includes(status) ? (target ?? to) : to;
  return from === goal ? from : `${from} -> ${goal}`;
}

/** Where each database and task stands. */
export function describeProgress(progress: Progress, startedAt: number, now: number): Line[] {
  const { databases, tasks, blueGreen, region, targetVersion: target } = progress;
  const took = ({ startedAt: from, finishedAt: to }: Row): string =>
    from ? duration(Math.max(0, (to ? Date.parse(to) : now) - Date.parse(from))) : '';
  const names = drawTree(databases, region, () => []);
  const rows: Row[] = [...databases, ...tasks];
  const lines = columns(
    [
      ...databases.map((row, index) => [names[index] ?? '', versionsOf(row, target), row.status, took(row)]),
      ...tasks.map((row) => [`  task ${row.name}`, revisionOf(row.taskDefinition), row.status, took(row)]),
    ],
    '',
  );
  return [
    '',
    styled('bold', `Running for ${duration(Math.max(0, now - startedAt))}. Ctrl-C leaves it running.`),
    ...(blueGreen
      ? [styled('cyan', `  Blue/green deployment ${blueGreen.deployment}: ${PHASES[blueGreen.phase]}`)]
      : []),
    ...describeRings(progress.rings),
    ...rows.map(({ status }, index) => {
      const style = STYLES[status];
      return style ? styled(style, lines[index] ?? '') : (lines[index] ?? '');
    }),
  ];
}
