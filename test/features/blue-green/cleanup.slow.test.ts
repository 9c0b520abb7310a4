import { QUICKLY, served } from '../../cli/harness';
import { blueGreenCase } from '../../support/blue-green';
import { runOn, versionsIn } from '../../support/workflow';
import { PAIR } from './stage';

const aws = ['deployment-lists-no-tags', 'green-reports-no-replication', 'logical-green-is-no-replica'];

test.each([
  ['old blue', {}, '17.11'],
  ['a degraded green', { outcome: 'replication-degraded' }, '16.13'],
])('cleanup finds and deletes %s where RDS lists no tags, and no green replica', async (_, blueGreen, version) => {
  const { estate, request } = blueGreenCase(PAIR, blueGreen, { aws });
  const { stage, json } = await served(estate);
  await runOn(stage, request);

  const { leftovers } = await json(['cleanup']);
  expect(leftovers).toMatchObject([{ of: 'app' }]);
  expect((await json(['cleanup', leftovers[0].name, '--yes', ...QUICKLY], { seconds: 30 })).code).toBe(0);
  expect(versionsIn(stage)).toEqual({ app: version, read: version });
});
