import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { requestJsonSchema } from '../../lib/core/request/schema';

export const read = (path) => readFileSync(join(__dirname, '../..', path), 'utf8');
export const snakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** The body of each block of a kind in a file under terraform/, by its name. */
export function blocksIn(file, kind) {
  const blocks = read(`terraform/${file}`).matchAll(new RegExp(`^${kind} "(\\w+)" \\{$(.*?)^\\}`, 'gms'));
  return Object.fromEntries([...blocks].map(([, name, body]) => [name, body]));
}

/** The attributes in a variable's type, at any depth. */
export const attributesIn = (variable) =>
  [...variable.matchAll(/^ {4,}(\w+) += (?:optional|string|any)/gm)].map(([, name]) => name);

/** Every value of a key in a JSON Schema, at any depth. */
export const collect = (schema, key) =>
  typeof schema === 'object'
    ? Object.entries(schema).flatMap(([k, v]) => [...(k === key ? [v] : []), ...collect(v, key)])
    : [];

export const attributesOf = (schema) => collect(schema, 'properties').flatMap(Object.keys);

/** The fields that a person writes. Editors, schedules, fleets, the CLI and the module itself write the others. */
export function requestFields() {
  const { $schema, schedule, deployment, fleetExecution, stopAtGreen, origin, ...fields } =
    requestJsonSchema().properties;
  return fields;
}
