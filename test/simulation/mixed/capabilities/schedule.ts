// A schedule starts the request. Each later start repeats that occurrence.
import { ACCOUNT, NOW, REGION } from '../../../support/estates';

export function add({ request, errors }, { chance }) {
  if (!chance(0.2)) return;
  const arn = `arn:aws:scheduler:${REGION}:${ACCOUNT}:schedule/default/weekly`;
  request.schedule = { arn, time: NOW, ...(chance(0.4) && { runTasks: true }) };
  errors.push('ScheduleLate', 'PreflightFailed');
}
