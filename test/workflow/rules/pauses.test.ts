import { decidePause, describePauses } from '../../../lib/workflow/pauses';
import { EMPTY_DRAFT } from '../../../lib/workflow/planning/draft';
import { NOW } from '../../support/estates';

const now = Date.parse(NOW);
const [OPEN, SHUT] = ['mon:09:00-mon:11:00', 'tue:09:00-tue:11:00'].map((weekly) => ({ weekly, timeZone: 'UTC' }));
const draftFor = (disruption) => ({
  ...EMPTY_DRAFT,
  plan: [{ name: 'primary', steps: [{ action: 'upgrade', name: 'app' }], work: {}, disrupts: disruption }],
});
const decide = (request, disruption, more) =>
  decidePause({ request, draft: draftFor(disruption), pauses: { windowsWaited: 0 }, now, ...more });

test.each([
  [{}, 'primary', undefined],
  [{ approval: {} }, undefined, 'approval'],
  [{ approval: { before: 'primary' } }, 'replica', undefined],
  [{ approval: { before: 'primary' } }, 'primary', 'approval'],
  [{ window: SHUT }, undefined, undefined],
  [{ window: SHUT }, 'replica', 'window'],
  [{ window: OPEN }, 'primary', undefined],
  [{ window: SHUT, approval: {} }, 'primary', 'approval'],
])('%j before a change that disrupts %s waits for %s, and a dry run says so', (request, disruption, pause) => {
  const { pauses, warnings } = describePauses(request, draftFor(disruption), now);
  const announced = pauses.some((sentence) => sentence.includes('waits for approval'))
    ? 'approval'
    : warnings[0] && 'window';

  expect([decide(request, disruption).wait?.pause.for, announced]).toEqual([pause, pause]);
});

test('an approval holds until the plan outgrows it', () => {
  const approved = {
    approval: { by: 'on-call' },
    pauses: { windowsWaited: 0, approvalScope: { versions: [], databases: [], tasks: ['a'] } },
  };
  const withTask = (name) => ({
    ...approved,
    draft: { ...draftFor(), progress: { tasks: [{ name, status: 'waiting' }] } },
  });

  expect(['a', 'b'].map((name) => decide({ approval: {} }, undefined, withTask(name)).wait?.pause.for)).toEqual([
    undefined,
    'approval',
  ]);
});

test.each([
  [[SHUT, OPEN, SHUT, OPEN], 2],
  [[OPEN, SHUT, OPEN, SHUT, OPEN], 3],
])('WindowMissed counts the openings that were seen', (windows, openings) => {
  const pauses = windows.reduce((before, window) => decide({ window }, 'primary', { pauses: before }).pauses, {
    windowsWaited: 0,
  });

  expect(() => decide({ window: SHUT }, 'primary', { pauses })).toThrow(`was open ${openings} times`);
  expect(decide({ window: SHUT }, 'primary', { pauses, lastDisruptionAt: now + 1 }).wait.pause.for).toBe('window');
});
