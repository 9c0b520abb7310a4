import { Deployment } from '../../lib/rehearsal/deployment';
import { Identities } from '../../lib/rehearsal/model/identities';
import { read } from '../docs/manual';
import { accessTo } from '../support/database-access';
import { ACCOUNT, databases, REGION } from '../support/estates';
import { templateOf } from '../support/synth';
import { stageOf, versionsIn } from '../support/workflow';
import { REHEARSALS } from './every-call';
import { CHANGING_CODES, checksFor, isAllowed, rolesIn } from './iam';
import { HOME, OTHER_ACCOUNT, TARGET, TARGET_ROLE, WORKFLOW } from './stacks';

const taskFamilies = [...WORKFLOW.taskFamilies, 'pause', 'resume'];
const OTHER = { ...HOME, account: OTHER_ACCOUNT };
/** Lambda itself calls these, on the function's behalf. */
const RUNTIME_ACTIONS = ['logs:CreateLogStream', 'logs:PutLogEvents'];

const template = templateOf({ ...WORKFLOW, taskFamilies });
const homeRoles = rolesIn(new Deployment(template, HOME));
/** Only a stack reaches the Terraform gate's functions, so test/features/terraform/gate.slow.test.ts judges them. */
const functions = homeRoles.filter(({ code }) => code && !code.startsWith('terraform-'));
const targetTemplate = templateOf({ ...TARGET, taskFamilies, databaseAccess: accessTo('app', REGION, OTHER_ACCOUNT) });
const targetRole = rolesIn(new Deployment(targetTemplate, OTHER)).find(({ arn }) => arn === TARGET_ROLE.roleArn);
const roleOf = (arn) => [...homeRoles, targetRole].find((role) => role.arn === arn);

const isChange = (action) => /^(rds|ecs|iam):(?!Describe|List|Download|Simulate)/.test(action);
const judge = (role, check) => isAllowed(role, check, check.action === 'sts:AssumeRole' ? targetRole.trust : undefined);
const titleOf = ({ role, action, resource }) => `${role.code ?? 'target role'}: ${action} on ${resource}`;

/** The same estate in another account. The workflow is deployed beside the first database, which stays at home. */
function inOtherAccount(estate) {
  const moved = JSON.parse(JSON.stringify(estate).replaceAll(ACCOUNT, OTHER_ACCOUNT));
  const [local] = moved.DBEngineVersions;
  const { DBInstances } = databases({ id: 'local', engine: local.Engine, version: local.EngineVersion });
  return { ...moved, DBInstances: [...DBInstances, ...moved.DBInstances] };
}

const issuing = jest.spyOn(Identities.prototype, 'issue');
const runs = [];
let checks = [];

beforeAll(async () => {
  const distinct = new Map();
  for (const [name, { estate: own, run, ends, needsDatabaseAccess }] of Object.entries(REHEARSALS)) {
    for (const where of [{}, { roleArn: TARGET_ROLE.roleArn }]) {
      if (needsDatabaseAccess && !where.roleArn) continue;
      const permissions = needsDatabaseAccess && { targetRoles: [{ template: targetTemplate, ...OTHER }] };
      const estate = where.roleArn ? inOtherAccount(own) : own;
      const stage = await stageOf(estate, { template, permissions });
      const { status, error, cause } = await run(stage, where);
      if ((error ?? status) !== ends) throw new Error(`${name} ended ${error ?? status}: ${cause}`);
      runs.push({ stage, isElsewhere: Boolean(where.roleArn) });
      for (const call of stage.model.calls) {
        for (const check of checksFor(call, stage))
          distinct.set(JSON.stringify([call.principal, check]), { ...check, role: roleOf(call.principal) });
      }
    }
  }
  checks = [...distinct.values()];
});

/** The titles of those checks on which IAM gives a verdict. */
async function judged(verdict, list) {
  expect(list).not.toEqual([]);
  const titles = [];
  for (const check of list) if ((await judge(check.role, check)) === verdict) titles.push(titleOf(check));
  return titles;
}

test('every call is allowed, at home and through the target role', async () => {
  expect(await judged(false, checks)).toEqual([]);
});

test.each([...functions, targetRole].map((role) => [role.code ?? 'the target role', role]))(
  '%s uses every action that it is granted',
  (_, role) => {
    const used = new Set(checks.filter((check) => check.role === role).map(({ action }) => action));
    expect(role.actions.filter((action) => !used.has(action) && !RUNTIME_ACTIONS.includes(action))).toEqual([]);
  },
);

test('the same changes are denied on anything that the allow-lists do not name', async () => {
  const unlisted = checks
    .filter(({ action, resource }) => isChange(action) && !/:(pg|cluster-pg|og):/.test(resource))
    .map((check) => ({ ...check, resource: check.resource.replace(/(:\d{12}:[a-z-]+[:/])/, '$1other-') }));
  const inOtherCluster = checks
    .filter(({ action }) => action === 'ecs:RunTask')
    .map((check) => ({ ...check, context: { ...check.context, 'ecs:cluster': `${check.context['ecs:cluster']}-2` } }));
  const toOtherService = checks
    .filter(({ action }) => action === 'iam:PassRole')
    .map((check) => ({ ...check, context: { ...check.context, 'iam:PassedToService': 'lambda.amazonaws.com' } }));
  for (const list of [unlisted, inOtherCluster, toOtherService]) expect(await judged(true, list)).toEqual([]);
});

