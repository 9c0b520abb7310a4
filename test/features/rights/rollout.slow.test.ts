// Rehearsals under the synthesized policies, with a target role or a boundary that lacks something.
import { HOME, NARROW, OTHER_ACCOUNT, TARGET, TARGET_ROLE } from '../../cdk/stacks';
import { blueGreenCase } from '../../support/blue-green';
import { ACCOUNT, estateOf, PAIR, REGION, WITH_TASKS } from '../../support/estates';
import { templateOf } from '../../support/synth';
import { callsOf, changes, rollout } from '../../support/workflow';
import { AURORA, AURORA_MAJOR, INSTANCE, MAJOR, trialEstate, untilIdle } from '../trial/estates';

const CAPABILITIES = { blueGreen: true, trials: true, carryParameters: true };
const MINOR = { database: 'app', targetVersion: '16.15', snapshot: true };
const ENCRYPTED = { KmsKeyId: `arn:aws:kms:${REGION}:777788889999:key/1`, TagList: [{ Key: 'env', Value: 'prod' }] };
const GREEN = blueGreenCase({ id: 'app', fields: ENCRYPTED });
const workflow = templateOf({ ...NARROW, ...CAPABILITIES, roles: [TARGET_ROLE] });
const denials = (stage) => stage.model.notes.filter((note) => note.startsWith('Denied'));

function throughRole(estate, request, settings, { boundary, ...simulate } = {}) {
  const moved = JSON.parse(JSON.stringify(estate).replaceAll(ACCOUNT, OTHER_ACCOUNT));
  const targetRoles = [{ account: OTHER_ACCOUNT, template: templateOf({ ...TARGET, ...settings }) }];
  return rollout(
    { ...moved, simulate: { ...moved.simulate, ...simulate } },
    { ...request, roleArn: TARGET_ROLE.roleArn },
    { template: workflow, home: HOME, permissions: { targetRoles, boundary } },
  );
}

describe.each([false, true])('with dryRun %s, a target role is refused before any change if it lacks', (dryRun) => {
  test.each([
    [
      'blueGreen',
      GREEN.estate,
      { ...GREEN.request, snapshot: true },
      {},
      /rds:CreateBlueGreenDeployment on .*blueGreen set/s,
    ],
    [
      'trials',
      trialEstate(INSTANCE),
      MAJOR,
      {},
      /rds:RestoreDBInstanceToPointInTime on .*rds:DeleteDBInstance.*trials set/s,
    ],
    [
      'a replica',
      estateOf(PAIR),
      MINOR,
      { databases: ['app'] },
      /allow rds:ModifyDBInstance on \S+:db:read\..*databases set/s,
    ],
    [
      'a task',
      estateOf(PAIR),
      { ...MINOR, ...WITH_TASKS },
      { taskFamilies: ['bootstrap'] },
      /allow ecs:RunTask on \S+migrate:1\./,
    ],
    [
      "a task's role",
      estateOf(PAIR),
      { ...MINOR, ...WITH_TASKS },
      { passableRoles: ['other'] },
      /allow iam:PassRole on \S+role\/app-execution.*passableRoles set/s,
    ],
    [
      'carryParameters',
      trialEstate(INSTANCE),
      { ...MAJOR, trial: false, parameterGroups: {}, carryParameters: true },
      {},
      /rds:DescribeEngineDefaultParameters.*deploy a target role again/s,
    ],
  ])('%s', async (_, estate, request, settings, words) => {
    const { stage, error, cause } = await throughRole(estate, { ...request, dryRun }, settings);
    expect([error, cause, changes(stage)]).toEqual(['PreflightFailed', expect.stringMatching(words), []]);
  });
});

