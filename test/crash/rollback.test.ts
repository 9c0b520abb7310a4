import { DEPLOY, IN_PLACE, PAIR, ROLL_BACK, renames, upgraded } from '../features/rollback/stage';
import { treeIn } from '../simulation/rollback-invariants';
import { CRASHES } from './crash';

const isWrite = ({ action }) => /^rds:(?!Describe)/.test(action);
/** Each run needs an upgrade first. An abort loses the reply too, so the other crashes are left to `EVERY_CALL=1`. */
const KINDS = Object.entries(CRASHES).filter(([name]) => process.env.EVERY_CALL || /aborted/.test(name));

describe.each([
  ['to old blue', PAIR, {}],
  ['by a restore', { id: 'app' }, IN_PLACE],
])('a rollback %s', (_, root, fields) => {
  test.each(KINDS)(
    'leaves every name in place after any later request, when each write in turn %s',
    async (_name, crash) => {
      const { stage: undisturbed, run: runUndisturbed } = await upgraded(root, fields);
      const first = undisturbed.model.calls.length;
      await runUndisturbed();

      for (const [at, call] of [...undisturbed.model.calls.entries()].slice(first)) {
        if (!isWrite(call)) continue;
        const { stage, run, wrongs } = await upgraded(root, fields, { disturb: (it) => crash(at, it) });
        await run();
        const later = [await run(DEPLOY)];
        const afterDeploy = wrongs();
        later.push(await run(ROLL_BACK));
        expect({
          call: `${at} ${call.action}`,
          causes: later.map(({ cause }) => cause),
          wrongs: [...afterDeploy, ...wrongs()],
          renames: renames(stage).length,
          version: treeIn(stage, 'app').app.version,
        }).toEqual({
          call: `${at} ${call.action}`,
          causes: [undefined, undefined],
          wrongs: [],
          renames: renames(undisturbed).length,
          version: '16.13',
        });
      }
    },
    1_200_000,
  );
});
