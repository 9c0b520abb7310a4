// The request names no exact version, and RDS begins to offer a newer minor while the rollout is under way.
import { versions } from '../../../support/estates';

export function add({ engine, isMajor, request, estate }, { chance, pick }) {
  if (engine !== 'postgres' || !chance(0.4)) return;
  request.targetVersion = isMajor ? '17' : 'latest-minor';
  const targets = isMajor ? ['17.11', '17.12'] : ['16.15', '16.16'];
  Object.assign(estate, versions(engine, { 16.13: targets, [targets[0]]: [targets[1]] }));
  estate.simulate.versions = { [targets[1]]: { hiddenSeconds: pick([30, 200, 1000]) } };
}
