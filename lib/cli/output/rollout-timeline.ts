import { keyOf, labelOf } from '../../core/databases/database';
import type { Bar, Tone } from '../../core/document/document';
import { versionsOf } from '../../core/document/tree';
import type { Rollout } from '../../core/document/view';
import { revisionOf } from '../../core/tasks/task-spec';
import { SECOND } from '../../core/time';

/** Something that a rollout did. One that never started is not drawn. */
export interface Span {
  name: string;
  detail: string;
  tone: Tone;
  startedAt?: string;
  finishedAt?: string;
}

/** The making of green, and each upgrade, other change, task and replica tree, with how it ended. */
export function spansOf(rollout: Rollout, isRunning: boolean): Span[] {
  const { database = '', databases, maintenance = [], tasks, blueGreen, rings = [], region, targetVersion } = rollout;
  const judged = (status: string, detail: string): Pick<Span, 'tone' | 'detail'> => {
    if (['upgraded', 'unchanged', 'succeeded', 'done'].includes(status)) return { tone: 'good', detail };
    if (status === 'failed') return { tone: 'bad', detail: `${detail} (failed)` };
    if (isRunning) return { tone: 'caution', detail: `${detail} (under way)` };
    return { tone: 'bad', detail: `${detail} (not seen to succeed)` };
  };
  const { startedAt, readyAt } = blueGreen ?? {};
  return [
    { name: database, startedAt, finishedAt: readyAt, ...judged(readyAt ? 'succeeded' : 'running', 'create green') },
    ...databases.map((row) => ({
      ...row,
      name: labelOf(keyOf(row), region),
      ...judged(row.status, `${blueGreen ? 'switchover ' : ''}${versionsOf(row, targetVersion)}`),
    })),
    ...maintenance.map((row) => ({ ...row, ...judged(row.status, [row.action, row.to].join(' ').trim()) })),
    ...tasks.map((row) => ({ ...row, ...judged(row.status, `task ${revisionOf(row.taskDefinition)}`) })),
    ...rings.flatMap(({ name, trees, maintenance: asked }) =>
      trees.flatMap((tree) => [
        { ...tree.green, name: tree.id, ...judged('succeeded', `ring ${name}, create green`) },
        {
          ...tree,
          name: tree.id,
          ...judged(tree.status, `ring ${name}${asked && tree.from === tree.to ? '' : `, to ${tree.to}`}`),
        },
      ]),
    ),
  ];
}

/** The spans within an execution's time, in the order in which they began. */
export function barsOf(spans: readonly Span[], from: number, until: number): (Bar & { tone: Tone })[] {
  const secondsAt = (time: string | undefined): number =>
    Math.max(0, (time ? Date.parse(time) : until) - from) / SECOND;
  return spans
    .filter(({ startedAt }) => startedAt)
    .map(({ name, detail, tone, startedAt, finishedAt }) => ({
      name,
      detail,
      tone,
      start: secondsAt(startedAt),
      end: secondsAt(finishedAt),
    }))
    .sort((a, b) => Math.floor(a.start) - Math.floor(b.start));
}
