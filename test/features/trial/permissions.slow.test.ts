import { SWITCHES } from '../../../lib/cdk/config';
import { Deployment } from '../../../lib/rehearsal/deployment';
import { CHANGING_CODES, inSessionOf, isAllowed, rolesIn } from '../../cdk/iam';
import { HOME, NARROW, OTHER_ACCOUNT, TARGET, TARGET_ROLE } from '../../cdk/stacks';
import { ACCOUNT, rdsArn } from '../../support/estates';
import { ALLOW_ALL, templateOf } from '../../support/synth';
import { runOn, stageOf } from '../../support/workflow';
import { AURORA, AURORA_MAJOR, INSTANCE, MAJOR, MIGRATE, rdsIn, trialEstate, untilIdle } from './estates';

const TAG = 'rds-rollout:trial-of';
const COPY = 'rds-rollout-trial-app-0a1b2c';
const tagged = { [`aws:ResourceTag/${TAG}`]: 'app' };
const tagging = { [`aws:RequestTag/${TAG}`]: 'app', 'aws:TagKeys': [TAG], 'rds:TagsFromRequest': 'true' };

describe('with every capability on, and every database listed', () => {
  const everything = { ...ALLOW_ALL, ...Object.fromEntries(SWITCHES.map((name) => [name, true])) };
  const forTarget = { ...ALLOW_ALL, trials: true, blueGreen: true, targetRole: TARGET.targetRole };
  const roles = [everything, forTarget].flatMap((config) => rolesIn(new Deployment(templateOf(config), HOME)));

  async function whoMay(action, resource, context) {
    const allowed = [];
    for (const role of roles) {
      const isTarget = role.arn.endsWith('/rds-rollout');
      for (const code of isTarget ? CHANGING_CODES : [role.code]) {
        if (await isAllowed(role, { action, resource, context: { ...inSessionOf(code), ...context } }))
          allowed.push(isTarget ? `session of ${code}` : code);
      }
    }
    return allowed;
  }

  test.each([
    ['db', 'rds:DeleteDBInstance'],
    ['cluster', 'rds:DeleteDBCluster'],
  ])(
    'only a %s with the name and the tag of a copy can be deleted, and only one with the name marked',
    async (type, action) => {
      expect(await whoMay(action, rdsArn(type, COPY), tagged)).toEqual(['trial-deletion', 'session of trial-deletion']);
      expect(await whoMay(action, rdsArn(type, COPY), {})).toEqual([]);
      expect(await whoMay(action, rdsArn(type, 'app'), tagged)).toEqual([]);
      expect(await whoMay('rds:AddTagsToResource', rdsArn(type, COPY), tagging)).toEqual(['trial', 'session of trial']);
      expect(await whoMay('rds:AddTagsToResource', rdsArn(type, 'app'), tagging)).toEqual([]);
    },
  );

  test("no snapshot can be deleted but Aurora's own of a copy, and no instance of a copy made public", async () => {
    const snapshot = (name) => whoMay('rds:DeleteDBClusterSnapshot', rdsArn('cluster-snapshot', name), tagged);
    expect(await snapshot(`preupgrade-${COPY}-15-4`)).toEqual(['trial-deletion', 'session of trial-deletion']);
    expect([await snapshot('preupgrade-app-15-4'), await snapshot('rollout-app-15-4')]).toEqual([[], []]);
    const restore = (isPublic) =>
      whoMay('rds:RestoreDBInstanceFromDBSnapshot', rdsArn('db', COPY), {
        ...tagging,
        'rds:PubliclyAccessible': isPublic,
      });
    expect([await restore('false'), await restore('true')]).toEqual([['trial', 'session of trial'], []]);
  });
});

describe('with narrow lists', () => {
  const template = templateOf({ ...NARROW, trials: true });

  test.each([
    ['an instance', INSTANCE, MAJOR],
    ['an Aurora cluster', AURORA, AURORA_MAJOR],
  ])('every call of a trial of %s is allowed', async (_, root, request) => {
    const stage = await stageOf(trialEstate(root), { template, permissions: {} });
    const before = rdsIn(stage);
    const { status } = await runOn(stage, { ...request, ...MIGRATE });
    await untilIdle(stage);
    expect([status, stage.model.notes.filter((note) => note.startsWith('Denied'))]).toEqual(['SUCCEEDED', []]);
    expect(rdsIn(stage)).toEqual(before);
  });

  test('a trial in another account needs only the target role, which may allow its source by tag', async () => {
    const target = { ...TARGET, databases: [], databaseTags: { env: 'prod' }, trials: true };
    const home = templateOf({
      ...NARROW,
      databases: [],
      databaseTags: target.databaseTags,
      roles: [TARGET_ROLE],
      trials: true,
    });
    const elsewhere = JSON.parse(JSON.stringify(trialEstate(INSTANCE)).replaceAll(ACCOUNT, OTHER_ACCOUNT));
    const targetRoles = [{ account: OTHER_ACCOUNT, template: templateOf(target) }];
    const stage = await stageOf(elsewhere, { template: home, home: HOME, permissions: { targetRoles } });
    const before = rdsIn(stage);
    const { cause } = await runOn(stage, { ...MAJOR, roleArn: TARGET_ROLE.roleArn });
    await untilIdle(stage);
    expect([cause, stage.model.notes.filter((note) => note.startsWith('Denied'))]).toEqual([undefined, []]);
    expect(rdsIn(stage)).toEqual(before);
  });

  test("the alarm goes by the deleting function's errors, and by its state machine's failures and aborts", () => {
    const alarms = new Deployment(template, HOME).resources('AWS::CloudWatch::Alarm');
    const { Metrics } = alarms.find(({ logicalId }) => logicalId.includes('TrialCopyRemains')).properties;
    const watched = Metrics.flatMap(({ MetricStat }) => MetricStat?.Metric ?? []);
    expect(
      watched.map(({ MetricName, Dimensions }) => [MetricName, /TrialDeletion/.test(Dimensions[0].Value)]),
    ).toEqual([
      ['Errors', true],
      ['ExecutionsFailed', true],
      ['ExecutionsAborted', true],
    ]);
  });
});

test('a deployment without trials has nothing of them, and refuses one by name', async () => {
  const template = templateOf(ALLOW_ALL);
  expect(JSON.stringify(template)).not.toMatch(/Trial|rds-rollout-trial|rds:(Restore|Delete)|kms:/);
  const stage = await stageOf(trialEstate(INSTANCE), { template });
  expect(await runOn(stage, MAJOR)).toMatchObject({
    error: 'PreflightFailed',
    cause: expect.stringContaining('Set trials to true'),
  });
  expect(stage.model.calls.filter(({ action }) => action.startsWith('rds:'))).toEqual([]);
});
