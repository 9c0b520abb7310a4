import { Deployment } from '../../../lib/rehearsal/deployment';
import { isAllowed, rolesIn } from '../../cdk/iam';
import { HOME, OTHER_ACCOUNT, TARGET, TARGET_ROLE } from '../../cdk/stacks';
import { ACCOUNT, databases, rdsArn } from '../../support/estates';
import { alarmArn, devThenProd, fleetEstate, tagged } from '../../support/fleets';
import { templateOf } from '../../support/synth';
import { changes, rollout, runOn, stageOf } from '../../support/workflow';

const BY_TAG = { fleets: true, databaseTags: { patch: 'yes' } };
const template = templateOf({ ...BY_TAG, maintenance: true, roles: [TARGET_ROLE] });
const permissions = { targetRoles: [{ template: templateOf({ ...BY_TAG, targetRole: TARGET.targetRole }) }] };
const rolesOf = (synthesized) => rolesIn(new Deployment(synthesized, HOME));
const roleOf = (code) => rolesOf(template).find((role) => role.code === code);
const TABLE = new Deployment(template, HOME).resources('AWS::DynamoDB::Table')[0].arn;

function allowed(id, more = {}) {
  const TagList = [...tagged(id).fields.TagList, { Key: 'patch', Value: 'yes' }];
  return { id, fields: { TagList }, ...more };
}

test('a fleet over two accounts runs within its policies, and uses every action that it is granted', async () => {
  const there = JSON.parse(JSON.stringify(databases(allowed('dev-a'))).replaceAll(ACCOUNT, OTHER_ACCOUNT));
  const estate = fleetEstate([allowed('prod-a'), allowed('prod-b', { version: '16.15' })]);
  estate.DBInstances.push(...there.DBInstances);
  estate.MetricAlarms.push({ AlarmArn: alarmArn('theirs', undefined, OTHER_ACCOUNT) });
  const dev = { roleArn: TARGET_ROLE.roleArn, alarms: ['theirs', alarmArn('errors')] };
  const request = devThenProd(dev, { snapshot: true });
  const stage = await stageOf(estate, { template, permissions });
  // The second execution adopts the tree that the first left running.
  const first = stage.start(request);
  await stage.time.runFor(10);
  stage.engine.stop(first);
  const { status } = await runOn(stage, request);

  expect([status, changes(stage)]).toEqual(['SUCCEEDED', ['dev-a@16.15', 'snapshot prod-a', 'prod-a@16.15']]);
  const atHome = {
    targetVersion: '17',
    allowMajor: true,
    applyPending: ['os'],
    dryRun: true,
    rings: [{ name: 'prod', databases: ['prod-*'] }],
  };
  expect((await runOn(stage, atHome)).status).toBe('SUCCEEDED');
  expect(stage.model.notes.filter((note) => /^Denied|allows everything/.test(note))).toEqual([]);
  const { arn, actions } = roleOf('fleet');
  const used = stage.model.calls.filter(({ principal }) => principal === arn).map(({ action }) => action);
  // It lists global clusters only where there are clusters, and Lambda itself writes the log.
  expect(actions.filter((action) => !used.includes(action) && !action.startsWith('logs:'))).toEqual([
    'rds:DescribeGlobalClusters',
  ]);
});

test('a replica without the tags is refused before any change, and IAM would refuse it too', async () => {
  const stage = await stageOf(fleetEstate([allowed('dev-a', { replicas: [{ id: 'read' }] }), allowed('prod-a')]), {
    template,
  });
  for (const request of [devThenProd(), { database: 'dev-a', targetVersion: '16.15' }])
    expect(await runOn(stage, request)).toMatchObject({
      error: 'PreflightFailed',
      cause: expect.stringMatching(/may not change.*\bread\b/),
    });
  expect(changes(stage)).toEqual([]);

  const verdicts = [];
  for (const context of [{ 'aws:ResourceTag/patch': 'yes' }, { 'aws:ResourceTag/patch': 'no' }, {}])
    verdicts.push(
      await isAllowed(roleOf('in-place'), { action: 'rds:ModifyDBInstance', resource: rdsArn('db', 'read'), context }),
    );
  expect(verdicts).toEqual([true, false, false]);
});

test("the fleet's function can change no database, and no tree's lock or journal", async () => {
  const role = roleOf('fleet');
  expect(role.actions.filter((action) => /^(rds|ecs|iam|cloudwatch):(?!Describe)|:Stop/.test(action))).toEqual([]);
  for (const action of ['dynamodb:UpdateItem', 'dynamodb:BatchWriteItem']) {
    const context = { 'dynamodb:LeadingKeys': [`tree#${ACCOUNT}/us-east-2/instance/prod-a`] };
    expect([action, await isAllowed(role, { action, resource: TABLE, context })]).toEqual([action, false]);
  }
});

test('without the switch there is no function or right for fleets, and rings are refused by name', async () => {
  const off = templateOf({ databases: ['*'] });
  expect(JSON.stringify(off)).not.toMatch(/FleetSteps|dynamodb:Batch/);
  expect(await rollout(fleetEstate([tagged('dev-a')]), devThenProd(), { template: off })).toMatchObject({
    error: 'PreflightFailed',
    cause: expect.stringContaining('Set fleets to true'),
  });
});

test.each([[{ env: '*' }], [{ '': 'dev' }]])('databaseTags %j is refused at synthesis', (databaseTags) => {
  expect(() => templateOf({ databaseTags })).toThrow(/^databaseTags has/);
});
