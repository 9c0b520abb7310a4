import { createRequire } from 'node:module';
import type * as Synthesizer from '../../../bin/synthesize';
import { parseArn } from '../../core/arn';
import { isRecord } from '../../core/digest';
import { formatList } from '../../core/text';
import { readJsonFile } from '../../files/json-file';
import { UsageError } from '../../files/usage-error';
import { distFile } from '../../rehearsal/deployment';
import { SIMULATOR_PACKAGE } from '../../rehearsal/permissions/simulator';
import type { StageOptions } from '../../rehearsal/stage';

const OPTIONAL_PEERS = ['aws-cdk-lib', 'constructs', SIMULATOR_PACKAGE];

/** The deployment that some config files describe: the workflow's own, and one for each target role. */
export function readDeployment(files: readonly string[] = []): StageOptions {
  if (files.length === 0) return {};
  const contents = files.map((file) => ({ file, content: configIn(readJsonFile(file)) }));
  const { synthesize } = loadSynthesizer();
  const stacks = contents.map(({ file, content }) => {
    try {
      return { file, ...synthesize(content, file) };
    } catch (error) {
      // The constructs throw plain errors for bad settings; anything else is a bug, and keeps its trace.
      if (error instanceof TypeError || !(error instanceof Error)) throw error;
      const message = error.message.startsWith(file) ? error.message : `${file}: ${error.message}`;
      throw new UsageError(message, { cause: error });
    }
  });

  const [workflow, second] = stacks.filter(({ config }) => !config.targetRole);
  if (!workflow) throw new UsageError("Each --config describes only a target role. Add the workflow's own config.");
  if (second) {
    throw new UsageError(
      `Both ${workflow.file} and ${second.file} describe a workflow. Give one; any other --config must have targetRole.`,
    );
  }
  const { account, region, stackName } = workflow.config;
  const targetRoles = stacks.flatMap(({ template, config }) => {
    // A stack with databaseAccess is deployed beside its secrets.
    const secret = parseArn(Object.values(config.databaseAccess ?? {})[0]?.secretArn ?? '');
    const place = { account: config.account ?? secret?.account, region: config.region ?? secret?.region };
    return config.targetRole ? [{ template, ...place, roleName: config.targetRole.roleName }] : [];
  });
  const notes = stacks
    .filter(({ config }) => config.permissionsBoundaryArn)
    .map(({ file }) => `The permissions boundary in ${file} is not checked, because only AWS has its text.`);
  return { template: workflow.template, stackName, home: { account, region }, permissions: { targetRoles }, notes };
}

/** A config is a file of its own, or stands in cdk.json. */
function configIn(content: unknown): unknown {
  return isRecord(content) && isRecord(content.context) ? (content.context.rdsRollout ?? content) : content;
}

/** Loaded only here, because the CDK takes seconds. */
function loadSynthesizer(): typeof Synthesizer {
  const bundle = distFile('rehearsal', 'synthesize.js');
  const load = createRequire(bundle);
  const missing = OPTIONAL_PEERS.filter((name) => {
    try {
      return !load.resolve(name);
    } catch {
      return true;
    }
  });
  if (missing.length === 0) return load(bundle);
  throw new UsageError(
    `--config needs ${formatList(missing)}, which rds-rollout does not install by itself. ` +
      `Where you installed rds-rollout, run: npm install ${missing.join(' ')}`,
  );
}
