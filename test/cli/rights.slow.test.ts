import { Stack } from 'aws-cdk-lib';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { RdsRollout } from '../../lib';
import { checksFor, isAllowed, rolesIn } from '../cdk/iam';
import { ACCOUNT, estateOf, PAIR, REGION, WITH_TASKS } from '../support/estates';
import { ALLOW_ALL, synthesize } from '../support/synth';
import { QUICKLY, served } from './harness';

const STACK_ID = `arn:aws:cloudformation:${REGION}:${ACCOUNT}:stack/RdsRollout/1`;

test("the construct's grants cover every call that the commands make to the deployment", async () => {
  const granted = synthesize((app) => {
    const stack = new Stack(app, 'RdsRollout');
    const rollout = new RdsRollout(stack, 'Rollout', ALLOW_ALL);
    const role = new Role(stack, 'Operator', { roleName: 'operator', assumedBy: new AccountRootPrincipal() });
    rollout.grantOperate(role);
    rollout.grantApprove(role);
    return stack;
  });
  const template = JSON.parse(JSON.stringify(granted).replaceAll('{"Ref":"AWS::StackId"}', `"${STACK_ID}"`));
  const { stage, run } = await served(estateOf(PAIR), { template });
  const request = { database: 'app', targetVersion: '16.15', approval: {}, ...WITH_TASKS };
  const codes = [];
  for (const line of ['start -y --no-wait', 'stop', 'start -y --no-wait', 'approve -y', 'status'])
    codes.push((await run(line.split(' '), line.startsWith('start') ? { request } : {})).code);
  codes.push((await run(['watch', [...stage.engine.executions.keys()][1], ...QUICKLY], { seconds: 5 })).code);
  expect(codes).toEqual([0, 0, 0, 0, 0, 0]);

  const checks = stage.model.calls
    .filter(({ principal, action }) => principal.endsWith(':user/rehearsal') && !/^(rds|ecs|sts):/.test(action))
    .flatMap((call) =>
      call.action === 'cloudformation:DescribeStacks'
        ? { action: call.action, resource: STACK_ID }
        : checksFor(call, stage),
    );
  const distinct = [...new Map(checks.map((check) => [JSON.stringify(check), check])).values()];
  expect(new Set(distinct.map(({ action }) => action)).size).toBe(12);
  const operator = rolesIn(stage.deployment).find(({ arn }) => arn.endsWith('/operator'));
  for (const check of distinct) expect([check, await isAllowed(operator, check)]).toEqual([check, true]);
});