test('the logs of other databases and tasks cannot be read', async () => {
  const reads = checks
    .filter(({ action }) => /DBLogFile|GetLogEvents/.test(action))
    .map((check) => ({ ...check, resource: check.resource.replace(/:(db|log-group):/, '$&other-') }));
  expect(await judged(true, reads)).toEqual([]);
});

test('no role can delete anything, or has a wildcard among its actions', () => {
  const actions = [...homeRoles, targetRole].flatMap((role) => role.actions);
  expect(actions.filter((action) => /[*?]|:(Delete|Remove|Stop|Deregister)/.test(action))).toEqual([]);
  expect([...new Set(actions.filter((action) => action.startsWith('rds:') && isChange(action)))].sort()).toEqual([
    'rds:AddTagsToResource',
    'rds:CreateDBClusterSnapshot',
    'rds:CreateDBSnapshot',
    'rds:ModifyDBCluster',
    'rds:ModifyDBInstance',
    'rds:ModifyGlobalCluster',
    'rds:RebootDBCluster',
    'rds:RebootDBInstance',
  ]);
});

describe('steps that only read', () => {
  const readers = homeRoles.filter(({ code }) => !CHANGING_CODES.includes(code));

  test('are granted no change', () => {
    expect(readers.flatMap(({ actions }) => actions.filter(isChange))).toEqual([]);
  });

  test('cannot open a session that may change', async () => {
    const opening = checks.find(({ action, role }) => action === 'sts:AssumeRole' && role.code === 'in-place');
    expect(
      await judged(
        true,
        readers.map((role) => ({ ...opening, role })),
      ),
    ).toEqual([]);
  });

  test('can change nothing in their own session', async () => {
    const reading = checks.find(({ action, role }) => action === 'sts:AssumeRole' && role.code === 'plan');
    const userid = { 'aws:userid': `AROAEXAMPLE:${reading.context['sts:RoleSessionName']}` };
    const changes = checks
      .filter(({ role, action }) => role === targetRole && isChange(action))
      .map((check) => ({ ...check, context: { ...check.context, ...userid } }));
    expect(await judged(true, changes)).toEqual([]);
  });
});

test('by default nothing is writable, and no role can be assumed', () => {
  const role = templateOf({ targetRole: TARGET.targetRole });
  const actions = [templateOf({}), role]
    .flatMap((bare) => rolesIn(new Deployment(bare, HOME)))
    .flatMap(({ actions }) => actions);
  expect(actions).toContain('rds:DescribeDBInstances');
  expect(actions.filter((action) => isChange(action) || action.startsWith('sts:'))).toEqual([]);
});

describe('in another account', () => {
  const elsewhere = () => runs.filter(({ isElsewhere }) => isElsewhere).map(({ stage }) => stage);
  const opening = () => checks.find(({ action }) => action === 'sts:AssumeRole');

  test('the upgrade and the tasks happen there', () => {
    const [stage] = elsewhere();
    expect(versionsIn(stage)).toEqual({ local: '16.13', app: '16.15', read: '16.15' });
    expect(stage.model.describeEstate().tasks.map(({ taskArn }) => taskArn.split(':')[4])).toEqual([
      OTHER_ACCOUNT,
      OTHER_ACCOUNT,
    ]);
  });

  test('the role refuses a wrong external id, none, and a third account', async () => {
    const { 'sts:ExternalId': _, ...withoutId } = opening().context;
    const stranger = { ...opening().role, arn: opening().role.arn.replace(ACCOUNT, '777788889999') };
    const attempts = [
      { ...opening(), context: { ...withoutId, 'sts:ExternalId': 'shop-8' } },
      { ...opening(), context: withoutId },
      { ...opening(), role: stranger },
    ];
    expect(await judged(true, attempts)).toEqual([]);
  });

  test.each([
    ['Rollout*', true],
    ['Deploy*', false],
  ])('with trustedRoleArns %s, being let in is %s', async (name, isLetIn) => {
    const trustedRoleArns = [`arn:aws:iam::${ACCOUNT}:role/${name}`];
    const config = { targetRole: { ...TARGET.targetRole, trustedRoleArns } };
    const [{ trust }] = rolesIn(new Deployment(templateOf(config), OTHER));
    expect(await isAllowed(opening().role, opening(), trust)).toBe(isLetIn);
  });

  test('no credential enters a state, a result, the table, a notification or a log', () => {
    const issued = issuing.mock.results.map(({ value }) => value);
    expect(issued.some(({ sessionToken }) => sessionToken)).toBe(true);
    const credential = new RegExp([...new Set(issued.flatMap(Object.values))].join('|'));
    for (const { engine, functions, model } of elsewhere()) {
      const executions = [...engine.executions.values()].map(({ history, output, cause }) => [history, output, cause]);
      const written = JSON.stringify([executions, functions.logs, model.calls]);
      expect(written).toContain(TARGET_ROLE.roleArn);
      expect(credential.exec(written)?.[0]).toBeUndefined();
    }
  });
});

test('the manual lists exactly the actions that a permissions boundary must allow', () => {
  const section = read('docs/security.md').split('## A permissions boundary')[1].split('\n## ')[0];
  const listed = [...section.matchAll(/^\| `(\w+)` \| (.*) \|$/gm)].flatMap(([, service, names]) =>
    names.match(/\w+/g).map((name) => `${service}:${name}`),
  );

  expect(new Set(listed)).toEqual(new Set(homeRoles.flatMap(({ actions }) => actions)));
});
