import { fleetEndingBeforePlan } from '../../../lib/workflow/fleet-facts';
import { ROUND } from '../../../lib/workflow/planning/plan';

const VERIFY = { name: 'verify', round: ROUND.unfinished, steps: [], work: {} };
const RESIZE = { name: 'maintenance', steps: [{ action: 'resize' }], work: {} };

test.each([
  ['verifies a resize that it has made', [VERIFY, RESIZE], [{ action: 'resize' }], false],
  ['would verify the change of another rollout', [VERIFY, RESIZE], [], true],
  ['would go on to the next resize', [RESIZE], [{ action: 'resize' }], true],
])('a tree that %s needs its fleet or not', async (_, plan, maintenance, needsFleet) => {
  const table = { get: jest.fn().mockRejectedValue(new Error('asked for the fleet')) };
  const step = {
    table,
    attempt: {},
    state: { request: { fleetExecution: 'f' } },
    progress: { databases: [], maintenance },
  };

  await fleetEndingBeforePlan(step, plan).catch(() => {});
  expect(table.get.mock.calls.length > 0).toBe(needsFleet);
});
