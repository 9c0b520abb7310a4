import { rowOf } from '../../../lib/features/tasks/decisions';

const spec = { name: 'smoke', cluster: 'app' };
const fingerprint = { taskDefinition: 'smoke:1', resourceId: 'db-GREEN' };
const entry = { last: { launch: { execution: 'other' }, outcome: { is: 'succeeded' } }, success: { fingerprint } };

test.each([
  [{}, 'succeeded'],
  [{ runs: true }, 'waiting'],
  [{ testsGreen: true }, 'succeeded'],
  [{ testsGreen: true, fingerprint: { ...fingerprint, resourceId: 'db-UNTESTED' } }, 'skipped'],
  [{ testsGreen: true, fingerprint: { ...fingerprint, resourceId: 'db-BLUE' } }, 'succeeded'],
])('a task %j that passed here, and then in another rollout, is shown as %s', (task, status) => {
  const state = { progress: { tasks: [{ name: 'smoke', status: 'succeeded' }] } };
  const journal = { blueGreen: { plan: { members: [{ blueResourceId: 'db-BLUE' }] } } };
  const context = { state, journal, ledger: new Map([['app#smoke', entry]]), run: { execution: 'this' } };

  expect(rowOf({ spec, fingerprint, runs: false, ...task }, context).status).toBe(status);
});
