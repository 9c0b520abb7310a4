import { KINDS, simulate } from './simulate';

const seeds = (first, count) => Array.from({ length: count }, (_, index) => first + index);

test('on random trees, the model never refuses a call that the plan makes, and a refusal never follows a change', async () => {
  const runs = [];
  for (const seed of seeds(5000, 30)) runs.push(await simulate(seed, { kind: 'healthy', isStormy: false }));

  expect(runs.flatMap(({ problems }) => problems)).toEqual([]);
  expect(new Set(runs.map(({ isRefused }) => isRefused))).toEqual(new Set([true, false]));
});

// A failure names its kind and seed. Replay one with `npm run simulate -- --seeds 1 --show --kind KIND --from SEED`.
test.each(seeds(0, 2 * (KINDS.length - 1)))(
  'the invariants hold through faults, aborts and rivals: seed %i',
  async (seed) => {
    expect((await simulate(seed)).problems).toEqual([]);
  },
);

test('a client token that changes from one try of a step to the next is caught', async () => {
  let tokens = 0;
  // With no token of the workflow's, the SDK makes one up for each call and its own retries.
  const tamper = ({ action, input }, invocation) => {
    invocation.token ??= `token-${tokens++}`;
    if (action === 'ecs:RunTask') input.clientToken = invocation.token;
  };
  let problems = [];
  for (let seed = 1; seed <= 60 && problems.length === 0; seed++)
    ({ problems } = await simulate(seed, { kind: 'tasks-alone', tamper }));

  expect(problems.join()).toMatch(/ran during the task of|was launched again/);
});
