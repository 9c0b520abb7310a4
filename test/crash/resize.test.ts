import { AURORA, BIG } from '../features/maintenance/estates';
import { estateOf } from '../support/estates';
import { crashAtEveryCall } from './crash';

const BRIEF = { databases: { '*': { startLagSeconds: 2, resizeSeconds: 3, failoverSeconds: 3 } } };

// The work that the model began must be the same after every crash, so a second failover would show.
describe('an Aurora resize with its failover', () => {
  crashAtEveryCall(
    estateOf({ ...AURORA, members: 2 }, BRIEF),
    { database: 'app', instanceClass: BIG },
    ['resize app-2', 'fail over to app-2', 'resize app-1'],
    undefined,
    ({ action }) => /^rds:(Modify|Failover)/.test(action),
  );
});
