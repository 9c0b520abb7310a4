import { checkJsonSyntax } from './json-syntax';
import { readText } from './text-file';
import { UsageError } from './usage-error';

/** Reads a JSON file as people save it. Errors never quote the content, which may hold secrets. */
export function readJsonFile(path: string): unknown {
  return parseJsonText(readText(path), path);
}

/** `name` is what errors call the text. */
export function parseJsonText(text: string, name: string): unknown {
  if (text.trim() === '') {
    throw new UsageError(`${name} is empty, and should hold JSON. If a command wrote it, check whether that failed.`);
  }
  checkJsonSyntax(text, name);
  return JSON.parse(text);
}
