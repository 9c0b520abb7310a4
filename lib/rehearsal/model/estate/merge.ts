import type * as z from 'zod';
import { conform, isRecord, type Shape, ShapeError, shapeOf } from '../wire/shape';
import { type Estate, type Resources, unmatchedNames } from './estate';
import { KINDS } from './kinds';
import { mergeSimulate, type Simulate, simulateSchema } from './simulate';

/** A mistake in an estate file. The message names the file, the field and the fix. */
export class EstateError extends Error {
  override readonly name = 'EstateError';
}

type Fields = Record<string, unknown>;

const FORMAT_VERSION = 1;
const MAX_ISSUES_SHOWN = 10;
const KIND_NAMES = Object.keys(KINDS) as (keyof Resources)[];
const KNOWN_KEYS: string[] = [...KIND_NAMES, 'taskDefinition', 'simulate'];
const IGNORED_KEYS = ['formatVersion', 'Marker', 'NextToken', 'nextToken', 'tags', 'failures', 'ResponseMetadata'];

export function mergeEstates(files: { name: string; content: unknown }[]): Estate {
  const kinds = KIND_NAMES.map((key) => ({ key, found: new Map<string, Fields>() }));
  const notes: string[] = [];
  let simulate = simulateSchema.parse({});
  for (const { name, content } of files) {
    const file = readTop(name, content);
    for (const { key, found } of kinds) {
      for (const [path, entry] of entriesOf(name, file, key)) {
        const resource = readResource(name, key, path, entry);
        found.set(KINDS[key].identity.map((field) => resource[field]).join('|'), resource);
      }
    }
    simulate = mergeSimulate(simulate, readSimulate(name, file.simulate ?? {}));
    for (const key of Object.keys(file)) {
      if (KNOWN_KEYS.includes(key) || IGNORED_KEYS.includes(key)) continue;
      notes.push(`${name}: the model does not read ${key}, so it has no effect.`);
    }
  }
  const resources = Object.fromEntries(kinds.map(({ key, found }) => [key, [...found.values()]]));
  const estate = { ...(resources as unknown as Resources), simulate, notes };
  notes.push(...unmatchedNames(estate));
  return estate;
}

function readTop(file: string, content: unknown): Fields {
  const fix = `Save the AWS CLI's JSON output whole, without --query. An estate file has one or more of: ${KNOWN_KEYS.join(', ')}.`;
  if (!isRecord(content)) throw new EstateError(`${file}: this is not a JSON object. ${fix}`);
  const version = content.formatVersion ?? FORMAT_VERSION;
  if (version !== FORMAT_VERSION) {
    const advice = typeof version === 'number' && version > FORMAT_VERSION ? 'Upgrade rds-rollout' : 'Set it to 1';
    throw new EstateError(
      `${file}: formatVersion is ${JSON.stringify(version)}, and only ${FORMAT_VERSION} can be read. ${advice}.`,
    );
  }
  const keys = Object.keys(content);
  for (const key of keys) {
    const meant = KNOWN_KEYS.find((known) => known !== key && known.toLowerCase() === key.toLowerCase());
    if (meant) throw new EstateError(`${file}: unknown key ${key}. Write it as ${meant}.`);
  }
  if (!keys.some((key) => KNOWN_KEYS.includes(key))) {
    throw new EstateError(`${file}: nothing here describes an estate. ${fix}`);
  }
  return content;
}

function entriesOf(file: string, content: Fields, key: keyof Resources): [string, unknown][] {
  const list = content[key] ?? [];
  if (key === 'EngineDefaults' && isRecord(list)) return [[key, list]];
  if (!Array.isArray(list)) throw new EstateError(`${file}: ${key} must be a list. ${fixFor(key)}`);
  const entries = list.map((entry, i): [string, unknown] => [`${key}[${i}]`, entry]);
  if (key !== 'taskDefinitions') return entries;
  if (content.taskDefinition != null) entries.push(['taskDefinition', content.taskDefinition]);
  // Collecting several outputs of describe-task-definition into a list leaves each in its wrapper.
  return entries.map(([path, entry]) => [path, (isRecord(entry) && entry.taskDefinition) || entry]);
}

function fixFor(key: keyof Resources): string {
  return `Write it as "aws ${KINDS[key].command}" prints it.`;
}

function readResource(file: string, key: keyof Resources, path: string, entry: unknown): Fields {
  const read = (shape: Shape, value: unknown, at: string): unknown => {
    try {
      return conform(shape, value, at);
    } catch (error) {
      throw error instanceof ShapeError ? new EstateError(`${file}: ${error.message}. ${fixFor(key)}`) : error;
    }
  };
  const resource = read(shapeOf(KINDS[key].schema), entry ?? null, path) as Fields;
  for (const [field, shape] of Object.entries(KINDS[key].extras ?? {})) {
    const value = (entry as Fields)[field];
    if (value != null) resource[field] = read(shape, value, `${path}.${field}`);
  }
  const issue = KINDS[key].needs.safeParse(resource).error?.issues[0];
  if (issue) throw new EstateError(`${file}: ${pathOf(path, issue)} ${issue.message}. ${fixFor(key)}`);
  // RDS reports an engine in lower case, however it was typed.
  if (typeof resource.Engine === 'string') resource.Engine = resource.Engine.trim().toLowerCase();
  return resource;
}

function readSimulate(file: string, content: unknown): Simulate {
  const result = simulateSchema.safeParse(withoutNulls(content));
  if (result.success) return result.data;
  const issues = result.error.issues.slice(0, MAX_ISSUES_SHOWN);
  throw new EstateError(issues.map((issue) => `${file}: ${pathOf('simulate', issue)}: ${issue.message}.`).join('\n'));
}

function pathOf(root: string, issue: z.core.$ZodIssue): string {
  return root + issue.path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`)).join('');
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  const present = Object.entries(value).filter(([, field]) => field != null);
  return Object.fromEntries(present.map(([key, field]) => [key, withoutNulls(field)]));
}
