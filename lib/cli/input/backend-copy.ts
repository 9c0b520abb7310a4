import { copyFileSync, existsSync, mkdirSync, readdirSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { readText } from '../../files/text-file';
import { UsageError } from '../../files/usage-error';
import type { BackendSettings } from './backend-settings';

const LOCAL_STATE = 'terraform.tfstate';
/** Copied into the working folder, these would bring back the resources, or the providers, that were left out. */
const MODULE_FILE = /\.(?:tf|tofu)(?:\.json)?$|^\.terraform\.lock\.hcl$/;

export interface BackendCopy {
  /** The folder for Terraform to work in. */
  readonly folder: string;
  /** The values for `-backend-config`. */
  readonly backendConfig: readonly string[];
  readonly isLocal: boolean;
  /** Call it after init, which would offer to migrate the states that it found in their default places. */
  addLocalStates(): void;
}

/** Writes, under `scratch`, all that Terraform needs to find the state, so that it never works in the user's folder. */
export function writeBackendCopy(
  scratch: string,
  directory: string,
  settings: BackendSettings,
  backendConfig: readonly string[],
): BackendCopy {
  const original = realpathSync(directory);
  // As deep as the original, so that a setting such as ../ca.pem has a place under scratch too.
  const mirrored = (path: string): string => join(scratch, 'tree', relative(parse(path).root, path));
  const folder = mirrored(original);
  for (const [name, text] of settings.files) writeFileSync(withFolder(join(folder, name)), text);

  const texts = [...settings.files.values()];
  const values = backendConfig.map((given, index) => {
    const path = findBackendConfig(given, directory);
    if (path === undefined) {
      texts.push(given.replace(/=(.*)/s, '="$1"'));
      return given;
    }
    const text = readText(path);
    texts.push(text);
    // Terraform takes any value with = in it for a setting, so the path that it gets has none.
    const name = `.backend-config-${index + 1}/${basename(path).replaceAll('=', '-')}`;
    writeFileSync(withFolder(join(folder, name)), text);
    return name;
  });

  const isLocal = (settings.backend ?? 'local') === 'local';
  const named = filesNamedIn(texts.join('\n'), original, isLocal).filter((path) => !MODULE_FILE.test(basename(path)));
  const states = named.filter((path) => relative(original, path).split(sep)[0]?.startsWith(LOCAL_STATE));
  const copy = (path: string): void => copyFileSync(path, withFolder(mirrored(path)));
  for (const path of named) if (!states.includes(path) && !existsSync(mirrored(path))) copy(path);
  return {
    folder,
    backendConfig: values,
    isLocal,
    addLocalStates(): void {
      if (isLocal) for (const path of states) copy(path);
    },
  };
}

/** Shells complete paths from the current folder, and Terraform reads them from the module's. Undefined: KEY=VALUE. */
function findBackendConfig(given: string, directory: string): string | undefined {
  const candidates = [resolve(given), resolve(directory, given)].filter((path) => existsSync(path));
  const [path, other] = new Set(candidates.map((candidate) => realpathSync(candidate)));
  if (other) throw new UsageError(`--backend-config ${given} could be ${path} or ${other}. Give the full path.`);
  if (path || /^\w+=/.test(given)) return candidates[0];
  throw new UsageError(
    `--backend-config ${given} is neither in the current folder nor in ${directory}. Check the path.`,
  );
}

/** The files that settings name by a relative path, such as a certificate, and the states of a local backend. */
function filesNamedIn(text: string, directory: string, isLocal: boolean): string[] {
  const names = [...text.matchAll(/"(?:\$\{path\.\w+\}\/)?((?:[^"\\\n]|\\.)*)"/g)].map(([, name = '']) => name);
  if (isLocal) {
    const custom = [...text.matchAll(/workspace_dir"?\s*[=:]\s*"([^"]+)"/g)].map(([, name = '']) => name);
    names.push(LOCAL_STATE);
    for (const parent of [`${LOCAL_STATE}.d`, ...custom].filter((name) => existsSync(resolve(directory, name)))) {
      names.push(...readdirSync(resolve(directory, parent)).map((workspace) => join(parent, workspace, LOCAL_STATE)));
    }
  }
  return names
    .filter((name) => !isAbsolute(name))
    .map((name) => resolve(directory, name))
    .filter((path) => existsSync(path) && statSync(path).isFile());
}

function withFolder(path: string): string {
  mkdirSync(dirname(path), { recursive: true });
  return path;
}
