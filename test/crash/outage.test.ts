// However a rollout is struck, the writer goes down only while all is paused, and a later request leaves nothing paused.

import { SAFETY } from '../simulation/invariants';
import { nothingIsLeftPaused, pausedWhileWriterIsDown } from '../simulation/outage-invariants';
import { CHANGE, witness } from '../simulation/witness';
import { estateOf } from '../support/estates';
import { AROUND_OUTAGE, withOutageTasks } from '../support/outage';
import { callsOf, endingOf, runOn, stageOf, versionsIn } from '../support/workflow';
import { BRIEF, CRASHES } from './crash';

const request = { database: 'app', targetVersion: '16.15', ...AROUND_OUTAGE };
const tasks = { pause: [{ seconds: 3 }], resume: [{ seconds: 3 }] };
const estate = withOutageTasks(estateOf({ id: 'app' }, { ...BRIEF, tasks }));

const writes = ({ action, principal }) =>
  !principal.includes('Notify') && (CHANGE.test(action) || /^(dynamodb:(Update|Put)Item|sns:Publish)/.test(action));

/** The other kinds of crash end in the same retry of the step. */
const KINDS = Object.entries(CRASHES).filter(([name]) => /twice|aborted/.test(name));

test.each(KINDS)(
  'nothing is left paused when each call that writes in turn %s',
  async (_name, crash) => {
    const undisturbed = await stageOf(estate);
    await runOn(undisturbed, request);
    for (const [at, { action }] of [...undisturbed.model.calls.entries()].filter(([, call]) => writes(call))) {
      const stage = await stageOf(estate);
      const invariants = [...SAFETY, pausedWhileWriterIsDown];
      const { violations } = witness(stage, { invariants, ...crash(at, stage) });
      const first = endingOf(await stage.finish(stage.start(request)));
      // The later request has no task and no upgrade of its own.
      const last = first.status === 'ABORTED' ? await runOn(stage, { database: 'app' }) : first;
      const isUpgraded = callsOf(stage, 'rds:ModifyDBInstance').length > 0;
      expect({
        call: `${at} ${action}`,
        ending: last.cause ?? last.status,
        problems: [...violations(), ...nothingIsLeftPaused(stage)],
        versions: versionsIn(stage),
      }).toEqual({
        call: `${at} ${action}`,
        ending: 'SUCCEEDED',
        problems: [],
        versions: { app: isUpgraded || first.status !== 'ABORTED' ? '16.15' : estate.DBInstances[0].EngineVersion },
      });
    }
  },
  600_000,
);
