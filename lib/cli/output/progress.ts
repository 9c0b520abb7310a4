import { sectionsAsText } from '../../core/document/as-text';
import { drawTree, versionsOf } from '../../core/document/tree';
import type { Progress } from '../../core/progress/progress';
import type { BlueGreenResult, DatabaseResult, TaskResult } from '../../core/result';
import { revisionOf } from '../../core/tasks/task-spec';
import { duration } from '../../core/time';
import { ringsAsBlocks } from '../../features/fleet/section';
import type { HistoryEntry } from '../aws/history';
import { columns, type Line, type Style, styled } from './terminal';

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

/**
 * What someone who is watching is told: neither bookkeeping, nor a poll that says the same as the one before.
 *
 * @param lastShown The summary that was shown before these steps.
 */
export function newsAmong<Said extends Pick<HistoryEntry, 'summary' | 'isRoutine'>>(
  said: readonly Said[],
  lastShown?: string,
): Said[] {
  return said
    .filter(({ isRoutine }) => !isRoutine)
    .filter(({ summary }, index, all) => summary !== (all[index - 1]?.summary ?? lastShown));
}

/** With no time for something that began before the part of the history that was read. */
export function describeEntry(
  { at, step, summary }: Omit<HistoryEntry, 'at'> & { at?: number },
  startedAt: number,
): string {
  const time = at === undefined ? 'earlier' : duration(Math.max(0, at - startedAt));
  return `  ${time.padStart(7)}  ${step.padEnd(TITLE_WIDTH)}  ${summary}`;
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
    ...sectionsAsText([{ title: 'Rings', blocks: ringsAsBlocks(progress.rings) }]).slice(1),
    ...rows.map(({ status }, index) => styled(STYLES[status], lines[index] ?? '')),
  ];
}
