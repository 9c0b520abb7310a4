import { CHANGE, successesIn, witness } from '../simulation/witness';
import { changes, endingOf, groupsIn, runOn, stageOf, versionsIn } from '../support/workflow';

const ABORT = 'is where the execution is aborted';

const onEveryTry = (fault) => (at) => {
  let action = '';
  let left = 3;
  return {
    disturbCall(call, index) {
      if (index === at) action = call.action;
      return call.action === action && left-- > 0 ? fault : undefined;
    },
  };
};

/** What to do at one AWS call. Each gets the call's number, and returns the disturbances for `witness`. */
export const CRASHES = {
  'fails beyond the retries of the SDK': onEveryTry({ error: 'InternalFailure' }),
  // The SDK's own retries share a client token, so only this shows that the workflow's is stable.
  'loses its reply beyond the retries of the SDK': onEveryTry({ loseReply: true }),
  'loses its reply': (at) => ({ disturbCall: (_call, index) => (index === at ? { loseReply: true } : undefined) }),
  'has its step run twice': (at) => ({
    disturbCall(_call, index, current) {
      if (index === at) current.losesResult = true;
    },
    async disturbInvocation(current, invoke) {
      const result = await invoke();
      return current.losesResult ? { error: 'Lambda.SdkClientException', cause: 'The result was lost.' } : result;
    },
  }),
  [ABORT]: (at, stage) => {
    return {
      // The call takes effect; its function gets no further, as if it had died too.
      disturbCall(_call, index, current) {
        if (current.isKilled) return { error: 'InternalFailure' };
        if (index !== at) return undefined;
        current.isKilled = true;
        stage.engine.stop(current.execution);
        return { loseReply: true };
      },
    };
  },
};

/** An estate may bring the `template` that it is to be deployed with. */
const stageFor = ({ template, ...estate }) => stageOf(estate, { template });

async function outcomeOf(estate, request, invariants, disturb) {
  const stage = await stageFor(estate);
  const { violations, faults } = witness(stage, { invariants, ...disturb?.(stage) });
  let ending = endingOf(await stage.finish(stage.start(request)));
  if (ending.status === 'ABORTED') ending = await runOn(stage, request);
  const { DBSnapshots, DBClusterSnapshots } = stage.model.describeEstate();
  const outcome = {
    ending: ending.cause ?? ending.status,
    versions: versionsIn(stage),
    groups: groupsIn(stage),
    snapshots: DBSnapshots.length + DBClusterSnapshots.length,
    work: stage.model
      .activity()
      .map(({ kind, name }) => `${kind} ${name}`)
      .sort(),
    successes: successesIn(stage),
    violations: violations(),
  };
  const wasDisturbed =
    faults() > 0 || [...stage.engine.executions.values()][0].history.some(({ type }) => type.endsWith('Failed'));
  return { stage, outcome, wasDisturbed };
}

/** The notification's calls come after the execution has ended. */
const isBeforeTheEnd = ({ principal }) => !principal.includes('Notify');

/** Declares a test for each kind of crash, which tries it at every call that an undisturbed run makes. */
export function crashAtEveryCall(estate, request, expectedChanges, invariants = undefined, isTried = isBeforeTheEnd) {
  test.each(Object.entries(CRASHES))(
    'ends in the same estate when each call in turn %s',
    async (_name, crash) => {
      const { stage, outcome: expected } = await outcomeOf(estate, request, invariants);
      expect(changes(stage)).toEqual(expectedChanges);
      expect(expected).toMatchObject({ ending: 'SUCCEEDED', violations: [] });

      for (const [at, { action }] of [...stage.model.calls.entries()].filter(([, call]) => isTried(call))) {
        const { outcome, wasDisturbed } = await outcomeOf(estate, request, invariants, (disturbed) =>
          crash(at, disturbed),
        );
        const call = `${at} ${action}`;
        expect({ call, wasDisturbed, ...outcome }).toEqual({ call, wasDisturbed: true, ...expected });
      }
    },
    1_200_000,
  );
  // A fleet's changes are made by the executions of its trees.
  if (!request.rings) redriveAfterEachChange(estate, request, invariants);
}

function redriveAfterEachChange(estate, request, invariants) {
  test('reports the same when it is aborted at each change in turn, and redriven once that has ended', async () => {
    const reportOf = ({ error, cause, result }) => ({ error, cause, outcome: result?.outcome, says: result?.summary });
    const undisturbed = await stageFor(estate);
    const expected = reportOf(await runOn(undisturbed, request));

    for (const [at, { action }] of [...undisturbed.model.calls.entries()].filter(([, call]) =>
      CHANGE.test(call.action),
    )) {
      const stage = await stageFor(estate);
      const { violations } = witness(stage, { invariants, ...CRASHES[ABORT](at, stage) });
      const execution = await stage.finish(stage.start(request));
      // Within the hour for which ECS shows a task that has stopped.
      await stage.time.runFor(1800);
      stage.engine.redrive(execution);
      const report = reportOf(endingOf(await stage.finish(execution)));
      const call = `${at} ${action}`;
      expect({ call, ...report, changes: changes(stage), violations: violations() }).toEqual({
        call,
        ...expected,
        changes: changes(undisturbed),
        violations: [],
      });
    }
  });
}

/** Timings under which each wait takes a poll or two, since every call multiplies the runs. */
export const BRIEF = {
  databases: { '*': { startLagSeconds: 2, upgradeSeconds: 5, snapshotSeconds: 3 } },
  tasks: { bootstrap: [{ seconds: 3 }], migrate: [{ seconds: 7 }] },
};
