// A resize in a fleet, in a trial, and under the synthesized policies.
import { HOME, NARROW, OTHER_ACCOUNT, TARGET, TARGET_ROLE } from '../../cdk/stacks';
import { ACCOUNT, estateOf } from '../../support/estates';
import { fleetEstate, tagged } from '../../support/fleets';
import { templateOf } from '../../support/synth';
import { rollout, runOn } from '../../support/workflow';
import { INSTANCE, trialEstate } from '../trial/estates';
import { AURORA, BIG, QUICK, resizes } from './estates';

const up = { database: 'app', instanceClass: BIG };
const rings = ['dev', 'prod'].map((name) => ({ name, tags: { env: name } }));
const fleet = () => fleetEstate([tagged('dev-a'), tagged('prod-a'), tagged('prod-b')], QUICK);

test('a fleet resizes ring after ring, only what its map names, and only once', async () => {
  const request = { rings, instanceClass: { 'prod-a': BIG, 'dev-a': BIG } };
  const { stage, cause } = await rollout(fleet(), request);
  expect([cause, resizes(stage)]).toEqual([undefined, ['resize dev-a', 'resize prod-a']]);
  const executions = stage.engine.executions.size;
  expect((await runOn(stage, request)).result.outcome).toBe('unchanged');
  expect(stage.engine.executions.size).toBe(executions + 1);
  expect((await runOn(stage, { rings, instanceClass: { 'prod-c': BIG } })).cause).toContain(
    'prod-c, which no ring holds',
  );
});

describe('under the synthesized policies', () => {
  const lists = { databases: ['app', 'app-*'] };
  const template = templateOf({ ...NARROW, ...lists, maintenance: true, trials: true, roles: [TARGET_ROLE] });
  const aurora = estateOf({ ...AURORA, members: 2 }, { ...QUICK, aws: ['modify-checks-what-is-attached'] });

  function throughRole(settings) {
    const targetRoles = [{ account: OTHER_ACCOUNT, template: templateOf({ ...TARGET, ...lists, ...settings }) }];
    const moved = JSON.parse(JSON.stringify(aurora).replaceAll(ACCOUNT, OTHER_ACCOUNT));
    return rollout(
      moved,
      { ...up, roleArn: TARGET_ROLE.roleArn },
      { template, home: HOME, permissions: { targetRoles } },
    );
  }

  test.each([
    ['at home', () => rollout(aurora, up, { template, home: HOME, permissions: {} })],
    ['through a target role', () => throughRole({ maintenance: true })],
  ])('Aurora is resized %s', async (_, run) => {
    const { stage, cause } = await run();
    expect([cause, resizes(stage)]).toEqual([undefined, ['resize app-2', 'failover app-2', 'resize app-1']]);
  });

  test('a target role without the switch is refused before any change', async () => {
    const { stage, cause } = await throughRole({});
    expect(cause).toMatch(/rds:FailoverDBCluster on .*maintenance set/s);
    expect(resizes(stage)).toEqual([]);
  });

  test('a trial resizes only its copy', async () => {
    const request = { ...up, instanceClass: { app: BIG }, trial: true };
    const { stage, cause, result } = await rollout(trialEstate(INSTANCE, QUICK), request, {
      template,
      home: HOME,
      permissions: {},
    });
    expect([cause, resizes(stage)]).toEqual([undefined, [expect.stringContaining('resize rds-rollout-trial-app')]]);
    expect(result.summary).toContain(`Resized it to ${BIG}`);
  });

  test('a deployment without the switch refuses', async () => {
    const { cause } = await rollout(aurora, up, { template: templateOf(NARROW), home: HOME });
    expect(cause).toContain('Set maintenance to true');
  });
});
