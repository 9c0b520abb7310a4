import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseJsonText } from '../../files/json-file';
import { readText } from '../../files/text-file';
import { UsageError } from '../../files/usage-error';
import { HclOutline } from './hcl-blocks';

/** The blocks within `terraform {}` that say where the state is, and how to read it. */
const STORAGE_BLOCKS = ['backend', 'cloud', 'state_store'];
const STATE_BLOCKS = [...STORAGE_BLOCKS, 'encryption'];
/** OpenTofu lets those blocks refer to these. */
const VALUE_BLOCKS = ['variable', 'locals'];

const CONFIGURATION_FILE = /^[^.].*\.(?:tf|tofu)(?:\.json)?$/;
const AUTOMATIC_VALUES_FILE = /^(?:terraform|.+\.auto)\.tfvars(?:\.json)?$/;

/** A root module cut down to what locates its state: no resources, so no modules or providers to install. */
export interface BackendSettings {
  /** File name -> text. */
  readonly files: ReadonlyMap<string, string>;
  /** Such as `s3` or `cloud`; undefined when the module declares none. */
  readonly backend: string | undefined;
}

interface Excerpt {
  readonly text: string;
  readonly backend: string | undefined;
}

export function readBackendSettings(directory: string): BackendSettings {
  const names = fileNames(directory);
  const read = (name: string): string => readText(join(directory, name));
  // Terraform applies override files last, so their backend is the one that counts.
  const isOverride = (name: string): number => Number(/(?:^|_)override\.(?:tf|tofu)/.test(name));
  const modules = names.filter((name) => CONFIGURATION_FILE.test(name)).sort((a, b) => isOverride(a) - isOverride(b));
  if (modules.length === 0) {
    throw new UsageError(
      `--terraform: ${directory} has no .tf files. Name the folder in which you run terraform apply.`,
    );
  }
  const cutDown = (keep: readonly string[]): (Excerpt & { name: string })[] =>
    modules.map((name) => {
      const excerpt = name.endsWith('.json') ? jsonExcerpt : hclExcerpt;
      return { name, ...excerpt(read(name), join(directory, name), keep) };
    });

  const bare = cutDown([]);
  const usesValues = bare.some(({ text }) => /\b(?:var|local)\./.test(text));
  const files = new Map((usesValues ? cutDown(VALUE_BLOCKS) : bare).map(({ name, text }) => [name, text]));
  if (usesValues) {
    for (const name of names.filter((name) => AUTOMATIC_VALUES_FILE.test(name))) files.set(name, read(name));
  }
  return { files, backend: bare.findLast(({ backend }) => backend)?.backend };
}

function fileNames(directory: string): string[] {
  try {
    return readdirSync(directory)
      .filter((name) => statSync(join(directory, name), { throwIfNoEntry: false })?.isFile())
      .sort();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const why = code === 'ENOENT' ? 'does not exist' : code === 'ENOTDIR' ? 'is a file' : `cannot be read (${code})`;
    throw new UsageError(`--terraform: ${directory} ${why}. Name the folder in which you run terraform apply.`);
  }
}

/** What is dropped leaves its line breaks, so that the line numbers in Terraform's errors fit the user's file. */
function hclExcerpt(source: string, name: string, keep: readonly string[]): Excerpt {
  const outline = new HclOutline(source, name);
  let text = '';
  let backend: string | undefined;
  let copied = 0;
  const copy = (start: number, end: number): void => {
    text += source.slice(copied, start).replace(/[^\n]/g, '') + source.slice(start, end);
    copied = end;
  };
  for (const block of outline.blocks()) {
    if (keep.includes(block.type)) copy(block.start, block.end);
    if (block.type !== 'terraform') continue;
    copy(block.start, block.body);
    for (const inner of outline.blocks(block)) {
      if (STATE_BLOCKS.includes(inner.type)) copy(inner.start, inner.end);
      if (STORAGE_BLOCKS.includes(inner.type)) backend = inner.label ?? inner.type;
    }
    copy(block.end - 1, block.end);
  }
  return { text: `${text}\n`, backend };
}

function jsonExcerpt(source: string, name: string, keep: readonly string[]): Excerpt {
  const document = parseJsonText(source, name);
  const settings = members(document, ['terraform']).flatMap(([, body]) => members(body, STATE_BLOCKS));
  const [type, body] = settings.find(([key]) => STORAGE_BLOCKS.includes(key)) ?? [];
  return {
    text: JSON.stringify({ ...Object.fromEntries(members(document, keep)), terraform: Object.fromEntries(settings) }),
    backend: type === 'backend' ? Object.keys(Object([body].flat()[0]))[0] : type,
  };
}

/** In Terraform's JSON syntax, a block's body is an object or a list of objects. */
function members(body: unknown, keys: readonly string[]): [string, unknown][] {
  return [body].flat().flatMap((part) => Object.entries(Object(part)).filter(([key]) => keys.includes(key)));
}
