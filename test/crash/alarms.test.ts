import { SAFETY } from '../simulation/invariants';
import { CHANGE } from '../simulation/witness';
import { noBakeIsSkipped, nothingGoesDownUnder } from '../support/alarms';
import { fleetEstate } from '../support/fleets';
import { BRIEF, crashAtEveryCall } from './crash';

describe('an upgrade that an alarm holds at first, and its bake', () => {
  const errors = { raisedAt: 0, clearedAt: 12 };
  crashAtEveryCall(
    fleetEstate([{ id: 'app' }], { databases: BRIEF.databases, alarms: { errors } }),
    { database: 'app', targetVersion: '16.15', alarms: ['errors'], bakeMinutes: 1 },
    ['app@16.15'],
    [...SAFETY, nothingGoesDownUnder(errors, () => true), noBakeIsSkipped(errors, () => true)],
    ({ action }) => CHANGE.test(action) || action === 'dynamodb:UpdateItem',
  );
});
