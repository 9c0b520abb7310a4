import { CHANGE } from '../simulation/witness';
import { blueGreenCase } from '../support/blue-green';
import { withAccess } from '../support/database-access';
import { BRIEF, crashAtEveryCall } from './crash';

describe('a major that owes its statistics', () => {
  const { estate, request } = blueGreenCase(
    { id: 'app', group: undefined },
    {},
    { ...BRIEF, scripts: { analyze: [{ seconds: 3 }] } },
  );
  crashAtEveryCall(
    { ...estate, ...withAccess('app') },
    { database: 'app', targetVersion: request.targetVersion, allowMajor: true, snapshot: false, scripts: ['analyze'] },
    ['app@17.11', 'run rds-rollout-sql-postgres-app:1'],
    undefined,
    ({ principal, action }) =>
      CHANGE.test(action) || (principal.includes('Scripts') && /(Put|Update)Item/.test(action)),
  );
});
