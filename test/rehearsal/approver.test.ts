import { mergeEstates } from '../../lib/rehearsal/model';
import { rehearse, reportOf } from '../../lib/rehearsal/rehearse';
import { ACCOUNT, estateOf, REGION } from '../support/estates';
import { fleetEstate, tagged } from '../support/fleets';

const UPGRADE = { database: 'app', targetVersion: '16.15', approval: {} };

async function rehearsed(content, ...requests) {
  return reportOf(
    await rehearse(mergeEstates([{ name: 'estate', content: JSON.parse(JSON.stringify(content)) }]), requests),
  );
}

test('a rehearsal approves after ten minutes, and says so', async () => {
  const { executions, calls, notes } = await rehearsed(estateOf({ id: 'app' }), UPGRADE);

  expect(executions[0].output.approval.by).toBe('the rehearsal');
  expect(calls.find(({ action }) => action === 'rds:ModifyDBInstance').at).toBe(600);
  expect(notes.join()).toContain('approved after 10m');
});

test('each question takes the next of simulate.approvals, and the last repeats', async () => {
  const approvals = [{ afterSeconds: 90_000 }, { afterSeconds: 5, approved: false }];
  const { executions, notes } = await rehearsed(estateOf({ id: 'app' }, { approvals }), UPGRADE, UPGRADE, UPGRADE);

  expect(executions.map(({ error }) => error)).toEqual(['ApprovalTimedOut', 'ApprovalRejected', 'ApprovalRejected']);
  expect(notes.join()).toContain('came too late');
});

test("without a config, a ring's role may be assumed, and the deployment is where no role leads", async () => {
  const other = '444455556666';
  const prod = tagged('prod-a', { fields: { DBInstanceArn: `arn:aws:rds:${REGION}:${other}:db:prod-a` } });
  const rings = [
    { name: 'dev', tags: { env: 'dev' } },
    { name: 'prod', tags: { env: 'prod' }, roleArn: `arn:aws:iam::${other}:role/rollout` },
  ];
  const { executions } = await rehearsed(fleetEstate([prod, tagged('dev-a')]), { targetVersion: '16.15', rings });

  expect(executions[0].output.rings.map(({ account, counts }) => [account, counts.upgraded])).toEqual([
    [ACCOUNT, 1],
    [other, 1],
  ]);
});