describe('a boundary from before the right to use keys', () => {
  const boundary = { Version: '2012-10-17', Statement: [{ Effect: 'Allow', NotAction: 'kms:*', Resource: '*' }] };
  const permissionsBoundaryArn = `arn:aws:iam::${ACCOUNT}:policy/boundary`;
  const template = templateOf({ ...NARROW, ...CAPABILITIES, permissionsBoundaryArn });
  const request = { ...GREEN.request, snapshot: true };

  test.each([
    ['the workflow', () => rollout(GREEN.estate, request, { template, permissions: { boundary } })],
    [
      'a target role',
      () => throughRole(GREEN.estate, request, { ...CAPABILITIES, permissionsBoundaryArn }, { boundary }),
    ],
  ])('is found on %s before the snapshot', async (_, run) => {
    const { stage, error, cause } = await run();
    expect([error, changes(stage)]).toEqual(['PreflightFailed', []]);
    expect(cause).toContain('Allow kms:CreateGrant and kms:DescribeKey in the boundary.');
  });

  test('does not hold a rollout that uses no key', async () => {
    const { stage, cause } = await rollout(estateOf(PAIR), MINOR, { template, permissions: { boundary } });
    expect([cause, denials(stage)]).toEqual([undefined, []]);
    expect(callsOf(stage, 'iam:SimulatePrincipalPolicy')).toHaveLength(3);
  });
});

test("a boundary that would keep the snapshot of a trial's copy is found before the copy is made", async () => {
  const failedRestore = 'arn:aws:rds:*:*:cluster-snapshot:rds-final*';
  const boundary = { Version: '2012-10-17', Statement: [{ Effect: 'Allow', Action: '*', NotResource: failedRestore }] };
  const settings = { ...CAPABILITIES, permissionsBoundaryArn: `arn:aws:iam::${ACCOUNT}:policy/boundary` };
  const { stage, cause } = await throughRole(trialEstate(AURORA), AURORA_MAJOR, settings, { boundary });

  expect([cause, changes(stage)]).toEqual([expect.stringContaining('Allow rds:DeleteDBClusterSnapshot in'), []]);
});

test('a target role that may launch the tasks and pass their roles is not refused', async () => {
  const { cause, result } = await throughRole(estateOf(PAIR), { ...MINOR, ...WITH_TASKS, dryRun: true }, {});

  expect([cause, result.warnings.filter((text) => text.includes('rights'))]).toEqual([undefined, []]);
});

test.each([
  { aws: ['simulator-ignores-session'] },
  { aws: ['simulator-misreads-organization'] },
  { faults: [{ action: 'iam:SimulatePrincipalPolicy', error: 'AccessDenied', times: 9 }] },
])('a simulator that cannot be believed stops nothing, and the plan says so: %j', async (simulate) => {
  const { result } = await throughRole(estateOf(PAIR), { ...MINOR, dryRun: true }, {}, simulate);
  expect(result.warnings).toContainEqual(
    expect.stringContaining(`rights of ${TARGET_ROLE.roleArn} could not be checked`),
  );
});

describe("under each stricter reading of what IAM is asked, and another account's key", () => {
  const aws = [
    'delete-checks-cluster-snapshot',
    'restore-checks-automated-backup',
    'modify-checks-what-is-attached',
    'caller-tags-green',
  ];
  const encrypted = (root) => trialEstate({ ...root, fields: { ...root.fields, ...ENCRYPTED } });

  test.each([
    ['blue/green', GREEN.estate, GREEN.request, ['CreateGrant key']],
    [
      'a trial of an instance',
      encrypted(INSTANCE),
      MAJOR,
      ['RestoreDBInstanceToPointInTime auto-backup', 'ModifyDBInstance subgrp'],
    ],
    ['a trial of a cluster', encrypted(AURORA), AURORA_MAJOR, ['DeleteDBCluster cluster-snapshot']],
  ])('every call of %s is allowed', async (_, estate, request, expected) => {
    const { stage, cause } = await throughRole(estate, request, CAPABILITIES, { aws });
    const asked = () =>
      stage.model.calls
        .flatMap((call) => stage.model.accessChecks(call))
        .map(({ action, resource }) => `${action.split(':')[1]} ${resource.split(/[:/]/)[5]}`);
    const beforeDeletion = asked();
    await untilIdle(stage);
    expect([cause, denials(stage)]).toEqual([undefined, []]);
    expect([...beforeDeletion, ...asked()]).toEqual(expect.arrayContaining(['DescribeKey key', ...expected]));
  });
});
