// What a switchover changes, as the progress lists it: the versions, the classes, or both.
import { type BlueGreenPlan, productionKeysOf } from '../../core/databases/blue-green';
import { refOf } from '../../core/databases/database';
import { type PlannedMaintenance, withMaintenanceEnded, withMaintenanceStarted } from '../../core/maintenance';
import { withUpgradeEnded, withUpgradeStarted } from '../../core/progress/database-rows';
import type { Progress } from '../../core/progress/progress';

type Rows = Pick<Progress, 'databases' | 'maintenance'>;

const upgradedBy = (plan: BlueGreenPlan): string[] => (plan.from === plan.to ? [] : productionKeysOf(plan));

const resizedBy = ({ members }: BlueGreenPlan): PlannedMaintenance[] =>
  members
    .filter(({ blueClass, greenClass }) => blueClass && blueClass !== greenClass)
    .map(({ key, blueClass, greenClass }) => ({
      action: 'resize',
      name: refOf(key).id,
      from: blueClass,
      to: greenClass,
    }));

export const withSwitchoverStarted = (rows: Rows, plan: BlueGreenPlan, at: number, isAdopted: boolean): Rows => ({
  databases: withUpgradeStarted(rows.databases, upgradedBy(plan), at, isAdopted),
  maintenance: resizedBy(plan).reduce<Rows['maintenance']>(
    (all, resize) => withMaintenanceStarted(all, resize, at),
    rows.maintenance,
  ),
});

export const withSwitchoverEnded = (rows: Rows, plan: BlueGreenPlan, status: 'done' | 'failed', at: number): Rows => ({
  databases: withUpgradeEnded(rows.databases, upgradedBy(plan), status === 'done' ? 'upgraded' : 'failed', at),
  maintenance: resizedBy(plan).reduce((all, resize) => withMaintenanceEnded(all, resize, status, at), rows.maintenance),
});
