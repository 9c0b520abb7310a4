// scripts/terraform on a stack of its own, with several resources for each entry of a map. The real terraform fills it in.
import { Stack } from 'aws-cdk-lib';
import { CfnTaskDefinition } from 'aws-cdk-lib/aws-ecs';
import { PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { templateFile } from '../../scripts/terraform/hcl';
import { TemplateCompiler } from '../../scripts/terraform/template';
import { scratch } from '../files/scratch';
import { program, run } from '../support/programs';
import { synthesize } from '../support/synth';

function stackFor(secrets) {
  const paths = {};
  const template = synthesize((app) => {
    const stack = new Stack(app, 'Stack');
    const assumedBy = new ServicePrincipal('ecs-tasks.amazonaws.com');
    const roles = Object.entries(secrets).map(([name, secret]) => {
      const scope = new Construct(stack, `Entry-${name}`);
      const role = new Role(scope, 'Role', { assumedBy });
      role.addToPolicy(new PolicyStatement({ actions: ['secretsmanager:GetSecretValue'], resources: [secret] }));
      new CfnTaskDefinition(scope, 'Task', {
        family: `sql-${name}`,
        executionRoleArn: role.roleArn,
      }).node.addDependency(role);
      return role.roleArn;
    });
    new Role(stack, 'Launcher', { assumedBy }).addToPolicy(
      new PolicyStatement({ actions: ['iam:PassRole'], resources: roles }),
    );
    for (const resource of stack.node.findAll().filter((construct) => 'cfnResourceType' in construct))
      paths[stack.resolve(resource.logicalId)] = resource.node.path.replace('Stack/', '');
    return stack;
  });
  return { template: { Resources: template.Resources }, paths };
}

/** The CDK writes a list of one as its only item. */
const withoutListsOfOne = (text) =>
  JSON.parse(text, (_, value) => (Array.isArray(value) && value.length === 1 ? value[0] : value));

test("each entry's resources are repeated, and refer to one another", async () => {
  const each = 'for name, secret in settings';
  const substitutions = [
    { sample: 'sampleentry', value: 'name', each },
    { sample: 'sample-secret', value: 'secret', within: each },
  ];
  const code = new TemplateCompiler(stackFor({ sampleentry: 'sample-secret' }), substitutions, () => []).compile();
  const secrets = { billing: 'arn:one', 'shop-eu': 'arn:two' };
  const cwd = scratch({
    'stack.tftpl': templateFile(code),
    'main.tf': `output "stack" { value = templatefile("stack.tftpl", { settings = ${JSON.stringify(secrets)} }) }`,
  });

  expect(await run(program('terraform'), ['apply', '-auto-approve'], { cwd })).toMatchObject({ code: 0 });
  const { stdout } = await run(program('terraform'), ['output', '-raw', 'stack'], { cwd });

  expect(withoutListsOfOne(stdout)).toEqual(withoutListsOfOne(JSON.stringify(stackFor(secrets).template)));
});
