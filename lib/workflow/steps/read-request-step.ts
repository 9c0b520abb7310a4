import { parseArn } from '../../core/arn';
import type { Settings } from '../../core/settings';
import { reportingFailures } from '../failure';
import { firstState, type Requested } from '../state';
import { takeOccurrence } from './occurrence-step';

export function readRequest(event: {
  execution: { Id: string; Input?: unknown };
  settings: string;
}): Promise<Requested> {
  const { execution, settings } = event;
  return reportingFailures(event, async () => {
    const arn = parseArn(execution.Id);
    if (!arn) throw new Error(`the execution's id ${execution.Id} is no ARN`);
    const { partition, account, region } = arn;
    const state = firstState(execution.Input, JSON.parse(settings) as Settings, { partition, account, region });
    if (await takeOccurrence(state.request, execution.Id))
      return { ...state, progress: { ...state.progress, isRoutine: true } };
    const summary = `Another execution has the occurrence of ${state.request.schedule?.time}.`;
    return { ...state, progress: { ...state.progress, outcome: 'skipped', summary } };
  });
}
