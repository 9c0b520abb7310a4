// Builds what terraform/modules/deployment deploys, from the CDK's definition and the bundles in dist/, and then an
// archive of all the modules. It is apart from scripts/build.ts because it synthesizes the app many times.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Zippable, zipSync } from 'fflate';
import { configSchema } from '../../lib/cdk/config';
import { settingChecks } from './checks';
import { templateFile } from './hcl';
import { findOptionalParts } from './optional-parts';
import { configOf, type Sample, TARGET_ROLE_SAMPLES, WORKFLOW_SAMPLES } from './samples';
import { synthesize } from './synthesize';
import { TemplateCompiler } from './template';

const BUILT = 'terraform/modules/deployment/built';

/** The module gives these to the stack itself. */
const STACK_SETTINGS = ['stackName', 'account', 'region', 'tags'];

function write(path: string, content: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** The same files always give the same bytes, so that Terraform uploads nothing again. */
function zip(folder: string, extra: Zippable = {}): Uint8Array {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => !/\.terraform|\.tfstate/.test(path) && statSync(join(folder, path)).isFile())
    .sort();
  const files = Object.fromEntries(paths.map((path) => [path.replaceAll('\\', '/'), readFileSync(join(folder, path))]));
  const unix = 3;
  return zipSync({ ...files, ...extra }, { mtime: new Date(2000, 0), os: unix, attrs: 0o100644 << 16 });
}

function requireSamples(): void {
  const sampled = [...STACK_SETTINGS, ...Object.keys({ ...WORKFLOW_SAMPLES, ...TARGET_ROLE_SAMPLES })];
  const missing = Object.keys(configSchema.shape).find((key) => !sampled.includes(key));
  if (missing) throw new Error(`The setting ${missing} needs a sample in scripts/terraform/samples.ts.`);
}

/** Writes a template that follows any settings, after the zip files of the functions in it. */
function writeTemplate(kind: string, samples: Record<string, Sample>): void {
  const synthesized = synthesize(configOf(samples));
  for (const { Type, Properties: { Code, Handler } = {} } of Object.values(synthesized.template.Resources)) {
    if (Type !== 'AWS::Lambda::Function') continue;
    const bundle = join('dist/lambdas', String(Handler).replace(/\..*/, ''));
    write(join(BUILT, 'functions', (Code as { S3Key: string }).S3Key), zip(bundle));
  }
  const substitutions = Object.values(samples).flatMap((sample) => sample.substitutions);
  const code = new TemplateCompiler(synthesized, substitutions, findOptionalParts(samples)).compile();
  write(join(BUILT, 'templates', `${kind}.tftpl`), templateFile(code));
}

// The templates are checked by the project's tests, and not again at each synthesis.
process.env.CDK_VALIDATION = 'false';
requireSamples();
rmSync(BUILT, { recursive: true, force: true });
for (const [name, code] of Object.entries(settingChecks()))
  write(join(BUILT, 'checks', `${name}.tftpl`), templateFile(code));
writeTemplate('target_role', TARGET_ROLE_SAMPLES);
// The module takes this template as the sign of a finished build, so it comes last.
writeTemplate('workflow', WORKFLOW_SAMPLES);

const notices = ['LICENSE', 'dist/THIRD-PARTY-NOTICES.txt'].filter((path) => statSync(path, { throwIfNoEntry: false }));
write(
  'dist/rds-rollout-terraform.zip',
  zip('terraform', Object.fromEntries(notices.map((path) => [path.replace('dist/', ''), readFileSync(path)]))),
);
