import { findAlarms } from '../../workflow/alarms/alarm-facts';
import { bakeMinutesOf } from '../../workflow/alarms/owed-bake';
import type { Draft, PlanContext } from '../../workflow/planning/draft';

/**
 * Refuses alarms that do not exist. Only the first plan does, and a fleet has done it for its trees. Later the guard
 * holds for such an alarm, which lets an upgrade that is under way be verified.
 */
export async function checkAlarms(_: Draft, { aws, state }: PlanContext): Promise<Partial<Draft>> {
  const { request, progress, subject } = state;
  const { alarms = [], fleetExecution } = request;
  if (alarms.length === 0 || progress.plan || fleetExecution) return {};
  const effect = 'and no database is taken down until it clears';
  const named = { owner: 'the request', alarms, regions: [], effect, isBaked: bakeMinutesOf(state) > 0 };
  const { findings, warnings } = await findAlarms(aws, named);
  return { findings, warnings, progress: subject.copy ? {} : { alarms } };
}
