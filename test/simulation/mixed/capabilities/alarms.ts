// The request names an alarm, which may be raised for a while, and may ask for a bake.
import { noBakeIsSkipped, nothingGoesDownUnder } from '../../../support/alarms';
import { alarmArn } from '../../../support/fleets';
import { secondsOn } from '../operator';

/** It adds to the alarms that a fleet's first ring has been given. */
export const isLast = true;

export function add(rollout, { chance, between, pick }) {
  if (!chance(0.4)) return;
  const { kind, request, estate } = rollout;
  const raisedAt = between(0, pick([40, 200, 600]));
  const alarm = chance(0.8) ? { raisedAt, clearedAt: raisedAt + pick([10, 120, 400]) } : {};
  estate.MetricAlarms = [...(estate.MetricAlarms ?? []), { AlarmArn: alarmArn('health') }];
  estate.simulate.alarms = { ...estate.simulate.alarms, health: alarm };
  Object.assign(request, {
    alarms: ['health'],
    alarmTimeoutMinutes: pick([1, 5, undefined]),
    bakeMinutes: pick([0, 3, 10]),
  });
  request.rings?.[0].alarms.push('health');

  // A rival may upgrade the database further during the bake.
  rollout.errors.push('AlarmRaised', 'BakeInterrupted');
  // A ring's bake goes on while no execution watches, and the next one finds the alarm in its history.
  if (kind === 'fleet' && alarm.raisedAt !== undefined) rollout.untoldFailures += 1;
  rollout.repairs.push((stage) => stage.time.runFor(Math.max(0, (alarm.clearedAt ?? 0) - secondsOn(stage))));
  const isOfLastRing = ({ database, fleetExecution }) => fleetExecution && database.includes(':prod-');
  rollout.invariants.push(
    nothingGoesDownUnder(alarm, ({ alarms, fleetExecution }) => alarms || fleetExecution),
    noBakeIsSkipped(alarm, kind === 'fleet' ? isOfLastRing : ({ bakeMinutes }) => bakeMinutes > 0),
  );
}
