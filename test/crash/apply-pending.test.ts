import { CHANGE } from '../simulation/witness';
import { PAIR } from '../support/estates';
import { awaitingReboot, estateWithActions } from '../support/pending';
import { crashAtEveryCall } from './crash';

describe("a replica's patch, and its primary's reboot", () => {
  const simulate = {
    databases: { '*': { startLagSeconds: 2, maintenanceSeconds: 5 } },
    aws: ['repeated-opt-in-is-refused'],
  };
  crashAtEveryCall(
    awaitingReboot(estateWithActions(PAIR, { read: ['system-update'] }, simulate), 'app'),
    { database: 'app', applyPending: ['os', 'parameters'] },
    ['patch read', 'reboot app'],
    undefined,
    ({ action, principal }) =>
      CHANGE.test(action) || (principal.includes('Maintenance') && action === 'dynamodb:UpdateItem'),
  );
});
