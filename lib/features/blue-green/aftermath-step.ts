// What a switchover can leave wrong although every name has moved. It counts as done only once these are right.
import { setDeletionProtection } from '../../aws/rds-changes';
import { describeDatabases } from '../../aws/rds-databases';
import { describeProxies } from '../../aws/rds-proxies';
import { type BlueGreenDeployment, type BlueGreenPlan, blueKeysOf } from '../../core/databases/blue-green';
import { type Database, type Databases, lookUp } from '../../core/databases/database';
import { isBusy } from '../../core/databases/statuses';
import { awsCommand } from '../../core/shell';
import { trySend } from '../../workflow/send-step';
import type { Step, Waiting } from '../../workflow/step';
import { GRACE_MS } from '../../workflow/verification';
import { obstacleInProxies, PROXY_PATIENCE_MS } from './proxies';
import { whyNotSwitched } from './switchover';

export interface Owed {
  /** What is wrong, and what mends it. */
  sentence: string;
  /** Absent once there is no point in waiting longer. */
  wait?: Waiting;
  /** RDS has taken the call that mends it. */
  isMending?: boolean;
}

/** RDS does not say whether green inherits deletion protection, and users have reported it lost. */
export async function restoreDeletionProtection(
  step: Step,
  { members, to }: BlueGreenPlan,
  databases: Databases,
): Promise<Owed | undefined> {
  const keys = members
    .filter((member) => member.hasDeletionProtection && whyNotSwitched([member], to, databases).length === 0)
    .map(({ key }) => key);
  const owed: Owed[] = [];
  for (const database of lookUp(databases, keys))
    if (!database.partOf && !database.configuration?.hasDeletionProtection) owed.push(await protect(step, database));
  const worst = owed.find(({ wait }) => !wait) ?? owed.find(({ isMending }) => !isMending) ?? owed[0];
  step.noteUnfinished('after-switchover', worst?.isMending ? undefined : worst?.sentence);
  return worst;
}

async function protect(step: Step, database: Database): Promise<Owed> {
  const { id, key, kind, region } = database;
  const outcome = await trySend(step, {
    kind: 'protect',
    target: key,
    describe: `turn on the deletion protection of ${id}`,
    isOwed: true,
    call: (aws) => setDeletionProtection(aws, database, true),
    isBusyExplained: isBusy(database),
    failsWith: 'SwitchoverFailed',
  });
  const lost = `${id} lost its deletion protection in the switchover.`;
  const command = awsCommand(`rds modify-db-${kind}`, {
    [`db-${kind}-identifier`]: id,
    'deletion-protection': true,
    region,
  });
  const why = outcome.is === 'refused' ? ` ${outcome.refusal.message}` : '';
  const sentence = `${lost}${why} Every later request tries to turn it on, or you can: \`${command}\``;
  if (outcome.is !== 'sent') return { sentence, wait: outcome.is === 'busy' ? outcome.wait : undefined };
  step.warn(`${lost} It was turned on again.`);
  return {
    sentence,
    isMending: true,
    wait: step.waitUpTo('protection', GRACE_MS, `Turning on the deletion protection of ${id}.`),
  };
}

/** @param deployment Undefined if it has been deleted, and old blue is no longer known. */
export async function checkProxiesLeadToGreen(
  step: Step,
  production: Databases,
  deployment: BlueGreenDeployment | undefined,
): Promise<Owed | undefined> {
  const oldBlue = (deployment ? blueKeysOf(deployment) : []).filter((key) => !production.has(key));
  const bothSides = [...production.values(), ...(await describeDatabases(step.aws, oldBlue)).values()];
  const obstacle = obstacleInProxies(await describeProxies(step.aws, bothSides), oldBlue);
  if (!obstacle) return undefined;
  return {
    sentence: `Since the switchover, ${obstacle.reason}. ${obstacle.fix}`,
    wait: step.waitUpTo('proxies-after', PROXY_PATIENCE_MS, `Switched over. Waiting while ${obstacle.reason}.`),
  };
}
