import type { Planner } from './draft';

/** A planner, and the planners whose part of the draft it reads. */
export interface PlannerEntry {
  readonly planner: Planner;
  readonly needs: readonly Planner[];
}

/** Puts each planner after those that it needs. The order of the entries decides only between equals. */
export function inOrderOfNeed(entries: readonly PlannerEntry[]): Planner[] {
  const ordered: Planner[] = [];
  while (ordered.length < entries.length) {
    const waiting = entries.filter(({ planner }) => !ordered.includes(planner));
    const next = waiting.find(({ needs }) => needs.every((needed) => ordered.includes(needed)));
    if (!next) {
      const names = waiting.map(({ planner }) => planner.name).join(', ');
      throw new Error(`these planners need each other, or one that is not listed: ${names}`);
    }
    ordered.push(next.planner);
  }
  return ordered;
}
