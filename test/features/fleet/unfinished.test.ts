import { emptyJournal } from '../../../lib/core/journal';
import { hasUnfinishedChange } from '../../../lib/features/fleet/unfinished';

const lagUnproved = { unverified: { app: { health: false, lag: true } } };
test.each([
  ['nothing', {}, {}, false],
  ['an upgrade that was sent', { sent: [{ kind: 'upgrade', target: 'app', isOpen: true }] }, {}, true],
  ['unproved lag, for a request that limits it', lagUnproved, { maxReplicaLagSeconds: 0 }, true],
  ['unproved lag, for a request that does not', lagUnproved, {}, false],
  ['a switchover that nobody saw end', { blueGreen: { switchover: { at: 1 } } }, {}, true],
  ['a partial switchover', { blueGreen: { wasPartial: true } }, {}, true],
  ['a switchover that was rolled back', { blueGreen: { switchover: { rollbackReportedBy: {} } } }, {}, false],
  ['a verified switchover', { blueGreen: { verified: { by: 'one' } } }, {}, false],
])('a journal with %s has work unfinished or not', (_, journal, request, expected) => {
  expect(hasUnfinishedChange({ ...emptyJournal(), ...journal }, request)).toBe(expected);
});
