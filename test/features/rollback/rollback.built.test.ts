import { treeIn } from '../../simulation/rollback-invariants';
import { changes, groupsIn } from '../../support/workflow';
import { abortedAfterRenames, DEPLOY, IN_PLACE, PAIR, ROLL_BACK, renames, upgraded } from './stage';

test('old blue gets its names back and takes writes, and only consent takes it to that major again', async () => {
  const { stage, run, request, original, wrongs } = await upgraded(PAIR);
  const plan = (await run({ ...ROLL_BACK, dryRun: true })).result;
  expect(plan.plan).toMatchObject([
    { action: 'make-writable', name: 'app-old1' },
    { action: 'move-names', to: '16.13', downtime: expect.stringMatching(/app and read, for about/) },
  ]);
  expect(plan.rollback.loses).toMatch(/every write since the switchover, at about 2026-03-02 10:0/);

  const { result } = await run();
  expect([treeIn(stage, 'app'), wrongs()]).toEqual([original, []]);
  expect(result).toMatchObject({ outcome: 'changed', summary: 'Rolled app and read back to 16.13.' });
  expect(result.rollback.terraform).toEqual(['app', 'read'].map((name) => expect.stringMatching(`import.* ${name}$`)));
  expect([(await run()).result.outcome, renames(stage).length]).toEqual(['unchanged', 4]);

  expect((await run(request)).cause).toMatch(/rolled back from 17.11.*"rolled-back-version"/);
  expect((await run({ ...request, accept: [...request.accept, 'rolled-back-version'] })).cause).toBeUndefined();
  expect(groupsIn(stage)).toMatchObject({ app: 'own-next in-sync', read: 'own-next in-sync' });
});

test('a deploy finishes a restore that stopped when no database had the name, and runs its migration again', async () => {
  const { stage, run, wrongs } = await upgraded(PAIR, { ...IN_PLACE, ...DEPLOY });
  await abortedAfterRenames(stage, 1);
  expect(treeIn(stage, 'app')).toEqual({});

  const { result } = await run(DEPLOY);
  expect([result.rollback.phase, result.engineVersion, wrongs()]).toEqual(['done', '16.13', []]);
  expect(changes(stage).filter((change) => change.startsWith('run '))).toEqual(['run migrate:1', 'run migrate:1']);
  expect(groupsIn(stage)).toMatchObject({ app: 'own in-sync', read: 'own in-sync' });
});
