// A task that pauses before the writer goes down and one that resumes, either of which may fail until it is repaired.
import { ECS, taskDefinition } from '../../../support/estates';
import { PAUSE, RESUME } from '../../../support/outage';
import { nothingIsLeftPaused, pausedWhileWriterIsDown } from '../../outage-invariants';
import { someSeconds } from '../rollout';

export function add(rollout, die) {
  const { chance } = die;
  const { request, estate, kind } = rollout;
  if (kind === 'fleet' || !chance(0.6)) return;
  Object.assign(request, { ecs: ECS, tasks: [...(request.tasks ?? []), PAUSE, RESUME] });
  for (const { name } of [PAUSE, RESUME]) {
    const fails = chance(0.12);
    estate.taskDefinitions.push(taskDefinition(`${name}:1`));
    estate.simulate.tasks[name] = [{ seconds: someSeconds(die), ...(fails && { exitCodes: { app: 1 } }) }];
    if (fails) rollout.errors.push('TaskFailed');
  }
  rollout.invariants.push(pausedWhileWriterIsDown);
  rollout.closings.push(nothingIsLeftPaused);
}
