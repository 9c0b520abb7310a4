import { keyOf } from '../../../lib/core/databases/database';
import { emptyJournal } from '../../../lib/core/journal';
import { EMPTY_DRAFT } from '../../../lib/workflow/planning/draft';
import { checkReadiness } from '../../../lib/workflow/planning/readiness';
import {
  fixForEndedReplica,
  markUnverified,
  markVerified,
  unverifiedVersion,
} from '../../../lib/workflow/verification';

const GATED = { maxReplicaLagSeconds: 300 };
const [WHOLE, BRANCH] = [['app', 'read'], ['read']].map((keys) => new Map(keys.map((key) => [key, {}])));

test.each([
  ['nothing', {}, undefined, {}, '17.11'],
  ['the whole tree', {}, [WHOLE, {}], {}, undefined],
  ['only a replica', {}, [BRANCH, {}], {}, '17.11'],
  ['the tree, by a request with no lag gate', GATED, [WHOLE, {}], GATED, '17.11'],
  ['the same, and asked by another with none', GATED, [WHOLE, {}], {}, undefined],
  ['the tree and its lag', GATED, [WHOLE, GATED], GATED, undefined],
  ['the tree, where no gate was ever set', {}, [WHOLE, {}], GATED, undefined],
])('after verifying %s', (_, sender, verification, asker, unverified) => {
  const sent = { ...emptyJournal(), unverified: markUnverified(emptyJournal(), 'app', '17.11', sender) };
  const journal = verification ? { ...sent, unverified: markVerified(sent, ...verification) } : sent;

  expect(unverifiedVersion(journal, WHOLE, asker)).toBe(unverified);
});

test.each([
  [{}, true, 'add "replica-loss"'],
  [{ accept: ['replica-loss'] }, true, 'go on without the replica'],
  [{}, false, 'Delete or recreate the replica, then'],
])(
  'the advice on a terminated replica, for %j when the upgrade is the last (%s), is: %s',
  (request, isFinal, words) => {
    expect(fixForEndedReplica(request, isFinal)).toContain(words);
  },
);

test("tasks on a replica are warned of its source's unverified upgrade", () => {
  const [app, read] = ['app', 'read'].map((id) => keyOf({ region: 'here', kind: 'instance', id }));
  const journal = { ...emptyJournal(), unverified: markUnverified(emptyJournal(), app, '17.11', {}) };
  const draft = { ...EMPTY_DRAFT, tree: { named: { key: read, id: 'read' } } };

  expect(checkReadiness(draft, { journal, state: { request: {}, place: { region: 'here' } } }).warnings).toEqual([
    expect.stringContaining('upgrade of app was never verified'),
  ]);
});
