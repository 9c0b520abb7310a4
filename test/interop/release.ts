// What a release publishes, made from this checkout.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../files/scratch';
import { program, projectRoot, run } from '../support/programs';

export const ARCHIVE = join(projectRoot, 'dist/rds-rollout-terraform.zip');

export async function succeed(cwd, file, ...args) {
  const { code, stdout, stderr } = await run(file, args, { cwd });
  if (code !== 0) throw new Error(`${file} ${args.join(' ')} exited with ${code}:\n${stdout}${stderr}`);
  return stdout;
}

export const npm = (cwd, ...args) => succeed(cwd, program('npm'), ...args);

export const install = (cwd, ...specs) => npm(cwd, 'install', '--prefer-offline', '--no-audit', '--no-fund', ...specs);

/** `npm run test:interop` has done this already, so that test files which run side by side find nothing to build. */
export const buildRelease = () => npm(projectRoot, 'run', 'build');

let packed: Promise<string>;

/** The path of the npm package. */
export function pack() {
  const folder = scratch();
  // The prepare script would delete dist/ under the tests that run beside this one. The install from git runs it.
  packed ??= buildRelease()
    .then(() => npm(projectRoot, 'pack', '--ignore-scripts', '--pack-destination', folder))
    .then(() => join(folder, readdirSync(folder)[0]));
  return packed;
}

/** The files of the npm package, in a new folder outside the checkout. */
export async function unpack() {
  const folder = scratch();
  await succeed(folder, program('tar'), '-xzf', await pack(), '--strip-components=1');
  return folder;
}
