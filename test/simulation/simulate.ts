import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { READINGS } from '../../lib/rehearsal/model/estate/readings';
import { changes, endingOf, runOn, stageOf } from '../support/workflow';
import { dice } from './random-rollout';
import { randomFaults, randomStarts } from './storm';
import { isWatch, witness } from './witness';

/** What any execution may end with while others run and AWS is failing. */
const STORM_ERRORS = ['PreflightFailed', 'RolloutInProgress', 'LockLost', 'AwsUnavailable'];

/**
 * Each file in kinds/ exports `scenario(die)`, which draws one and returns:
 *
 * - `estate`, `request`, and `invariants` (see witness.ts);
 * - `rivals`: other requests that may be started at any time;
 * - `errors`: further errors that an execution may end with before the repair;
 * - `isLasting`: something fails until it is repaired, so no restart may succeed where an unbroken run does not;
 * - `opening(stage)`: what happens before the random starts;
 * - `repair(stage, run)`: removes the cause, or returns a request that accepts it. `run(request)` runs one as an
 *   operator would. Default: `model.repair()`;
 * - `closing(stage, changes)`: judges what is left at the very end, and returns sentences for what is wrong.
 */
export const KINDS = readdirSync(join(__dirname, 'kinds')).map((file) => file.replace(/\.ts$/, ''));

const NARROW_KINDS = KINDS.filter((kind) => kind !== 'mixed');

/** Every other seed mixes capabilities. The narrower kinds take turns, so that any run of seeds covers them evenly. */
export const kindOf = (seed) => (seed % 2 ? NARROW_KINDS[((seed - 1) / 2) % NARROW_KINDS.length] : 'mixed');

/** Under these readings some requests can never succeed, and every scenario must end in a success. */
const RDS_REFUSES = ['rollback-is-final', 'lost-replica-blocks-upgrade', 'global-minor-needs-detaching'];

/** The readings have a die of their own, so that a new one leaves each seed's scenario as it was. */
function readingsOf(seed) {
  const { chance, pick } = dice(seed + 2 ** 30);
  const share = pick([0, 0.15, 0.4]);
  return READINGS.filter((reading) => chance(share) && !RDS_REFUSES.includes(reading));
}

/** ECS may not show a task in its first seconds, so nobody can know yet that a very short one has ended. */
function mayHaveRunningTask({ model, time }, readings) {
  const hiddenSeconds = readings.includes('new-task-is-missing') ? 330 : 30;
  const isNew = (start) => time.secondsAt(time.now) - start < hiddenSeconds;
  return model.activity().some(({ kind, start, end }) => kind === 'task' && (end === undefined || isNew(start)));
}

/** Runs a request as an operator would, who waits for a running task once told to, and then starts it again. */
async function runWaiting(stage, readings, request) {
  const ending = await runOn(stage, request);
  const isTold = ending.error === 'PreflightFailed' && ending.cause.includes('is still running');
  if (!isTold || !mayHaveRunningTask(stage, readings)) return ending;
  await stage.time.runFor(30);
  await untilQuiet(stage);
  return runWaiting(stage, readings, request);
}

/** The operator also forces a task whose outcome nobody saw, once told to. */
async function runForcing(stage, readings, request) {
  const ending = await runWaiting(stage, readings, request);
  const force = [...(ending.cause ?? '').matchAll(/"force": \["(.+?)"\]/g)].map(([, name]) => name);
  return force.length > 0
    ? runForcing(stage, readings, { ...request, force: [...(request.force ?? []), ...force] })
    : ending;
}

/** A restart is refused wherever an unbroken run would have failed, until the cause is repaired or accepted. */
async function* waysAroundAFailure({ estate, request, template }, stage, options) {
  const input = JSON.stringify(request);
  const restarts = [...stage.engine.executions.values()].filter((execution) => execution.input === input);
  if (!restarts.some(({ status }) => status === 'SUCCEEDED')) return;
  const unbroken = await runOn(await stageOf(estate, { ...options, template }), request);
  if (unbroken.status !== 'SUCCEEDED') yield `a restart succeeded where an unbroken run ends in ${unbroken.error}`;
}

/**
 * One seeded run. It first meets faults, aborts, redrives and rivals, unless `isStormy` is false. Then they stop,
 * whatever was made to fail is repaired, and one more execution must finish the job.
 *
 * @param dist The folder of another build to put to the test.
 * @param readings The other readings of AWS that the model takes. By default the seed draws them.
 * @param tamper Sees each call before AWS does, to show that a fault in the workflow would be caught.
 */
export async function simulate(
  seed,
  { kind = kindOf(seed), isStormy = true, dist, readings = readingsOf(seed), tamper } = {},
) {
  const die = dice(seed);
  const scenario = require(join(__dirname, 'kinds', `${kind}.ts`)).scenario(die);
  const { estate, request, invariants, errors = [], repair = () => stage.model.repair() } = scenario;
  estate.simulate.aws = readings;
  const stage = await stageOf(estate, { dist, template: scenario.template });
  const faults = randomFaults(die, stage, 0);
  const { violations, accepted } = witness(stage, {
    invariants,
    // Nothing takes over from a watch that is aborted, which raises an alarm instead.
    disturbInvocation: (current, invoke) =>
      isWatch(current.execution) ? invoke() : faults.disturbInvocation(current, invoke),
    disturbCall: (call, index, current) =>
      isWatch(current.execution) ? undefined : (tamper?.(call, current) ?? faults.disturbCall(call, index, current)),
  });
  const problems = [];
  stage.engine.endListeners.push((execution) => {
    const { status, error, cause } = endingOf(execution);
    if (status === 'FAILED' && ![...STORM_ERRORS, ...errors].includes(error))
      problems.push(`failed with ${error}: ${cause}`);
  });

  await scenario.opening?.(stage);
  if (isStormy) {
    faults.strength = die.pick([0, 0.01, 0.05, 0.15]);
    await randomStarts(die, stage, scenario);
    faults.strength = 0;
    await stage.time.runFor(die.pick([0, 0, 700, 4000]));
  }
  if (scenario.isLasting) {
    await runOn(stage, request);
    for await (const problem of waysAroundAFailure(scenario, stage, { dist })) problems.push(problem);
  }
  if (errors.length > 0) await untilQuiet(stage);

  const repaired = await repair(stage, (other) => runWaiting(stage, readings, other));
  const last = await runForcing(stage, readings, repaired ?? request);
  const isRefused = last.error === 'PreflightFailed';
  const changed = changes(stage).filter((change) => !change.startsWith('run '));
  // The model's calls include what a person did to the account.
  const hasWorkflowChanged = changed.length > 0 && accepted().some(({ call }) => call.action !== 'ecs:RunTask');
  if (isRefused && hasWorkflowChanged) problems.push(`refused after ${changed}: ${last.cause}`);
  if (!isRefused && last.status !== 'SUCCEEDED') problems.push(`the last run ended ${last.error}: ${last.cause}`);
  problems.push(...violations(), ...((await scenario.closing?.(stage, accepted())) ?? []));
  const named = problems.map((problem) => `--kind ${kind} --from ${seed}: ${problem}`);
  return { problems: named, isRefused, stage, readings };
}

/** Lets upgrades, reboots and tasks that nobody is watching come to their end. */
async function untilQuiet(stage) {
  while (stage.model.activity().some(({ end }) => end === undefined)) await stage.time.runFor(60);
}
