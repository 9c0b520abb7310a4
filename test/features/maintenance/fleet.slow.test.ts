// Reboots and patches in a fleet, and what people read of them.
import { fleetEstate, tagged } from '../../support/fleets';
import { awaitingReboot, pendingActions } from '../../support/pending';
import { changes, rollout, runOn } from '../../support/workflow';

const rings = ['dev', 'prod'].map((name) => ({ name, tags: { env: name } }));
const request = { rings, applyPending: ['os', 'parameters'] };

function fleet(dev = {}) {
  const databases = { '*': { startLagSeconds: 5, maintenanceSeconds: 30 }, 'dev-a': dev };
  const actions = pendingActions({ 'dev-a': ['system-update'], 'prod-a': ['system-update', 'db-upgrade'] });
  const roots = ['dev-a', 'prod-a', 'prod-b', 'prod-c'].map((id) => tagged(id));
  return awaitingReboot(fleetEstate(roots, { databases }, actions), 'prod-b');
}

test('a fleet patches and reboots ring after ring, only where it is due, and speaks of no upgrade', async () => {
  const { stage, cause, result } = await rollout(fleet(), request);
  const [first, ...others] = changes(stage);
  expect([cause, first, others.sort()]).toEqual([undefined, 'patch dev-a', ['patch prod-a', 'reboot prod-b']]);
  expect(result.summary).toContain('3 changed, 1 unchanged');
  const messages = stage.model.published.map(({ Message }) => Message);
  expect(messages.join('\n')).toContain('Changed, and on postgres 16.13: dev-a.');
  expect(messages.join('\n')).not.toMatch(/\d upgraded|Upgrade prod|Now on/);
  expect((await runOn(stage, request)).result.outcome).toBe('unchanged');
});

test('a patch that fails in one ring keeps the next from starting', async () => {
  const { stage, error } = await rollout(fleet({ outcome: 'reverts' }), request);
  expect([error, changes(stage)]).toEqual(['RingFailed', ['patch dev-a']]);
});

test("a ring's approver is told of the maintenance, and of no upgrade", async () => {
  const { stage } = await rollout(fleet(), { ...request, rings: [{ ...rings[1], approval: { timeoutMinutes: 60 } }] });
  const { Message } = stage.model.published.find(({ Subject }) => Subject.startsWith('Approval'));
  expect(Message.replaceAll(/\s+/g, ' ')).toContain(
    'Where it is due in prod-a (ring prod, us-east-2): update the operating system and reboot for pending parameters.',
  );
  expect(Message).not.toContain('Upgrade prod');
});
