// A bake is owed from the first change on, so that starting again is no way around it.
import type { OwedBake, OwedBakes } from '../../core/alarms';
import type { Journal } from '../../core/journal';
import { changesDatabases } from '../../core/request/changes-databases';
import type { RolloutRequest } from '../../core/request/schema';
import type { Change } from '../change';
import type { Discovered } from '../state';

export const bakeKindOf = (request: RolloutRequest): keyof OwedBakes =>
  changesDatabases(request) || request.rollBack ? 'databases' : 'tasks';

/** Nobody uses a trial's copy, so its changes need no bake. */
export const bakeMinutesOf = ({ request, subject }: Discovered): number =>
  subject.copy ? 0 : (request.bakeMinutes ?? 0);

export const owedBakeIn = ({ owedBakes }: Journal, { request }: Discovered): OwedBake | undefined =>
  owedBakes?.[bakeKindOf(request)];

/** For the journal. Undefined takes the debt out. */
export const withOwedBake = (journal: Journal, { request }: Discovered, owed?: OwedBake): Partial<Journal> => ({
  owedBakes: { ...journal.owedBakes, [bakeKindOf(request)]: owed },
});

/** What the sender records together with a change that the application can feel. */
export function bakeOwedFor(
  { kind, disrupts }: Pick<Change, 'kind' | 'disrupts'>,
  journal: Journal,
  state: Discovered,
  execution: string,
): Partial<Journal> {
  if (bakeMinutesOf(state) === 0 || !(disrupts || kind === 'launch-task')) return {};
  return withOwedBake(journal, state, { by: execution, version: state.progress.targetVersion });
}
