import { checksFor, isAllowed, rolesIn } from '../../cdk/iam';
import { estateOf, rdsArn } from '../../support/estates';
import { templateOf } from '../../support/synth';
import { runOn, stageOf } from '../../support/workflow';
import { carrying, groupWith } from './estates';

const SHOP = { id: 'app', engine: 'aurora-postgresql', members: 1, group: 'shop', memberGroups: ['shop'] };
const GROUPS = {
  DBParameterGroups: [groupWith('shop', 'aurora-postgresql15', { a: '1' })],
  DBClusterParameterGroups: [groupWith('shop', 'aurora-postgresql15', { b: '1' }, 'cluster-pg')],
};

let role = {};
let checks = [];
let others = [];

beforeAll(async () => {
  const template = templateOf({ databases: ['app', 'app-1'], carryParameters: true });
  const stage = await stageOf(estateOf(SHOP, {}, GROUPS), { template, permissions: {} });
  expect((await runOn(stage, carrying('16'))).status).toBe('SUCCEEDED');
  expect(stage.model.notes.filter((note) => note.startsWith('Denied'))).toEqual([]);
  const roles = rolesIn(stage.deployment);
  role = roles.find(({ code }) => code === 'parameters');
  others = roles.filter((found) => found !== role);
  const all = stage.model.calls
    .filter(({ principal }) => principal === role.arn)
    .flatMap((call) => checksFor(call, stage));
  checks = [...new Map(all.map((check) => [`${check.action} ${check.resource}`, check])).values()];
});

test('its function uses every action that it has, and no other function can change a group', () => {
  const granted = role.actions.filter((action) => !action.startsWith('logs:'));
  expect([...new Set(checks.map(({ action }) => action))].sort()).toEqual(granted);
  expect(others.flatMap(({ actions }) => actions).filter((action) => /ParameterGroup$/.test(action))).toEqual([]);
});

test('it cannot create, tag or change a group of another name, nor change one that lacks its tag', async () => {
  const changes = checks.filter(({ action }) => /:(Create|Modify|AddTags)/.test(action));
  const tagging = changes.find(({ action }) => action === 'rds:AddTagsToResource');
  const attempts = [
    ...changes.map((check) => ({ ...check, resource: check.resource.replace('rds-rollout-', '') })),
    ...changes.filter(({ action }) => action.includes('Modify')).map((check) => ({ ...check, context: {} })),
    { ...tagging, resource: rdsArn('db', 'app') },
    { ...tagging, context: { 'aws:TagKeys': ['team'] } },
  ];
  expect(attempts).toHaveLength(10);
  for (const check of changes) expect([check, await isAllowed(role, check)]).toEqual([check, true]);
  for (const check of attempts) expect([check, await isAllowed(role, check)]).toEqual([check, false]);
});
