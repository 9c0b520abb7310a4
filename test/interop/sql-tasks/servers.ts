// Real database servers of each major, on sockets in a temporary folder.
import { chownSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { containerScript } from '../../../lib/files/sql-scripts';
import { scratch } from '../../files/scratch';
import { run, toolsPrefix } from '../../support/programs';

/** The servers will not run as root. */
export const owner = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

export function binOf(server) {
  const folder = join(toolsPrefix, 'databases', server, 'bin');
  if (!existsSync(folder)) throw new Error(`${server} is not installed. Run .ci/install-databases.`);
  return folder;
}

export function serverFolder() {
  const folder = scratch();
  if (owner.uid) chownSync(folder, owner.uid, owner.gid);
  return folder;
}

export async function succeed(file, args, options) {
  const { code, stdout, stderr } = await run(file, args, options);
  if (code !== 0) throw new Error(`${file} failed (${code}): ${stderr}${stdout.slice(-2000)}`);
  return stdout.trim();
}

/** Runs a ready-made task's script as its container would, with nothing on PATH but the folder of the client. */
export async function runTask(dialect, name, env) {
  const { code, stdout, stderr } = await run('/bin/sh', ['-c', containerScript(dialect, name)], { env });
  const lines = stdout.trimEnd().split('\n');
  return { code, lines, stderr, problems: lines.filter((line) => /^(Blocks|Failed):/.test(line)) };
}

export const containing = (...texts) => texts.map((text) => expect.stringContaining(text));
