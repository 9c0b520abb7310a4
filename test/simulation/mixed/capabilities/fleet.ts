// A fleet's rings bake, and may tolerate failed trees.
import { alarmArn } from '../../../support/fleets';
import {
  describeCall,
  isSwitchover,
  isUpgrade,
  movesProductionToNewVersion,
  nameIn,
  pairsOf,
  takesProductionDown,
} from '../calls';

const wasRunningAt = ({ time }, { history }, seconds) => {
  const marks = history.filter(({ type }) => type.startsWith('Execution'));
  const isStart = ({ type }) => /Started|Redriven/.test(type);
  return marks.some(
    (mark, index) =>
      isStart(mark) &&
      time.secondsAt(mark.at) <= seconds &&
      seconds <= time.secondsAt(marks[index + 1]?.at ?? Infinity),
  );
};

const anEndedFleetStartsNothing = {
  *history({ stage, calls }) {
    const fleets = [...stage.engine.executions.values()].filter(({ input }) => JSON.parse(input).rings);
    for (const call of calls.filter(({ execution, error }) => execution && !error)) {
      // A reboot may finish an upgrade, by putting its parameter group in force.
      const beginsSomething = takesProductionDown(call) && call.action !== 'rds:RebootDBInstance';
      if (beginsSomething && !fleets.some((fleet) => wasRunningAt(stage, fleet, call.at)))
        yield `${describeCall(call)} came after the fleet had ended`;
    }
  },
};

const prodGetsOnlyWhatDevRuns = {
  *change({ call, estate }) {
    if (!movesProductionToNewVersion(call)) return;
    const [pair] = isSwitchover(call) ? pairsOf(call, estate) : [];
    const [name, version] = isUpgrade(call)
      ? [nameIn(call.input), call.input.EngineVersion]
      : [nameIn(pair.blue), pair.green.EngineVersion];
    const dev = [...estate.DBInstances, ...estate.DBClusters].filter((found) => /^dev-[ab]$/.test(nameIn(found)));
    if (name.startsWith('prod-') && !dev.some(({ EngineVersion }) => EngineVersion === version))
      yield `${describeCall(call)} gave ${name} ${version}, which no database of dev runs`;
  },
};

export function add({ kind, request, estate, invariants }, { pick }) {
  if (kind !== 'fleet') return;
  estate.MetricAlarms = [{ AlarmArn: alarmArn('errors') }];
  Object.assign(request.rings[0], { bakeMinutes: pick([0, 5]), alarms: ['errors'], maxFailures: pick([0, 2]) });
  invariants.push(anEndedFleetStartsNothing, prodGetsOnlyWhatDevRuns);
}
