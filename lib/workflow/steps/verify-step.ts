import { type Databases, keyOf, lookUp } from '../../core/databases/database';
import {
  describeFailedGroup,
  isBeingScaledIn,
  isReplicationEnded,
  isSettling,
  needsOperator,
} from '../../core/databases/statuses';
import { RolloutError } from '../../core/errors';
import { describeLeftBehind } from '../../core/plan/upgrade-plan';
import { keptKeys, withReplicasThatFollowed, withVersions } from '../../core/progress/database-rows';
import { upgradeTimeout } from '../../core/request/defaults';
import { duration } from '../../core/time';
import { waitForReplicaLag } from '../lag-facts';
import { rediscover } from '../subject-facts';
import { faultsAfterUpgrade, fixForEndedReplica, GRACE_MS, markVerified } from '../verification';
import { defineWork, done, planAgain } from '../work-step';

/** The whole tree is discovered anew, so a replica that appeared meanwhile is not missed. */
export const verify = defineWork('verify', async ({ version, isFinal }, step) => {
  const { request, place } = step.state;
  const databases: Databases = (await rediscover(step.aws, step.state))?.tree.databases ?? new Map();
  const rows = withReplicasThatFollowed(withVersions(step.progress.databases, databases), databases, version);
  step.record({ databases: rows });
  const kept = lookUp(databases, keptKeys(rows)).filter((database) => !isBeingScaledIn(database));

  const busy = kept.find(isSettling);
  if (busy) {
    const wait = step.waitUpTo(
      'busy',
      upgradeTimeout(request),
      `Waiting while ${step.label(busy.key)} is ${busy.status}.`,
    );
    if (wait) return wait;
    throw new RolloutError(
      'UpgradeTimedOut',
      `${step.label(busy.key)} is still ${busy.status} after ${duration(step.waited('busy'))}. Start the same request again to go on waiting.`,
    );
  }

  const faults = faultsAfterUpgrade(kept, version, place.region);
  if (faults.length > 0) {
    const isEnded = kept.some(isReplicationEnded);
    const isLasting = isEnded || kept.some((database) => needsOperator(database) || describeFailedGroup(database));
    const wait = step.waitUpTo('faults', isLasting ? 0 : GRACE_MS, `Waiting: ${faults[0]}`);
    if (wait) return wait;
    const fix = isEnded ? fixForEndedReplica(request, isFinal) : 'Repair it, then start the same request again.';
    const lines = ['The check after the upgrade found a fault.', ...faults, `Nothing more was started. ${fix}`];
    throw new RolloutError('UpgradeFailed', lines.join('\n'));
  }

  const lag = await waitForReplicaLag(step, version, databases);
  if (lag instanceof Error) throw lag;
  if (lag) return lag;

  const hasChangedShape =
    keptKeys(rows).some((key) => !databases.has(key)) ||
    [...databases.keys()].some((key) => !rows.some((row) => keyOf(row) === key));
  if (hasChangedShape) return planAgain('A replica was added or removed meanwhile, so the plan is made again.');
  const held = await step.journal();
  await held.update({
    unverified: markVerified(held.current, databases, request),
    ...(isFinal && { snapshot: undefined }),
  });
  const leftBehind = rows.filter(({ status }) => status === 'given-up').map(keyOf);
  if (leftBehind.length > 0) step.warn(describeLeftBehind(leftBehind.map((key) => step.label(key))));
  const which =
    leftBehind.length > 0 ? `every database but ${step.label(...leftBehind)}, left behind,` : 'every database';
  const orLater = kept.every((database) => database.version === version) ? '' : ' or later';
  return done(
    `Verified: ${which} is on ${version}${orLater}${kept.some(({ source }) => source) ? ' and replicating' : ''}.`,
  );
});
