// RDS brings an upgrade back on the old version, or rolls a switchover back.

export function add(rollout, { chance, between, pick }) {
  const { request, estate, roots, kind, errors } = rollout;
  if (!chance(kind === 'fleet' ? 0.4 : 0.2)) return;
  if (request.strategy && kind !== 'trial') {
    estate.simulate.blueGreen.switchovers = [{ outcome: 'rolls-back', seconds: between(1, 40) }, { seconds: 10 }];
    errors.push('SwitchoverFailed');
  } else {
    estate.simulate.databases[pick(roots).id] = { outcome: 'reverts' };
    errors.push('UpgradeFailed');
  }
  rollout.untoldFailures += 1;
}
