// The two whole examples, from the packed release and outside the checkout. The CDK's reaches the npm registry.
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
// Loaded now, because Jest refuses to load anything once one of several concurrent tests has ended.
import '@cloud-copilot/iam-simulate';
import { NO_WORKFLOW } from '../../lib/rehearsal/stage';
import { scratch } from '../files/scratch';
import { ECS, NOW, REGION, taskDefinition, versions } from '../support/estates';
import { fleetEstate, ringViolations, tagged } from '../support/fleets';
import { program, projectRoot, run } from '../support/programs';
import { callsOf, changes, stageOf, versionsIn } from '../support/workflow';
import { motoBesideModel } from './moto-server';
import { ARCHIVE, install, pack, succeed, unpack } from './release';
import { PROVIDERS, pluginFolder } from './terraform-providers';
import { rootModuleIn, serve, succeeded } from './terraform-workspace';

jest.setTimeout(1_200_000);

const EMPTY = {
  ...versions('postgres', { '13.2': ['13.3'] }),
  taskDefinitions: [taskDefinition('app-migrate:1')],
  simulate: { now: NOW, databases: { '*': { restoreSeconds: 10, startLagSeconds: 5, upgradeSeconds: 15 } } },
};

/** An account with no workflow, and by default no database. S3, ECS, IAM and secrets are moto's, and the model holds the task's like. */
async function emptyAccount(folder, options, estate = EMPTY) {
  const moto = await motoBesideModel(['S3', 'S3_CONTROL', 'ECS', 'IAM', 'CLOUDWATCH_LOGS', 'SECRETS_MANAGER']);
  const readTemplateUrl = (url) =>
    moto.readObject(/^https:\/\/([^.]+)\.s3\.us-east-2\.amazonaws\.com(\/.+)/.exec(url).slice(1).join(''));
  const stage = await stageOf(estate, { template: NO_WORKFLOW, permissions: {}, readTemplateUrl });
  const { url, rollouts } = await serve(stage);
  // Terraform finds no node, nor any other program.
  const env = { ...moto.env, AWS_ENDPOINT_URL: url, PATH: scratch() };
  const workspace = await rootModuleIn(folder, { ...options, env });
  workspace.set({ engine_version: '13.2', image: 'app:1', subnets: ECS.subnets, security_groups: ECS.securityGroups });
  workspace.set({ master_password: 'not-a-secret' });
  return { ...workspace, stage, url, rollouts, moto };
}

async function expectFirstApply(account) {
  const { apply, expectEmptyPlan, stage } = account;
  succeeded(await apply());
  expect(versionsIn(stage)).toEqual({ app: '13.2', 'app-replica': '13.2' });
  expect(changes(stage).filter((change) => change.startsWith('run'))).toEqual(['run app-migrate:1']);
  expect(account.output('summary')).toContain('Ran migrate.');
  expect(stage.model.notes.filter((note) => note.startsWith('Denied'))).toEqual([]);
  await expectEmptyPlan();
}

function rewrite(file, change) {
  const before = readFileSync(file, 'utf8');
  expect(change(before)).not.toBe(before);
  writeFileSync(file, change(before));
}

const allowAnother = (folder) =>
  rewrite(join(folder, 'main.tf'), (text) => text.replace('[var.name,', '["other", var.name,'));

test.concurrent('Terraform, provider 6, from the npm package: one apply does it all, and a new release updates in place', async () => {
  const release = await unpack();
  const folder = join(release, 'examples/terraform');
  const account = await emptyAccount(folder, { provider: 6 });
  const { stage, moto, state } = account;
  await expectFirstApply(account);
  const { stdout } = await run(process.execPath, [join(release, 'dist/cli/rds-rollout.mjs'), 'status', '--json'], {
    env: { AWS_ENDPOINT_URL: account.url, AWS_REGION: REGION },
  });
  expect(stdout).toContain(account.rollouts()[0].name);

  // A release in which one function has changed.
  const built = join(release, 'terraform/modules/deployment/built');
  const [old] = stage.deployment.resources('AWS::Lambda::Function').map(({ properties }) => properties.Code.S3Key);
  renameSync(join(built, 'functions', old), join(built, 'functions/new.zip'));
  for (const name of readdirSync(join(built, 'templates'))) {
    const file = join(built, 'templates', name);
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll(old, 'new.zip'));
  }
  allowAnother(folder);
  account.set({ engine_version: '13.3' });
  const printed = succeeded(await account.apply());
  expect(printed).toMatch(/stack\.deployment: Modifications complete.*aws_s3_object\.function\[.*Destroying/s);
  expect(callsOf(stage, 'cloudformation:UpdateStack')).toHaveLength(1);
  expect(stage.deployment.templateBody).toContain(':db:other');
  expect(versionsIn(stage)).toEqual({ app: '13.3', 'app-replica': '13.3' });
  const { attributes } = state().resources.find(({ type }) => type === 'aws_s3_bucket').instances[0];
  for (const { properties } of stage.deployment.resources('AWS::Lambda::Function')) {
    expect(properties.Code.S3Bucket).toBe(attributes.id);
    expect(await moto.readObject(`${attributes.id}/${properties.Code.S3Key}`)).toMatch(/^PK/);
  }
});

