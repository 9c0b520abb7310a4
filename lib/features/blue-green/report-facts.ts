import { listDeployments } from '../../aws/blue-green';
import { AwsCallError, orRefusal } from '../../aws/call-error';
import type { Aws } from '../../aws/clients';
import { describeDatabases } from '../../aws/rds-databases';
import { keyOfMember } from '../../core/databases/blue-green';
import { keyOf } from '../../core/databases/database';
import type { Rollout } from '../../core/document/view';
import { hasBlueMoved, isSwitching, rowsAsTheyAre, wayBackAsItIs } from './as-it-is';

/** A rollout with the versions and the way back that RDS shows now. It stays as it is if RDS may not be read. */
export async function withSwitchoverAsItIs(aws: Aws, rollout: Rollout): Promise<Rollout> {
  const seen = await orRefusal(lookAtSwitchover(aws, rollout));
  return seen instanceof AwsCallError ? rollout : seen;
}

async function lookAtSwitchover(aws: Aws, rollout: Rollout): Promise<Rollout> {
  const { blueGreen, region, databases: rows } = rollout;
  const [named, ...others] = rows;
  if (!blueGreen || !named) return rollout;
  const [deployment] = await listDeployments(aws, region, blueGreen.deployment);
  const blueKeys = deployment?.rows.flatMap(({ blue }) => keyOfMember(blue) ?? []) ?? [];
  const databases = await describeDatabases(aws, [...rows.map(keyOf), ...blueKeys]);
  const hasSwitchedSince = hasBlueMoved(deployment, keyOf(named));
  return {
    ...rollout,
    hasSwitchedSince,
    maintenance: rollout.maintenance?.map((row) =>
      hasSwitchedSince && row.status === 'running' ? { ...row, status: 'done' } : row,
    ),
    databases: isSwitching(deployment) ? rows : rowsAsTheyAre(rows, databases),
    blueGreen: { ...blueGreen, wayBack: wayBackAsItIs([named, ...others], deployment, databases) },
  };
}
