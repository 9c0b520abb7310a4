// Installs the package as its users do. This reaches the npm registry for its dependencies, and needs git.
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { blocks, read } from '../docs/manual';
import { program, projectRoot } from '../support/programs';
import { install, pack, succeed } from './release';

const scratch = mkdtempSync(join(tmpdir(), 'package-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const APP = `import { App, Stack } from 'aws-cdk-lib';
import { PostgresBootstrapTask, RdsRollout } from 'rds-rollout';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';

const app = new App({ outdir: 'cdk.out' });
const stack = new Stack(app, 'Mine');
const masterSecret = new Secret(stack, 'Master');
new PostgresBootstrapTask(stack, 'Bootstrap', { host: 'db', databaseName: 'app', username: 'app', masterSecret });
new RdsRollout(stack, 'Rollout', { databases: ['dev'], presets: { dev: { database: 'dev' } } });
app.synth();
`;

/** What the manual's TypeScript snippets take for granted. */
const SURROUNDINGS = `import type { Stack, aws_ec2, aws_ecs, aws_iam, aws_rds, aws_secretsmanager } from 'aws-cdk-lib';
declare const stack: Stack, vpc: aws_ec2.IVpc, onCallRole: aws_iam.IRole, masterSecret: aws_secretsmanager.ISecret;
declare const primary: aws_rds.IDatabaseInstance, replica: aws_rds.IDatabaseInstance, migrate: aws_ecs.TaskDefinition;
declare const service: aws_ecs.FargateService, cluster: aws_ecs.ICluster & aws_rds.IDatabaseCluster;
`;

/** A copy of the files that a clone would have, so that no build here disturbs the other tests. */
async function copyOfProject() {
  const folder = mkdtempSync(join(scratch, 'source-'));
  const files = await succeed(
    projectRoot,
    program('git'),
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
  );
  for (const file of files.split('\0').filter((name) => name && existsSync(join(projectRoot, name))))
    cpSync(join(projectRoot, file), join(folder, file));
  return folder;
}

const SOURCES = {
  'the npm pack file': pack,
  async 'a git URL'() {
    const folder = await copyOfProject();
    const git = (...args) =>
      succeed(folder, program('git'), '-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args);
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Copy']]) await git(...args);
    return `git+${pathToFileURL(folder)}`;
  },
};

test.each(Object.keys(SOURCES))(
  'installed from %s, the demo runs and a CDK app synthesizes',
  async (source) => {
    const folder = mkdtempSync(join(scratch, 'user-'));
    writeFileSync(join(folder, 'package.json'), '{}');
    await install(folder, await SOURCES[source]());

    const installed = (path) => existsSync(join(folder, 'node_modules/rds-rollout', path));
    expect(await succeed(folder, program('npx'), '--no', 'rds-rollout', 'demo')).toContain('SUCCEEDED');
    expect(readdirSync(join(folder, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual([
      'fastest-levenshtein',
      'rds-rollout',
      'zod',
    ]);
    expect(
      [
        'dist/request.schema.json',
        'terraform/modules/deployment/built/templates/workflow.tftpl',
        'docs/runbook.md',
        'LICENSE',
        'test',
        'lib',
      ].map(installed),
    ).toEqual([true, true, true, true, false, false]);

    const { packages } = JSON.parse(read('package-lock.json'));
    await install(
      folder,
      ...['aws-cdk-lib', 'constructs', 'typescript', '@types/node'].map(
        (name) => `${name}@${packages[`node_modules/${name}`].version}`,
      ),
    );
    const snippets = blocks('ts').map(([, text], index) => [
      `snippet-${index}.ts`,
      SURROUNDINGS + text.replaceAll('(this,', '(stack,'),
    ]);
    const files = Object.fromEntries([['app.ts', APP], ...snippets]);
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    await succeed(
      folder,
      program('npx'),
      '--no',
      '--',
      'tsc',
      '--strict',
      '--module',
      'nodenext',
      '--types',
      'node',
      ...Object.keys(files),
    );
    await succeed(folder, process.execPath, 'app.js');

    expect(existsSync(join(folder, 'node_modules/esbuild'))).toBe(false);
    expect(readFileSync(join(folder, 'cdk.out/Mine.template.json'), 'utf8')).toContain(
      'AWS::StepFunctions::StateMachine',
    );
  },
  900_000,
);
