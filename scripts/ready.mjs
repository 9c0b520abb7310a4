// Installs and builds whatever is missing or stale. Plain JavaScript, because it runs before anything is installed.
//   --complete  adds what only a release needs: type declarations, licence notices and the Terraform deployment module
//   --force     trusts nothing that an earlier build left
import { execSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { complete, force } = parseArgs({
  options: { complete: { type: 'boolean' }, force: { type: 'boolean' } },
}).values;

const STAMP = 'dist/.built/sources';

/** @type {(folder: string) => string[]} */
function filesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    // built/ is the Terraform deployment module's, and is made from dist/.
    if (entry.name.startsWith('.') || entry.name === 'built') return [];
    return entry.isDirectory() ? filesIn(join(folder, entry.name)) : [join(folder, entry.name)];
  });
}

/** @type {() => string} */
function digestOfSources() {
  const folders = ['bin', 'lib', 'lambdas', 'scripts', 'examples', 'terraform'];
  const hash = createHash('sha256');
  for (const file of [...folders.flatMap(filesIn), 'package.json', 'package-lock.json', 'tsconfig.json'].sort()) {
    hash.update(`\0${file}\0`).update(readFileSync(file));
  }
  return hash.digest('hex');
}

/** Progress goes to standard error, so that the command that follows owns standard output. */
const quietly = { stdio: ['ignore', 2, 2] };

if (!existsSync('node_modules/.package-lock.json')) {
  console.error('Installing dependencies...');
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error', quietly);
}

if (force || !existsSync('dist/.built/parts.json')) rmSync('dist', { recursive: true, force: true });
const digest = digestOfSources();
const built = existsSync(STAMP) ? readFileSync(STAMP, 'utf8') : '';
const isComplete =
  built === `${digest} complete` && existsSync('terraform/modules/deployment/built/templates/workflow.tftpl');
if (complete ? !isComplete : !built.startsWith(digest)) {
  console.error('Building...');
  rmSync(STAMP, { force: true });
  const scripts = complete
    ? [['scripts/build.ts', '--complete'], ['scripts/terraform/build.ts']]
    : [['scripts/build.ts']];
  for (const args of scripts) {
    if (spawnSync(process.execPath, ['--import', 'tsx', ...args], quietly).status !== 0) process.exit(1);
  }
  writeFileSync(STAMP, complete ? `${digest} complete` : digest);
}
