import { resize } from '../../aws/rds-classes';
import { classOf } from '../../core/databases/class-offers';
import { lookUp } from '../../core/databases/database';
import { NO_CAPACITY, NO_CAPACITY_EVENT } from '../../core/databases/instance-class';
import type { Reason } from '../../workflow/rolling/reason';
import { queuedBesideClass } from './classes';
import type { MaintenanceTurn } from './order';

export const RESIZE: Reason<MaintenanceTurn> = {
  kind: 'resize',
  words: { noun: 'resize', doing: 'Resizing', done: 'resized' },
  isDone: (database, { to }, databases) =>
    [database, ...lookUp(databases, database.parts)].every(
      (part) => (classOf(part) ?? to) === to && !part.pendingClass,
    ),
  change({ database, to }) {
    if (!to) throw new Error(`the resize of ${database} has no class`);
    return { call: (aws) => resize(aws, database, to), busyCodes: NO_CAPACITY };
  },
  statusAtWork: 'modifying',
  obstacleTo({ database, to = '' }, { step: { state }, databases }) {
    const [queued] = lookUp(databases, [database]).flatMap((found) => [
      ...queuedBesideClass(found, to, state.request, state.place.region),
    ]);
    return queued && { why: `${queued.problem} ${queued.fix}`, limitMs: 0 };
  },
  failureEvent: /unable to modify|cannot modify|insufficient/i,
  retriesAfter: NO_CAPACITY_EVENT,
};
