// Someone runs `rds-rollout stop`, which leaves an item in the table.
import { putItem } from '../../../support/workflow';
import { describeCall, isUpgrade, takesProductionDown } from '../calls';
import { later, runningOn, secondsOn } from '../operator';
import { changesDatabases } from '../requests';

const beginsSomething = (call) =>
  isUpgrade(call) || takesProductionDown(call) || /^rds:Create.*(Snapshot|Deployment)$/.test(call.action);

export function add(rollout, { chance, between }) {
  if (!chance(0.25)) return;
  const stops = [];
  rollout.errors.push('RolloutStopped');
  rollout.openings.push((stage) => {
    const timer = later(stage, chance(0.7) ? between(1, 200) : between(200, 3600), () => {
      const execution = runningOn(stage).find(({ input }) => changesDatabases(JSON.parse(input)));
      if (!execution) return;
      const { arn, redriveCount } = execution;
      stops.push({ arn, redriveCount, at: secondsOn(stage) });
      const item = { pk: { S: `stop#${arn}` }, sk: { S: `${redriveCount}` }, body: { S: 'ana' }, format: { N: '1' } };
      void stage.time.hold(putItem(stage, item));
    });
    rollout.repairs.push(() => stage.time.clock.clearTimeout(timer));
  });
  rollout.invariants.push({
    *change({ call, execution, redrives }) {
      const stop = stops.find(({ arn, redriveCount }) => arn === execution && redriveCount === redrives);
      if (stop?.at < call.at && beginsSomething(call)) yield `${describeCall(call)} came after a stop at ${stop.at} s`;
    },
  });
}
