import { HOUR, MINUTE } from '../../../lib/core/time';
import { decideDeletion, secondsUntilNextPoll } from '../../../lib/features/trial/deletion';

const tags = { 'rds-rollout:trial-of': 'app' };
const COPY = 'rds-rollout-trial-app';
const database = (fields = {}) => ({ id: COPY, engine: 'aurora-postgresql', status: 'available', tags, ...fields });
const member = (fields = {}) => database({ id: `${COPY}-1`, partOf: 'cluster', ...fields });
const snapshot = (id, status = 'available') => ({ id, status, isManual: true });

function decide({ databases = [], snapshots = [], keepHours = 0, isSuccess = false, sinceEnd = 0 }) {
  const decision = decideDeletion({ keepHours }, { at: 0, isSuccess }, { databases, snapshots }, sinceEnd);
  return { ...decision, deletes: [...decision.databases, ...decision.snapshots].map(({ id }) => id) };
}

test.each([
  ['a member before its cluster', { databases: [member(), database()] }, { deletes: [`${COPY}-1`] }],
  ['then the cluster', { databases: [member({ status: 'deleting' }), database()] }, { deletes: [COPY] }],
  [
    'a Multi-AZ DB cluster whole',
    { databases: [member({ engine: 'mysql' }), database({ engine: 'mysql' })] },
    { deletes: [COPY] },
  ],
  [
    "Aurora's own snapshot, and not a person's",
    { snapshots: [snapshot('preupgrade-copy'), snapshot('mine'), snapshot('preupgrade-later', 'creating')] },
    { deletes: ['preupgrade-copy'], isDone: false },
  ],
  [
    'nothing while it is kept',
    { databases: [database()], keepHours: 2, sinceEnd: HOUR },
    { deletes: [], waitSeconds: 3600 },
  ],
  [
    'on time once it has been kept',
    { databases: [database()], keepHours: 4, sinceEnd: 4 * HOUR },
    { deletes: [COPY], isOverdue: false },
  ],
  [
    'nothing that has lost its tag, and says so',
    { databases: [database({ tags: {} })], sinceEnd: 3 * HOUR },
    { deletes: [], isOverdue: true },
  ],
  ['nothing after an abort, but polls again for a late restore', { sinceEnd: MINUTE }, { isDone: false }],
  ['nothing, long after an abort', { sinceEnd: HOUR, keepHours: 24 }, { isDone: true }],
  ['nothing after a success, once it is gone', { isSuccess: true }, { isDone: true }],
])('the deletion takes %s', (_, facts, expected) => {
  expect(decide(facts)).toMatchObject(expected);
});

test('a trial of four weeks leaves room in the history of its deletion', () => {
  let polls = 0;
  for (let age = 0; age < 28 * 24 * HOUR; age += secondsUntilNextPoll(age) * 1000) polls += 1;
  expect(polls * 10).toBeLessThan(20_000);
});
