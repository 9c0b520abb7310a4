import { isRunning } from '../../aws/executions';
import type { Section } from '../../core/document/document';
import { SECOND } from '../../core/time';
import { barsOf, type Span, spansOf } from '../output/rollout-timeline';
import type { Report } from './report';

/** A step that is over within this time is in the history, and would only crowd the drawing. */
const SHORTEST_STEP_MS = 30 * SECOND;
const MAX_STEPS = 40;

function longestSteps({ phases, until }: Report): Span[] {
  const lengthOf = ({ startedAt, finishedAt = until }: Report['phases'][number]): number =>
    Date.parse(finishedAt) - Date.parse(startedAt);
  return phases
    .filter((phase) => lengthOf(phase) >= SHORTEST_STEP_MS)
    .sort((a, b) => lengthOf(b) - lengthOf(a))
    .slice(0, MAX_STEPS)
    .map((phase) => ({ ...phase, name: phase.step, detail: 'workflow step', tone: 'neutral' }));
}

export function timelineSection(report: Report): Section {
  const from = Date.parse(report.startedAt);
  const until = Date.parse(report.until);
  const work = report.rollout ? spansOf(report.rollout, isRunning(report)) : [];
  const bars = barsOf([...longestSteps(report), ...work], from, until);
  const totalSeconds = Math.max(0, until - from) / SECOND;
  return { title: 'Timeline', blocks: bars.length > 0 ? [{ is: 'timeline', bars, totalSeconds }] : [] };
}
