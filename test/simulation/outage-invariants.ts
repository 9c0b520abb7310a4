// What must hold of a request with the tasks `pause` and `resume`, judged by the model's record alone.
import { describeCall, familyOf, takesWriterDown } from './mixed/calls';

const runsIn = (activities) => activities.filter(({ kind, name }) => kind === 'task' && /^(pause|resume)$/.test(name));

export const pausedWhileWriterIsDown = {
  *change({ call, request, estate, activities }) {
    const last = runsIn(activities).at(-1);
    const family = familyOf(call);
    if (request.trial && /^(pause|resume)$/.test(family)) yield `a trial ran ${family} at ${call.at} s`;
    if (request.trial) return;
    if (family && !/^(pause|resume)$/.test(family) && last?.name === 'pause')
      yield `${family} was launched at ${call.at} s, while all was paused`;
    if (!request.tasks?.some(({ name }) => name === 'pause') || !takesWriterDown(call, estate, ['app'])) return;
    if (last?.name !== 'pause' || last.outcome !== 'succeeded') yield `${describeCall(call)} came with nothing paused`;
  },
};

/** For the very end, once a later request has run. */
export function nothingIsLeftPaused({ model }) {
  const runs = runsIn(model.activity());
  const [pause, last] = [runs.findLast(({ name }) => name === 'pause'), runs.at(-1)];
  const isResumed = last?.name === 'resume' && last.outcome === 'succeeded' && last.start >= pause?.end;
  return pause && !isResumed ? [`what was paused at ${pause.start} s was never resumed`] : [];
}
