// Capabilities drawn together: one tree, a trial or a fleet, by either strategy, with whatever mixed/capabilities adds.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { untilNoRolloutRuns } from '../mixed/operator';
import { drawRollout } from '../mixed/rollout';
import { dice } from '../random-rollout';

const TASK_MAY_BE_HIDDEN_SECONDS = 300;
const FOLDER = join(__dirname, '../mixed/capabilities');

/**
 * Each file in mixed/capabilities exports `add(rollout, die)`. It may change the rollout's `request` and `estate`, and
 * add to its `invariants`, `rivals`, `errors` and `changedByHand` (names of databases), and to these
 * lists of functions of the stage:
 *
 * - `openings` run before the first execution starts;
 * - `pauses` run when an execution begins a long pause, and return how many seconds the pause must last;
 * - `repairs` run once the faults have stopped;
 * - `closings` run at the very end, also get the accepted changes, and return sentences for what is wrong.
 *
 * A capability that copies the request sets `isLast`, so that the others have made their changes by then.
 */
const CAPABILITIES = readdirSync(FOLDER)
  .map((file) => ({ file, ...require(join(FOLDER, file)) }))
  .sort((a, b) => Number(a.isLast ?? false) - Number(b.isLast ?? false));

/** Each capability has a die of its own, so that adding one leaves the others' draws as they were. */
const seedFor = (file) => [...file].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 2 ** 30, 0);

export function scenario(die) {
  const base = die.between(0, 2 ** 30);
  const rollout = drawRollout(die);
  for (const { file, add } of CAPABILITIES) add(rollout, dice(base + seedFor(file)));
  const untilAllEnd = (stage) =>
    rollout.request.reversibleHours ? untilNoRolloutRuns(stage) : stage.time.runUntil(() => stage.engine.isIdle);
  return {
    ...rollout,
    async opening(stage) {
      for (const opening of rollout.openings) await opening(stage);
    },
    async repair(stage, run) {
      await untilAllEnd(stage);
      // ECS may hide a new task for five minutes. A run in that time adopts it, and rightly ends with its failure.
      if (stage.model.activity().findLast(({ kind }) => kind === 'task')?.outcome === 'failed') {
        await stage.time.runFor(TASK_MAY_BE_HIDDEN_SECONDS);
        await untilAllEnd(stage);
      }
      stage.model.repair();
      for (const repair of rollout.repairs) await repair(stage);
      const { schedule: _usedUp, ...request } = rollout.request;
      // A failure that nobody has been told of yet, such as a switchover that rolled back, ends one more execution.
      for (let left = rollout.untoldFailures; left > 0; left--) {
        const { status } = await run(request);
        await untilAllEnd(stage);
        if (status === 'SUCCEEDED') break;
      }
      await untilAllEnd(stage);
      return request;
    },
    async closing(stage, changes) {
      const problems = [];
      for (const closing of rollout.closings) problems.push(...(await closing(stage, changes)));
      return problems;
    },
  };
}
