// The one failover, where RDS shows little of it or never answers.
import { estateOf } from '../../support/estates';
import { awaitingReboot, pendingActions } from '../../support/pending';
import { callsOf, changes, rollout } from '../../support/workflow';
import { AURORA, BIG, QUICK, resizes, SMALL } from './estates';

const FAILOVER = 'rds:FailoverDBCluster';
const up = { database: 'app', instanceClass: BIG };
const aurora = (app = {}, simulate = {}) =>
  estateOf({ ...AURORA, members: 2 }, { databases: { ...QUICK.databases, app }, ...simulate });

test('a slow failover that only events show is not sent again after a lost reply', async () => {
  const simulate = { aws: ['failover-shows-no-status'], faults: [{ action: FAILOVER, loseReply: true }] };
  const { stage, cause } = await rollout(aurora({ failoverSeconds: 900 }, simulate), up);
  expect([cause, callsOf(stage, FAILOVER).length]).toEqual([undefined, 1]);
});

test('a failover that never arrived is sent again', async () => {
  const { stage, cause } = await rollout(aurora({}, { faults: [{ action: FAILOVER, error: 'InternalFailure' }] }), up);
  expect([cause, resizes(stage)]).toEqual([undefined, ['resize app-2', 'failover app-2', 'resize app-1']]);
});

test('the old writer is left alone while a failover that shows the new writer early can still fail', async () => {
  const aws = ['failover-shows-no-status', 'failover-shows-writer-early'];
  const { stage, cause } = await rollout(aurora({ failoverFails: true, failoverSeconds: 120 }, { aws }), up);
  expect(resizes(stage)).toEqual(['resize app-2', 'failover app-2']);
  expect(cause).toContain('Promoting previous primary again');
});

test('the writes leave a writer that auto scaling once added, if it waits for a reboot', async () => {
  const estate = awaitingReboot(aurora(), 'app-1');
  estate.DBInstances[0].TagList = [{ Key: 'application-autoscaling:resourceId', Value: 'cluster:app' }];
  const { stage, cause } = await rollout(estate, { database: 'app', applyPending: ['parameters'] });
  expect([cause, changes(stage)]).toEqual([undefined, ['fail over to app-2']]);
});

test('a plan with maintenance on both sides of an upgrade knows who writes after the first failover', async () => {
  const estate = { ...aurora(), ...pendingActions({ 'app-1': ['system-update'] }) };
  const request = { ...up, instanceClass: SMALL, targetVersion: 'latest-minor', applyPending: ['os'], dryRun: true };
  const { result } = await rollout(estate, request);
  expect(result.plan.filter(({ action }) => action === 'failover').map(({ to }) => to)).toEqual(['app-2', 'app-1']);
});
