import { setTimeout as sleep } from 'node:timers/promises';
import { QUICKLY, served } from '../../cli/harness';
import { blueGreenCase } from '../../support/blue-green';
import { databases } from '../../support/estates';
import { callsOf, runOn } from '../../support/workflow';
import { byHand, PAIR } from '../blue-green/stage';

test("a database that gets old blue's name while a cleanup waits is not deleted", async () => {
  const { estate, request } = blueGreenCase(PAIR, {}, { databases: { '*': { deleteSeconds: 5000 } } });
  estate.DBInstances.push(...databases({ id: 'other' }).DBInstances);
  const { stage, open } = await served(estate);
  expect((await runOn(stage, request)).cause).toBeUndefined();

  const cleanup = open(['cleanup', 'app-old1', '--yes', ...QUICKLY]);
  const deleted = () => callsOf(stage, 'rds:DeleteDBInstance').map(({ input }) => input.DBInstanceIdentifier);
  while (deleted().length === 0 && cleanup.seen.code === undefined) await sleep(20);
  for (const [DBInstanceIdentifier, NewDBInstanceIdentifier] of [
    ['app-old1', 'aside'],
    ['other', 'app-old1'],
  ]) {
    await byHand(stage, 'ModifyDBInstance', { DBInstanceIdentifier, NewDBInstanceIdentifier, ApplyImmediately: true });
    await stage.time.runFor(600);
  }
  await stage.time.runFor(5000);
  await cleanup.shows(/Each step waits.*Delete the blue\/green deployment/s);

  expect(deleted()).toEqual(['read-old1']);
});
