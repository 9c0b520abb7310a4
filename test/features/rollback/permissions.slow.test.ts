import { Deployment } from '../../../lib/rehearsal/deployment';
import { rolesIn } from '../../cdk/iam';
import { HOME } from '../../cdk/stacks';
import { alarmArn } from '../../support/fleets';
import { templateOf } from '../../support/synth';
import { byHand, deploymentId } from '../blue-green/stage';
import { AURORA, IN_PLACE, PAIR, ROLL_BACK, renames, upgraded } from './stage';

const LISTED = { databases: ['app', 'read', 'app-1', 'app-2'], blueGreen: true };
const options = { template: templateOf({ ...LISTED, rollbacks: true }), permissions: {} };
const ALARM = { MetricAlarms: [{ AlarmArn: alarmArn('errors') }] };
const KEY = { KmsKeyId: 'arn:aws:kms:us-east-2:111122223333:key/1', StorageEncrypted: true };

test('every way back runs within the policies of listed names, and no granted action goes unused', async () => {
  const used = new Set();
  const role = rolesIn(new Deployment(options.template, HOME)).find(({ code }) => code === 'rollback');
  for (const [root, fields, days = 0] of [
    [PAIR, {}],
    [{ id: 'app', engine: 'mysql', group: 'default.mysql5.7' }, { parameterGroups: undefined }],
    [AURORA, {}],
    [{ ...PAIR, fields: KEY }, IN_PLACE],
    [AURORA, IN_PLACE],
    [{ id: 'app' }, IN_PLACE, 8],
    [AURORA, IN_PLACE, 8],
  ]) {
    const { stage, run, wrongs } = await upgraded(root, fields, { options, more: ALARM });
    await stage.time.runFor(days * 86_400);
    const { cause, result } = await run({ ...ROLL_BACK, alarms: ['errors'] });
    expect([cause, wrongs(), stage.model.notes.filter((note) => /^Denied/.test(note))]).toEqual([undefined, [], []]);
    expect(result.outcome).toBe('changed');
    for (const call of stage.model.calls.filter(({ principal }) => principal === role.arn))
      for (const { action } of stage.model.accessChecks(call)) used.add(action);
  }
  expect(role.actions.filter((action) => !used.has(action) && !action.startsWith('logs:'))).toEqual([]);
});

test('where deleting the deployment takes the right to delete databases, a person is given that one command', async () => {
  const simulate = { aws: ['deleting-deployment-needs-delete-rights'] };
  const { stage, run, wrongs } = await upgraded(PAIR, {}, { options, simulate });
  const deployment = await deploymentId(stage);
  const { error, cause } = await run();

  expect([error, renames(stage)]).toEqual(['RollbackFailed', []]);
  expect(cause).toContain(
    `aws rds delete-blue-green-deployment --blue-green-deployment-identifier ${deployment.BlueGreenDeploymentIdentifier} --region`,
  );
  await byHand(stage, 'DeleteBlueGreenDeployment', deployment);
  expect([(await run()).cause, renames(stage).length, wrongs()]).toEqual([undefined, 4, []]);
});

test.each([
  ['without the switch', LISTED, /Set rollbacks to true/],
  ['with tags alone', { databaseTags: { patch: 'yes' }, rollbacks: true }, /Add "app" to databases/],
])('%s it is refused before any change', async (_, config, words) => {
  const root = { id: 'app', fields: { TagList: [{ Key: 'patch', Value: 'yes' }] } };
  const { run } = await upgraded(root, IN_PLACE, { options: { template: templateOf(config) } });
  const { cause } = await run();

  expect([cause, cause]).toEqual([expect.stringMatching(words), expect.stringMatching(/changed nothing/)]);
});
