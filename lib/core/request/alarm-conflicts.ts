import { parseArn } from '../arn';
import type { Finding } from '../errors';
import { LIMITS } from '../limits';
import type { RolloutRequest } from './schema';

/** Mistakes in the lists of alarms, the request's own and its rings'. */
export function* alarmConflicts(request: RolloutRequest): Generator<Finding> {
  const lists = [
    { field: 'The request', alarms: request.alarms },
    ...(request.rings ?? []).map(({ name, alarms }, index) => ({ field: `rings[${index}] (${name})`, alarms })),
  ];
  for (const { field, alarms = [] } of lists) {
    // A fleet gives its trees one ARN for each region in which it found a name.
    if (alarms.length > LIMITS.alarms && !request.fleetExecution) {
      const problem = `${field} has ${alarms.length} alarms, and the limit is ${LIMITS.alarms}.`;
      yield { problem, fix: 'Join some in a composite alarm.' };
    }
    for (const alarm of alarms) {
      const arn = parseArn(alarm);
      if (!arn || (arn.service === 'cloudwatch' && arn.region && /^alarm:./.test(arn.resource))) continue;
      yield { problem: `${field} has ${alarm} in alarms.`, fix: 'It must be the name or ARN of a CloudWatch alarm.' };
    }
  }
}
