import { sendUpgrade } from '../../aws/rds-changes';
import { withBeforeUpgrade } from '../../core/before-upgrade';
import { lookUp, withParts } from '../../core/databases/database';
import { NO_CAPACITY } from '../../core/databases/instance-class';
import { isBelow, majorOf } from '../../core/databases/versions';
import { withMaintenanceStarted } from '../../core/maintenance';
import { besidesClass, queuedChanges } from '../../core/plan/checks';
import { upgradedBy } from '../../core/plan/version-step';
import { withUpgradeStarted } from '../../core/progress/database-rows';
import { openChanges, withEnded } from '../../core/sent-changes';
import { waitForReplicaLag } from '../../workflow/lag-facts';
import type { Reason } from '../../workflow/rolling/reason';
import { roll } from '../../workflow/rolling/roll-step';
import type { Step } from '../../workflow/step';
import { markUnverified } from '../../workflow/verification';
import { done, type WorkOutcome } from '../../workflow/work-step';
import type { OperationProgress, SentUpgrade, UpgradesWork } from './decisions';
import { upgradeFailure } from './failure-facts';
import { withGroupsDue } from './pending-groups';
import { startWatch } from './verdict';
import { pollUpgrades, resizeIn, waitForUpgrades } from './watch-step';

const UPGRADE: Reason<OperationProgress> = {
  kind: 'upgrade',
  words: { noun: 'upgrade', doing: 'Upgrading', done: 'upgraded' },
  isDone: (database, { version }) => !isBelow(database.version, version),
  change(operation, { step, databases, journal }) {
    const { request, subject } = step.state;
    const { database, version, region, alsoChanges, isMajor } = operation;
    const lead = databases.get(database);
    if (!lead) throw new Error(`${database} was found ready to upgrade, and is not there`);
    const earlier = openChanges<SentUpgrade>(journal, 'upgrade').find(({ target }) => target === database);
    const wasQueued = earlier?.details?.wasQueued ?? lead.pendingVersion !== undefined;
    const upgraded = lookUp(databases, upgradedBy(operation)).flatMap((found) => withParts(databases, found));
    return {
      call: (aws) => sendUpgrade(aws, operation, version),
      busyCodes: operation.instanceClass ? NO_CAPACITY : undefined,
      details: { version, region, alsoChanges, wasQueued } satisfies SentUpgrade,
      records: {
        unverified: markUnverified(journal, subject.named?.key ?? database, version, request, isMajor),
        beforeUpgrade: withBeforeUpgrade(journal, upgraded, step.progress.targetVersion ?? version, step.now),
        pendingGroups: withGroupsDue(journal.pendingGroups, operation, majorOf(lead.engine, version), databases),
        // A reboot for an earlier version's group does nothing for this version's.
        sent: withEnded(journal, ['reboot']),
      },
    };
  },
  statusAtWork: 'upgrading',
  plansAgainIfDone: true,
  waitBeforeStarting: (step, { version }, databases) => waitForReplicaLag(step, version, databases),
  obstacleTo(operation, { step: { state }, databases }) {
    // The version in the queue passed the checks; only other changes can have become a hazard.
    const [queued] = lookUp(databases, upgradedBy(operation)).flatMap((database) => [
      ...queuedChanges(
        { ...besidesClass(database, operation.instanceClass), pendingVersion: undefined },
        [],
        state.request,
        state.place.region,
      ),
    ]);
    return queued && { why: `${queued.problem} ${queued.fix}`, limitMs: 0 };
  },
  begin(step, operation, sentAt) {
    step.record({ databases: withUpgradeStarted(step.progress.databases, upgradedBy(operation), sentAt) });
    if (operation.instanceClass)
      step.record({
        maintenance: withMaintenanceStarted(step.progress.maintenance, resizeIn(operation, step), sentAt),
      });
    return { watch: startWatch(sentAt) };
  },
  judge: { poll: pollUpgrades, wait: waitForUpgrades, failure: upgradeFailure },
};

/** One poll of "Upgrade replicas" or "Upgrade primary". */
export async function upgrade(work: UpgradesWork, step: Step): Promise<WorkOutcome<UpgradesWork>> {
  const which = work.operations[0]?.role === 'primary' ? 'The primary is' : 'The replicas are';
  return (await roll(UPGRADE, work, step)) ?? done(`${which} on ${work.version}.`);
}