test.concurrent('OpenTofu, provider 5, from the archive: one apply does it all, and a failed update is tried again', async () => {
  const folder = scratch();
  cpSync(join(await unpack(), 'examples/terraform'), folder, { recursive: true });
  rewrite(join(folder, 'main.tf'), (text) => text.replaceAll('../../terraform/', `${ARCHIVE}//`));
  // Only Terraform 1.5 needs this line.
  rewrite(join(folder, 'main.tf'), (text) => text.replace(/^ *stack_name += null$/m, ''));
  const account = await emptyAccount(folder, { provider: 5, tool: 'tofu' });
  const { stage } = account;
  await expectFirstApply(account);

  allowAnother(folder);
  const touched = [];
  stage.stackResources.refuse = ({ type }) => (touched.push(type) === 1 ? 'Rate exceeded' : undefined);
  expect((await account.apply()).stderr).toContain('UPDATE_ROLLBACK_COMPLETE');
  succeeded(await account.apply());
  expect(stage.deployment.templateBody).toContain(':db:other');
  expect(new Set(touched)).toEqual(new Set(['AWS::IAM::Policy', 'AWS::StepFunctions::StateMachine']));
  expect(account.rollouts()).toHaveLength(1);
});

const FLEET = `
# Its output is not known until the apply.
resource "terraform_data" "alarm" { input = "errors" }
module "deployment" {
  source        = "./terraform/modules/deployment"
  fleets        = true
  database_tags = { team = "shop" }
}
module "rollout" {
  source         = "./terraform/modules/run"
  service_token  = module.deployment.service_token
  target_version = "16.14"
  rings = [
    { name = "dev", tags = { env = "dev" }, bake_minutes = 1, alarms = [terraform_data.alarm.output] },
    { name = "prod", databases = ["prod-*"], target_version = "16.15" },
  ]
}`;

test.concurrent('one apply rolls out rings of databases that only their tags allow', async () => {
  const folder = await unpack();
  writeFileSync(join(folder, 'main.tf'), FLEET);
  const trees = ['dev-a', 'prod-a'].map((id) => tagged(id));
  for (const { fields } of trees) fields.TagList.push({ Key: 'team', Value: 'shop' });
  const { apply, expectEmptyPlan, stage } = await emptyAccount(folder, { provider: 6 }, fleetEstate(trees));
  succeeded(await apply());
  expect(versionsIn(stage)).toEqual({ 'dev-a': '16.14', 'prod-a': '16.15' });
  expect([...ringViolations(stage.model.activity(), [{ name: 'dev', bakeMinutes: 1 }, { name: 'prod' }])]).toEqual([]);
  expect(stage.model.notes.filter((note) => note.startsWith('Denied'))).toEqual([]);
  await expectEmptyPlan();
});

test.concurrent('terraform init accepts provider 5, and in a bare clone the module says what to do', async () => {
  const clone = await unpack();
  rmSync(join(clone, 'terraform/modules/deployment/built'), { recursive: true });
  const account = await emptyAccount(join(clone, 'examples/terraform'), { provider: 5 });
  const { stderr } = await account.terraform('plan');
  expect(stderr.match(/Error: /g)).toHaveLength(1);
  expect(stderr).toContain('This copy of the module is not built');
  const plain = await rootModuleIn(account.folder, {
    env: { TF_CLI_CONFIG_FILE: join(scratch({ empty: '' }), 'empty') },
  });
  succeeded(await plain.terraform('init', `-plugin-dir=${pluginFolder(5)}`));
});

test.concurrent('the CDK example synthesizes, and its service waits for the run', async () => {
  const folder = scratch();
  cpSync(join(await unpack(), 'examples/cdk'), folder, { recursive: true });
  const { packages } = JSON.parse(readFileSync(join(projectRoot, 'package-lock.json'), 'utf8'));
  const locked = ['aws-cdk', 'aws-cdk-lib', 'typescript'].map(
    (name) => `${name}@${packages[`node_modules/${name}`].version}`,
  );
  await install(folder, await pack(), ...locked);
  const npx = (...args) => succeed(folder, program('npx'), '--no', '--', ...args);
  await npx('tsc', '--strict', '--noEmit', '--skipLibCheck', '--module', 'nodenext', 'app.ts');
  await npx('cdk', 'synth', '--quiet', '--no-notices', '--no-lookups', '-c', 'image=app:1');

  const { Resources } = JSON.parse(readFileSync(join(folder, 'cdk.out/Release.template.json'), 'utf8'));
  const idOf = (type) => Object.keys(Resources).find((id) => Resources[id].Type === type);
  expect(Resources[idOf('AWS::ECS::Service')].DependsOn).toContain(idOf('AWS::CloudFormation::WaitCondition'));
  expect(readFileSync(join(folder, 'cdk.out/RdsRollout.template.json'), 'utf8')).toMatch(
    /:db:",\s*\{\s*"Ref": "Replica/,
  );
});

test.concurrent.each(PROVIDERS)(
  'on provider %d, a deployment takes more default tags than an S3 object may have',
  async (provider) => {
    const tags = Object.fromEntries(Array.from({ length: 11 }, (_, index) => [`tag${index}`, 'value']));
    const folder = scratch({
      'main.tf.json': JSON.stringify({
        provider: { aws: { default_tags: { tags } } },
        module: { deployment: { source: `${ARCHIVE}//modules/deployment` } },
      }),
    });
    const { apply, terraform, state } = await emptyAccount(folder, { provider });
    succeeded(await apply());
    const tagsOf = (type) =>
      state()
        .resources.filter((resource) => resource.type === type)
        .flatMap(({ instances }) => instances.map(({ attributes }) => Object.keys(attributes.tags_all ?? {}).length));
    expect([new Set(tagsOf('aws_s3_object')), tagsOf('aws_cloudformation_stack')]).toEqual([new Set([0]), [11]]);
    // Provider 6 plans the bucket's own tags again, since moto does not give them back.
    const planned = [...succeeded(await terraform('plan')).matchAll(/# module\.deployment\.(\S+) (?:will|must) be/g)];
    expect(planned.map(([, address]) => address)).toEqual(provider === 6 ? ['aws_s3_bucket.assets'] : []);
  },
);
